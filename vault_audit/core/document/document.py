"""A page or a source as its sentences, with all that is worked out from them once."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile

from vault_adapter.formats.source import Source
from vault_adapter.markdown.page import Block, Page
from vault_adapter.markdown.parse import parse_page
from vault_adapter.markdown.ranges import Span
from vault_audit.core.document.cut import cut_markdown, cut_plain
from vault_audit.core.document.search import SentenceIndex
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.document.wording import Wording
from vault_audit.core.text.amounts import backs, with_implied
from vault_audit.core.text.figures import Figure, declared_in
from vault_audit.core.text.stray_digits import without_stray_digits

_PLACES_TRIED = 50


class Document:
    def __init__(self, wording: Wording, sentences: list[Sentence]) -> None:
        self.wording = wording
        self.sentences = sentences

    @classmethod
    def of_page(cls, page: Page, markers: Sequence[Span] = ()) -> "Document":
        """`markers` are those of the page's citations, in whatever syntax. They are no part of a sentence."""
        wording = Wording(page.text, page, markers)
        return cls(wording, cut_markdown(wording, page, is_source=False))

    @classmethod
    def of_source(cls, source: Source) -> "Document":
        """It is made once, and is kept for just as long as its source is."""
        return source.derived(_cut_source)

    @classmethod
    def of_text(cls, text: str) -> "Document":
        """Cut plain text that is neither a page nor a source."""
        wording = Wording(text)
        return cls(wording, cut_plain(wording))

    @staticmethod
    def sentence_of(text: str) -> Sentence:
        """Take plain text as one sentence, however many stops it has."""
        return Sentence(Wording(text), 0, len(text), len(text), Block("paragraph", 0, len(text)))

    @cached_property
    def index(self) -> SentenceIndex:
        """The sentences that may be evidence, which leaves out menus."""
        return SentenceIndex([one for one in self.sentences if one.terms and not self._is_menu(one)])

    @property
    def statements(self) -> list[Sentence]:
        """The sentences of its paragraphs, lists and tables, less header rows."""
        return [
            one for one in self.sentences if one.kind in ("paragraph", "item", "row") and not one.block.header
        ]

    @cached_property
    def headings(self) -> list[Sentence]:
        return [one for one in self.sentences if one.kind == "heading"]

    def sentence_at(self, offset: int) -> Sentence | None:
        """Return the sentence that holds an offset, or whose markers do."""
        at = bisect_right(self.sentences, offset, key=lambda one: one.start) - 1
        return self.sentences[at] if at >= 0 and offset < self.sentences[at].stop else None

    def within(self, span: Span) -> list[Sentence]:
        """Return the sentences that `span` holds, in whole or in part."""
        first = bisect_right(self.sentences, span[0], key=lambda one: one.end)
        return self.sentences[first : bisect_left(self.sentences, span[1], key=lambda one: one.start)]

    def after(self, sentence: Sentence) -> Sentence | None:
        following = self.sentences[sentence.number + 1 : sentence.number + 2]
        return following[0] if following else None

    def around(self, sentence: Sentence) -> Span:
        """Return the offsets of a sentence with its neighbours."""
        some = self.sentences[max(sentence.number - 1, 0) : sentence.number + 2]
        return some[0].start, some[-1].end

    def tables(self) -> Iterator[list[Sentence]]:
        """Yield each table's rows, the header first."""
        tables: dict[int, list[Sentence]] = {}
        for sentence in self.sentences:
            if sentence.kind == "row":
                tables.setdefault(sentence.group, []).append(sentence)
        yield from tables.values()

    def table_of(self, row: Sentence) -> list[Sentence]:
        """Return the rows of the table that has this row, without its header."""
        below = islice(self.sentences, row.header.number + 1 if row.header else row.number + 1, None)
        return list(takewhile(lambda one: one.group == row.group, below))

    @cached_property
    def sample(self) -> str:
        """Some long sentences from all through it, which tell its language better than its code does."""
        prose = [one for one in self.sentences if one.whole and one.end - one.start > 40] or self.sentences
        return " ".join(one.text for one in prose[:: 1 + len(prose) // 30])

    def backing(self, figure: Figure) -> Iterator[tuple[Sentence, Figure]]:
        """Yield the figures that back a claim's, each with its sentence. One may come twice."""
        # Most figures stand in their source as written, and finding one is quicker than reading them all.
        for at in self._places_of(figure.written):
            if sentence := self.sentence_at(at):
                yield from ((sentence, one) for one in sentence.figures if _backs(sentence, one, figure))
        for sentence, one in self._figures:
            if _backs(sentence, one, figure):
                yield sentence, one
        # A PDF's table may be far from the words "in millions".
        if figure.scale > 1 and figure.scale in self._scales:
            for sentence, one in self._figures:
                if one.scale == 1 and not one.counts and backs(one, figure.without_scale()):
                    yield sentence, one

    def holds(self, figure: Figure) -> bool:
        return next(self.backing(figure), None) is not None

    def hides(self, figure: Figure) -> bool:
        """Tell whether a figure's digits stand where a reader does not see them, as in an address."""
        if figure.written not in self.wording.text:
            return False
        alone = re.compile(rf"(?<![^\W_]|[.,]){re.escape(figure.written)}(?![.,]?\d)")
        for found in islice(alone.finditer(self._without_stray_digits), _PLACES_TRIED):
            at, sentence = found.start(), self.sentence_at(found.start())
            if sentence is None or sentence.visible[at - sentence.start : at - sentence.start + 1] == "\0":
                return True
        return False

    @cached_property
    def _figures(self) -> list[tuple[Sentence, Figure]]:
        return [
            (sentence, figure)
            for sentence in self.sentences
            for figure in with_implied(sentence.visible, sentence.figures)
        ]

    @cached_property
    def _without_stray_digits(self) -> str:
        return without_stray_digits(self.wording.text)

    @cached_property
    def _scales(self) -> set[float]:
        return {declared_in(sentence.text)[0] for sentence in self.sentences}

    def _places_of(self, written: str) -> Iterator[int]:
        at = -1
        for _ in range(_PLACES_TRIED):
            at = self.wording.text.find(written, at + 1)
            if at < 0:
                return
            yield at

    def _is_menu(self, sentence: Sentence) -> bool:
        """Links that a lead-in introduces are a list of things. Other bare links are navigation."""
        if sentence.kind not in ("paragraph", "item") or "](" not in sentence.written:
            return False
        if sentence.lead_in and sentence.lead_in.introduces:
            return False
        return not any(map(str.isalnum, self.wording.unlinked(sentence.span)))


def _backs(sentence: Sentence, theirs: Figure, mine: Figure) -> bool:
    """The 123 of `user123` or `run-123` is no number of days."""
    if not backs(theirs, mine):
        return False
    is_in_a_name = theirs.is_label and sentence.visible[: theirs.start].rstrip("-_")[-1:].isalpha()
    return not (is_in_a_name and mine.units and not theirs.units)


def _cut_source(source: Source) -> Document:
    if source.is_markdown:
        page = parse_page(source.path, source.text)
        wording = Wording(source.text, page)
        return Document(wording, cut_markdown(wording, page, is_source=True))
    wording = Wording(source.text)
    return Document(wording, cut_plain(wording, [section.start for section in source.sections]))
