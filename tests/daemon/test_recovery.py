"""No edit goes without its report: not when a sweep is unfinished, the queue is lost, or a page is slow."""

import os
import shutil
import time

import psutil
import pytest

from daemon.events.debounce import FLOOD, Debouncer
from daemon.events.enqueue import catch_up
from daemon.queue.jobs import Origin
from daemon.queue.shared_state import SharedState
from daemon.workers.sweep import sweep
from tests.conftest import NO_MODEL, PUMP, citing, codes, posix_only, reviewer
from tests.running import kill_first_caller, until
from tests.scripted_judge import judging
from vault_workflows.state.paths import vault_dir

PAGE = "wiki/pages/p.md"
open_files_stay = posix_only("Windows does not let a file that is open be deleted")


@pytest.mark.parametrize("sweep_read_it", ["never", "before the edit", "after the edit"])
def test_a_page_edited_while_stopped_in_mid_sweep_is_an_edit_and_the_others_are_not(sweep_read_it, pump):
    for number in range(FLOOD + 5):
        pump.page(f"n{number}", "Text.\n")
    pump.page("p", citing())
    if sweep_read_it == "before the edit":
        sweep(pump.workspace(), print)
    shared = SharedState(pump.root)
    shared.request_sweep()
    shared.put("seen_until", time.time())
    # A file's times lag the clock by a few milliseconds.
    time.sleep(0.05)
    pump.page("p", citing(41))
    if sweep_read_it == "after the edit":
        sweep(pump.workspace(), print)
    ws = pump.workspace()
    catch_up(ws, shared, Debouncer(ws.vault.files, 0))
    assert [(job.path, job.origin) for job in shared.jobs.all()] == [(PAGE, Origin.EDIT)]
    assert shared.get("sweep_wanted")


def test_an_edit_between_a_start_that_never_swept_and_the_next_gets_its_report(pump, watch):
    pump.page("p", citing())
    pump.page("untouched", citing(41))
    shared = SharedState(pump.root)
    shared.put("paused", True)
    daemon = watch(pump)
    until(lambda: shared.get("seen_until"))
    daemon.stop()
    shared.put("paused", False)
    pump.page("p", citing(41))
    daemon = watch(pump).ready()
    assert ("not 41" in pump.report("p"), pump.report("untouched")) == (True, "")


@open_files_stay
@pytest.mark.parametrize("lost", ["queue.sqlite*", "queue.sqlite", "queue.sqlite-*", "everything"])
def test_a_queue_lost_under_the_daemon_is_rebuilt_with_its_pages(lost, pump, watch, configure, cli):
    configure(f"[watch]\nstamp_after = 0\n{reviewer()}")
    daemon = watch(pump).ready()
    cli("pause", "--vault", pump.root)
    pump.page("p", citing(41))
    until(lambda: daemon.status.backlog.queued)
    # Held still, or it could rebuild the queue between two deletions and lose it again.
    psutil.Process(daemon.process.pid).suspend()
    if lost == "everything":
        shutil.rmtree(vault_dir(pump.root).rename(pump.root.parent / "deleted"))
    for file in vault_dir(pump.root).glob(lost):
        file.unlink()
    psutil.Process(daemon.process.pid).resume()
    until(lambda: "has been rebuilt" in daemon.output)
    assert "has been rebuilt" in until(lambda: daemon.status.last_error)["message"]
    assert (daemon.status.state, daemon.status.pid) == ("paused", daemon.process.pid)
    cli("resume", "--vault", pump.root)
    until(lambda: "digest:" in pump.read(PAGE))


@pytest.mark.parametrize("lose", [os.unlink, lambda file: file.write_bytes(b"not a database" * 500)])
def test_a_queue_lost_while_stopped_is_said_so_and_an_edit_meanwhile_gets_its_report(lose, pump, watch):
    pump.page("p", citing())
    first = watch(pump).ready()
    first.stop()
    for file in vault_dir(pump.root).glob("queue.sqlite*"):
        lose(file)
    pump.page("p", citing(41))
    daemon = watch(pump)
    until(lambda: "not 41" in pump.report("p"))
    assert ("has been rebuilt" in first.output, "has been rebuilt" in daemon.output) == (False, True)


def test_a_page_and_a_source_that_came_and_went_in_one_burst_leave_no_result_behind(
    pump, watch, cli, configure
):
    def stored():
        return {entry.path: codes(entry.unpack().to_json()) for entry in store.entries()}

    configure("[watch]\ndebounce = 2")
    pump.page("p", citing().replace("raw/pump.md", "raw/brief.md"))
    watch(pump).ready()
    store = pump.workspace().store
    brief = [pump.page("brief", citing(41)), pump.put("raw/brief.md", PUMP)]
    cli("sweep", "--vault", pump.root, "--judge", "none")
    assert stored() == {PAGE: [], "wiki/pages/brief.md": ["quote-altered"]}
    for file in brief:
        file.unlink()
    until(lambda: stored() == {PAGE: ["source-missing"]})


def test_a_page_that_is_deleted_as_a_sweep_stores_it_is_forgotten(pump):
    def delete_once_checked(message):
        if message.done:
            page.unlink(missing_ok=True)

    page, ws = pump.page("p", citing(41)), pump.workspace()
    assert sweep(ws, delete_once_checked, background=True).summary.pages == 0


def holding_up(page, gate):
    """Make the audit of one page compute, once it has read its sources, for as long as `gate` exists."""
    return f"""
import os
from vault_workflows.audit import pipeline
audit = pipeline.guarded_audit
def slow(ws, path, **options):
    result = audit(ws, path, **options)
    if path == {page!r} and os.path.exists({str(gate)!r}):
        print("held up", flush=True)
        while os.path.exists({str(gate)!r}):
            sum(range(100_000))
    return result
pipeline.guarded_audit = slow
"""


def test_a_slow_page_holds_up_neither_another_report_nor_a_stop_and_is_never_left_stale(
    pump, watch, tmp_path
):
    gate = tmp_path / "gate"
    daemon = watch(pump, prelude=holding_up(PAGE, gate)).ready()
    gate.touch()
    pump.page("p", citing())
    until(lambda: "held up" in daemon.output)
    pump.page("quick", citing(41))
    until(lambda: "not 41" in pump.report("quick"))
    pump.put("raw/pump.md", PUMP.replace("40", "50"))
    until(lambda: "says 50" in pump.report("quick"))
    assert not pump.report("p")
    gate.unlink()
    until(lambda: "says 50, not 40" in pump.report("p"))

    daemon.settle()
    gate.touch()
    pump.page("p", citing(42))
    until(lambda: daemon.output.count("held up") == 2)
    assert daemon.stop() == 0
    watch(pump)
    until(lambda: "not 42" in pump.report("p"))


def test_a_worker_that_dies_while_judging_is_reported_and_replaced(pump, watch, claude, configure):
    configure("[watch]\npaid_after = 0\n" + NO_MODEL)
    daemon = watch(pump, "claude").ready()
    claude.respond = judging("unsupported")
    kill_first_caller(claude, daemon.process.pid, "daemon.workers.main")
    pump.page("p", "The seal lasts for ever.^[raw/pump.md]\n")
    until(lambda: "A worker process ended with status" in daemon.output)
    until(lambda: "claim-unsupported" in pump.report("p"))


def test_after_an_edit_the_paid_verdicts_show_at_once(pump, watch, program, configure, audit):
    configure("[watch]\npaid_after = 3600\n" + NO_MODEL + program.settings)
    program.answer("contradicted")
    claim = "The seal lasts for ever.^[raw/pump.md]\n"
    pump.page("p", claim)
    audit(pump, "p", judge="command")
    watch(pump, "command").ready()
    pump.page("p", claim + "\n## Care\n\nThe pump likes to be kept in the shade.^[raw/pump.md]\n")
    until(lambda: "has not read this version yet" in pump.report("p"))
    assert ("claim-unsupported" in pump.report("p"), len(program.requests)) == (True, 1)


def test_a_program_judges_a_saved_page_and_its_lost_login_is_told_once(pump, watch, program, configure):
    configure("[watch]\npaid_after = 0\n" + NO_MODEL + program.settings)
    daemon = watch(pump, "command").ready()
    program.answer("contradicted")
    pump.page("p", "The seal lasts for ever.^[raw/pump.md]\n")
    until(lambda: "claim-unsupported" in pump.report("p"))
    program.script("sys.exit('Not logged in')")
    for slug in "qr":
        pump.page(slug, "The seal never wears.^[raw/pump.md]\n")
    until(lambda: all("Not logged in" in pump.report(slug) for slug in "qr"))
    assert (len(program.requests), daemon.output.count("is not being used")) == (2, 1)
