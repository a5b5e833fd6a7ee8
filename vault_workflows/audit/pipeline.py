"""Audit one page, for every way in. Storing the result and writing its report are in `recording`."""

import dataclasses
import os
import re
import sqlite3
from typing import Any

from vault_adapter.errors import CitewatchError, UnreadableError
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.parse import parse_page
from vault_adapter.markdown.stamps import page_digest
from vault_adapter.tracking.dependencies import dependency
from vault_audit.citations.audit import audit_citations
from vault_audit.citations.cited import real_citations
from vault_audit.citations.claims.assistant import AssistantVerdicts
from vault_audit.citations.nearest_source import with_nearest_sources
from vault_audit.core.codes import AUDIT_FAILED, PAGE_UNREADABLE
from vault_audit.core.finding import Finding
from vault_audit.identity import identified
from vault_audit.judges.protocols import CitationJudge
from vault_audit.page_checks import PAGE_CHECKS
from vault_workflows.audit.silencing import with_findings
from vault_workflows.state.assistant_verdicts import load_verdicts
from vault_workflows.state.results import Basis, PageResult, Review
from vault_workflows.workspace.workspace import Workspace

_MARKED = re.compile(r"""verified_at|confidence["']?:\W*(?i:authoritative|provisional|stale)""")


def audit_page(
    ws: Workspace,
    path: str,
    *,
    judged: bool = True,
    recorded: bool = True,
    judge: CitationJudge | None = None,
) -> PageResult:
    """Audit a page as it is on the disk. Without `judged`, only the checks that need no model run.

    With `recorded=False`, the store is not asked for the page's review or for an assistant's verdicts.
    """
    # The signature comes first, so that a save in between makes the result look old and never new.
    signature = ws.vault.files.signature(path)
    try:
        page = ws.vault.read_page(path)
    except UnreadableError as error:
        return failed_result(ws, path, signature, PAGE_UNREADABLE.at(1, str(error)), retry=error.temporary)
    result = audit_snapshot(ws, page, judged=judged, signature=signature, judge=judge, recorded=recorded)
    return with_stored_review(ws, result) if recorded else result


def guarded_audit(
    ws: Workspace,
    path: str,
    *,
    judged: bool = True,
    recorded: bool = True,
    judge: CitationJudge | None = None,
) -> PageResult:
    """As `audit_page`, but a fault of citewatch's own is a finding, so that the other pages go on."""
    try:
        return audit_page(ws, path, judged=judged, recorded=recorded, judge=judge)
    except Exception as error:
        if isinstance(error, CitewatchError | sqlite3.Error) or os.environ.get("CITEWATCH_TRACEBACK"):
            raise
        finding = AUDIT_FAILED.at(1, f"citewatch failed on this page: {error!r}")
        return failed_result(ws, path, ws.vault.files.signature(path), finding, retry=True)


def audit_snapshot(
    ws: Workspace,
    page: Page,
    *,
    judged: bool = True,
    signature: str = "",
    judge: CitationJudge | None = None,
    assistant: AssistantVerdicts | None = None,
    recorded: bool = True,
) -> PageResult:
    """Audit a page's text, which need not be what the disk holds.

    `judge` replaces the chosen one, and `assistant` the verdicts that are stored for the page.
    """
    if assistant is None and recorded and (stored := load_verdicts(ws.store, page.path)):
        assistant = AssistantVerdicts(stored)
    vault, view = ws.vault, ws.view()
    judged = judged and ws.judge.is_on
    judge = (judge or ws.judges.citation) if judged else None
    citations = real_citations(page, view)
    wants_citations = (
        vault.wants_citations
        and vault.in_wiki(page.path)
        and "uncited-claim" not in vault.conventions.disable
    )
    literal = ws.settings.quotes == "literal"
    audit = audit_citations(
        page,
        citations,
        view,
        literal=literal,
        judge=judge,
        uncited=wants_citations,
        corrects=ws.judge.is_paid,
        assistant=assistant,
    )
    findings = [*audit.findings, *(finding for check in PAGE_CHECKS for finding in check(page, view))]
    findings = with_nearest_sources(findings, page, view)
    findings = identified([finding.on(page) for finding in findings], page, citations, audit.claims, view)
    for_a_judge = wants_citations or citations or any(claim.status != "uncited" for claim in audit.claims)
    judge_id = (ws.judge_id if judged else "none") if for_a_judge else ""
    context = ws.context(page.path)
    result = PageResult(
        page.path,
        page_digest(page, vault.stamp_key),
        Basis(signature, page.sha, context, judge_id, audit.retry),
        audit.citations,
        judge=ws.settings.judge if judged else "none",
        not_run=audit.not_run,
        claims=audit.claims,
        unread=audit.unread,
        marked=bool(_MARKED.search(page.frontmatter.yaml)),
        facts=frozenset(view.dependencies).union(dependency("lines", path) for path in audit.cited_by_line),
    )
    return with_findings(ws, result, findings, page)


def with_stored_review(ws: Workspace, result: PageResult) -> PageResult:
    """`result` with the review that stands for its text now, which may have ended during its audit."""
    review = ws.store.reviews.of(result.path, result.digest)
    if review is None or review == result.review:
        return result
    return with_review(ws, result, review)


def audit_footnote(ws: Workspace, footnote: str, claim: str, *, judged: bool = True) -> dict[str, Any]:
    """The verdict and findings that a footnote would get on a page of the wiki, with or without its label."""
    body = re.sub(r"\A\[\^[^\]]+\]:\s*", "", " ".join(footnote.split()))
    sentence = re.sub(r"\[\^[^\]]+\]", "", " ".join(claim.split()))
    path = f"{ws.vault.pages_dir}/Notes.md".lstrip("/")
    page = parse_page(path, f"{sentence}[^1]\n\n[^1]: {body}\n", style=ws.vault.link_style)
    result = audit_snapshot(ws, page, judged=judged)
    if not result.citations:
        raise CitewatchError("That footnote cites nothing.", "Begin it with a source page, a file or a URL.")
    findings = [finding.to_json() for finding in result.findings]
    return {**result.citations[0]._asdict(), "findings": findings, "not_run": list(result.not_run)}


def failed_result(ws: Workspace, path: str, signature: str, finding: Finding, *, retry: bool) -> PageResult:
    basis = Basis(signature, "", ws.context(path), "", retry)
    # Whatever is later written on the page goes unchecked too, and has not been accepted.
    finding = finding._replace(scope=ws.vault.sha_of(path) or "")
    return with_findings(ws, PageResult(path, "", basis, not_run=("Nothing was checked.",)), [finding])


def with_review(ws: Workspace, result: PageResult, review: Review) -> PageResult:
    """`result` with this second opinion in place of any other."""
    old = result.review.findings if result.review else ()
    findings = [
        finding for finding in (*result.findings, *result.dismissed, *result.accepted) if finding not in old
    ]
    return with_findings(ws, dataclasses.replace(result, review=review), [*findings, *review.findings])


def is_fresh(ws: Workspace, path: str, basis: Basis) -> bool:
    """Whether the file is still the one that was audited."""
    return ws.vault.files.signature(path) == (basis.signature or None) or (
        bool(basis.sha) and ws.vault.sha_of(path) == basis.sha
    )
