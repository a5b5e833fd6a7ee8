"""The three steps of a queued page: check, judge and settle."""

import dataclasses
import json
import sqlite3

from daemon.queue.jobs import Job, Origin
from daemon.queue.messages import Message, Tell
from daemon.queue.shared_state import SharedState
from daemon.workers.after_sweep import recheck_passes, refresh_search
from vault_adapter.errors import CitewatchError
from vault_audit.citations.review.codes import STAMP_OUTDATED
from vault_audit.judges.registry import NO_JUDGE
from vault_workflows.audit import pipeline, recording
from vault_workflows.audit.staleness import needs_judge
from vault_workflows.reports import wiki_log
from vault_workflows.sources import on_save
from vault_workflows.sources.outcomes import LABELS, remark
from vault_workflows.state.results import PageResult
from vault_workflows.workspace.workspace import Workspace

_TYPING_ENDS = 3.0
"""Seconds of quiet before a new address is fetched. Obsidian saves every two while its user types."""
_NOT_YET_JUDGED = "The judge has not read this version yet."


def run_job(ws: Workspace, shared: SharedState, job: Job, tell: Tell) -> None:
    """Do the job's step. One that fails is tried again later, and in the end set aside."""
    if job.path not in ws.vault.files or not ws.vault.is_page(job.path):
        shared.jobs.finish(job)
        return
    shared.jobs.begin(job)
    try:
        {"check": _check, "judge": _judge, "settle": _settle}[job.step](ws, shared, job, tell)
    except (CitewatchError, OSError, sqlite3.Error) as error:
        set_aside = shared.jobs.fail(job, str(error), ws.now().timestamp())
        if set_aside or not job.failures:
            tell(Message("trouble", f"{job.path}{' is set aside' if set_aside else ''}: {error}"))
    except SystemExit:
        shared.jobs.release(job, ws.now().timestamp())
        raise


def _check(ws: Workspace, shared: SharedState, job: Job, tell: Tell) -> None:
    before = _faults(ws.store.result(job.path))
    shared.jobs.remember(job, json.dumps(before))
    # What has been paid for shows at once. Only the rest waits for the page to be quiet.
    stored = ws.judges.paid_answers_only() if ws.judge.is_paid else None
    result = pipeline.guarded_audit(ws, job.path, judged=stored is not None, judge=stored)
    if stored:
        to_judge = bool(stored.questions or stored.texts)
    else:
        to_judge = ws.judge.is_on and result.basis.judge == NO_JUDGE.name
    if to_judge:
        result = dataclasses.replace(result, not_run=(_NOT_YET_JUDGED,))
    if ws.settings.web.fetch_on_save and job.origin == Origin.EDIT:
        on_save.note_newly_cited(ws, result)
    if not _deliver(ws, shared, job._replace(before=job.before or json.dumps(before)), result, tell):
        return
    for notice in recheck_passes(ws, job.path):
        tell(Message("note", notice))
    to_fetch = on_save.has_newly_cited(ws, job.path)
    if to_judge or to_fetch:
        wait = ws.settings.watch.paid_after if ws.judge.is_paid else 0
        if to_fetch:
            wait = max(wait, _TYPING_ENDS)
        shared.jobs.advance(job, "judge", job.changed + wait)
    else:
        _await_quiet(ws, shared, job, result)


def _judge(ws: Workspace, shared: SharedState, job: Job, tell: Tell) -> None:
    if on_save.has_newly_cited(ws, job.path):
        for record in on_save.fetch_newly_cited(ws, job.path):
            tell(Message("note", f"{record.url}: {LABELS[record.outcome]}. {remark(record)}".strip()))
    result = pipeline.guarded_audit(ws, job.path)
    if _deliver(ws, shared, job, result, tell):
        _await_quiet(ws, shared, job, result)


def _settle(ws: Workspace, shared: SharedState, job: Job, tell: Tell) -> None:
    from vault_workflows.audit.second_opinion import review_if_due
    from vault_workflows.audit.stamping import NotNowError, recount_stamp

    result = ws.store.result(job.path)
    if result is None or not pipeline.is_fresh(ws, job.path, result.basis):
        _start_over(ws, shared, job)
        return
    try:
        reviewed = (review_if_due if job.origin == Origin.EDIT else recount_stamp)(ws, result)
        if reviewed is not result and _has_outdated_stamp(reviewed):
            # A source changed while the page was being stamped.
            reviewed = recount_stamp(ws, reviewed)
    except NotNowError:
        shared.jobs.release(job, ws.now().timestamp() + min(max(ws.settings.watch.stamp_after, 1), 60))
        return
    if reviewed is not result and not _deliver(ws, shared, job, reviewed, tell):
        return
    result = reviewed
    if job.origin == Origin.EDIT:
        refresh_search(ws, complete=False)

    known = json.loads(job.before or "[]")
    errors = [finding for finding in result.findings if finding.severity == "error"]
    if new := [finding for finding in errors if finding.id not in known]:
        shared.add_alert(ws.now().timestamp(), job.path, new[0].message)
        # This step runs again if it fails from here on, or the page is queued again. One alert is enough.
        shared.jobs.replace_before(job, json.dumps([*known, *(finding.id for finding in new)]))
    report = ws.store.report_of("citations", job.path)
    if report and ws.vault.in_wiki(job.path):
        wiki_log.log_page(ws, result, report, if_changed=True)
    shared.jobs.forget_before(job)
    _finish(ws, shared, job, result)


def _deliver(ws: Workspace, shared: SharedState, job: Job, result: PageResult, tell: Tell) -> bool:
    """Store and publish a result. One for text that has since changed is dropped."""
    current = shared.jobs.get(job.path)
    if current is None or current.serial != job.serial:
        return False
    if not recording.record(ws, result):
        _start_over(ws, shared, job)
        return False
    if job.origin == Origin.EDIT:
        noteworthy = _faults(result) or (ws.vault.is_wiki and result.findings)
        disputed = result.review and result.review.disagreements
        create = bool(result.citations or noteworthy or disputed)
    else:
        has_new_faults = not set(_faults(result)) <= set(json.loads(job.before or "[]"))
        create = job.origin == Origin.SOURCE and has_new_faults
    recording.publish(ws, result, create=create)
    if not result.tally.errors:
        shared.withdraw_alerts(job.path)
    if job.origin != Origin.SWEEP:
        tell(Message("page", job.path))
    return True


def _await_quiet(ws: Workspace, shared: SharedState, job: Job, result: PageResult) -> None:
    if job.origin == Origin.SWEEP and not _has_outdated_stamp(result):
        _finish(ws, shared, job, result)
    else:
        shared.jobs.advance(job, "settle", job.changed + ws.settings.watch.stamp_after)


def _finish(ws: Workspace, shared: SharedState, job: Job, result: PageResult) -> None:
    if needs_judge(ws, result.basis):
        shared.jobs.retry(job, "judge" if ws.judge.is_on else "check", ws.now().timestamp())
    else:
        shared.jobs.finish(job)


def _start_over(ws: Workspace, shared: SharedState, job: Job) -> None:
    now = ws.now().timestamp()
    shared.jobs.add([job.path], job.origin, now, now + 0.1)


def _has_outdated_stamp(result: PageResult) -> bool:
    return any(finding.code == STAMP_OUTDATED.name for finding in result.findings)


def _faults(result: PageResult | None) -> list[str]:
    return [finding.id for finding in result.findings if finding.severity != "info"] if result else []
