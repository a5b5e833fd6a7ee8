"""Audits many pages, on every core."""

import contextlib
import pickle
import zlib
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from vault_adapter.platform import usable_cores
from vault_audit.judges.protocols import CitationJudge, Claims, Support, SupportQuestion
from vault_workflows.audit.ask import judge_ahead
from vault_workflows.audit.pipeline import guarded_audit, is_fresh, with_stored_review
from vault_workflows.audit.processes import CHUNK, audit_chunk, in_processes
from vault_workflows.audit.recording import publish
from vault_workflows.state.results import StoredResult, pack
from vault_workflows.workspace.workspace import Workspace

_PAGES_FOR_A_PROCESS = 150
_MOST_PROCESSES = 16
_CLAIMS_FOR_A_CORE = 12
_QUICKLY_JUDGED = 10
"""With no more pages than this, the order of their claims does not matter."""


def audit_pages(
    ws: Workspace,
    paths: Sequence[str],
    *,
    judged: bool = True,
    workers: int | None = None,
    advance: Callable[[int], object] = lambda done: None,
    judge: CitationJudge | None = None,
) -> Iterator[StoredResult]:
    """Yield the results in order. Each is stored as it comes, so a run that is stopped has lost nothing.

    Pages that have a report get it updated, and no others get one. A vault opened read-only stores nothing.
    """
    judged = judged and ws.judge.is_on
    if judged and judge is None and ws.judge.is_paid:
        judge = judge_ahead(ws, paths)
    judge = (judge or ws.judges.citation) if judged else None
    paths = list(dict.fromkeys(paths))
    due = deque(paths)
    # Most results may come before their turn, and would take more memory than the rest of this process.
    early: dict[str, bytes] = {}
    for entries in _in_chunks(ws, paths, judge, workers or usable_cores()):
        if ws.write:
            _record(ws, entries)
        advance(len(entries))
        for entry in entries:
            if entry.path == due[0]:
                due.popleft()
                yield entry
            else:
                early[entry.path] = zlib.compress(pickle.dumps(entry), 1)
            while due and due[0] in early:
                yield pickle.loads(zlib.decompress(early.pop(due.popleft())))


def _in_chunks(
    ws: Workspace, paths: Sequence[str], judge: CitationJudge | None, cores: int
) -> Iterator[list[StoredResult]]:
    chunks: Iterable[Sequence[str]]
    if judge is None:
        processes = min(cores, len(paths) // _PAGES_FOR_A_PROCESS, _MOST_PROCESSES)
        if processes > 1:
            return in_processes(ws, paths, processes)
        chunks = (paths[start : start + CHUNK] for start in range(0, len(paths), CHUNK))
    else:
        # A judge spreads its own work over the cores, and each process would need a copy of the model.
        model = ws.judges.local if ws.judge.is_triage else None
        if model and model.cores > 1 and len(paths) > 1:
            chunks = _judged_ahead(ws, paths, judge, _CLAIMS_FOR_A_CORE * model.cores)
        else:
            chunks = ([path] for path in paths)
    return (audit_chunk(ws, chunk, judge) for chunk in chunks)


def bring_up_to_date(
    ws: Workspace, paths: Sequence[str], *, judged: bool, advance: Callable[[int], object]
) -> Iterator[StoredResult]:
    """Audit stale pages. Even without `judged`, the judge reads again those that it has read before.

    Its findings would otherwise vanish until the next sweep. A paid one only repeats its stored answers.
    """
    bases = {} if judged or not ws.judge.is_on else ws.store.bases()
    read_before = {path for path in paths if path in bases and bases[path].judge == ws.judge_id}
    yield from audit_pages(
        ws, [path for path in paths if path not in read_before], judged=judged, advance=advance
    )
    if read_before:
        judge = ws.judges.ladder(ws.judges.paid_answers_only()) if ws.judge.is_paid else None
        yield from audit_pages(ws, sorted(read_before), advance=advance, judge=judge)


def judge_in_order(ws: Workspace, paths: Sequence[str], advance: Callable[[float], object]) -> None:
    """Judge and store the pages. The local model, which may take hours, does figures and names first.

    `advance` is told of the work done, in pages and parts of pages.
    """
    model = ws.judges.local if ws.judge.is_triage and len(paths) > _QUICKLY_JUDGED else None
    to_do = float(len(paths))
    if model:
        from vault_audit.core.text.checkworthy import has_figure, is_claim
        from vault_audit.judges.local.judge import LocalJudge

        seen: Counter[bool] = Counter()

        def goes_first(claim: str) -> bool:
            seen[specific := has_figure(claim) or is_claim(claim)] += 1
            return specific

        judge = LocalJudge(model, ws.judges.cache, only=goes_first)
        unfinished = []
        for entry in audit_pages(ws, paths, judge=judge):
            share = seen[True] / (seen.total() + 1) if entry.basis.retry else 1
            if entry.basis.retry:
                unfinished.append(entry.path)
            to_do -= share
            advance(share)
        paths = unfinished
    for _ in audit_pages(ws, paths):
        advance(to_do / len(paths))


def _record(ws: Workspace, entries: list[StoredResult]) -> None:
    with ws.store.database.transaction():
        fresh = [entry for entry in entries if is_fresh(ws, entry.path, entry.basis)]
        reviewed = ws.store.reviews.among([entry.path for entry in fresh])
        for at, entry in enumerate(fresh):
            if entry.path in reviewed:
                fresh[at] = pack(with_stored_review(ws, entry.unpack()))
        ws.store.save(fresh)
    reported = ws.store.records("report:citations", [entry.path for entry in fresh])
    for entry in fresh:
        if entry.path in reported:
            publish(ws, entry.unpack(), create=False)


def _judged_ahead(
    ws: Workspace, paths: Sequence[str], judge: CitationJudge, claims: int
) -> Iterator[list[str]]:
    """Yield runs of pages that have about this many claims, once the judge has cached its answers on them.

    One page may have too few claims to keep every core busy.
    """
    batch, collector = [], _Collector()
    for done, path in enumerate(paths, 1):
        batch.append(path)
        guarded_audit(ws, path, judge=collector)
        if len(collector.questions) >= claims or len(batch) == CHUNK or done == len(paths):
            # A fault is met again in the audit, and reported on the page that it belongs to.
            with contextlib.suppress(Exception):
                judge.support(collector.questions)
            yield batch
            batch, collector = [], _Collector()


class _Collector:
    """A judge that only notes its questions."""

    def __init__(self) -> None:
        self.questions: list[SupportQuestion] = []

    def support(self, questions: Sequence[SupportQuestion]) -> list[Support]:
        self.questions += questions
        return [Support("unchecked", "", "")] * len(questions)

    def claims(self, passages: Sequence[str], title: str, rules: str) -> list[Claims]:
        return [Claims((), "")] * len(passages)
