import json
import re
import subprocess
import threading
from collections import Counter
from pathlib import Path

import pytest

from citewatch.cli import veracity_dialogue
from tests.conftest import COMMAND, Folder
from tests.terminal import converse
from tests.vault_workflows.deep.scripted import claims_asked, decomposition, quoted
from vault_audit.core.evidence import Testimony
from vault_audit.veracity.panel import Reviewer, debate_judge
from vault_audit.veracity.votes import Vote, has_converged, held_to_evidence, score_of, take_vote

RATE, SEAL = "The pump moves 40 litres a minute.", "The seal lasts for 900 hours."
WRONG = RATE.replace("40", "50")
PAGE = "wiki/pages/p.md"
ASKED = r"\[d\]efer.*: "


def name_of(call):
    return "".join(re.findall("You are the reviewer “(.*?)”", call.prompt)) or "decomposition"


def panel(call, source="raw/pump.md"):
    if call.schema == "Decomposition":
        return decomposition(call)
    ratings = []
    for claim, text in claims_asked(call):
        true = text in (RATE, SEAL) or text.startswith("Mine")
        evidence = quoted(
            SEAL if text == SEAL else RATE, source, stance="confirms" if true else "contradicts"
        )
        rated = {
            "claim": claim,
            "rating": "TRUE" if true else "FALSE",
            "confidence": 90,
            "evidence": [evidence],
        }
        ratings.append(
            rated | {"looked_for": "another figure", "note": "See.", "replacement": None if true else RATE}
        )
    missing = ["Its price."] if name_of(call) == "what is missing" else []
    return {"ratings": ratings, "findings": [], "missing": missing, "missed_claims": [], "summary": ""}


@pytest.fixture
def words(pump, claude, configure):
    configure('judge = "claude"')
    claude.respond = panel
    pump.page("p", f"{WRONG} {SEAL}\n")
    return ["veracity", "p", "--vault", str(pump.root), "--budget", "50"]


@pytest.fixture
def two_reviewers(monkeypatch):
    """A panel of one reviewer and the debate judge, for tests of what happens between runs."""
    waves = {"A": [Reviewer("A", "numbers", "Figures.")], "B": [debate_judge()]}
    monkeypatch.setattr("vault_audit.veracity.panel._panel", lambda: ([list(waves)], waves))


def log_of(home):
    return [json.loads(line) for line in next(home.rglob("log.jsonl")).read_text().splitlines()]


def test_three_runs_account_for_57_reviewers_and_with_nobody_to_ask_edit_nothing(words, cli, claude, pump):
    done = cli(*words, "--format", "json")
    result = done.json
    assert (len(claude.calls), [len(run["reviewers"]) for run in result["runs"]]) == (57, [18] * 3)
    assert len(set(map(name_of, claude.calls))) == 1 + 45 + 3
    assert (done.code, result["score"], result["missing"]) == (1, 50, ["M001 Its price."])
    (issue,) = result["issues"]
    assert (issue["level"], issue["found"], issue["disposition"], issue["replacement"]) == (
        "CRITICAL",
        1,
        "defer",
        RATE,
    )
    assert pump.read(PAGE) == f"{WRONG} {SEAL}\n"


def test_unattended_mends_converges_keeps_a_trail_and_can_be_undone(words, two_reviewers, cli, pump, home):
    result = cli(*words, "--unattended", "--format", "json").json
    assert ([run["score"] for run in result["runs"]], result["converged"]) == ([50, 100, 100, 100], True)
    assert pump.read(PAGE) == f"{RATE} {SEAL}\n"
    first = Folder(Path(result["trail"]) / "run-01")
    assert (WRONG in first.read("before.md"), RATE in first.read("after.md")) == (True, True)
    assert json.loads(first.read("decisions.json"))["by"] == "--unattended"
    assert (first.git("status", "--short"), len(first.git("log", "--oneline").splitlines())) == ("", 5)
    log = log_of(home)
    assert [(entry["run"], entry["change"]) for entry in log] == [
        (1, None),
        (2, 50),
        (3, 0),
        (4, 0),
        (None, 50),
    ]
    assert [log[-1]["findings"][0][key] for key in ("found", "fixed", "confirmed")] == [1, 1, 2]
    cli("undo", "--vault", pump.root)
    assert pump.read(PAGE) == f"{WRONG} {SEAL}\n"


@pytest.mark.parametrize(
    ("typed", "sentence", "still_open"),
    [
        (["a", "y"], RATE, False),
        (["a", "n", "n"], WRONG, True),
        (["m", "Mine moves 40 litres.", "y"], "Mine moves 40 litres.", False),
        (["r", "y"], WRONG, False),
        (["d"], WRONG, True),
    ],
)
def test_each_disposition(typed, sentence, still_open, words, two_reviewers, cli, pump, home, monkeypatch):
    monkeypatch.setattr(veracity_dialogue, "author_here", veracity_dialogue._AtTerminal)
    done = cli(*words, "--runs", "2", input="\n".join([*typed, ""]))
    assert (done.code, len(re.findall(ASKED, done.err))) == (int(still_open), 1)
    assert pump.read(PAGE) == f"{sentence} {SEAL}\n"
    assert bool(log_of(home)[-1]["counts"]["severity"]) == still_open


def test_a_finding_that_is_rejected_at_a_terminal_is_gone_for_good(words, cli):
    converse([*words, "--runs", "2"], {ASKED: "r", r"Make .*\? ": "y"})
    assert cli(*words, "--runs", "1", "--format", "json").json["issues"] == []


def test_a_killed_run_is_resumed_without_paying_again(words, cli, claude):
    reached, killed = threading.Event(), threading.Event()

    def stall(call):
        if name_of(call) == "placement":
            reached.set()
            killed.wait(60)
        return panel(call)

    claude.respond = stall
    process = subprocess.Popen(
        [*COMMAND, *words, "--runs", "1"], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    assert reached.wait(60)
    process.kill()
    process.wait()
    killed.set()
    assert len(cli(*words, "--resume", "--format", "json").json["runs"]) == 1
    asked = Counter(map(name_of, claude.calls))
    assert {name for name, times in asked.items() if times > 1} <= {"placement", "implication", "fit"}
    assert len(asked) == 19
    assert "no unfinished audit" in cli(*words, "--resume").err


def test_a_spent_budget_pauses_the_run_and_skips_nobody(words, cli, claude):
    from tests.scripted_claude import reply

    claude.respond = lambda call: reply(panel(call), usage={"input_tokens": 20_000, "output_tokens": 100})
    done = cli(*words, "--runs", "1", "--budget", "0.4")
    assert (done.code, "--resume" in done.err, 0 < len(claude.calls) < 19) == (2, True, True)
    cli(*words, "--resume")
    assert len(claude.calls) == 19


def test_an_invented_source_is_thrown_out_and_with_nothing_verifiable_there_is_no_score(
    words, cli, claude, pump
):
    claude.respond = lambda call: panel(call, "https://invented.example")
    result = cli(*words, "--runs", "1", "--format", "json").json
    assert (result["score"], result["issues"]) == (None, [])
    assert "not retrieved in this run" in pump.read(result["report"])


def test_later_waves_see_a_dispute_and_the_debate_judge_settles_it(words, cli, claude):
    def divided(call):
        answer = panel(call)
        for rated in (
            answer.get("ratings", []) if name_of(call) in ("numbers", "overclaiming", "debate judge") else []
        ):
            rated.update(rating="MIXED", replacement=RATE)
        return answer

    claude.respond = divided
    claim = cli(*words, "--runs", "1", "--format", "json").json["claims"][0]
    assert (claim["rating"], claim["settled"], claim["votes"]) == (
        "MIXED",
        "debate",
        {"MIXED": 2, "FALSE": 4},
    )
    assert "F001: 1 MIXED, 1 FALSE" in next(
        call.prompt for call in claude.calls if name_of(call) == "overclaiming"
    )


def test_a_source_is_never_edited(words, two_reviewers, cli, pump):
    pump.put("raw/notes.md", WRONG)
    cli("veracity", pump.root / "raw/notes.md", *words[2:], "--unattended", "--runs", "2")
    assert pump.read("raw/notes.md") == WRONG


def test_convergence():
    runs = list(zip([74, 85, 91, 95.7, 96.1, 96.5], [12, 0, 1, 0, 0, 0], strict=True))
    assert [has_converged(runs[:number]) for number in range(1, 7)] == [False] * 5 + [True]
    assert not has_converged([(90, 0), (91.5, 0), (91.5, 0)])


@pytest.mark.parametrize(
    ("ratings", "confidence", "level"),
    [
        (["FALSE"] * 3 + ["TRUE"], 60, "CRITICAL"),
        (["FALSE"] * 2 + ["TRUE"], 90, None),
        (["FALSE"], 59, None),
        (["MOSTLY FALSE"], 90, "HIGH"),
        (["MIXED"] * 2, 90, "HIGH"),
        (["MIXED"], 90, "MEDIUM"),
        (["MOSTLY TRUE"], 90, "LOW"),
    ],
)
def test_votes_and_severities(ratings, confidence, level):
    assert (
        take_vote([Vote("F001", str(n), rating, confidence) for n, rating in enumerate(ratings)]).level
        == level
    )


def test_true_needs_tier_1_evidence_and_a_look_for_the_opposite():
    def held(tier, against):
        return held_to_evidence(
            Vote("F001", "r", "TRUE", 90, "", (Testimony("s", tier, "q", "confirms"),), against)
        ).rating

    assert [held(1, "x"), held(2, "x"), held(1, "")] == ["TRUE", "MOSTLY TRUE", "UNVERIFIABLE"]
    assert score_of(["TRUE", "MOSTLY TRUE", "MIXED", "FALSE", "UNVERIFIABLE"]) == 50
