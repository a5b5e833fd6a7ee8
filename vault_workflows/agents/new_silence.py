"""See past what was dismissed, accepted or turned off in an agent's turn. That is the owner's to decide."""

import contextlib
from collections.abc import Iterator, Sequence

import msgspec
import tomlkit

from vault_adapter.errors import CitewatchError
from vault_adapter.vault.conventions import CONVENTIONS_FILE, Conventions
from vault_workflows.audit.past import Contents, as_it_was
from vault_workflows.audit.silencing import covering_entries
from vault_workflows.state.agent_turns import NewFinding
from vault_workflows.workspace.workspace import Workspace


@contextlib.contextmanager
def without_new_silence(ws: Workspace, rules: Contents) -> Iterator[Workspace]:
    """Open the vault so that it hides only what it hid before. `rules` has the changed files as they were."""
    if not rules:
        yield ws
        return
    if CONVENTIONS_FILE in rules:
        rules = {**rules, CONVENTIONS_FILE: _hiding_no_more(ws, rules)}
    with as_it_was(ws, rules) as strict:
        yield strict


def now_silenced(ws: Workspace, found: Sequence[NewFinding]) -> list[NewFinding]:
    """Return those of the findings that an audit no longer shows."""
    return [
        NewFinding(path, finding)
        for path, finding in found
        if finding.code in ws.vault.conventions.disable
        or not ws.vault.is_page(path)
        or covering_entries(ws, path, [finding]).entries
    ]


def _hiding_no_more(ws: Workspace, rules: Contents) -> bytes:
    """Write today's conventions with the earlier `disable` and `exclude`. A new source folder is no fault."""
    before = Conventions()
    # The turn may have mended a file that could not be read.
    with contextlib.suppress(CitewatchError), as_it_was(ws, rules) as past:
        before = past.vault.conventions
    mixed = msgspec.structs.replace(ws.vault.conventions, disable=before.disable, exclude=before.exclude)
    values = {key: value for key, value in msgspec.to_builtins(mixed).items() if value is not None}
    return tomlkit.dumps(values).encode()
