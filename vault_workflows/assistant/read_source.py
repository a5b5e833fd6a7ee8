"""Let an assistant read a source, in the numbered passages by which its verdicts cite it."""

from typing import Any

from vault_adapter.errors import CitewatchError
from vault_audit.judges.large import passages
from vault_audit.judges.large.request import Sheet
from vault_audit.judges.protocols import Excerpt
from vault_workflows.workspace.workspace import Workspace

_AT_ONCE = 12_000


def read_source(ws: Workspace, sheet: Sheet, name: str, query: str, start: int) -> dict[str, Any]:
    """`name` is a source's path, or the letter under which it was handed out."""
    path = sheet.paths.get(name, name)
    if path not in sheet.paths.values() and path not in ws.vault.source_paths():
        raise CitewatchError(
            f"`{name}` is not a source of this vault.", "Give a source's letter or its path."
        )
    source = ws.sources.read(path)
    whole = Excerpt(source, ((0, len(source.text)),))
    every = passages.every([whole])
    if query:
        return {"sources": sheet.show(passages.search([whole], query), every), "next": None}
    rest = [one for one in every if one.number >= start]
    some = passages.up_to(_AT_ONCE, rest)
    following = rest[len(some)].number if len(some) < len(rest) else None
    return {"sources": sheet.show(some, every), "next": following}
