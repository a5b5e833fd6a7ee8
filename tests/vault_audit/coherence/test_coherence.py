import json
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from tests.running import until

PAIRS = tomllib.loads(Path(__file__).with_name("design.toml").read_text(encoding="utf-8"))["pair"]
NEGATIVE = ("CONTRADICTION", "AMBIGUOUS_AUTHORITY", "RESTATEMENT_DRIFT")
BY_SENTENCE = {pair[page]: pair for pair in PAIRS for page in ("billing", "sales")}


def write(wiki, *verdicts, one_page=False):
    pairs = [pair for pair in PAIRS if pair["verdict"] in verdicts or not verdicts]
    texts = [
        "".join(f"## {pair['topic']}\n\n{pair[page]}\n\n" for pair in pairs) for page in ("billing", "sales")
    ]
    wiki.page("billing", f"# Billing\n\n{texts[0]}" + (texts[1] if one_page else "## [[sales]]\n"))
    wiki.page("sales", f"# Sales\n\n{texts[1]}")


def judge(call):
    request = json.loads(call.body["messages"][0]["content"][0]["text"])
    if call.schema == "AssertionResult":
        assertions = [assertion(surface, number) for number, surface in enumerate(request["surfaces"])]
        manifest = request["surface_manifest_sha256"]
        return {
            "schema": "semantic-assertion-result/v1",
            "surface_manifest_sha256": manifest,
            "assertions": assertions,
        }
    verdicts = list(map(verdict, request["candidates"]))
    return {
        "schema": "semantic-audit-result/v1",
        "request_sha256": request["request_sha256"],
        "verdicts": verdicts,
    }


def assertion(surface, number):
    quote = surface["text"].splitlines()[-1]
    pair = BY_SENTENCE.get(quote, {"topic": "new", "predicate": "other"})
    return {
        **dict.fromkeys(("condition", "scope"), ""),
        **dict.fromkeys(("line_start", "line_end"), surface["line_end"]),
        **{
            "assertion_id": f"a{number}",
            "source_surface": surface["surface_id"],
            "quote": quote,
            "modality": "is",
        },
        **{"subject": pair["topic"], "object": pair["topic"], "predicate": pair["predicate"]},
    }


def verdict(candidate):
    proof = candidate["proof_manifest"]
    name = BY_SENTENCE[proof["left"]["quote"]]["verdict"]
    quotes = [{key: side[key] for key in side if key != "file_sha256"} for side in proof.values()]
    shown = (
        {"evidence": quotes, "proof_manifest": proof}
        if name in NEGATIVE
        else {"evidence": [], "proof_manifest": None}
    )
    return {
        "candidate_id": candidate["candidate_id"],
        "verdict": name,
        "rationale": proof["left"]["quote"],
        **shown,
    }


def spoiled(key, spoil):
    def respond(call):
        reply = judge(call)
        if key in reply:
            spoil(reply, reply[key])
        return reply

    return respond


@pytest.fixture
def coherence(wiki, cli, claude, configure):
    configure('judge = "claude"\n[budget]\ndaily_usd = 20')
    claude.respond = judge
    return lambda *flags: cli("coherence", "billing", *flags, "--vault", wiki.root, "--format", "json")


def test_the_design_wiki_through_the_installed_command(wiki, coherence, run):
    write(wiki)
    before = wiki.snapshot()
    done = run("coherence", "--hub", "billing", "--vault", wiki.root, "--format", "json")
    result = done.json
    assert (done.code, result["status"], result["certificate"]) == (1, "BLOCKED", None)
    assert Counter(each["verdict"] for each in result["verdicts"]) == Counter(
        pair["verdict"] for pair in PAIRS
    )
    assert all(bool(each["proof_manifest"]) == (each["verdict"] in NEGATIVE) for each in result["verdicts"])
    assert "| [[billing#drafts]], line 5 | [[sales#drafts]], line 5 |" in wiki.read(result["report"])
    assert "| Drafts are kept 30 days. | Drafts are kept 45 days. |" in wiki.read(result["report"])
    assert before.items() <= wiki.snapshot().items()


def test_a_pass_holds_through_a_stamp_and_one_edit_voids_it_and_re_reads_one_section(wiki, coherence, claude):
    write(wiki, "CONSISTENT", "COMPLEMENTARY", "CONTEXTUAL_VARIANT")
    assert coherence("--hub", "--check").code == 1
    assert coherence("--hub").json["certificate"]["counts"]["CONSISTENT"] == 3
    stamp = "---\nreview:\n  model: m\n  provider: p\n  status: clean\n---\n"
    text = wiki.page("sales", stamp + wiki.read("wiki/pages/sales.md")).read_text()
    assert coherence("--hub", "--check").code == 0
    wiki.page("sales", text + "## New\n\nA new thing.\n")
    assert "sales.md has changed" in coherence("--hub", "--check").json["findings"][0]["message"]
    claude.calls.clear()
    assert coherence("--hub").json["status"] == "PASS"
    assert [call.prompt.count('"surface_id"') for call in claude.calls] == [1]


def test_the_daemon_notices_an_edit_that_voids_a_pass(wiki, coherence, watch):
    write(wiki, "CONSISTENT")
    report = coherence("--hub").json["report"]
    daemon = watch(wiki).settle()
    wiki.page("sales", "Other text.\n")
    until(lambda: "its PASS no longer holds" in daemon.output)
    assert "This PASS no longer holds" in wiki.read(report)


@pytest.mark.parametrize(("one_page", "status"), [(True, "PASS"), (False, "BLOCKED")])
def test_ambiguous_authority_and_a_dropped_verdict_block_only_a_hub(
    one_page, status, wiki, coherence, claude
):
    flags = [] if one_page else ["--hub"]
    write(wiki, "AMBIGUOUS_AUTHORITY", one_page=one_page)
    assert coherence(*flags).json["status"] == status
    write(wiki, "CONTRADICTION", one_page=one_page)
    claude.respond = spoiled(
        "verdicts", lambda _, verdicts: [each.update(proof_manifest=None) for each in verdicts]
    )
    result = coherence(*flags).json
    assert (result["status"], result["counts"]["dropped"], result["counts"]["CONTRADICTION"]) == (
        status,
        3,
        0,
    )


FAULTS = {
    "unknown field": ("assertions", lambda _, items: items[0].update(extra=1)),
    "unknown predicate": ("assertions", lambda _, items: items[0].update(predicate="likes")),
    "stale manifest": ("assertions", lambda reply, _: reply.update(surface_manifest_sha256="0" * 64)),
    "ungrounded quote": ("assertions", lambda _, items: items[0].update(quote="Not there.")),
    "silent surface": ("assertions", lambda _, items: items.pop()),
    "missing candidate": ("verdicts", lambda _, items: items.pop()),
    "extra candidate": ("verdicts", lambda _, items: items.append(items[0] | {"candidate_id": "C99"})),
    "repeated candidate": ("verdicts", lambda _, items: items.append(items[0])),
    "unknown verdict": ("verdicts", lambda _, items: items[0].update(verdict="FINE")),
    "stale request": ("verdicts", lambda reply, _: reply.update(request_sha256="0" * 64)),
    "unnamed circumstance": (
        "verdicts",
        lambda _, items: items[0].update(verdict="CONTEXTUAL_VARIANT", rationale="Eh."),
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_validation_asks_once_more_and_then_fails_closed(fault, wiki, coherence, claude):
    write(wiki, "CONSISTENT")
    claude.respond = spoiled(*FAULTS[fault])
    done = coherence("--hub")
    assert (done.code, "no certificate" in done.err, len(claude.calls[-1].body["messages"])) == (2, True, 3)
    assert coherence("--hub", "--check").json["certificate"] is None


def test_a_candidate_beyond_the_cap_blocks_a_pass(wiki, coherence, configure):
    configure('judge = "claude"\n[coherence]\nmax_candidates = 2')
    write(wiki, "CONSISTENT")
    result = coherence("--hub").json
    assert (result["status"], result["counts"]["unjudged"], result["certificate"]) == ("BLOCKED", 1, None)


def test_a_page_that_changes_during_the_audit_gets_no_certificate(wiki, coherence, claude):
    write(wiki, "CONSISTENT")
    claude.respond = spoiled("verdicts", lambda *_: wiki.page("sales", "Changed.\n"))
    assert coherence("--hub").json["certificate"] is None


@pytest.mark.model
def test_the_local_judge_shows_what_it_can_and_never_certifies(wiki, coherence):
    write(wiki)
    quotes = [each["left"]["quote"] for each in coherence("--hub", "--judge", "local").json["verdicts"]]
    assert quotes == [pair["billing"] for pair in PAIRS if pair["verdict"] == "CONTRADICTION"]
    write(wiki, "CONSISTENT")
    result = coherence("--hub", "--judge", "local").json
    assert (result["status"], result["certificate"], "partial" in result["not_run"][0]) == (
        "PARTIAL",
        None,
        True,
    )


@pytest.mark.model
@pytest.mark.parametrize(("other", "conflicts"), [("10 GB", 1), ("10 MB", 0)])
def test_the_same_figure_in_another_unit_is_a_conflict(other, conflicts, wiki, coherence):
    limit = "The upload limit is {}.\n"
    wiki.page("billing", f"## Overview\n\n{limit.format('10 MB')}\n## Details\n\n{limit.format(other)}")
    assert len(coherence("--judge", "local").json["verdicts"]) == conflicts


COSTS = "**{}**\n\n| Item | Cost |\n|---|---|\n| Rent for the office | ${} |\n"


@pytest.mark.model
@pytest.mark.parametrize(
    ("one", "other", "conflicts"),
    [
        (COSTS.format("Before the move", 200), COSTS.format("After the move", 300), 0),
        (COSTS.format("After the move", 200), COSTS.format("After the move", 300), 1),
        ("Clerks can print paper invoices.", "Clerks cannot print foreign paper invoices.", 0),
        ("Clerks can print paper invoices.", "Clerks cannot print paper invoices.", 1),
        (
            "Without a receipt, clerks can refund a sale.",
            "Without a receipt, clerks cannot refund a sale.",
            1,
        ),
        ("Cards come first. The bank checks.", "Cash is different. The bank does not check.", 0),
        (
            "A refund needs a receipt from 30 days before or 30 days after the sale of the item.",
            "A refund needs a receipt from 60 days before or 30 days after the sale of the item.",
            1,
        ),
    ],
)
def test_like_sentences_conflict_only_about_one_case(one, other, conflicts, wiki, coherence):
    wiki.page("billing", f"## Overview\n\n{one}\n\nMore follows on that.\n\n{other}\n")
    assert len(coherence("--judge", "local").json["verdicts"]) == conflicts
