"""Check the quotations in a page's sentences and block quotes against the sources that cover them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice

from vault_adapter.citations.locator import Locator
from vault_adapter.citations.model import Citation, CitationBody, Reference
from vault_adapter.formats.source import Source
from vault_adapter.markdown.page import Block
from vault_adapter.markdown.prose import blank
from vault_adapter.markdown.ranges import Span
from vault_audit.citations import places
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.observation import Observation
from vault_audit.citations.quotes.in_prose import MAY_OPEN, Quotation, only_attributes, quotations_in
from vault_audit.citations.quotes.search import QuoteMatch, rank, search_sources
from vault_audit.citations.quotes.verdict import quote_verdict
from vault_audit.core.quotes.matcher import rarest_words
from vault_audit.core.reasons import Reason
from vault_audit.core.text.languages import ANY_LANGUAGE, clauses, count_words

_NEARLY, _NEARLY_IF_ALTERED = 0.85, 0.75
"""The share of its letters by which words that are not presented as a quotation show themselves to be one."""
_NEAR_WORDS, _ABSENT_WORDS = 5, 4
_MOST_SPREAD = 1.5
_MOST_QUOTATIONS = 2000
_NOT_ALL_READ = (
    "The quotation is not in the sources that could be read, and may be in one that is not at hand."
)
_ON_EVERY_PARAGRAPH = ("inline-footnote", "source-note")
"""Wikis that cite in these syntaxes put one on every paragraph, their own asides included."""
_ANYWHERE = Locator()


def check_quotations(cover: Cover) -> Iterator[Observation]:
    """Give each claim that holds a quotation that quotation's verdict."""
    if (cover.citations or cover.declared) and (
        cover.page.block_quotes or MAY_OPEN.search(cover.page.masked)
    ):
        yield from _Prose(cover).check()


class _Prose:
    def __init__(self, cover: Cover) -> None:
        self.cover, self.page, self.claims, self.citations = cover, cover.page, cover.claims, cover.citations
        self.markers = sorted(
            (*anchor, at) for at, one in enumerate(self.citations) for anchor in one.anchors
        )

    def check(self) -> Iterator[Observation]:
        for block, quotation in islice(self._quotations(), _MOST_QUOTATIONS):
            start, end = quotation.marked_at
            first = bisect_right(self.claims, start, key=lambda claim: claim.span[1])
            held = range(first, bisect_left(self.claims, end, key=lambda claim: claim.span[0]))
            own = self._own_citations(block, quotation, held)
            inherited = [at for at in self.claims[held[-1]].citations if at not in own] if held else []
            if (held or own) and (seen := self._verdict(quotation, own, inherited, held)):
                yield from self._placed(seen, quotation, own, held)

    def _quotations(self) -> Iterator[tuple[Block, Quotation]]:
        page = self.page
        read = sorted(span for citation in self.citations for span in citation.extent)
        for number, block in enumerate(page.blocks):
            if block.kind in ("code", "footnote") or not self.cover.in_focus((block.start, block.end)):
                continue
            if not block.quoted and not MAY_OPEN.search(page.masked, block.start, block.end):
                continue
            markers = [marker[:2] for marker in self._markers_in((block.start, block.end))]
            for quotation in quotations_in(page, block, markers, self._lead_in(number)):
                # A quote that carries its own source has been checked with that citation.
                at = bisect_left(read, (quotation.at[1], 0))
                if not at or read[at - 1][1] <= quotation.at[0]:
                    yield block, quotation

    def _lead_in(self, number: int) -> str:
        """Return the end of the block that introduces a list or a block quote."""
        blocks = self.page.blocks
        kind = blocks[number].kind, blocks[number].quoted
        if kind != ("paragraph", False):
            for block in reversed(blocks[max(number - 30, 0) : number]):
                if (block.kind, block.quoted) != kind:
                    return self.page.masked[max(block.start, block.end - 300) : block.end].rstrip()
        return ""

    def _markers_in(self, span: Span) -> Sequence[tuple[int, int, int]]:
        return self.markers[bisect_left(self.markers, span[:1]) : bisect_left(self.markers, span[1:])]

    def _own_citations(self, block: Block, quotation: Quotation, held: range) -> list[int]:
        """List the citations whose markers the quotation's own sentence or block quote carries."""
        start, end = quotation.at
        if quotation.form in ("block", "sentence") and block.quoted:
            stop = max(
                (one.end for one in self.page.block_quotes if one.start <= start < one.end), default=end
            )
            markers = self._markers_in((start, block.end)) or self._markers_in((end, stop))[:1]
            return list(dict.fromkeys(at for *_, at in markers))
        if not held:
            return [at for *_, at in self._markers_in((end, min(quotation.marked_at[1] + 3, block.end)))]
        return list(self.claims[held[-1]].carried)

    def _verdict(
        self, quotation: Quotation, own: list[int], inherited: list[int], held: range
    ) -> Observation | None:
        """Search the covering sources. None means that the words are not taken for a quotation after all."""
        start = quotation.at[0]
        inner = [(first - start, last - start) for first, last, _ in self._markers_in(quotation.at)]
        text = blank(self.page.text[slice(*quotation.at)], inner)
        words, presented = count_words(clauses(text)), self._is_presented(quotation, own)
        if not presented and (words < _NEAR_WORDS or text == self.page.title):
            return None
        found, complete = [], all(at >= 0 for at in inherited)
        for citation, tries, is_whole in self._covering(own, inherited, presented):
            quote = citation.quote_of(self.page.text, quotation.at, quotation.marked_at)._replace(text=text)
            complete &= is_whole
            if match := search_sources(quote, tries, self.cover.literal):
                found.append((match, citation))
        if not found:
            return None
        match, citation = min(found, key=lambda pair: rank(pair[0]))
        if match.fault and self._says_what_is_cut(match, quotation, held):
            match = match._replace(outcome="here", fault=None)
        if not (match.is_verbatim or match.fault or _nearly_matches(match, quotation, words)):
            if quotation.form == "block" and own and not match.near and "**" not in text:
                presented = presented or not any(_shares_its_words(one) for one, _ in found)
            if not presented or (words < _ABSENT_WORDS and not match.near):
                return None
            if not complete and match.outcome != "unknown":
                return Observation.unchecked(Reason.SOURCE_PARTIAL, _NOT_ALL_READ)
        check = quote_verdict(self.cover.cited, citation, match, [match])
        if not check.finding:
            return check
        finding = check.finding._replace(line=self.page.line_of(start))
        # Many writers set their own summary of a passage off as a block quote.
        if quotation.form == "block" and not presented and match.near and not match.near.altered:
            finding = finding._replace(severity="info")
        return check._replace(finding=finding)

    def _covering(
        self, own: list[int], inherited: list[int], presented: bool
    ) -> Iterator[tuple[Citation, list[tuple[Reference, Source]], bool]]:
        """Yield each covering citation, its sources, and whether all of those are at hand."""
        cited = self.cover.cited
        for at in (*own, *(at for at in inherited if at >= 0)):
            citation = self.citations[at]
            references = citation.reading.references
            # A locator is the quotation's only where the citation has nothing else to speak of.
            if not (
                presented and at in own and citation.reading.kind == "bare" and len(citation.anchors) == 1
            ):
                references = tuple(one._replace(locator=_ANYWHERE) for one in references)
            tries = [
                (one, source)
                for one in references
                for source in places.best_suited(cited.lead(one).sources, one.locator)
            ]
            yield citation, tries, self.cover.sources(references).complete
        if not own and not inherited and self.cover.declared:
            sources, complete = self.cover.sources(self.cover.declared)
            nowhere = Reference(None, (0, 0), _ANYWHERE, 0)
            page_wide = Citation("", 0, 0, 0, CitationBody("bare", (nowhere,)), (), "page")
            yield page_wide, [(nowhere, source) for source in sources], complete

    def _is_presented(self, quotation: Quotation, own: list[int]) -> bool:
        """Tell whether the words are given as the source's: by the text, or by how they are cited."""
        if quotation.presented or (own and quotation.form == "sentence"):
            return True
        if quotation.form == "block":
            cited = [self.citations[at] for at in own]
            return any(one.syntax not in _ON_EVERY_PARAGRAPH or _names_a_place(one) for one in cited)
        end = quotation.marked_at[1]
        is_pinned = any(_names_a_place(self.citations[at]) for *_, at in self._markers_in((end, end + 3)))
        return is_pinned and count_words(clauses(self.page.text[slice(*quotation.at)])) >= _NEAR_WORDS

    def _rest_of(self, quotation: Quotation, at: int) -> str:
        """Return the words of a claim that are outside the quotation."""
        return self.cover.document.wording.plain(self.claims[at].span, [quotation.marked_at])

    def _says_what_is_cut(self, match: QuoteMatch, quotation: Quotation, held: range) -> bool:
        """Tell whether the sentence has, outside the marks, the negation or bound that the quote cuts."""
        if not (match.fault and match.fault.side and match.fault.lost and held):
            return False
        rest = clauses(self._rest_of(quotation, held[0 if match.fault.side < 0 else -1]))
        lost = clauses(match.fault.lost)
        return bool(lost and lost in rest) or bool(
            ANY_LANGUAGE.negations(lost) and ANY_LANGUAGE.negations(rest)
        )

    def _placed(
        self, seen: Observation, quotation: Quotation, own: list[int], held: range
    ) -> Iterator[Observation]:
        """Say which claims the observation is about or, with none, which citations."""
        finding = seen.finding
        if not held and finding:
            yield from (seen._replace(citation=number) for number in own)
        # In a quotation of several sentences, only those with the words that differ are at fault.
        start, end = finding.span if finding and finding.span else quotation.at
        at_fault = [at for at in held if self.claims[at].span[0] < end and start < self.claims[at].span[1]]
        for at in at_fault or held:
            # A true quotation does not vouch for the rest of its sentence.
            if seen.verdict != "supported" or only_attributes(self._rest_of(quotation, at)):
                yield seen._replace(claim=at)
            elif finding:
                yield seen._replace(claim=at, verdict=None)


def _names_a_place(citation: Citation) -> bool:
    locators = (reference.locator for reference in citation.reading.references)
    return citation.reading.kind == "bare" and any(one.pages or one.lines or one.times for one in locators)


def _nearly_matches(match: QuoteMatch, quotation: Quotation, words: int) -> bool:
    """Tell whether likeness alone shows the words to be a quotation, and not a variant in a list."""
    near = match.near
    if not near or words < _NEAR_WORDS:
        return False
    # Any few words can be picked out of a passage that is long enough.
    if sum(end - start for start, end in near.spans) > _MOST_SPREAD * len(match.quote.text):
        return False
    return (
        near.share >= _NEARLY_IF_ALTERED
        if near.altered
        else near.share >= _NEARLY and quotation.form != "value"
    )


def _shares_its_words(match: QuoteMatch) -> bool:
    """Tell whether the source has most of the long words, as it has those of a summary."""
    words, text = rarest_words(match.quote.text), match.source.text.lower()
    return 2 * sum(word[:6] in text for word in words) > len(words)
