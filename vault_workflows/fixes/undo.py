"""Take back the last run of fixes."""

import contextlib
import os
from typing import NamedTuple

from vault_adapter.errors import CitewatchError
from vault_adapter.files.read import SOURCE_LIMIT, decode, read_bytes
from vault_adapter.markdown.edits import apply_edits
from vault_adapter.markdown.frontmatter_edits import SpliceError
from vault_adapter.markdown.parse import parse_page
from vault_adapter.markdown.stamps import MARK_KEYS, Mark, mark_edits, page_sha256
from vault_adapter.writing.safe_write import PageChangedError
from vault_workflows.audit.recording import refresh
from vault_workflows.reports.files import current_report
from vault_workflows.reports.summary import write_summary
from vault_workflows.state.undo_log import ChangeLog, Undoable
from vault_workflows.workspace.workspace import Workspace


class Undone(NamedTuple):
    restored: list[str]
    kept: list[tuple[str, str]]
    """Files that were left as they are, each with why."""


def undo_last_run(ws: Workspace) -> Undone:
    """Undo the newest run that has anything left to undo. A file's old text is kept until it is restored.

    An edited file is reported once. Later calls try it again in silence, and then go on to the run before.
    """
    undone = Undone([], [])
    with contextlib.closing(ChangeLog(ws.vault.root)) as log:
        for run in log.runs():
            undone = _undo_run(ws, log, run)
            if undone.restored or undone.kept:
                break
    for path in (*undone.restored, *dict(undone.kept)):
        if path in ws.vault.files and ws.vault.is_page(path):
            stored = ws.store.result(path)
            refresh(ws, path, judged=stored is not None and stored.judge == ws.settings.judge)
    if undone.restored and current_report(ws, "vault", ""):
        write_summary(ws)
    return undone


def last_change(ws: Workspace) -> int:
    with contextlib.closing(ChangeLog(ws.vault.root)) as log:
        return log.last_number()


def undo_since(ws: Workspace, run: str, number: int) -> None:
    """Undo the changes that a run made after the one of this number."""
    with contextlib.closing(ChangeLog(ws.vault.root)) as log:
        for change in reversed(log.of_run(run, after=number)):
            _take_back(ws, change)
            log.forget([change.number])


def _undo_run(ws: Workspace, log: ChangeLog, run: list[Undoable]) -> Undone:
    undone = Undone([], [])
    by_path: dict[str, list[Undoable]] = {}
    for change in run:
        by_path.setdefault(change.path, []).append(change)
    for path, changes in by_path.items():
        try:
            # One at a time, so that an edit of the owner's between two fixes is never undone with them.
            while changes:
                _take_back(ws, changes[-1])
                log.forget([changes.pop().number])
            undone.restored.append(path)
        except PageChangedError:
            if not ws.store.record("undo-refused", number := str(changes[-1].number)):
                ws.store.put_record("undo-refused", number, True)
                undone.kept.append(
                    (path, f"{path} has been edited or moved since the fix, so it was left alone.")
                )
        except CitewatchError as error:
            undone.kept.append((path, str(error)))
    return undone


def _take_back(ws: Workspace, change: Undoable) -> None:
    file = ws.vault.file(change.path)
    found = read_bytes(file, SOURCE_LIMIT, change.path) if os.path.lexists(file) else None
    if found == change.old:
        return
    if found is None:
        raise PageChangedError(change.path)
    if change.old is None:
        ws.writer.take_back(change.path, change.new)
    else:
        old = (
            change.old
            if found == change.new
            else _across_stamps(ws, change.path, change.old, change.new, found)
        )
        ws.writer.rewrite(change.path, found, old)


def _across_stamps(ws: Workspace, path: str, old: bytes, fixed: bytes, found: bytes) -> bytes:
    """Return what to restore, if only stamps have changed since the fix.

    A review stamp of the fixed text goes with that text. A verified mark is its owner's, and stays.
    """
    before, after, now = (parse_page(path, *decode(data, path)) for data in (old, fixed, found))
    if page_sha256(after, ws.vault.stamp_key) != page_sha256(now, ws.vault.stamp_key):
        raise PageChangedError(path)
    was, mark = (Mark(*map(page.frontmatter.text, MARK_KEYS)) for page in (after, now))
    try:
        edits = mark_edits(before, mark) if mark != was else []
    except SpliceError as error:
        raise PageChangedError(path) from error
    return before.encoding.encode(apply_edits(before.text, edits)) if edits else old
