"""One page as the checks see it: its claims, and the parts of the sources that each is checked against."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from vault_adapter.citations.locator import Locator
from vault_adapter.citations.model import Citation, Reference
from vault_adapter.formats.source import Source
from vault_adapter.formats.text import CODE
from vault_adapter.markdown.own_marks import is_own, own_marks
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span
from vault_adapter.sources.source_page import DeclaredSource
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.citations import places
from vault_audit.citations.cited import PageSources
from vault_audit.citations.claims.find import Claim, find_claims
from vault_audit.citations.claims.page_sources import page_sources
from vault_audit.citations.quotes.in_prose import signatures
from vault_audit.citations.quotes.search import QuoteMatch, match_quotes
from vault_audit.core.document.alignment import Alignment, align
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.result import Passage
from vault_audit.judges.protocols import Excerpt

_ANYWHERE = Locator()
_NEAREST = 3
_SOURCES_SEARCHED = 20


class CoveringSources(NamedTuple):
    sources: tuple[Source, ...]
    """Those that have text."""
    complete: bool
    """Every source that is cited is at hand in full, so what none of them says is not in the sources."""

    @property
    def can_accuse(self) -> bool:
        """Whether their very words count against a claim. Speech is garbled, and code is not prose."""
        return self.complete and not any(one.is_transcript or one.format is CODE for one in self.sources)

    @property
    def named(self) -> str:
        if len(self.sources) == 1:
            return self.sources[0].path
        return f"any of the {len(self.sources)} sources that cover this claim"


class Nearby(NamedTuple):
    """A sentence of a source that shares words with a claim."""

    source: Source
    sentence: Sentence
    share: float
    """How much of the claim it holds, from 0 to 1."""

    @property
    def passage(self) -> Passage:
        return places.passage_at(self.source, [self.sentence.span], self.sentence.statement)


class Cover:
    """It only looks things up, each once, and holds no verdict."""

    def __init__(
        self,
        page: Page,
        citations: Sequence[Citation],
        view: TrackedVault,
        *,
        literal: bool = False,
        focus: Sequence[Span] | None = None,
    ) -> None:
        """With `focus`, only the claims and citations that touch those sorted spans are checked."""
        self.page, self.citations, self.view, self.literal = page, citations, view, literal
        self.document, self.claims, self.unread = find_claims(page, citations)
        self.cited = PageSources(page, view, self.document)
        self.declared = page_sources(self.cited)
        """The page's own sources. They cover what no marker does."""
        self._focus = focus
        self._covering: dict[tuple[int, ...], CoveringSources] = {}
        self._excerpts: dict[tuple[tuple[int, ...], ...], tuple[Excerpt, ...]] = {}
        self._nearest: dict[int, list[Nearby]] = {}
        self._aligned: dict[tuple[int, Sentence], Alignment] = {}

    def in_focus(self, span: Span) -> bool:
        if self._focus is None:
            return True
        at = bisect_right(self._focus, span[1], key=lambda one: one[0]) - 1
        return at >= 0 and self._focus[at][1] >= span[0]

    @cached_property
    def quotes(self) -> dict[int, list[QuoteMatch]]:
        """Where each citation's quotes stand, by the citation's number."""
        wanted = {
            number: citation
            for number, citation in enumerate(self.citations)
            if citation.reading.quotes and self.in_focus((citation.start, citation.end))
        }
        return match_quotes(self.cited, wanted, self.literal)

    @cached_property
    def own(self) -> frozenset[int]:
        """The numbers of the claims that the owner has marked as their own."""
        marks = own_marks(self.page)
        if not marks:
            return frozenset()
        return frozenset(
            claim.number
            for claim in self.claims
            if is_own(marks, (claim.sentence.start, claim.sentence.stop), is_cited=bool(claim.citations))
        )

    def markers_in(self, span: Span) -> list[Span]:
        """Return the citation markers that begin in a stretch of the page."""
        first, last = (bisect_left(self._markers, (offset, 0)) for offset in span)
        return self._markers[first:last]

    def is_in_marker(self, offset: int) -> bool:
        """A marker may be part of its sentence, but its year and its line numbers are not claimed."""
        at = bisect_left(self._markers, (offset + 1, 0)) - 1
        return at >= 0 and offset < self._markers[at][1]

    @cached_property
    def _markers(self) -> list[Span]:
        anchors = {anchor for citation in self.citations for anchor in citation.anchors}
        return sorted({*anchors, *signatures(self.page)})

    def citing_words(self, citation: Citation) -> str:
        """Return the first sentence that cites it."""
        sentence = self.cited.sentence_of(citation.anchors[0]) if citation.anchors else None
        return sentence.text if sentence else ""

    def references(self, claim: Claim) -> Sequence[Reference | DeclaredSource]:
        if not claim.citations:
            return self.declared
        cited = [one for at in claim.citations if at >= 0 for one in self.citations[at].reading.references]
        return [*cited, *self.declared] if self._only_mentions(claim) else cited

    def _only_mentions(self, claim: Claim) -> bool:
        """A summary names other authors and lines of code on the way, and still rests on its own sources."""
        return all(at >= 0 and self.citations[at].syntax in ("author-year", "code") for at in claim.citations)

    def covering(self, claim: Claim) -> CoveringSources:
        if claim.citations not in self._covering:
            covering = self.sources(self.references(claim))
            if claim.citations and min(claim.citations) < 0:
                covering = covering._replace(complete=False)
            self._covering[claim.citations] = covering
        return self._covering[claim.citations]

    def sources(self, references: Sequence[Reference | DeclaredSource]) -> CoveringSources:
        found = [self.cited.lead(one) for one in references]
        sources = tuple(dict.fromkeys(source for one in found for source in one.sources if source.has_text))
        return CoveringSources(sources, bool(found) and all(one.is_complete for one in found))

    @cached_property
    def every_source(self) -> tuple[Source, ...]:
        """All that the page cites anywhere."""
        cited = [one for citation in self.citations for one in citation.reading.references]
        return self.sources([*cited, *self.declared]).sources

    def excerpts(self, claim: Claim) -> tuple[Excerpt, ...]:
        """Return what a claim is weighed against.

        A place holds only for the claim that carries it, and a quote's place only for the quote.
        """
        key = claim.citations, claim.carried
        if key not in self._excerpts:
            found: list[Excerpt] = []
            if self._only_mentions(claim):
                found += [part for one in self.declared for part in self.parts(one, _ANYWHERE)]
            for number in (number for number in claim.citations if number >= 0):
                reading = self.citations[number].reading
                is_placed = number in claim.carried and not reading.quotes
                for one in reading.references:
                    found += self.parts(one, one.locator if is_placed else _ANYWHERE)
            self._excerpts[key] = tuple(dict.fromkeys(found))
        return self._excerpts[key]

    def parts(self, reference: Reference | DeclaredSource, locator: Locator) -> list[Excerpt]:
        """Of a PDF and its text twin, take only the one that the locator points into."""
        sources = places.best_suited(self.cited.lead(reference).sources, locator)
        if locator.lines or locator.pages or (sources and sources[0].pages):
            sources = sources[:1]
        elif sources:
            sources = [source for source in sources if not source.pages]
        return [
            Excerpt(source, tuple(places.cited_spans(source, locator)))
            for source in sources
            if not places.beyond_the_end(source, locator)
        ]

    def nearest(self, claim: Claim) -> list[Nearby]:
        """Return the few sentences of its excerpts that share most with a claim, the best first."""
        if claim.number not in self._nearest:
            self._nearest[claim.number] = nearest_in(self.excerpts(claim), claim.sentence.terms)
        return self._nearest[claim.number]

    def aligned(self, claim: Claim, passage: Sentence) -> Alignment:
        if (claim.number, passage) not in self._aligned:
            self._aligned[claim.number, passage] = align(claim.sentence, passage)
        return self._aligned[claim.number, passage]


def nearest_in(excerpts: Sequence[Excerpt], query: Collection[str], limit: int = _NEAREST) -> list[Nearby]:
    found = []
    for source, spans in excerpts[:_SOURCES_SEARCHED]:
        within = () if spans == ((0, len(source.text)),) else spans
        found += [(hit, source) for hit in Document.of_source(source).index.best(query, limit, within)]
    found.sort(key=lambda entry: -entry[0].rank)
    return [Nearby(source, hit.sentence, hit.share) for hit, source in found[:limit]]
