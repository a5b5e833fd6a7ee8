"""Store a page's result, and write its report."""

from pathlib import PurePosixPath

from vault_audit.judges.protocols import CitationJudge
from vault_workflows.audit.pipeline import guarded_audit, is_fresh, with_stored_review
from vault_workflows.reports import files as reports
from vault_workflows.reports.page import render_page_report
from vault_workflows.state.results import PageResult, pack
from vault_workflows.workspace.workspace import Workspace


def record(ws: Workspace, result: PageResult) -> bool:
    """Store a result, unless the page has changed since it was read."""
    # Checked inside the transaction, or a slow process could put an old result over a newer one.
    with ws.store.database.transaction():
        if not is_fresh(ws, result.path, result.basis):
            return False
        ws.store.save([pack(with_stored_review(ws, result))])
    return True


def publish(ws: Workspace, result: PageResult, *, create: bool = True) -> str | None:
    """Write the page's report, and return its path. Without `create`, only one that exists is updated."""
    if not create and not reports.current_report(ws, "citations", result.path):
        return None
    title = f"Audit of {PurePosixPath(result.path).stem}"
    while True:
        shown = with_stored_review(ws, result)
        report = reports.write_report(
            ws, "citations", result.path, title, render_page_report(shown, ws.vault)
        )
        # A review that ended during this writing has had its own report written over.
        if with_stored_review(ws, result).review == shown.review:
            return report


def refresh(ws: Workspace, path: str, *, judged: bool, judge: CitationJudge | None = None) -> PageResult:
    """Audit a page that citewatch has just changed, and update any report on it."""
    result = guarded_audit(ws, path, judged=judged, judge=judge)
    if ws.write and record(ws, result):
        publish(ws, result, create=False)
    return result
