"""The three steps of a queued page: check, judge and settle."""

import dataclasses
import json
import sqlite3
import time

from daemon import pipeline, wiki_log
from daemon.board import Board
from daemon.jobs import Job, Origin
from daemon.news import News, Tell
from daemon.results import PageResult
from daemon.staleness import needs_judge
from daemon.upkeep import recheck_passes, refresh_search
from daemon.workspace import Workspace
from vault_adapter.errors import CitewatchError

_NOT_YET_JUDGED = "The judge has not read this version yet."


def run_job(ws: Workspace, board: Board, job: Job, tell: Tell) -> None:
    """Do the job's step. One that fails is tried again later, and in the end set aside."""
    if job.path not in ws.vault.files or not ws.vault.is_page(job.path):
        board.jobs.finish(job)
        return
    board.jobs.begin(job)
    try:
        {"check": _check, "judge": _judge, "settle": _settle}[job.step](ws, board, job, tell)
    except (CitewatchError, OSError, sqlite3.Error) as error:
        set_aside = board.jobs.fail(job, str(error), time.time())
        if set_aside or not job.failures:
            tell(News("trouble", f"{job.path}{' is set aside' if set_aside else ''}: {error}"))
    except SystemExit:
        board.jobs.release(job, time.time())
        raise


def _check(ws: Workspace, board: Board, job: Job, tell: Tell) -> None:
    before = _faults(ws.store.result(job.path))
    board.jobs.remember(job, json.dumps(before))
    result = pipeline.guarded_audit(ws, job.path, judged=False)
    to_judge = ws.settings.judge != "none" and result.basis.judge == "none"
    if to_judge:
        result = dataclasses.replace(result, not_run=(_NOT_YET_JUDGED,))
    if not _deliver(ws, board, job._replace(before=job.before or json.dumps(before)), result, tell):
        return
    for notice in recheck_passes(ws, job.path):
        tell(News("note", notice))
    if to_judge:
        wait = ws.settings.watch.paid_after if ws.settings.judge == "claude" else 0
        board.jobs.advance(job, "judge", job.changed + wait)
    else:
        _await_quiet(ws, board, job, result)


def _judge(ws: Workspace, board: Board, job: Job, tell: Tell) -> None:
    result = pipeline.guarded_audit(ws, job.path)
    if _deliver(ws, board, job, result, tell):
        _await_quiet(ws, board, job, result)


def _settle(ws: Workspace, board: Board, job: Job, tell: Tell) -> None:
    from daemon.review import review_if_due
    from daemon.stamping import NotNowError

    result = ws.store.result(job.path)
    if result is None or not pipeline.is_fresh(ws, job.path, result.basis):
        _start_over(board, job)
        return
    if job.origin == Origin.EDIT:
        try:
            reviewed = review_if_due(ws, result)
        except NotNowError:
            board.jobs.release(job, time.time() + min(max(ws.settings.watch.stamp_after, 1), 60))
            return
        if reviewed is not result and not _deliver(ws, board, job, reviewed, tell):
            return
        result = reviewed
        refresh_search(ws, complete=False)

    known = json.loads(job.before or "[]")
    errors = [finding for finding in result.findings if finding.severity == "error"]
    if new := [finding for finding in errors if finding.id not in known]:
        board.add_alert(time.time(), job.path, new[0].message)
    report = ws.store.report_of("citations", job.path)
    if report and ws.vault.in_wiki(job.path):
        wiki_log.log_page(ws, result, report, if_changed=True)
    board.jobs.forget_before(job)
    _finish(ws, board, job, result)


def _deliver(ws: Workspace, board: Board, job: Job, result: PageResult, tell: Tell) -> bool:
    """Store and publish a result. One for text that has since changed is dropped."""
    current = board.jobs.get(job.path)
    if current is None or current.serial != job.serial:
        return False
    if not pipeline.record(ws, result):
        _start_over(board, job)
        return False
    if job.origin == Origin.EDIT:
        noteworthy = _faults(result) or (ws.vault.is_wiki and result.findings)
        disputed = result.review and result.review.disagreements
        create = bool(result.citations or noteworthy or disputed)
    else:
        is_news = not set(_faults(result)) <= set(json.loads(job.before or "[]"))
        create = job.origin == Origin.SOURCE and is_news
    pipeline.publish(ws, result, create=create)
    if not result.tally["error"]:
        board.withdraw_alerts(job.path)
    if job.origin != Origin.SWEEP:
        tell(News("page", job.path))
    return True


def _await_quiet(ws: Workspace, board: Board, job: Job, result: PageResult) -> None:
    if job.origin == Origin.SWEEP:
        _finish(ws, board, job, result)
    else:
        board.jobs.advance(job, "settle", job.changed + ws.settings.watch.stamp_after)


def _finish(ws: Workspace, board: Board, job: Job, result: PageResult) -> None:
    if needs_judge(ws, result.basis):
        board.jobs.retry(job, "check" if ws.settings.judge == "none" else "judge", time.time())
    else:
        board.jobs.finish(job)


def _start_over(board: Board, job: Job) -> None:
    now = time.time()
    board.jobs.add([job.path], job.origin, now, now + 0.1)


def _faults(result: PageResult | None) -> list[str]:
    return [finding.id for finding in result.findings if finding.severity != "info"] if result else []
