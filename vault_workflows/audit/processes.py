"""Audit many pages by code in several processes, each of which gets the pages that share a source."""

import gc
import os
import re
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from vault_adapter.errors import CitewatchError, UnreadableError
from vault_adapter.files.read import PAGE_LIMIT, read_bytes
from vault_adapter.tracking.dependencies import files_read
from vault_audit.judges.protocols import CitationJudge
from vault_workflows.audit.pipeline import guarded_audit
from vault_workflows.settings.schema import Settings
from vault_workflows.state.assistant_verdicts import pages_with_verdicts
from vault_workflows.state.results import StoredResult, pack
from vault_workflows.workspace.workspace import Workspace, open_workspace

CHUNK = 24
_HEAD = 16_384
_FIRST_SOURCE = re.compile(rb"(?:\^\[|\]: |raw/|[Ss]ources?:)[\s*\"'\[-]*([^\s\]:#,\"']+)")

_worker: Workspace | None = None


def audit_chunk(ws: Workspace, paths: Sequence[str], judge: CitationJudge | None) -> list[StoredResult]:
    recorded = ws.store.reviews.among(paths) | pages_with_verdicts(ws.store, paths)
    return [
        pack(guarded_audit(ws, path, judged=judge is not None, recorded=path in recorded, judge=judge))
        for path in paths
    ]


def in_processes(ws: Workspace, paths: Sequence[str], processes: int) -> Iterator[list[StoredResult]]:
    """Yield the results a chunk at a time, in another order than that of `paths`."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor
    from concurrent.futures.process import BrokenProcessPool

    # Cutting a source into sentences takes as long as auditing several pages, and each process has its own.
    grouped = sorted(paths, key=lambda path: _likely_source(ws, path))
    pool = ProcessPoolExecutor(
        processes, multiprocessing.get_context("spawn"), _start_worker, (ws.vault.root, ws.settings)
    )
    try:
        yield from pool.map(_work, (grouped[at : at + CHUNK] for at in range(0, len(grouped), CHUNK)))
    except BrokenProcessPool as error:
        raise CitewatchError(
            "A process that was auditing pages was killed, perhaps for want of memory.",
            "Run `citewatch sweep` to go on from where it stopped.",
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _likely_source(ws: Workspace, path: str) -> bytes:
    """Guess at the first source that a page names, without parsing it. A wrong guess only costs time."""
    with suppress(UnreadableError):
        if found := _FIRST_SOURCE.search(read_bytes(ws.vault.file(path), PAGE_LIMIT), 0, _HEAD):
            return found[1]
    return b""


def _start_worker(root: Path, settings: Settings) -> None:
    global _worker
    import multiprocessing

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _worker = open_workspace(root, "none", write=False, settings=settings)
    _worker.vault.files.freeze()
    # Audits make many small objects and few cycles.
    gc.freeze()
    gc.set_threshold(50_000)
    if parent := multiprocessing.parent_process():

        def follow_parent() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=follow_parent, daemon=True).start()


def _work(paths: Sequence[str]) -> list[StoredResult]:
    assert _worker is not None
    entries = audit_chunk(_worker, paths, None)
    _worker.sources.move_on(files_read(fact for entry in entries for fact in entry.facts))
    gc.collect()
    return entries
