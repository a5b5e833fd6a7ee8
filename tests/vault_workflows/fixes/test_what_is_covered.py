"""A baseline entry or a dismissal holds for that claim, that fault and that severity, and no other."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.conftest import PUMP, citing, codes
from vault_adapter.markdown.parse import parse_page
from vault_audit.core.finding import short_hash
from vault_workflows.audit.pipeline import audit_snapshot

BASELINE, DISMISSED = ".citewatch-baseline.jsonl", ".citewatch-dismissed.jsonl"
INVENTED = '[^1]: raw/pump.md §Pump L3 — "a wholly invented set of words"\n'
FENCE = "```python\nx = 1  # " + "a long line of code " * 6 + "\n\nThe pump is very strong indeed.\n"
FIGURE = "---\nsources: [raw/pump.md, raw/hose.md]\n---\nThe seal of the pump lasts for 750 hours.\n"
HOSE = "# Hose\n\nThe hose is green. It is kept in the shed.\n"


@pytest.fixture
def command(pump, cli, configure):
    configure('judge = "none"')
    pump.put("raw/hose.md", HOSE)
    pump.put(".citewatch.toml", 'disable = ["uncited-claim"]')
    return lambda *words: cli(*words, "--vault", pump.root)


@pytest.fixture
def faults(pump, audit):
    def invoke(slug="p"):
        findings = audit(pump, slug, "--no-write")["findings"]
        return [one["code"] for one in findings if one["severity"] != "info"]

    return invoke


@pytest.fixture(params=["baseline", "dismissal"])
def silence(request, command, pump, audit):
    def invoke():
        if request.param == "baseline":
            assert command("baseline", "--yes").code == 0
        for finding_id in {one["id"] for one in audit(pump, "p")["findings"]}:
            assert command("dismiss", "p", finding_id, "--reason", ".").code == 0

    return invoke


CHANGES = {
    "text below an open fence": (FENCE, FENCE + "\nIt is huge.\n", "fence-unclosed"),
    "a new sentence on a false quote": (
        f"It is strong.[^1]\n\n{INVENTED}",
        f"It is strong.[^1]\n\nIt cures asthma in children.[^1]\n\n{INVENTED}",
        "quote-not-found",
    ),
    "another sentence on a false quote": (
        f"It is strong.[^1]\n\n{INVENTED}",
        f"It cures asthma.[^1]\n\n{INVENTED}",
        "quote-not-found",
    ),
    "a new sentence before the marker's own": (
        f"It is strong.[^1]\n\n{INVENTED}",
        f"It cures asthma in children. It is strong.[^1]\n\n{INVENTED}",
        "quote-not-found",
    ),
    "a new sentence on a missing source": (
        "It is strong.[^1]\n\n[^1]: raw/absent.md L1\n",
        "It is strong.[^1]\n\nIt cures asthma.[^1]\n\n[^1]: raw/absent.md L1\n",
        "source-missing",
    ),
    "a new sentence on an undefined marker": (
        "It is strong.[^7]\n",
        "It is strong.[^7]\n\nIt cures asthma.[^7]\n",
        "footnote-undefined",
    ),
    "a matter of form that becomes a warning": (
        "It is here.[^2]\n\nThe hose lasts for 900 hours.[^1]\n\n[^1]: raw/hose.md\n[^2]: raw/pump.md\n",
        "The hose lasts for 900 hours.[^1]\n\n[^1]: raw/hose.md\n",
        "figure-not-in-source",
    ),
    "another source for a wrong figure": (
        FIGURE,
        FIGURE.replace("raw/pump.md, ", ""),
        "figure-not-in-source",
    ),
}


@pytest.mark.parametrize(("before", "after", "code"), CHANGES.values(), ids=CHANGES)
def test_what_was_not_seen_shows(before, after, code, pump, silence, faults):
    pump.page("p", before)
    silence()
    assert faults() == []
    pump.page("p", after)
    assert code in faults()


def test_moved_lines_new_labels_and_other_paragraphs_change_nothing(pump, silence, faults):
    pump.page("p", f"It is a strong pump.[^1]\n\n{INVENTED}")
    silence()
    moved = f"# Pump\n\nWho oils it?\n\nIt is a *strong*\npump.[^1]\n\n{INVENTED}"
    pump.page("p", moved.replace("^1", "^pump"))
    assert faults() == []


def test_a_further_source_of_the_page_changes_nothing(pump, silence, faults):
    pump.page("p", FIGURE.replace(", raw/hose.md", ""))
    silence()
    pump.page("p", FIGURE)
    assert faults() == []


def test_an_id_does_not_depend_on_the_passage_that_is_shown(pump):
    words = st.sampled_from(["the", "seal", "of", "pump", "lasts", "for", "hours", "hose", "green", "shed"])
    sentences = st.lists(
        st.lists(words, min_size=2, max_size=8).map(" ".join) | st.just("the pump seal lasts for hours"),
        max_size=3,
    )
    page = parse_page("wiki/pages/p.md", f"{FIGURE}\nIt is strong.[^1]\n\n{INVENTED.replace('L3', 'L3-9')}")
    ids, shown = set(), set()

    @settings(max_examples=25)
    @given(sentences, sentences)
    def audit_with(in_pump, in_hose):
        for path, text, more in (("raw/pump.md", PUMP + "\n" * 4, in_pump), ("raw/hose.md", HOSE, in_hose)):
            pump.put(path, text + "".join(f"\n{one.capitalize()}.\n" for one in more))
        ws = pump.workspace(write=False)
        findings = audit_snapshot(ws, page, recorded=False).findings
        disputes = [one for one in findings if one.code in ("figure-not-in-source", "quote-not-found")]
        ids.add(tuple(one.id for one in disputes))
        shown.add(tuple((one.source, one.evidence) for one in disputes))

    audit_with()
    assert ([len(some) for some in ids], len(shown) > 1) == ([2], True)


def test_a_merge_of_both_sides_lines_does_not_revive_what_was_taken_back(pump, command, silence, faults):
    pump.page("p", citing(41))
    silence()
    name, verb = (BASELINE, "baseline") if BASELINE in pump.snapshot() else (DISMISSED, "dismiss")
    pump.page("q", "Is it?\n\n" + citing(42))
    command("baseline", "--yes") if name == BASELINE else command(
        "dismiss", "q", "quote-altered", "--reason", "."
    )
    theirs = pump.read(name)
    assert command(verb, "--undo", "p", "quote-altered").code == 0
    pump.put(name, pump.read(name) + theirs)
    assert (faults(), faults("q")) == (["quote-altered"], [])
    silence()
    assert faults() == []


@pytest.mark.parametrize("name", [BASELINE, DISMISSED])
@pytest.mark.parametrize(
    ("source", "passage"),
    [("raw/hose.md", "It is kept in the shed."), ("raw/pump.md", "It must not run dry.")],
)
def test_an_entry_of_format_1_holds_whichever_passage_it_showed(name, source, passage, pump, command, faults):
    claim = "The seal of the pump lasts for 750 hours."
    old_id = short_hash("figure-not-in-source", claim, source, passage, "750")
    line = {"format": 1, "page": "wiki/pages/p.md", "id": old_id, "code": "figure-not-in-source"}
    pump.put(name, json.dumps(line) + "\n")
    pump.page("p", FIGURE.replace("750", "760"))
    assert faults() == ["figure-not-in-source"]
    pump.page("p", FIGURE)
    assert faults() == []
    command("baseline", "--prune", "--yes")
    assert (faults(), old_id in pump.read(name)) == ([], name == DISMISSED)
    verb = "baseline" if name == BASELINE else "dismiss"
    assert command(verb, "--undo", "p", "figure-not-in-source").code == 0
    assert faults() == ["figure-not-in-source"]


def test_an_entry_of_format_1_outlasts_the_rewording_of_its_message(pump, command, audit):
    old_id = short_hash("source-missing", "An older message.", "raw/absent.md", "", "")
    pump.put(DISMISSED, json.dumps({"page": "wiki/pages/p.md", "id": old_id, "code": "source-missing"}))
    pump.page("p", "---\nsources: [raw/absent.md, raw/lost.md]\n---\nThe pump is strong.\n")
    result = audit(pump, "p")
    assert (result["dismissed"], codes(result).count("source-missing")) == (1, 1)
