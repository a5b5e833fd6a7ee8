"""A card is what a reader is shown about one finding or claim: the page's words against the source's."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from citewatch.evidence.difference import Words, compare_claim, compare_quote, matching
from citewatch.evidence.passages import Evidence, placed
from citewatch.evidence.source_text import without_data
from vault_adapter.citations.model import Citation
from vault_adapter.formats.source import Place
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span
from vault_audit.citations.cited import real_citations
from vault_audit.citations.codes import QUOTE_NOT_FOUND
from vault_audit.citations.offers import CITATION_UNPINNED
from vault_audit.core.finding import Finding, Fix
from vault_audit.core.result import ClaimResult, Passage
from vault_audit.core.text.terms import terms
from vault_audit.judges.registry import is_triage
from vault_workflows.audit.evidence import claim_evidence
from vault_workflows.audit.shown_passage import located, pick
from vault_workflows.state.results import PageResult
from vault_workflows.workspace.workspace import Workspace

Standing = Literal["open", "dismissed", "accepted"]

_LONGEST = 900
_TITLES = {
    "supported": "Supported",
    "partial": "Partly supported",
    "unsupported": "Not supported",
    "source-missing": "Source missing",
}


@dataclass(frozen=True)
class Card:
    tone: str
    """A finding's severity, or a claim's status."""
    title: str
    message: str
    judge: str
    """Who decided, as a phrase. Empty if nobody did."""
    span: Span
    words: Words = ()
    evidence: Evidence | None = None
    finding: Finding | None = None
    related: tuple[Span, ...] = ()
    """The flagged claims that rest on a citation at fault, where that is written apart from them."""
    fixes: tuple[Fix, ...] = ()
    standing: Standing = "open"
    citing: str = ""
    """The words of the first of the `related` claims."""


class PageCards:
    """The cards of one audited page."""

    def __init__(self, ws: Workspace, page: Page, result: PageResult) -> None:
        self.ws, self.page, self.result = ws, page, result

    @cached_property
    def findings(self) -> list[Card]:
        """One for each finding, in the order of the text."""
        shown = (finding for finding in self.result.findings if finding.code != CITATION_UNPINNED.name)
        return sorted(map(self._for_finding, shown), key=lambda card: card.span)

    @cached_property
    def silenced(self) -> list[Card]:
        """One for each finding that is dismissed or in the baseline, in the order of the text."""
        cards = [replace(self._for_finding(one), standing="dismissed") for one in self.result.dismissed]
        cards += [replace(self._for_finding(one), standing="accepted") for one in self.result.accepted]
        return sorted(cards, key=lambda card: card.span)

    def pins(self, span: Span) -> tuple[Fix, ...]:
        """Return the offers to add a place to the citations at a span. Being no faults, they have no card."""
        return tuple(
            fix
            for one in self.result.findings
            if one.code == CITATION_UNPINNED.name
            and one.span
            and span[0] <= one.span[1]
            and one.span[0] <= span[1]
            for fix in one.fixes
        )

    def at(self, offset: int) -> list[Card]:
        """Return the findings at an offset or, where there are none, the verdicts on its claims."""
        if found := [card for card in (*self.findings, *self.silenced) if _holds(card.span, offset)]:
            return found
        citation = self.citation_at(offset)
        claims = self._claims_citing(citation, offset) if citation else self._claims_at(offset)
        about = (self.against(claim) or [self._looked_up(claim)] for claim in claims[:3])
        return list(dict.fromkeys(card for cards in about for card in cards))

    def within(self, span: Span) -> list[Card]:
        return [card for card in self.findings if _overlap(card.span, span)]

    def against(self, claim: ClaimResult) -> list[Card]:
        """Return the findings for which a claim is flagged or uncited."""
        if claim.status not in ("flagged", "uncited"):
            return []
        cards = [*self.findings, *self.silenced]
        own = [card for card in cards if card.tone != "info" and _overlap(card.span, claim.span)]
        return own + [card for card in cards if claim.span in card.related]

    def claims_of(self, card: Card) -> list[ClaimResult]:
        """Return the claims that a card is about."""
        spans = (card.span, *card.related)
        return [one for one in self.result.claims if any(_overlap(one.span, span) for span in spans)]

    def citation_at(self, offset: int) -> Citation | None:
        return next(
            (c for c in self.citations if any(_holds(at, offset) for at in ((c.start, c.end), *c.anchors))),
            None,
        )

    @cached_property
    def citations(self) -> list[Citation]:
        return real_citations(self.page, self.ws.view())

    def _claims_at(self, offset: int) -> list[ClaimResult]:
        index = bisect_right(self.result.claims, offset, key=lambda claim: claim.start)
        return [
            claim for claim in self.result.claims[max(index - 1, 0) : index] if _holds(claim.span, offset)
        ]

    def _claims_citing(self, citation: Citation, offset: int) -> list[ClaimResult]:
        """Return the claim that carries the marker at `offset`, or else that of each of the markers."""
        claims, found = self.result.claims, []
        for start, _ in [at for at in citation.anchors if _holds(at, offset)] or citation.anchors:
            index = bisect_right(claims, start, key=lambda claim: claim.start)
            if index and "\n\n" not in self.page.text[claims[index - 1].end : start].replace("\r", ""):
                found.append(claims[index - 1])
        return found

    def _for_finding(self, finding: Finding) -> Card:
        span = finding.span or self.page.line_span(finding.line)
        claims = self._claims_at(span[0])
        citation = None if claims else self.citation_at(span[0])
        citing = self._claims_citing(citation, span[0]) if citation and finding.severity != "info" else []
        flagged = [claim for claim in citing if claim.status == "flagged"]
        judge = "code"
        if finding.code.startswith("claim-") and (claims or flagged):
            judge = (claims or flagged)[0].judge
        passage = Passage(finding.source, finding.place or Place(""), finding.evidence)
        if is_triage(judge):
            passage = pick(self.ws.sources, passage, set(terms(finding.claim)))
        elif finding.code == QUOTE_NOT_FOUND.name and not passage.place.spans:
            passage = located(self.ws.sources, passage, set(terms(finding.claim)))
        ours, theirs = _shortened(finding.claim), _shortened(passage.text)
        if finding.code.startswith("quot"):
            words, their_words = compare_quote(ours, theirs)
        else:
            words, their_words = compare_claim(ours, theirs, self.page.plain(span), _mended(finding))
        evidence = None
        if passage.source and their_words:
            evidence = placed(self.ws, Evidence(passage.source, passage.place, their_words))
        return Card(
            finding.severity,
            finding.code.replace("-", " ").capitalize(),
            finding.message,
            _judge_phrase(judge),
            span,
            words,
            evidence,
            finding,
            tuple(claim.span for claim in flagged),
            finding.fixes,
            citing=_shortened(self.page.plain(flagged[0].span)) if flagged else "",
        )

    def _looked_up(self, claim: ClaimResult) -> Card:
        card = self.verdict(claim._replace(evidence=claim_evidence(self.ws, self.page, claim)))
        return replace(card, fixes=self.pins(claim.span))

    def verdict(self, claim: ClaimResult) -> Card:
        """Make the card of a claim whose evidence has been looked up."""
        passage, message = claim.evidence, claim.explanation
        if claim.status == "uncited":
            return Card("uncited", "Not cited", message, "", claim.span)
        evidence = None
        if passage:
            words = matching(_shortened(passage.text), self.page.plain(claim.span))
            evidence = placed(self.ws, Evidence(passage.source, passage.place, words))
        if claim.verdict == "unchecked":
            if passage:
                message += " This is the closest passage."
            elif claim.reason:
                message += f" {claim.reason.remedy}"
            return Card(claim.status, "Not checked", message, "", claim.span, evidence=evidence)
        likely = claim.verdict == "supported" and is_triage(claim.judge)
        title = "Likely supported" if likely else _TITLES[claim.verdict]
        return Card(claim.status, title, message, _judge_phrase(claim.judge), claim.span, evidence=evidence)


def _mended(finding: Finding) -> str:
    """Return what the finding's best fix writes in place of the words at fault."""
    edits = finding.fixes[0].edits if finding.fixes else ()
    return next((edit.text for edit in edits if finding.span and _overlap(edit[:2], finding.span)), "")


def _judge_phrase(judge: str) -> str:
    return (
        "Checked by code"
        if judge == "code"
        else f"Judged by {'the local model' if is_triage(judge) else judge}"
    )


def _shortened(text: str) -> str:
    text = "\n".join(" ".join(line.split()) for line in without_data(text).splitlines() if line.strip())
    if text.startswith("|"):
        text = text.strip("| ").replace(" | ", " · ")
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _holds(span: Span, offset: int) -> bool:
    return span[0] <= offset < span[1]
