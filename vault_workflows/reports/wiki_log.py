"""Append entries to a wiki's log.md."""

from collections.abc import Sequence

from vault_adapter.files.git import in_git
from vault_audit.core.result import Verdict
from vault_workflows.reports.escape import count, escape
from vault_workflows.state.results import PageResult
from vault_workflows.state.tally import Tally
from vault_workflows.workspace.workspace import Workspace


def keeps_log(ws: Workspace) -> bool:
    """Say whether log.md is written. By default a wiki in git has its history instead."""
    if not ws.write or not ws.vault.is_wiki or ws.settings.log == "never":
        return False
    return ws.settings.log == "always" or not in_git(ws.vault.root)


def log_page(
    ws: Workspace,
    result: PageResult,
    report: str | None,
    *,
    fixed: Sequence[str] = (),
    if_changed: bool = False,
) -> bool:
    """Add an entry for one page, and say whether one was added. `if_changed` skips a result logged before."""
    if not keeps_log(ws):
        return False
    review = result.review
    outcome = [
        _counts(result.tally),
        sorted(finding.id for finding in result.findings),
        review and review.status,
    ]
    if if_changed and ws.store.record("logged", result.path) == outcome:
        return False
    more = []
    if review:
        found = f", {count(len(review.disagreements), 'disagreement')}" if review.disagreements else ""
        more.append(f"Cross-model: {escape(f'{review.model} / {review.provider}')} — {review.status}{found}")
    _append(ws, ws.vault.link_to(result.path), result.tally, report, fixed, more)
    ws.store.put_record("logged", result.path, outcome)
    return True


def log_vault(
    ws: Workspace, pages: int, tally: Tally, report: str | None, *, fixed: Sequence[str] = ()
) -> None:
    """Add one entry for a run over many pages."""
    if keeps_log(ws):
        _append(ws, count(pages, "page"), tally, report, fixed, [])


def _counts(tally: Tally) -> str:
    verdicts: tuple[Verdict, ...] = ("supported", "unsupported", "partial")
    parts = [f"{tally.citations(verdict)} {verdict}" for verdict in verdicts]
    return ", ".join([*parts, f"{tally.codes['uncited-claim']} uncited"])


def _append(
    ws: Workspace, what: str, tally: Tally, report: str | None, fixed: Sequence[str], more: list[str]
) -> None:
    lines = [
        f"## [{ws.today}] audit | {what} — {_counts(tally)}",
        f"Report: {escape(report.rpartition('/')[2])} (local-only)" if report else "Report: none",
        *more,
        f"Fixed: {escape('; '.join(fixed)) or 'none'}",
    ]
    path = ws.vault.log_path
    opening = "\n" if ws.vault.files.signature(path) else "# Log\n\n"
    with ws.reporting():
        ws.writer.append(path, opening + "\n".join(lines) + "\n")
