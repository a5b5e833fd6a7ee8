"""List what a page's report shows beside its findings: the claims that were supported or not checked."""

from collections.abc import Iterator
from typing import NamedTuple

from vault_adapter.errors import UnreadableError
from vault_adapter.markdown.page import Page
from vault_adapter.vault.vault import Vault
from vault_audit.core.result import Passage
from vault_workflows.state.results import PageResult


class Check(NamedTuple):
    status: str
    line: int
    words: str
    source: str
    note: str
    passage: Passage | None = None


def checks_of(result: PageResult, vault: Vault) -> list[Check]:
    """List each claim, and each citation whose verdict no claim of its own shows."""
    page = _audited_page(result, vault)
    checks = list(_claims(result, page)) if page else []
    shown = {(at, claim.status) for claim in result.claims for at in claim.citations} if page else set()
    for at, citation in enumerate(result.citations):
        if (at, citation.verdict) not in shown:
            checks.append(
                Check(citation.verdict, citation.line, citation.claim, citation.source or "", citation.note)
            )
    return sorted(checks, key=lambda check: check.line)


def _claims(result: PageResult, page: Page) -> Iterator[Check]:
    for claim in result.claims:
        # A missing source has a section of its own.
        if claim.status in ("supported", "unchecked") and claim.verdict != "source-missing":
            source = next(filter(None, (result.citations[at].source for at in claim.citations)), "")
            is_supported = claim.status == "supported"
            note, passage = (claim.note, claim.evidence) if is_supported else (claim.explanation, None)
            yield Check(
                claim.status, page.line_of(claim.start), page.plain(claim.span), source, note, passage
            )


def _audited_page(result: PageResult, vault: Vault) -> Page | None:
    """Read the page again, since a result holds only the offsets of its claims."""
    try:
        page = vault.read_page(result.path) if result.claims else None
    except UnreadableError:
        return None
    return page if page and page.sha == result.basis.sha else None
