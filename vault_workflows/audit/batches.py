"""Judge many pages through Message Batches: collect what has ended, and send what is still open.

The intent to send is recorded before the request goes, because the API cannot tell a repeat from a new batch.
After a crash or a lost reply, the batch is looked for on the server before its questions are sent again.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import msgspec
from filelock import FileLock

from vault_adapter.errors import CitewatchError
from vault_audit.judges.claude.batch_api import BatchApi, prepare
from vault_audit.judges.claude.connection import CallError
from vault_audit.judges.claude.endpoint import Endpoint
from vault_audit.judges.claude.spending import BudgetSpentError, Usage
from vault_audit.judges.large.batch_results import SentCall, store_reply
from vault_audit.judges.large.request import Call
from vault_workflows.audit import pipeline, recording
from vault_workflows.audit.staleness import needs_judge
from vault_workflows.reports.escape import count
from vault_workflows.state.open_batches import OpenBatch
from vault_workflows.workspace.workspace import Workspace

_MOST_BYTES = 20_000_000
_MOST_CALLS = 10_000
_TIME_TO_APPEAR = 240
"""Seconds for which a batch must be absent from the server's list before it counts as never sent."""
_REST, _DAY = 3600, 86_400
_GONE = "The server no longer has a batch, so its questions are asked again."


@dataclass
class BatchRun:
    """What one sweep did. The numbers count requests."""

    sent: int = 0
    collected: int = 0
    waiting: int = 0
    problems: list[str] = field(default_factory=list)
    audited: set[str] = field(default_factory=set)

    def pause(self, poll: float) -> float | None:
        """Return the seconds until another sweep could get further, or None if nothing is left."""
        return poll if self.waiting else max(poll, _REST) if self.problems else None

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("sent", "collected", "waiting", "problems")}

    def __str__(self) -> str:
        said = f"Batches: {count(self.sent, 'request')} sent, {self.collected:,} collected"
        later = ". Most end within an hour, and all within a day; sweep again to collect them"
        return f"{said}, {self.waiting:,} waiting{later if self.waiting else ''}."


def require_batches(ws: Workspace) -> None:
    if not ws.judge.asks_claude:
        raise CitewatchError("Only Claude takes batches.", "Add --judge claude, or leave --batch out.")
    if not Endpoint(ws.settings.claude).is_claude:
        raise CitewatchError(
            f"{ws.settings.claude.model} takes no batches.", "Leave --batch out, and turn `sweep.batch` off."
        )


def collect_batches(ws: Workspace) -> BatchRun:
    """Put the results of the batches that have ended in the cache."""
    run = BatchRun()
    if ws.judges.batches.all():
        with _alone(ws):
            _collect(ws, run)
    return run


def judge_in_batches(ws: Workspace, advance: Callable[[int, int], None]) -> BatchRun:
    """Audit the pages that lack Claude's answers, and send their open questions as far as the cap allows."""
    require_batches(ws)
    run = BatchRun()
    with _alone(ws):
        _collect(ws, run)
        _audit(ws, run, advance, _Outbox(ws, run))
        if run.sent and _collect(ws, run):
            _audit(ws, run, advance, None)
    run.waiting = sum(len(batch.calls) for batch in ws.judges.batches.all())
    run.problems = list(dict.fromkeys(run.problems))
    return run


@contextmanager
def _alone(ws: Workspace) -> Iterator[None]:
    """Keep the daemon and a command from sending the same questions, or giving up each other's batch."""
    with FileLock(ws.state_dir / "batches.lock"):
        yield


def _audit(
    ws: Workspace, run: BatchRun, advance: Callable[[int, int], None], outbox: "_Outbox | None"
) -> None:
    waiting = {path for batch in ws.judges.batches.all() for path in batch.pages}
    paths = [
        path
        for path, basis in ws.store.bases().items()
        if needs_judge(ws, basis)
        and not (path in waiting and basis.judge == ws.judge_id)
        and (outbox or path in run.audited)
    ]
    judge = ws.judges.ladder(ws.judges.large(defer=outbox.add if outbox else lambda call: None))
    for done, path in enumerate(paths, 1):
        if outbox and not outbox.start_page(path):
            break
        result = pipeline.guarded_audit(ws, path, judge=judge)
        if recording.record(ws, result):
            recording.publish(ws, result, create=False)
        run.audited.add(path)
        advance(done, len(paths))
    if outbox:
        outbox.send()


class _Outbox:
    """Calls that are gathered for the next batch."""

    def __init__(self, ws: Workspace, run: BatchRun) -> None:
        self._ws, self._run, self._cap = ws, run, ws.settings.budget.daily_usd
        self._asker = ws.judges.daily_asker(ws.settings.claude.model)
        self._left = self._cap - ws.judges.ledger.today().capped_usd
        self._calls: list[tuple[dict[str, Any], SentCall, str]] = []
        self._bytes, self._page, self._stopped = 0, "", False

    def start_page(self, path: str) -> bool:
        """Say whether there is room for another page, after sending a batch that is full."""
        if self._bytes >= _MOST_BYTES or len(self._calls) >= _MOST_CALLS:
            self.send()
        self._page = path
        return not self._stopped

    def add(self, call: Call) -> None:
        body, at_most = prepare(call.request, self._asker)
        record = SentCall(call.request.reply.__name__, call.keys, at_most, call.shown)
        if record.at_most >= self._left:
            # A call that no day's cap would cover must not hold up the pages after it.
            self._stopped |= record.at_most < self._cap or not self._cap
            reason = (
                f"The daily cap of {self._cap:g} USD has no room for more. Later sweeps send the rest; "
                "raise `budget.daily_usd` to send more at once."
            )
            self._run.problems.append(reason)
            raise BudgetSpentError(reason)
        self._left -= record.at_most
        self._bytes += len(json.dumps(body))
        self._calls.append((body, record, self._page))

    def send(self) -> None:
        if not self._calls:
            return
        (bodies, records, pages), self._calls, self._bytes = zip(*self._calls, strict=True), [], 0
        judges, now = self._ws.judges, self._ws.now().timestamp()
        try:
            name = judges.batches.add(
                judges.ledger.daily(self._cap), self._asker.model, now, records, set(pages)
            )
        except BudgetSpentError as error:
            self._stop(error.reason)
            return
        try:
            judges.batches.mark_arrived(name, BatchApi(judges.connection).create(name, bodies))
            self._run.sent += len(bodies)
        except CallError as error:
            if error.may_have_arrived:
                self._stop(f"{error.reason} The next sweep looks whether the batch arrived.")
            else:
                judges.batches.close(name, Usage())
                self._stop("The server takes no batches (HTTP 404)." if error.status == 404 else error.reason)

    def _stop(self, reason: str) -> None:
        self._stopped = True
        self._run.problems.append(reason)


def _collect(ws: Workspace, run: BatchRun) -> bool:
    """Collect each batch that has ended, and say whether there was one."""
    api, batches, before = BatchApi(ws.judges.connection), ws.judges.batches, run.collected
    for batch in batches.all():
        try:
            remote = batch.remote or _find(ws, api, batch)
            if not remote:
                continue
            state = api.state_of(remote)
            if state == "archived":
                batches.close(batch.name, None)
                run.problems.append(_GONE)
            elif state == "ended":
                settings = msgspec.structs.replace(ws.settings.claude, model=batch.model)
                calls = [SentCall(*call) for call in batch.calls]
                reserved = [call.at_most for call in calls]
                replies, used = api.collect(remote, batch.name, reserved, Endpoint(settings))
                for call, reply in zip(calls, replies, strict=True):
                    store_reply(ws.store.cache, batch.name, call, reply)
                batches.close(batch.name, used)
                run.collected += len(calls)
        except CallError as error:
            if error.status == 404 and ws.now().timestamp() - batch.sent_at > _DAY:
                batches.close(batch.name, None)
                run.problems.append(_GONE)
            else:
                reason = "The server does not know it (HTTP 404)." if error.status == 404 else error.reason
                run.problems.append(f"A batch could not be looked at. {reason}")
    run.waiting = sum(len(batch.calls) for batch in batches.all())
    return run.collected > before


def _find(ws: Workspace, api: BatchApi, batch: OpenBatch) -> str | None:
    """Look on the server for a batch whose sending was cut short, and give up one that never arrived."""
    batches, now, undecided = ws.judges.batches, ws.now().timestamp(), False
    known = batches.remote_ids()
    for remote in api.candidates(len(batch.calls), batch.sent_at):
        if remote in known:
            continue
        state = api.state_of(remote)
        if state == "running":
            undecided = True
        elif state == "ended" and api.is_named(remote, batch.name):
            batches.mark_arrived(batch.name, remote)
            return remote
    if not undecided and batch.missing_since is None:
        batches.mark_missing(batch.name, now)
    elif not undecided and batch.missing_since is not None and now - batch.missing_since >= _TIME_TO_APPEAR:
        batches.close(batch.name, Usage())
    return None
