"""A sweep: audit what is out of date, and sum up. It keeps no place, since each result is stored."""

import contextlib
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from daemon.queue.messages import JUDGING, Message, Tell
from daemon.queue.shared_state import SharedState
from daemon.workers import after_sweep
from vault_adapter.errors import UnreadableError
from vault_workflows.audit.staleness import needs_judge, out_of_date
from vault_workflows.reports import wiki_log
from vault_workflows.reports.files import current_report, forget, list_reports
from vault_workflows.reports.summary import Summary, write_summary
from vault_workflows.workspace.workspace import Workspace

if TYPE_CHECKING:
    from vault_workflows.audit.batches import BatchRun

_LISTING_LASTS = 5.0
_SLOW_TO_JUDGE = 3
"""With more pages than this left for the judge, what code found is summed up first."""
_MOST_RETRIED = 10


class Swept(NamedTuple):
    audited: int
    summary: Summary
    batches: "BatchRun | None" = None


def sweep(ws: Workspace, tell: Tell, *, background: bool = False, batch: bool | None = None) -> Swept:
    """Sweep the vault. In the `background`, take one core and write no summary with nothing to say."""
    batch = ws.settings.sweep.batch and ws.judge.asks_claude if batch is None else batch
    stale = out_of_date(ws)
    for path in stale.gone:
        forget(ws, path)
    outdated = [*stale.changed, *stale.affected]
    # With no judge, a page is here only because it is to be tried again.
    judging = ws.judge.is_on
    checked = outdated if judging else [*outdated, *stale.unjudged]
    _audit(ws, checked, "Checking", tell, judged=False, workers=1 if background else None)

    bases = ws.store.bases() if judging and (outdated or stale.unjudged) else {}
    unjudged = [path for path, basis in bases.items() if needs_judge(ws, basis)]
    if outdated and len(unjudged) > _SLOW_TO_JUDGE and background:
        tell(Message("swept", _sum_up(ws, background).report or "", 0, len(unjudged)))
    batches = _run_batches(ws, tell, send=batch) if ws.judge.asks_claude else None
    if batch and batches:
        unjudged = list(batches.audited)
    else:
        _audit(ws, unjudged, JUDGING, tell, judged=True)
    if background and (checked or unjudged):
        # The daemon misses a source that changes, or a page that goes, while a result is being stored.
        ws.vault.files.rescan()
        late = out_of_date(ws)
        for path in late.gone:
            forget(ws, path)
        _audit(ws, late.affected, "Checking", tell, judged=False, workers=1)
    if ws.write and ws.vault.is_wiki:
        _stamp(ws, [*stale.affected, *ws.store.pages_with("code stamp-outdated")], tell)
    after_sweep.during_sweep(ws, tell, background=background)

    audited = len({*checked, *unjudged})
    summary = _sum_up(ws, background)
    if outdated or stale.gone:
        wiki_log.log_vault(ws, summary.pages, summary.tally, summary.report)
    with contextlib.closing(SharedState(ws.vault.root)) as shared:
        shared.put("last_sweep", time.time())
        pause = batches and batches.pause(ws.settings.sweep.batch_poll)
        shared.put("batches_due", pause and time.time() + pause)
        # The queue's jobs are judged at the full price, so what a batch left waits for the next sweep.
        bases = ws.store.bases() if audited and not batch else {}
        again = [path for path, basis in bases.items() if needs_judge(ws, basis)]
        # So do many pages for a stopped large model: a sweep shares calls, and puts likely errors first.
        if len(again) > _MOST_RETRIED and ws.judge.is_paid and ws.judges.problem:
            again = []
        shared.jobs.add_swept(again, "judge" if judging else "check", time.time() + 60)
    return Swept(audited, summary, batches)


def _run_batches(ws: Workspace, tell: Tell, *, send: bool) -> "BatchRun":
    """Collect the batches that have ended, and with `send` put the open questions in a new one."""
    from vault_workflows.audit.batches import collect_batches, judge_in_batches

    def advance(done: int, total: int) -> None:
        tell(Message("progress", "Preparing a batch", done, total))

    run = judge_in_batches(ws, advance) if send else collect_batches(ws)
    for problem in run.problems:
        tell(Message("trouble", problem))
    return run


def _audit(
    ws: Workspace, paths: Sequence[str], task: str, tell: Tell, *, judged: bool, workers: int | None = None
) -> None:
    done, listed = 0.0, time.monotonic()
    started = listed

    def advance(steps: float) -> None:
        nonlocal done, listed
        if judged and time.monotonic() - listed > _LISTING_LASTS:
            ws.vault.files.rescan()
            listed = time.monotonic()
        done += steps
        left = (time.monotonic() - started) * (len(paths) - done) / done if done else 0
        tell(Message("progress", task, int(round(done, 3)), len(paths), round(left)))
        if judged:
            for notice in ws.judges.notices():
                tell(Message("trouble", notice))

    if paths:
        # Imported late, since most sweeps have nothing to audit.
        from vault_workflows.audit.parallel import audit_pages, judge_in_order

        advance(0)
        if judged:
            judge_in_order(ws, paths, advance)
        else:
            for _ in audit_pages(ws, paths, judged=False, workers=workers, advance=advance):
                pass


def _stamp(ws: Workspace, affected: Sequence[str], tell: Tell) -> None:
    """Correct the stamps of pages whose sources have changed or, with `sweep.stamp`, review every page."""
    every = ws.settings.sweep.stamp
    if not (every or affected):
        return
    from vault_workflows.audit import recording
    from vault_workflows.audit.second_opinion import review_if_due
    from vault_workflows.audit.stamping import NotNowError, is_quiet, recount_stamp

    paths = [path for path in ws.vault.pages() if is_quiet(ws, path)] if every else sorted(set(affected))
    update = review_if_due if every else recount_stamp
    for done, path in enumerate(paths, 1):
        with contextlib.suppress(NotNowError, UnreadableError):
            result = ws.store.result(path)
            if result and (reviewed := update(ws, result)) is not result and recording.record(ws, reviewed):
                recording.publish(
                    ws, reviewed, create=bool(reviewed.review and reviewed.review.disagreements)
                )
        tell(Message("progress", "Reviewing", done, len(paths)))


def _sum_up(ws: Workspace, background: bool) -> Summary:
    list_reports(ws)
    states = ws.store.pages_by_state()
    quiet = background and not (ws.vault.is_wiki or states["error"] or states["warning"])
    if quiet and not current_report(ws, "vault", ""):
        return Summary(sum(states.values()), ws.store.tally(), None)
    return write_summary(ws)
