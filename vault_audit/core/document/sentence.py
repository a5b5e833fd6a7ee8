"""A sentence of a page or a source. A heading, a table's row and a few lines of code each count as one."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from vault_adapter.markdown.page import Block
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.document.wording import Wording
from vault_audit.core.text.figures import LONGEST_READ, Figure, declared_in, figures_in_visible
from vault_audit.core.text.names import Name, names_in
from vault_audit.core.text.polarity import negations_in
from vault_audit.core.text.telling_words import Word, telling_words
from vault_audit.core.text.terms import terms
from vault_audit.core.text.tokens import Token, tokens_of_visible
from vault_audit.core.text.words import any_of

_CELL = lazy(r"(?:[^|\\\[]|\\.|\[\[.*?\]\]|\[)*")
_REFERS_BACK = lazy(f"(?i:{any_of('refers_back')})")


class Cell(NamedTuple):
    start: int
    end: int
    text: str
    header: str
    """The text of its column's header, if there is one."""


@dataclass(eq=False, repr=False)
class Sentence:
    """The offsets of its tokens, figures and names count from `start`."""

    wording: Wording
    start: int
    end: int
    """Citation markers after its last word or its full stop are not part of it."""
    stop: int
    """Where it ends with those markers."""
    block: Block
    whole: bool = True
    """It was not cut out of a longer sentence, and is not code."""
    number: int = 0
    """Its place among the document's sentences."""
    heading: "Sentence | None" = None
    lead_in: "Sentence | None" = None
    """What introduces its list or block quote, or stands above its table."""
    header: "Sentence | None" = None
    """The header row of its table."""
    before: "Sentence | None" = None
    """The sentence before it in its paragraph."""
    group: int = 0
    """Where its list, table or paragraph begins."""

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def kind(self) -> str:
        return self.block.kind

    @property
    def line(self) -> int:
        return self.wording.line_of(self.start)

    @property
    def written(self) -> str:
        """With its markup."""
        return self.wording.text[self.start : self.end]

    @cached_property
    def text(self) -> str:
        """As a reader sees it, on one line."""
        return self.wording.plain(self.span)

    @property
    def statement(self) -> str:
        """As a judge is given it. Each cell of a row follows its column's header."""
        if self.kind != "row":
            return self.text
        cells = [cell for cell in self.cells if cell.text]
        return "; ".join(f"{cell.header}: {cell.text}" if cell.header else cell.text for cell in cells)

    @property
    def prose(self) -> str:
        """Its text, or the cells of a row without their bars."""
        if self.kind != "row":
            return self.text
        return "; ".join(cell.text for cell in self.cells if cell.text)

    @property
    def section(self) -> str:
        """The text of the heading that it stands under, or its own if it is one."""
        if self.kind == "heading":
            return self.text
        return self.heading.text if self.heading else ""

    @property
    def introduces(self) -> bool:
        return self.text.endswith((":", "："))

    @cached_property
    def refers_back(self) -> bool:
        """Whether it opens with a word such as "it", and so leans on the sentence before."""
        return bool(_REFERS_BACK.match(self.text))

    @cached_property
    def cells(self) -> list[Cell]:
        if self.kind != "row":
            return []
        headers = [cell.text for cell in self.header.cells] if self.header else []
        cells = []
        for column, span in enumerate(cell_spans(self.wording.text, (self.start, self.stop))):
            header = headers[column] if column < len(headers) else ""
            cells.append(Cell(*span, self.wording.plain(span), header))
        return cells

    @cached_property
    def terms(self) -> frozenset[str]:
        """What a search knows it by."""
        return frozenset(terms(self.statement))

    @cached_property
    def terms_around(self) -> tuple[str, ...]:
        """Those that only its heading, its lead-in or the sentence that it refers to has."""
        before = self.before if self.before and self.refers_back else None
        around = [one.terms for one in (self.heading, self.lead_in, before) if one]
        return tuple(frozenset[str]().union(*around) - self.terms)

    @cached_property
    def visible(self) -> str:
        """`written` with NULs for all that a reader does not see."""
        return self.wording.visible(
            (self.start, min(self.end, self.start + LONGEST_READ)), is_code=self.kind == "code"
        )

    @property
    def tokens(self) -> list[Token]:
        """They take much memory, and are not kept."""
        return tokens_of_visible(self.visible)

    @cached_property
    def words(self) -> list[Word]:
        """What it is aligned by."""
        return telling_words(self.tokens, self.written)

    @cached_property
    def figures(self) -> list[Figure]:
        figures = figures_in_visible(self.visible)
        if self.header:
            for figure in figures:
                self._apply_captions(figure)
        return figures

    @cached_property
    def names(self) -> list[Name]:
        return names_in(self.visible, self.figures)

    @cached_property
    def negations(self) -> list[str]:
        return negations_in(self.text)

    def words_at(self, span: Span) -> str:
        """Return a stretch as a reader sees it. `span` counts from the start of the sentence."""
        return self.wording.plain((self.start + span[0], self.start + span[1]))

    def cell_at(self, offset: int) -> Cell | None:
        """`offset` counts from the start of the sentence."""
        return next((cell for cell in self.cells if cell.start <= self.start + offset < cell.end), None)

    def _apply_captions(self, figure: Figure) -> None:
        """Give a cell's figure the scale and unit of its column, its row or its table."""
        cell = self.cell_at(figure.start)
        if cell is None or cell is self.cells[0] or figure.is_label or figure.is_percent:
            return
        assert self.header
        captions = [cell.header, self.cells[0].text, self.header.cells[0].text]
        if self.lead_in:
            captions.append(self.lead_in.text)
        for caption in captions:
            figure.declare(*declared_in(caption), or_plain="except" in caption)


def cell_spans(text: str, row: Span) -> list[Span]:
    """Split a row at its bars. One that is escaped, or within a wikilink, parts nothing."""
    start, end = row
    if text.startswith("|", start):
        start += 1
    spans = []
    while start < end and (cell := _CELL.match(text, start, end)):
        spans.append(cell.span())
        start = cell.end() + 1
    return spans
