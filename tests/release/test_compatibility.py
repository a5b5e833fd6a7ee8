"""What a release offered and stored must go on working. The folders named for versions are never edited."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import citewatch
from daemon.queue.shared_state import SharedState
from tests.conftest import Folder, citing, codes, verdicts
from tests.release import surface
from vault_adapter.markdown.stamps import page_digest, read_stamp
from vault_workflows.reports.deep_results import all_results
from vault_workflows.state.ledger import Ledger, spending_by_day
from vault_workflows.state.open_batches import OpenBatches
from vault_workflows.state.paths import fetched_dir, state_dir, vault_dir
from vault_workflows.state.undo_log import ChangeLog

HERE = Path(__file__).parent
RELEASES = sorted(folder.name for folder in HERE.glob("v*/"))
SPENT = {"v0.1.0": 0.25, "v0.2.0": 0.111, "v0.3.0": 0.083}
BATCHED_CALLS = {"v0.2.0": 4, "v0.3.0": 3}


@pytest.mark.model
def test_the_public_surface_is_as_pinned(tmp_path):
    pinned, now = set((HERE / "surface.txt").read_text().splitlines()), set(surface.lines(tmp_path))
    assert sorted(pinned - now) == [], "these were released, and must stay"
    assert sorted(now - pinned) == [], "these are new: add them to surface.txt"


def test_the_python_api(example):
    before = example.snapshot()
    assert "quote-altered" in codes(citewatch.audit_page(example.root, "kiln", judge="none"))
    footnote = '[[kiln-manual]] §1 L5 — "a chamber of 46 litres"'
    assert citewatch.check_citation(str(example.root), footnote, judge="none")["verdict"] == "supported"
    with pytest.raises(citewatch.CitewatchError, match="Did you mean kiln"):
        citewatch.audit_page(example.root, "kilm")
    assert example.snapshot() == before


@pytest.fixture(params=RELEASES)
def released(request, home, tmp_path):
    """A vault and its state, as that release left them. Databases are kept as SQL."""
    kept = HERE / request.param
    vault = Folder(Path(shutil.copytree(kept / "vault", tmp_path / "vault")))
    vault.release = request.param
    shutil.copy(kept / "config.toml", home)
    shutil.copytree(kept / "trails", vault_dir(vault.root) / "trails")
    if (kept / "fetched").exists():
        shutil.copytree(kept / "fetched", fetched_dir(vault.root))
    for dump in kept.glob("*.sql"):
        folder = state_dir() if dump.stem == "ledger" else vault_dir(vault.root)
        with closing(sqlite3.connect(folder / f"{dump.stem}.sqlite")) as connection:
            connection.executescript(dump.read_text(encoding="utf-8"))
    return vault


def test_the_store_queue_ledger_and_changes_open_whole(released):
    ws = released.workspace()
    result = ws.store.result("wiki/pages/stamped.md")
    assert ([c.verdict for c in result.citations], result.review.status) == (["unsupported"], "clean")
    assert (result.findings[0].code, result.findings[0].fixes[0].edits[0].text[:8]) == (
        "quote-altered",
        "The pump",
    )
    assert "facts" in [each.kind for each in all_results(ws)]
    assert SharedState(released.root).jobs.get("wiki/pages/stamped.md").step == "check"
    assert [change.kind for change in ChangeLog(released.root).changes()] == ["stamp", "mark", "fix"]
    assert [round(day.usd, 3) for day in spending_by_day(36_500)] == [SPENT[released.release]]


def test_a_review_stands_apart_from_the_result_and_outlives_the_next_audit(released, audit):
    database = released.workspace().store.database
    assert database.rows("SELECT path, failed FROM reviews") == [("wiki/pages/stamped.md", 0)]
    assert database.rows("SELECT 1 FROM bodies WHERE json_extract(body, '$.review') NOT NULL") == []
    assert audit(released, "stamped")["review"]["model"] == "echo"


def test_stamps_marks_dismissals_and_undo_still_hold(released, cli, audit):
    page = released.open().read_page("wiki/pages/stamped.md")
    assert read_stamp(page).digest == page_digest(page)
    assert audit(released, "dismissed")["dismissed"] == 1
    (marked,) = cli("confidence", "marked", "--vault", released.root, "--format", "json").json["pages"]
    assert marked["tier"] == "authoritative"
    assert "Restored wiki/pages/fixed.md" in cli("undo", "--vault", released.root).out


@pytest.mark.parametrize("released", RELEASES[1:], indirect=True)
def test_the_baseline_verdicts_paid_answers_batches_and_turns_still_hold(released, audit, cli, claude):
    assert audit(released, "accepted")["result"] == "accepted"
    assert audit(released, "p")["citations"][0]["judge"] == "helper (assistant)"
    assert (verdicts(audit(released, "paid", judge="claude")), claude.calls) == (["supported"], [])
    ((vault, server),) = (ledger := Ledger()).database.rows("SELECT vault, server FROM batches")
    assert [len(batch.calls) for batch in OpenBatches(ledger, vault, server).all()] == [
        BATCHED_CALLS[released.release]
    ]
    released.page("accepted", citing(44))
    event = {"hook_event_name": "Stop", "session_id": "s", "cwd": str(released.root)}
    assert "1 new error" in cli("hook", input=json.dumps(event)).json["reason"]


@pytest.mark.parametrize("released", RELEASES[2:], indirect=True)
def test_a_programs_answer_is_not_asked_for_again(released, audit, installed):
    runs = installed("my-judge")
    page = audit(released, "answered", judge="command")
    (finding,) = [one for one in page["findings"] if one["code"] == "claim-unsupported"]
    assert ("900 hours" in json.dumps(finding["fixes"]), runs()) == (True, [])


@pytest.mark.parametrize("released", RELEASES[2:], indirect=True)
def test_fetched_copies_and_what_fetching_learned_still_hold(released, audit):
    assert "link-dead" in codes(audit(released, "gone"))
    for slug in ("fetched", "report"):
        assert verdicts(audit(released, slug)) == ["supported"]
        # Only its record says that the copy may be newer than the claim, which makes this no error.
        released.page(slug, released.read(f"wiki/pages/{slug}.md").replace("12 metres", "14 metres"))
        found = {one["code"]: one["severity"] for one in audit(released, slug)["findings"]}
        assert found["quote-altered"] == "warning"


@pytest.mark.parametrize("released", RELEASES[2:], indirect=True)
def test_own_marks_hold_and_what_was_taken_back_stays_so(released, audit):
    assert audit(released, "mine")["coverage"]["reasons"] == {"own": 1}
    (finding,) = audit(released, "withdrawn")["findings"]
    line = {"format": 2, "page": "wiki/pages/withdrawn.md", "id": finding["id"], "code": finding["code"]}
    for name in (".citewatch-baseline.jsonl", ".citewatch-dismissed.jsonl"):
        released.put(name, released.read(name) + json.dumps(line | {"severity": "error"}) + "\n")
    assert codes(audit(released, "withdrawn")) == ["quote-altered"]


@pytest.mark.parametrize("released", RELEASES[1:], indirect=True)
def test_a_finished_trail_is_added_to(released, cli):
    log = vault_dir(released.root) / "trails/log.jsonl"
    before = log.read_bytes()
    assert cli("veracity", "sums", "--judge", "none", "--vault", released.root).code in (0, 1)
    assert log.read_bytes().startswith(before) and b"audit-002" in log.read_bytes()


@pytest.mark.parametrize("released", RELEASES[:1], indirect=True)
def test_a_trail_is_resumed(released, cli, claude):
    words = ("veracity", "sums", "--resume", "--runs", "1", "--judge", "claude", "--budget", "1")
    result = cli(*words, "--vault", released.root, "--format", "json").json
    assert (result["score"], result["issues"][0]["level"], claude.calls) == (0, "CRITICAL", [])
    log = (vault_dir(released.root) / "trails/log.jsonl").read_text().splitlines()
    assert json.loads(log[-1])["run"] is None


def test_a_store_from_a_newer_version_is_refused_and_not_damaged(released, cli):
    file = vault_dir(released.root) / "store.sqlite"
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = file.read_bytes()
    done = cli("sweep", "--vault", released.root)
    assert (done.code, "newer citewatch" in done.err, file.read_bytes()) == (2, True, before)
