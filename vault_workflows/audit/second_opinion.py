"""Get a second opinion on a page from the first reviewer that answers, and stamp the page."""

import contextlib
from collections.abc import Sequence

from vault_adapter.errors import UnreadableError
from vault_adapter.files.git import came_from_git
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.stamps import page_digest
from vault_audit.citations.review import second_opinion
from vault_audit.core.protocols import UnavailableError
from vault_audit.judges.registry import JUDGES, LOCAL
from vault_workflows.audit import pipeline
from vault_workflows.audit.reviewers import STRONGER, Reviewer, provider_of, reviewers_for
from vault_workflows.audit.stamping import recount_stamp, stamp_page, stamp_stands, wait_if_busy
from vault_workflows.state.results import PageResult, Review
from vault_workflows.workspace.workspace import Workspace

_MOST_LINKED = 40


def review_if_due(ws: Workspace, result: PageResult) -> PageResult:
    """Review a quiet page for the daemon: only in a wiki, and only by the reviewer that is set.

    `result` itself comes back where there was nothing to do. Raises NotNowError while the page is busy.
    """
    vault, named = ws.vault, ws.settings.review.reviewer
    if not vault.is_wiki or not vault.in_wiki(result.path) or not result.digest:
        return result
    reviewer = LOCAL.name if named == "auto" else named
    is_local = reviewers_for(ws, reviewer)[0].judge is LOCAL
    may_download = ws.judge.is_on and not ws.judge.is_program
    if is_local and not may_download and not ws.judges.local_reviewer.is_downloaded():
        return result
    if stamp_stands(ws, vault.read_page(result.path), local=is_local):
        return recount_stamp(ws, result)
    wait_if_busy(ws, result.path)
    # A stamp would be a change of this clone's own, for which git refuses the next pull.
    if came_from_git(vault.root, result.path):
        return result
    return review_page(ws, result, reviewer=reviewer, by_daemon=True)


def review_page(ws: Workspace, result: PageResult, *, reviewer: str, by_daemon: bool = False) -> PageResult:
    """Add a second opinion to `result`, and stamp the page. A page that has changed is left alone."""
    if not result.digest:
        return result
    page = ws.vault.read_page(result.path)
    if page.sha != result.basis.sha:
        return pipeline.with_review(
            ws, result, _failure(result, "none", "none", ["The page changed during its audit."])
        )
    review = _opinion(ws, page, result, reviewers_for(ws, reviewer))
    if not review.failed:
        review, stamped = stamp_page(ws, page, review, result, by_daemon=by_daemon)
        if stamped is not page:
            # The stamp has moved every line.
            result = pipeline.audit_snapshot(ws, stamped)
    _keep(ws, page.path, review)
    return pipeline.with_review(ws, result, review)


def _keep(ws: Workspace, path: str, review: Review) -> None:
    """Store a review, unless the text has changed meanwhile, and may have a review of its own by now."""
    if not ws.write:
        return
    with ws.store.database.transaction(), contextlib.suppress(UnreadableError):
        if page_digest(ws.vault.read_page(path), ws.vault.stamp_key) == review.digest:
            ws.store.reviews.put(path, review)


def linked_pages(ws: Workspace, page: Page) -> tuple[list[Page], list[str]]:
    """Return the pages that a reviewer reads beside this one, and a note on any that are left out."""
    paths, pages = ws.vault.linked_pages(page), []
    for path in paths[:_MOST_LINKED]:
        with contextlib.suppress(UnreadableError):
            pages.append(ws.vault.read_page(path))
    left = len(paths) - len(pages)
    return pages, [f"{left} of the {len(paths)} linked pages were not read."] if left else []


def _opinion(ws: Workspace, page: Page, result: PageResult, chain: Sequence[Reviewer]) -> Review:
    linked, notes = linked_pages(ws, page)
    findings = [*result.findings, *result.dismissed, *result.accepted]
    first_provider = provider_of(ws, JUDGES[result.judge])
    for model, provider, review, _ in chain:
        try:
            found, remarks = review(ws, page, linked, findings)
        except UnavailableError as error:
            notes.append(f"{model} gave no review: {error.reason.rstrip('.')}.")
            continue
        if provider == first_provider:
            remarks.insert(0, f"{model} shares the judge's maker: same provider, weaker signal. {STRONGER}")
        new = second_opinion.only_new(found, page, result.citations, findings)
        return Review(model, provider, result.digest, tuple(new), (*remarks, *notes))
    return _failure(result, chain[-1].model, chain[-1].provider, notes)


def _failure(result: PageResult, model: str, provider: str, notes: Sequence[str]) -> Review:
    return Review(model, provider, result.digest, notes=tuple(notes), failed=True)
