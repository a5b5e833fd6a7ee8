import errno
import os
import time
from datetime import datetime
from pathlib import Path

import pytest
from watchdog.events import EventsLostEvent

from daemon.events.debounce import Debouncer
from daemon.events.enqueue import queue_changes
from daemon.events.watcher import Hint, Watcher
from daemon.queue.jobs import MAX_FAILURES, Origin
from daemon.queue.shared_state import SharedState
from daemon.workers.page_steps import run_job
from daemon.workers.sweep import sweep
from tests.conftest import PUMP, citing, codes, reviewer
from vault_adapter.files import read
from vault_workflows.reports import wiki_log
from vault_workflows.settings.cron import next_sweep
from vault_workflows.state.store import Store

PAGE = "wiki/pages/p.md"
LATER = 1e12


def test_a_page_has_one_entry_and_edits_go_ahead_of_sweeps(wiki):
    jobs = SharedState(wiki.root).jobs
    jobs.add_swept(["swept.md"], "check", 0)
    for now in (1, 2, 3):
        jobs.add(["edited.md"], Origin.EDIT, now, now)
    assert (jobs.backlog().queued, jobs.next("check", 3).path) == (2, "edited.md")


def test_a_page_that_keeps_failing_backs_off_and_is_set_aside_until_its_next_edit(wiki):
    jobs, dues = SharedState(wiki.root).jobs, []
    jobs.add([PAGE], Origin.EDIT, 0, 0)
    while job := jobs.next("check", LATER):
        dues.append(job.due)
        jobs.fail(job, "No.", 0)
    assert (len(dues), sorted(set(dues))) == (MAX_FAILURES, dues)
    assert jobs.backlog().set_aside == [(PAGE, "No.")]
    jobs.add([PAGE], Origin.EDIT, 0, 0)
    assert jobs.next("check", 0)


def test_code_checks_at_once_and_a_paid_judge_waits_for_quiet(pump, claude):
    pump.page("p", "It is a strong pump.^[raw/pump.md]\n")
    shared = SharedState(pump.root)
    shared.jobs.add([PAGE], Origin.EDIT, 100, 100)
    run_job(pump.workspace("claude"), shared, shared.jobs.get(PAGE), print)
    job = shared.jobs.get(PAGE)
    assert (job.step, job.due, claude.calls) == ("judge", 130, [])
    assert "has not read this version yet" in pump.report("p")


def test_a_result_for_text_that_has_since_changed_is_dropped(pump, claude):
    def save_meanwhile(call):
        pump.page("p", citing(41))
        answer = {"question": 1, "verdict": "supported", "quote": "", "note": "", "support": 1, "tighter": ""}
        return {"answers": [answer]}

    claude.respond = save_meanwhile
    pump.page("p", "It is a strong pump.^[raw/pump.md]\n")
    ws, shared = pump.workspace("claude"), SharedState(pump.root)
    shared.jobs.add_swept([PAGE], "judge", 0)
    run_job(ws, shared, shared.jobs.get(PAGE), print)
    assert (ws.store.result(PAGE), shared.jobs.get(PAGE).step) == (None, "check")


def test_a_save_that_a_sweep_read_first_is_still_an_edit_and_a_touch_is_none(pump):
    pump.page("p", citing(41))
    ws, shared = pump.workspace(), SharedState(pump.root)
    sweep(ws, print)
    shared.request_sweep()
    queue_changes(ws, shared, Debouncer(ws.vault.files, 0), {PAGE: False})
    assert shared.jobs.get(PAGE).origin == Origin.EDIT
    shared.jobs.drop([PAGE])
    os.utime(pump.root / PAGE, (1, 1))
    queue_changes(ws, shared, Debouncer(ws.vault.files, 0), {PAGE: False})
    assert shared.jobs.get(PAGE) is None


def test_a_page_that_is_being_typed_is_not_stamped_and_its_passing_error_is_not_announced(pump, configure):
    configure(f"[watch]\nstamp_after = 300\n{reviewer()}")
    now = time.time()
    ws = pump.workspace(now=lambda: datetime.fromtimestamp(now).astimezone())
    shared, debouncer = SharedState(pump.root), Debouncer(ws.vault.files, 0)

    def save_and_wait(text, seconds):
        nonlocal now
        # The file's own time is old, so that only the queue holds the stamp back.
        os.utime(pump.page("p", text), (now - 10_000, now - 10_000))
        debouncer.hint(PAGE, 0)
        queue_changes(ws, shared, debouncer, debouncer.take(0, lambda _: False))
        now += seconds
        while job := shared.jobs.next("check", now) or shared.jobs.next("settle", now):
            run_job(ws, shared, job, print)

    for litres in range(41, 53):
        save_and_wait(citing(litres), 299)
        assert (pump.read(PAGE), f"not {litres}" in pump.report("p")) == (citing(litres), True)
    save_and_wait(citing(), 301)
    assert pump.read(PAGE).startswith("---\nreview:\n") and "status: clean" in pump.read(PAGE)
    assert shared.alerts_after(0) == []


@pytest.mark.parametrize("meanwhile", ["the page is queued again", "the disk is full"])
def test_an_error_is_announced_once_though_the_last_step_runs_twice(meanwhile, pump, configure, monkeypatch):
    configure(reviewer())
    pump.page("p", citing(41))
    ws, shared, log_page = pump.workspace(), SharedState(pump.root), wiki_log.log_page

    def interrupt(*_, **__):
        monkeypatch.setattr(wiki_log, "log_page", log_page)
        if meanwhile == "the disk is full":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        shared.jobs.add([PAGE], Origin.EDIT, 0, 0)

    monkeypatch.setattr(wiki_log, "log_page", interrupt)
    shared.jobs.add([PAGE], Origin.EDIT, 0, 0)
    while job := shared.jobs.next("check", LATER) or shared.jobs.next("settle", LATER):
        run_job(ws, shared, job, print)
    assert "[[p]]" in pump.read("wiki/log.md")
    assert [alert.path for alert in shared.alerts_after(0)] == [PAGE]


def fail_on(monkeypatch, function, name, number, module=os):
    real = getattr(module, function)

    def failing(path, *arguments, **options):
        if Path(path).as_posix().endswith(name):
            raise OSError(number, os.strerror(number))
        return real(path, *arguments, **options)

    monkeypatch.setattr(module, function, failing)


def test_an_offloaded_source_is_unchecked_and_tried_again(pump, monkeypatch):
    pump.page("p", citing())
    ws, shared = pump.workspace(), SharedState(pump.root)
    shared.jobs.add_swept([PAGE], "check", 0)
    with monkeypatch.context() as patch:
        fail_on(patch, "open_to_read", "pump.md", errno.EDEADLK, read)
        run_job(ws, shared, shared.jobs.next("check", 0), print)
    assert ws.store.result(PAGE).state == "unchecked"
    run_job(ws, shared, shared.jobs.next("check", LATER), print)
    assert (ws.store.result(PAGE).state, shared.jobs.get(PAGE)) == ("clean", None)


def test_a_denied_folder_is_never_taken_for_an_empty_one(pump, cli, monkeypatch):
    pump.page("p", citing(41))
    cli("sweep", "--vault", pump.root, "--judge", "none")
    fail_on(monkeypatch, "scandir", "wiki/pages", errno.EPERM)
    done = cli("sweep", "--vault", pump.root, "--judge", "none")
    assert (done.code, "Access to wiki/pages/ was denied" in done.err) == (1, True)


def test_lost_events_call_for_a_look_at_everything(wiki):
    hints = []
    Watcher(wiki.root, hints.append).dispatch(EventsLostEvent(str(wiki.root)))
    assert hints == [Hint()]


def test_a_sweep_does_only_what_is_out_of_date(pump, cli, audit):
    def swept():
        return cli("sweep", "--vault", pump.root, "--judge", "none", "--format", "json").json["audited"]

    pump.page("cites", citing())
    pump.page("links", "[[later]]\n")
    assert (swept(), swept()) == (2, 0)
    pump.put("raw/pump.md", PUMP + "More.\n")
    assert swept() == 1
    pump.page("later", "Here.\n")
    assert (swept(), codes(audit(pump, "links"))) == (2, [])


def test_the_summary_is_rendered_again_only_when_a_result_or_a_name_has_changed(pump, cli, monkeypatch):
    def summary():
        cli("sweep", "--vault", pump.root, "--judge", "none")
        return pump.report("vault")

    page = pump.page("a/b/p", citing(41))
    pump.put("wiki/log.md", "# Log\n")
    first = summary()
    with monkeypatch.context() as patch:
        patch.delattr(Store, "entries")
        assert "not 41" in summary() == first
    pump.page("a/b/p", citing(42))
    cli("audit", "p", "--no-write", "--vault", pump.root, "--judge", "none")
    assert "not 42" in summary()
    pump.put("raw/p.md", "A namesake.\n")
    assert "[[p]]" in first and "[[p]]" not in summary()
    page.unlink()
    assert "not 42" not in summary()


def test_a_sweep_stamps_only_if_a_setting_asks(pump, cli, configure):
    pump.page("p", citing())
    for asked in (False, True):
        configure(f"[watch]\nstamp_after = 0\n{reviewer()}[sweep]\nstamp = {str(asked).lower()}")
        cli("sweep", "--vault", pump.root, "--judge", "none")
        assert ("review:" in pump.read(PAGE)) == asked


@pytest.mark.parametrize(
    ("schedule", "due"),
    [
        ("0 3 * * *", datetime(2026, 12, 26, 3)),
        ("30 4 * * 0", datetime(2026, 12, 27, 4, 30)),
        (3600, datetime(2026, 12, 25, 13)),
    ],
)
def test_schedules_count_weekdays_as_cron_does(schedule, due):
    assert next_sweep(schedule, datetime(2026, 12, 25, 12).timestamp()) == due.timestamp()
