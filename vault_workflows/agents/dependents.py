"""Find the pages that rest on what an agent has changed, also in a vault that has never been audited."""

import contextlib
import time
from collections.abc import Collection, Sequence

from vault_adapter.tracking.dependencies import SOURCE_KINDS, file_key
from vault_workflows.audit.parallel import audit_pages
from vault_workflows.audit.past import is_overturned
from vault_workflows.state.store import Store
from vault_workflows.workspace.workspace import Workspace

_PATIENCE = 20.0
"""Seconds to spend on pages that are not yet indexed. An agent waits a minute for its hook."""
_AT_ONCE = 500


def pages_resting_on(ws: Workspace, past: Workspace, changed: Collection[str], by_name: bool) -> set[str]:
    """`by_name` says that only a look-up of a changed file's own name can have another answer."""
    signatures = {path: ws.vault.files.signature(path) for path in ws.vault.pages() if path not in changed}
    topics = set(map(file_key, changed))
    # Results that the hook makes are kept apart, since other commands would take them for a whole audit's.
    folder = ws.state_dir / "agent-index"
    folder.mkdir(mode=0o700, exist_ok=True)
    with contextlib.closing(Store(folder)) as index:
        unknown = signatures.keys() - _current(ws.store, signatures) - _current(index, signatures)
        _add(ws, index, _likeliest_first(ws, sorted(unknown), topics))
        for path in index.bases().keys() - signatures.keys() - set(changed):
            index.forget(path)
        found: set[str] = set()
        for store in (ws.store, index):
            facts = store.facts(topics, kinds=() if by_name else SOURCE_KINDS)
            found |= store.pages_needing(number for number, noted in facts if is_overturned(noted, ws, past))
    return found & signatures.keys()


def _current(store: Store, signatures: dict[str, str]) -> set[str]:
    return {path for path, basis in store.bases().items() if signatures.get(path) == basis.signature}


def _likeliest_first(ws: Workspace, paths: list[str], names: Collection[str]) -> list[str]:
    if len(paths) <= _AT_ONCE or len(names) > 10:
        return paths
    return sorted(paths, key=lambda path: not any(ws.vault.mentions(path, name) for name in names))


def _add(ws: Workspace, index: Store, paths: Sequence[str]) -> None:
    deadline = time.monotonic() + _PATIENCE
    for at in range(0, len(paths), _AT_ONCE):
        if time.monotonic() < deadline:
            entries = audit_pages(ws, paths[at : at + _AT_ONCE], judged=False)
            index.save([entry._replace(body="") for entry in entries])
