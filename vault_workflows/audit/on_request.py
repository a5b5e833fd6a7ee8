"""Audits that the user asks for: of named pages, or of many."""

from collections.abc import Callable, Iterator, Sequence

from vault_audit.judges.protocols import CitationJudge
from vault_workflows.audit import pipeline, recording
from vault_workflows.audit.parallel import audit_pages
from vault_workflows.reports import wiki_log
from vault_workflows.reports.files import forget, list_reports
from vault_workflows.reports.summary import Summary, write_summary
from vault_workflows.state.results import PageResult, StoredResult, pack
from vault_workflows.workspace.workspace import Workspace


def audit_named(
    ws: Workspace, path: str, reviewer: str | None = None, judge: CitationJudge | None = None
) -> tuple[PageResult, str | None]:
    """Audit a page, with a second opinion if `reviewer` is given, and write its report and log entry."""
    result = _audited(ws, path, reviewer, judge)
    if not ws.write:
        return result, None
    recording.record(ws, result)
    report = recording.publish(ws, result)
    wiki_log.log_page(ws, result, report, if_changed=True)
    return result, report


def audit_many(
    ws: Workspace,
    paths: Sequence[str],
    reviewer: str | None,
    advance: Callable[[int], object],
    judge: CitationJudge | None = None,
) -> Iterator[StoredResult]:
    """Pages that have a report get it updated, and no others get one."""
    if reviewer is None:
        yield from audit_pages(ws, paths, advance=advance, judge=judge)
        return
    for path in paths:
        result = _audited(ws, path, reviewer, judge)
        if ws.write and recording.record(ws, result):
            recording.publish(ws, result, create=bool(result.review and result.review.disagreements))
        advance(1)
        yield pack(result)


def sum_up(ws: Workspace) -> Summary:
    """After every page has been audited: drop what is gone, and write the one summary and log entry."""
    if not ws.vault.files.denied:
        for path in ws.store.bases().keys() - set(ws.vault.pages()):
            forget(ws, path)
    list_reports(ws)
    summary = write_summary(ws)
    wiki_log.log_vault(ws, summary.pages, summary.tally, summary.report)
    return summary


def _audited(ws: Workspace, path: str, reviewer: str | None, judge: CitationJudge | None) -> PageResult:
    result = pipeline.guarded_audit(ws, path, judge=judge)
    if reviewer is None:
        return result
    from vault_workflows.audit.second_opinion import review_page

    return review_page(ws, result, reviewer=reviewer)
