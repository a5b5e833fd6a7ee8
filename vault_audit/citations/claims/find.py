"""Find a page's claims, each with the citations that cover it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from vault_adapter.citations.find import not_claims
from vault_adapter.citations.model import Citation
from vault_adapter.citations.unread import unread_citations
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span
from vault_audit.citations.claims.non_claims import NonClaims
from vault_audit.citations.claims.reach import Anchor, Reach, anchors_of, reaches_of
from vault_audit.citations.quotes.in_prose import signatures
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence


class Claim(NamedTuple):
    """A sentence that asserts something, with what covers it."""

    number: int
    sentence: Sentence
    anchors: Sequence[Anchor]
    """The markers that it carries. A quote or a line range speaks only for such a claim."""
    carried: tuple[int, ...]
    """The numbers of their citations."""
    citations: tuple[int, ...]
    """The number of each citation that covers it, its own first. Empty where no marker does."""
    excused: bool
    """It is not covered, but a citation stands so close that calling it uncited would be unfair."""

    @property
    def span(self) -> Span:
        return self.sentence.start, self.sentence.end

    def on_page(self, span: Span) -> Span:
        """Convert the offsets of one of its tokens or figures."""
        return self.sentence.start + span[0], self.sentence.start + span[1]


class PageClaims(NamedTuple):
    document: Document
    claims: list[Claim]
    unread: Sequence[Span]
    """What looks like a citation, and could not be read."""


def find_claims(page: Page, citations: Sequence[Citation]) -> PageClaims:
    unread = unread_citations(page, citations)
    anchors = anchors_of(page, citations, unread)
    markers = [
        (one.start, one.end) for one in anchors if one.citation < 0 or not citations[one.citation].in_text
    ]
    document = Document.of_page(page, markers)
    reaches = {one.block.start: one for one in reaches_of(page, document.wording.text, anchors)}
    rules = NonClaims(page, sorted([*not_claims(page, citations), *signatures(page)]))

    mentions = {number for number, one in enumerate(citations) if one.syntax == "author-year"}

    claims: list[Claim] = []
    for start, sentences in groupby(document.sentences, key=lambda sentence: sentence.block.start):
        reach = reaches[start]
        for sentence, own, covering in _past_mentions(_with_markers(list(sentences), reach), mentions):
            if rules.is_claim(sentence, reach, is_marked=bool(own)):
                carried = tuple(dict.fromkeys([one.citation for one in own if one.citation >= 0]))
                numbers = tuple(dict.fromkeys([*[one.citation for one in covering], *reach.inherited]))
                claims.append(Claim(len(claims), sentence, own, carried, numbers, reach.excused))
    return PageClaims(document, claims, unread)


_Marked = tuple[Sentence, Sequence[Anchor], Sequence[Anchor]]


def _past_mentions(marked: Iterator[_Marked], mentions: set[int]) -> Iterable[_Marked]:
    """An author who is named on the way does not cut short the reach of the next marker."""
    if not mentions:
        return marked
    found: list[_Marked] = []
    later: Sequence[Anchor] = ()
    for sentence, own, covering in reversed(list(marked)):
        if any(one.citation not in mentions for one in covering):
            later = covering
        elif covering:
            covering = [*covering, *later]
        found.append((sentence, own, covering))
    return reversed(found)


def _with_markers(sentences: list[Sentence], reach: Reach) -> Iterator[_Marked]:
    """Yield each sentence of a block with its own markers, and those of the next sentence that has any."""
    waiting: list[Sentence] = []
    done = 0
    for sentence in sentences:
        begin = done
        while done < len(reach.anchors) and reach.anchors[done].start < sentence.stop:
            done += 1
        own = reach.anchors[begin:done]
        if own:
            yield from ((earlier, (), own) for earlier in waiting)
            yield sentence, own, own
            waiting = []
        else:
            waiting.append(sentence)
    yield from ((sentence, (), ()) for sentence in waiting)
