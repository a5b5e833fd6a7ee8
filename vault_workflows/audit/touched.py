"""Find the pages whose results a change to some files may have altered. A CI job has no store to ask."""

import contextlib
import os
from collections.abc import Sequence
from functools import cache

from vault_adapter.errors import CitewatchError
from vault_adapter.files import git
from vault_adapter.vault.conventions import CONVENTIONS_FILE
from vault_workflows.audit.parallel import audit_pages
from vault_workflows.audit.past import Contents, as_it_was, is_overturned
from vault_workflows.state.paths import config_file
from vault_workflows.workspace.workspace import Workspace, open_workspace


def touched_since(ws: Workspace, rev: str) -> list[str]:
    """List the pages that differ from `rev` in git, or whose results depend on a file that does."""
    root = ws.vault.root
    changed, base = git.changed_since(root, rev), git.base_of(root, rev)
    if base is None:
        return ws.vault.pages()
    return _touched(ws, git.files_at(root, base, changed))


def touched_by(ws: Workspace, files: Sequence[str]) -> list[str]:
    """List the pages that are among `files`, or whose results depend on one of them."""
    root, before = ws.vault.root, dict[str, bytes | None]()
    committed: Contents = {}
    with contextlib.suppress(CitewatchError):
        committed = git.files_at(root, "HEAD", set(files).intersection(git.changed_since(root)))
    for path in files:
        # Where git does not tell what it held, all that it holds is taken to be new.
        before[path] = committed.get(path)
        if before[path] is None and not ws.vault.files.signature(path):
            before[path] = b""
    return _touched(ws, before)


def _touched(ws: Workspace, before: Contents) -> list[str]:
    pages = ws.vault.pages()
    if not before:
        return []
    if CONVENTIONS_FILE in before or _holds_the_settings(ws, before):
        return pages
    before = {**_behind_links_and_submodules(ws, before), **before}
    with contextlib.ExitStack() as stack:
        reader = open_workspace(ws.vault.root, "none", write=False, settings=ws.settings)
        stack.callback(reader.close)
        try:
            past = stack.enter_context(as_it_was(reader, before))
            touched = {path for path in pages if path in before or _had_other_rules(path, reader, past)}
        except CitewatchError:
            # The rules could not be read then, so nothing was checked by them.
            return pages
        overturned = cache(lambda noted: is_overturned(noted, reader, past))
        for entry in audit_pages(reader, [path for path in pages if path not in touched]):
            if any(map(overturned, entry.facts)):
                touched.add(entry.path)
    return [path for path in pages if path in touched]


def _had_other_rules(path: str, ws: Workspace, past: Workspace) -> bool:
    return not past.vault.is_page(path) or past.context(path) != ws.context(path)


def _holds_the_settings(ws: Workspace, before: Contents) -> bool:
    """A CI job may keep its config.toml in the repository, through CITEWATCH_HOME."""
    named = (ws.vault.root / path for path in before if path.endswith(config_file().name))
    return any(file.resolve() == config_file().resolve() for file in named)


def _behind_links_and_submodules(ws: Workspace, before: Contents) -> Contents:
    """Return the vault's files that changed under another name: that of their target or their submodule."""
    root = ws.vault.root
    changed = {os.path.realpath(root / path) for path in before}
    folders = tuple(f"{place}{os.sep}" for place in changed if os.path.isdir(place))  # noqa: PTH112
    real = {path: os.path.realpath(root / path) for path in ws.vault.files}
    return {path: None for path, place in real.items() if place in changed or place.startswith(folders)}
