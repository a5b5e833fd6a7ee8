"""Write the evidence views that a dashboard links to, in a folder of its own beside it."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from citewatch.evidence.view import render_evidence
from vault_adapter.errors import UnreadableError
from vault_adapter.writing.safe_write import put
from vault_workflows.workspace.workspace import Workspace

_OWN_NAME = re.compile(r"citewatch-[0-9a-f]{16}\.html")


def write_views(ws: Workspace, paths: Iterable[str], dashboard: Path) -> dict[str, str]:
    """Write a view of each page from its stored result, and return their relative URLs by page."""
    folder = dashboard.with_name(f"{dashboard.stem}-evidence")
    # What is written elsewhere may be meant for others.
    is_private = dashboard.is_relative_to(ws.state_dir)
    names = {}
    for path in paths:
        try:
            page = ws.vault.read_page(path)
        except UnreadableError:
            continue
        result = ws.store.result(path)
        if result and result.basis.sha == page.sha:
            html = render_evidence(ws, page, result, at_length=is_private).encode(errors="replace")
            # Named by its content, so that a copy of an older dashboard never leads to a newer view.
            names[path] = f"citewatch-{hashlib.sha256(html).hexdigest()[:16]}.html"
            folder.mkdir(mode=0o700, exist_ok=True)
            put(folder / names[path], html, replace=True)
    for old in folder.glob("*.html"):
        if _OWN_NAME.fullmatch(old.name) and old.name not in names.values():
            old.unlink()
    return {path: quote(f"{folder.name}/{name}", errors="replace") for path, name in names.items()}
