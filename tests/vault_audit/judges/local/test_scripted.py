"""Which model is asked what, and when. A scripted model stands in, so that its answers are known."""

import zlib
from dataclasses import replace

import pytest

from tests.conftest import codes
from vault_audit.judges.local.nli import LocalModel
from vault_audit.judges.local.pair import Scores
from vault_audit.judges.local.profile import profile_for, profile_named, profiles
from vault_audit.judges.local.settings import DEFAULT_MODEL, LocalSettings

YES, NO = Scores(0.998, 0.001, 0.001), Scores(0.001, 0.001, 0.998)
SILENT, UNSURE = Scores(0.001, 0.998, 0.001), Scores(0.6, 0.39, 0.01)
SOURCE = "The pump moves cold water uphill.\n\n" + "".join(
    f"Pump number {n} was delivered to the harbour in spring.\n\n" for n in range(30)
)


class Scripted:
    def __init__(self):
        self.answers = {"default": YES, "thorough": YES, "languages": YES}
        self.batches = []
        self.stop_after = None

    @property
    def asked(self):
        return [(role, pair.claim) for role, pairs in self.batches for pair in pairs]

    def score(self, model, pairs, keep):
        self.batches.append((model.profile.role, done := []))
        for pair in pairs:
            if len(self.asked) == self.stop_after:
                raise KeyboardInterrupt
            done.append(pair)
            keep(pair, self.answers[model.profile.role])


def blaming(scores, claim, words):
    start = claim.index(words)
    return scores._replace(faults=[(0, 3, 0.1), (start, start + len(words), 0.95)])


@pytest.fixture
def model(monkeypatch, wiki):
    scripted = Scripted()
    monkeypatch.setattr(LocalModel, "score", lambda self, pairs, keep: scripted.score(self, pairs, keep))
    monkeypatch.setattr(LocalModel, "is_downloaded", lambda self: True)
    monkeypatch.setattr("vault_audit.judges.local.nli.usable_cores", lambda: 2)
    wiki.put("raw/pump.md", SOURCE)
    return scripted


@pytest.fixture
def judge(wiki, audit):
    def run(claim):
        wiki.page("p", f"{claim}^[raw/pump.md]\n")
        return audit(wiki, "p", judge="local")

    return run


def test_a_verbatim_claim_costs_no_model(model, judge):
    assert judge("The pump moves cold water uphill.")["coverage"]["supported"] == 1
    assert model.asked == []


@pytest.mark.parametrize("answer", [YES, UNSURE, NO])
def test_a_claim_is_read_once(answer, model, judge):
    model.answers["default"] = answer
    judge("Cold water is lifted by the pump.")
    judge("Cold water is lifted by the pump.")
    assert len(model.asked) == 1


def test_the_large_model_gets_only_what_is_unsure_and_only_when_asked_for(model, judge, configure):
    model.answers["default"] = UNSURE
    assert judge("Cold water is lifted by the pump.")["coverage"]["unchecked"] == 1
    configure("[local]\nthorough = true")
    assert judge("Cold water is lifted by the pump.")["coverage"]["supported"] == 1
    model.answers["default"] = NO
    assert judge("Warm water is lifted by the pump.")["coverage"]["flagged"] == 1
    assert [claim for role, claim in model.asked if role == "thorough"] == [
        "Cold water is lifted by the pump."
    ]


@pytest.mark.parametrize(
    ("answer", "claim", "note", "words", "code"),
    [
        (NO, "Warm water is lifted by the pump.", "seems to say otherwise", "Warm", "claim-unsupported"),
        (
            SILENT,
            "Water is lifted by a pump on solar power.",
            "does not seem to back",
            "solar power",
            "claim-overstated",
        ),
    ],
)
def test_a_flag_is_a_warning_that_says_what_is_wrong_and_where(
    answer, claim, note, words, code, model, judge
):
    model.answers["default"] = blaming(answer, claim, words)
    page = judge(claim)
    (finding,) = page["findings"]
    start, end = (finding["range"][side]["column"] - 1 for side in ("start", "end"))
    assert (codes(page), finding["severity"], claim[start:end]) == ([code], "warning", words)
    assert note in finding["message"]
    assert finding["evidence"] == "The pump moves cold water uphill."


def test_there_is_no_flag_without_words_to_point_at(model, judge):
    model.answers["default"] = SILENT._replace(faults=[(0, 4, 0.1)])
    assert judge("Such pumps are worth having.")["coverage"]["flagged"] == 0


def test_a_model_without_an_adapter_points_at_words_that_the_source_lacks(model, judge, configure):
    configure("[local]\nmodel = 'me/nli'")
    model.answers["optional"] = SILENT
    claim = "Water is moved by a pump on solar power."
    (finding,) = judge(claim)["findings"]
    assert (
        claim[finding["range"]["start"]["column"] - 1 : finding["range"]["end"]["column"] - 1]
        == "solar power"
    )
    assert judge("Water is moved by a pump in the harbour.")["coverage"]["unchecked"] == 1


def test_a_sentence_that_its_source_rejects_passes_nothing(model, judge, wiki):
    wiki.put("raw/pump.md", "## Myths\n\nThe pump moves cold water uphill.\n")
    assert judge("Cold water is lifted by the pump.")["coverage"]["unchecked"] == 1


def test_a_source_in_another_language_is_never_said_to_be_silent(model, judge, wiki):
    model.answers["languages"] = SILENT
    wiki.put("raw/pump.md", "Die Pumpe wurde im Frühjahr an den Hafen geliefert.\n\n" * 3)
    assert judge("The pump is driven by the sun.")["coverage"]["unchecked"] == 1


@pytest.mark.parametrize(("sentences", "readings"), [(40, 3), (400, 1)])
def test_a_short_source_in_another_language_is_read_whole(sentences, readings, model, judge, wiki):
    said = (f"Die Pumpe Nummer {n} wurde an den Hafen geliefert.\n\n" for n in range(sentences))
    wiki.put("raw/pump.md", "".join(said))
    judge("The pump was sent to the harbour.")
    assert len(model.asked) == readings


def test_pages_share_a_batch_and_a_repeated_claim_is_judged_once(model, wiki, cli):
    for slug, verb in (("a", "lifted"), ("b", "raised"), ("c", "lifted")):
        wiki.page(slug, f"Cold water is {verb} by the pump.^[raw/pump.md]\n")
    cli("audit", "--all", "--vault", wiki.root, "--judge", "local")
    assert [len(pairs) for _, pairs in model.batches if pairs] == [2]


@pytest.mark.parametrize(("pages", "claims", "batches"), [(30, 1, [24, 6]), (3, 25, [25, 25, 25])])
def test_a_batch_has_enough_claims_for_every_core_however_short_the_pages(
    pages, claims, batches, model, wiki, cli
):
    for page in range(pages):
        said = (f"The pump lifts water {'very ' * page}well{' indeed' * n}." for n in range(claims))
        wiki.page(f"p{page}", f"{' '.join(said)}^[raw/pump.md]\n")
    cli("audit", "--all", "--vault", wiki.root, "--judge", "local")
    assert [len(pairs) for _, pairs in model.batches if pairs] == batches


def test_a_sweep_takes_figures_and_names_first_and_a_stop_loses_nothing(model, wiki, cli):
    for n in range(12):
        plain = f"The pump lifts cold water {'very ' * n}well."
        wiki.page(f"p{n}", f"{plain} The harbour got pump number {n + 11}.^[raw/pump.md]\n")
    model.stop_after = 5
    cli("sweep", "--vault", wiki.root, "--judge", "local")
    assert len(model.asked) == 5
    model.stop_after = None
    cli("sweep", "--vault", wiki.root, "--judge", "local")
    assert ["number" in claim for _, claim in model.asked] == [True] * 12 + [False] * 12
    assert cli("status", "--vault", wiki.root, "--format", "json").json["coverage"]["supported"] == 24


def test_every_profile_is_pinned_and_the_default_is_the_settings_default():
    assert all(len(one.revision) == 40 and one.megabytes for one in profiles())
    assert [one.name for one in profiles() if one.role == "default"] == [DEFAULT_MODEL]


def test_a_model_of_the_users_own_keeps_its_name_and_revision(tmp_path):
    named = [profile_named(name) for name in ("me/nli", "me/nli@abc", str(tmp_path / "a@b"))]
    assert [(one.name, one.revision) for one in named] == [
        ("me/nli", "main"),
        ("me/nli", "abc"),
        (str(tmp_path / "a@b"), ""),
    ]
    assert profile_named("cross-encoder/nli-deberta-v3-small").revision.startswith("fa28048")


def test_the_adapter_goes_with_the_weights_that_it_was_trained_on(tmp_path, monkeypatch):
    default = profile_for("default")
    assert default.adapter_file.stat().st_size <= 5_000_000
    assert profile_named(f"{default.name}@{default.revision}").adapter
    assert not profile_named(f"{default.name}@abc").adapter

    (tmp_path / "model.safetensors").write_bytes(b"weights")
    assert not profile_named(str(tmp_path)).adapter
    known = replace(default, fingerprint=zlib.crc32(b"weights"))
    monkeypatch.setattr("vault_audit.judges.local.profile.profiles", lambda: (known,))
    assert profile_named(str(tmp_path)).adapter == default.adapter


def test_the_identity_changes_with_the_answers_and_nothing_else():
    settings = (
        LocalSettings(),
        LocalSettings(thorough=True),
        LocalSettings("me/nli"),
        LocalSettings(download=False),
    )
    assert len({one.identity for one in settings}) == 3


@pytest.mark.model
def test_doctor_names_a_download_that_the_settings_no_longer_use(wiki, cli, configure, monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    old = profile_named("cross-encoder/nli-deberta-v3-small").model_files
    (folder := old.home / "snapshots" / old.revision).mkdir(parents=True)
    for name in old.files:
        (folder / name).touch()
    assert f"you can delete {old.home}" in cli("doctor", "--vault", wiki.root).out
    configure(f"[local]\nmodel = '{old.name}'")
    assert "you can delete" not in cli("doctor", "--vault", wiki.root).out
