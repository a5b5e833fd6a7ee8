"""Dismiss a finding, or restore one that is dismissed or accepted."""

from collections.abc import Sequence

from vault_adapter.errors import CitewatchError
from vault_adapter.markdown.edits import Edit
from vault_adapter.vault.dismissals import (
    DISMISSALS_FILE,
    Dismissal,
    read_dismissals,
    source_digest,
    with_withdrawn,
)
from vault_adapter.vault.json_lines import next_turn
from vault_adapter.vault.renames import fingerprint_of, read_shingles
from vault_adapter.vault.silenced import Entry
from vault_audit.core.finding import Finding
from vault_workflows.audit.silencing import covering_entries
from vault_workflows.fixes.baseline import drop_entry
from vault_workflows.workspace.workspace import Workspace


def dismiss(ws: Workspace, path: str, finding: Finding, reason: str) -> Dismissal:
    digest = source_digest(ws.vault, finding.source)
    dismissal = Dismissal(
        page=path,
        id=finding.id,
        code=finding.code,
        reason=reason,
        date=ws.today,
        source=finding.source if digest else "",
        source_digest=digest,
        fingerprint=fingerprint_of(read_shingles(ws.vault, path)),
        turn=next_turn(path, finding.id, read_dismissals(ws.vault).withdrawn),
    )
    ws.writer.append(DISMISSALS_FILE, dismissal.line())
    return dismissal


def withdraw(ws: Workspace, dismissals: Sequence[Dismissal]) -> None:
    file = ws.vault.read_page(DISMISSALS_FILE)
    ws.writer.edit(file, [Edit(0, len(file.text), with_withdrawn(file.text, dismissals))])


def restore(ws: Workspace, path: str, finding: Finding) -> None:
    """Make a dismissed or accepted finding show again. The caller then audits the page."""
    entry = entry_for(ws, path, finding)
    if entry is None:
        raise CitewatchError("That finding is neither dismissed nor accepted.", "Nothing was changed.")
    if entry.dismissal:
        withdraw(ws, [entry.dismissal])
    else:
        drop_entry(ws, entry)


def entry_for(ws: Workspace, path: str, finding: Finding) -> Entry | None:
    return covering_entries(ws, path, [finding]).entries.get(0)
