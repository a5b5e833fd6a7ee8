"""Silencing a finding, and taking that back."""

from collections.abc import Sequence

from daemon.workspace import Workspace
from vault_adapter.dismissals import DISMISSALS_FILE, Dismissal, source_digest, without
from vault_adapter.edits import Edit
from vault_audit.core.finding import Finding


def dismiss(ws: Workspace, path: str, finding: Finding, reason: str) -> None:
    digest = source_digest(ws.vault, finding.source)
    entry = Dismissal(
        path, finding.id, finding.code, reason, ws.today, finding.source if digest else "", digest
    )
    ws.writer.append(DISMISSALS_FILE, entry.line())


def withdraw(ws: Workspace, dismissals: Sequence[Dismissal]) -> None:
    file = ws.vault.read_page(DISMISSALS_FILE)
    ws.writer.edit(file, [Edit(0, len(file.text), without(file.text, dismissals))])
