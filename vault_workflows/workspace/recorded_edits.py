"""Change a vault and record the change, for `undo` and `commit`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from vault_adapter.errors import CitewatchError
from vault_adapter.markdown.edits import Edit, apply_edits
from vault_adapter.markdown.page import Page
from vault_adapter.writing.safe_write import WriteError
from vault_workflows.state.undo_log import ChangeKind, ChangeLog

if TYPE_CHECKING:
    from vault_workflows.workspace.workspace import Workspace


def new_run() -> str:
    """Return a name for the changes that one `undo` takes back together."""
    return os.urandom(8).hex()


def apply_changes(
    ws: "Workspace",
    page: Page,
    edits: Iterable[Edit],
    *,
    kind: ChangeKind = "fix",
    summary: str = "",
    run: str | None = None,
) -> Page:
    """Edit any text file that `Vault.read_page` gave, and return it as it now is.

    Raises PageChangedError if the file is no longer `page`, and WriteError if it cannot be written.
    `summary` goes in the commit message. Only a `fix` can be undone.
    """
    edits = tuple(edits)
    text = apply_edits(page.text, edits)
    if text == page.text:
        return page
    old = page.encoding.encode(page.text)
    new = page.encoding.bom + text.encode(page.encoding.codec, errors="replace")
    with _recorded(ws, page.path, old, new, kind, summary, run):
        return ws.writer.edit(page, edits)


def add_file(ws: "Workspace", path: str, data: bytes, *, summary: str = "", run: str | None = None) -> None:
    """Add a file as part of a fix. `undo` removes it again, if it is unchanged."""
    if os.path.lexists(ws.vault.root / path):
        raise WriteError(f"{path} exists already, so it was not written.", "Move it away first.")
    with _recorded(ws, path, None, data, "fix", summary, run):
        ws.writer.add(path, data)


@contextmanager
def _recorded(
    ws: "Workspace", path: str, old: bytes | None, new: bytes, kind: ChangeKind, summary: str, run: str | None
) -> Iterator[None]:
    """Record a change before it is made, so that no crash leaves one that cannot be undone."""
    if not ws.may_edit:
        raise WriteError(f"{path} was not written, as --no-write was given.", "Leave that flag out.")
    with closing(ChangeLog(ws.vault.root)) as log:
        number = log.record(run or new_run(), kind, path, summary, old, new)
        try:
            yield
        except CitewatchError:
            log.forget([number])
            raise
