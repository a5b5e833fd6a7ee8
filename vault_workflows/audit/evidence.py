"""List each claim of a page beside the passage that bears on it most."""

from typing import Any, NamedTuple

from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Range
from vault_audit.citations import places
from vault_audit.citations.cited import real_citations
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.claims.find import Claim
from vault_audit.core.document.document import Document
from vault_audit.core.result import ClaimResult, Passage
from vault_audit.core.text.terms import terms
from vault_audit.judges.registry import is_triage
from vault_workflows.audit.shown_passage import pick
from vault_workflows.state.results import PageResult
from vault_workflows.workspace.workspace import Workspace


class ClaimEvidence(NamedTuple):
    result: ClaimResult
    """With a note in every case, and with the best passage even where no check showed one."""
    text: str
    range: Range

    def to_json(self) -> dict[str, Any]:
        result = self.result
        return {
            "text": self.text,
            "range": self.range.to_json(),
            "status": result.status,
            "reason": result.reason,
            "verdict": result.verdict,
            "support": result.support,
            "judge": result.judge,
            "note": result.note,
            "evidence": result.evidence.to_json() if result.evidence else None,
        }


def page_evidence(ws: Workspace, page: Page, result: PageResult) -> list[ClaimEvidence]:
    """`result` must be that of this very text."""
    cover = _cover_of(ws, page)
    found = {claim.span: claim for claim in cover.claims}
    listed = []
    for one in result.claims:
        claim = found.get(one.span)
        filled = one._replace(note=one.explanation, evidence=_shown(ws, cover, one, claim))
        text = claim.sentence.statement if claim else page.plain(one.span)
        listed.append(ClaimEvidence(filled, text, page.range_of(one.span)))
    return listed


def claim_evidence(ws: Workspace, page: Page, claim: ClaimResult) -> Passage | None:
    """Return the passage that decided a claim, or else the one that shares most with it."""
    cover = _cover_of(ws, page)
    return _shown(ws, cover, claim, next((one for one in cover.claims if one.span == claim.span), None))


def _cover_of(ws: Workspace, page: Page) -> Cover:
    view = ws.view()
    return Cover(page, real_citations(page, view), view)


def _is_in_longer_quote(result: ClaimResult, claim: Claim) -> bool:
    """Each sentence of a long quote has been passed with all of the quote as its passage."""
    if result.status != "supported" or result.judge != "code" or not result.evidence:
        return False
    passage = result.evidence.text
    has_more_sentences = "…" in passage or len(Document.of_text(passage).sentences) > 1
    return has_more_sentences and len(passage) > 1.2 * len(claim.sentence.text)


def _shown(ws: Workspace, cover: Cover, result: ClaimResult, claim: Claim | None) -> Passage | None:
    passage = result.evidence
    # Code and a large model name their sentences, but the local model only reads what it is given.
    if claim is None or (passage and not is_triage(result.judge) and not _is_in_longer_quote(result, claim)):
        return passage
    quotes = (match for number in claim.carried for match in cover.quotes.get(number, ()))
    if passage is None and (quote := next((match for match in quotes if match.is_verbatim), None)):
        return places.passage_at(quote.source, quote.spans)
    if passage is None and (nearest := cover.nearest(claim)):
        source = nearest[0].source
        passage = places.passage_at(source, [one.sentence.span for one in nearest if one.source is source])
    topic = set(terms(cover.page.title))
    if claim.sentence.heading:
        topic |= claim.sentence.heading.terms
    return passage and pick(ws.sources, passage, claim.sentence.terms, topic)
