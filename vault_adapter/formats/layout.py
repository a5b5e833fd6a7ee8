"""Lay out what a document shows as a source's text. Every reader of markup writes through this.

A paragraph is a line, with an empty line after it. A table is a `| row |` a line, under its caption. A note
follows the paragraph that it hangs on. What the reader cannot render is a hole, and is never dropped.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from vault_adapter.formats.source import HOLE, LineMark, NoTextError, PdfPage, Section, Source
from vault_adapter.patterns import lazy

MOST_ELEMENTS = 2_000_000
"""The limit on a file's tags, commands or rows. A long novel in Word has a third as many."""
_LONGEST_TEXT = 100_000_000
_WIDEST_SPAN = 100
_SPACES = lazy(r"[ \t\n\r\f\v\0]+")

_Kind = Literal["paragraph", "heading", "caption", "table", "page"]


def too_complex(path: str) -> NoTextError:
    return NoTextError(
        f"{path} has too many elements to read.", "Save its text beside it, under the same name with .txt."
    )


class _Piece(NamedTuple):
    text: str
    line: int
    role: Literal["", "guess", "picture", "label"] = ""


@dataclass(slots=True)
class _Block:
    kind: _Kind = "paragraph"
    pieces: list[_Piece] = field(default_factory=list)
    level: int = 0
    label: str = ""
    """What a heading's title has before its text: its number, or a title that the text does not show."""

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


@dataclass(slots=True)
class _Table:
    block: _Block = field(default_factory=lambda: _Block("table"))
    cells: list[list[_Piece]] = field(default_factory=list)
    """Those of the row that is being written."""
    row: int = 0
    covered: dict[int, int] = field(default_factory=dict)
    """For a column, the last row that a cell from above reaches."""
    extra_columns: int = 0
    nesting: int = 0


@dataclass(slots=True)
class _Flow:
    """A run of blocks: the main text, a note, or text that is not shown."""

    blocks: list[_Block] = field(default_factory=list)
    notes: list[_Block] = field(default_factory=list)
    pieces: list[_Piece] = field(default_factory=list)
    """Those of the paragraph or cell that is being written."""
    table: _Table | None = None
    bullet: _Piece | None = None
    on_one_line: bool = False


class Layout:
    """Call its methods in reading order, and then `complete`. A reader of lines keeps `line` up to date."""

    def __init__(self, path: str) -> None:
        self.line = 1
        self._path = path
        self._flow = _Flow()
        self._unseen: list[str] = []
        self._elements = self._size = 0

    @property
    def last_character(self) -> str:
        """The end of the paragraph or cell so far. It is empty at the start of one."""
        pieces = self._flow.pieces
        return pieces[-1].text[-1] if pieces else ""

    @property
    def in_table(self) -> bool:
        return self._flow.table is not None

    def text(self, words: str, guessed: bool = False) -> None:
        """Add words, with their white space collapsed."""
        words = _SPACES.sub(" ", words)
        if self.last_character in ("", " ", "\n"):
            words = words.lstrip(" ")
        self._add(words, guessed)

    def verbatim(self, lines: str) -> None:
        """Add text with its own line breaks and indents. Each break is one in the file too."""
        for number, line in enumerate(lines.split("\n")):
            if number:
                self.line_break()
                self.line += 1
            self._add(line)

    def hole(self) -> None:
        self._add(HOLE)

    def picture(self) -> None:
        """Add a picture, which is a hole among words. Alone between paragraphs it interrupts nothing."""
        self.text(" ")
        self._flow.pieces.append(_Piece(HOLE, self.line, "picture"))
        self.text(" ")

    def note_mark(self, mark: str) -> None:
        """Add the number of a note, page or line. In brackets it joins no figure, and a quote may omit it."""
        number = mark.strip(" \n[]()")
        if re.fullmatch("[0-9]{1,3}", number):
            self._add(f"[{number}]")

    def line_break(self) -> None:
        if self._flow.table or self._flow.on_one_line:
            self.text(" ")
        elif self._flow.pieces:
            self._add("\n")

    def paragraph(self) -> None:
        """End the paragraph. Within a cell or a heading, that is only a space."""
        flow = self._flow
        if flow.table or flow.on_one_line:
            self.text(" ")
            return
        self._end_block(_Block())
        flow.blocks += flow.notes
        flow.notes = []

    def item(self, label: str = "") -> None:
        """Begin an item of a list. A quote may give its label, such as `3.2`, or leave it out."""
        self.paragraph()
        if not (self._flow.table or self._flow.on_one_line):
            self._flow.bullet = _Piece(f"{label} ", 0, "label") if label else _Piece("- ", 0)

    def page(self) -> None:
        self.paragraph()
        self._flow.blocks.append(_Block("page"))

    @contextmanager
    def heading(self, level: int, label: str = "") -> Iterator[None]:
        with self._single_line(_Block("heading", level=level, label=label)):
            yield

    @contextmanager
    def caption(self, leads: bool = False) -> Iterator[None]:
        """Take the caption of a table. Unless it `leads`, it may be that of the table before it."""
        block = _Block("caption")
        with self._diverted() as flow, self._single_line(block):
            yield
        self.paragraph()
        self._flow.notes += [one for one in flow.blocks if one is not block]
        blocks = self._flow.blocks
        kinds = [one.kind for one in blocks[-2:]]
        if not block.pieces:
            return
        if kinds[-1:] == ["table"] and kinds[0] != "caption" and not (leads or self.in_table):
            blocks.insert(-1, block)
        else:
            blocks.append(block)

    @contextmanager
    def note(self) -> Iterator[None]:
        """Take a note or a box, which would break the sentence that it hangs on."""
        with self._diverted() as flow:
            yield
        self._flow.notes += flow.blocks

    @contextmanager
    def unseen(self) -> Iterator[None]:
        """Take text that the document may not show."""
        with self._diverted() as flow:
            yield
        self._unseen += [block.text for block in flow.blocks]

    def captured(self, write: Callable[[], object]) -> str:
        """Return what `write` adds, on one line, and add none of it."""
        with self._diverted() as flow:
            flow.on_one_line = True
            write()
        return " ".join(block.text for block in flow.blocks)

    def begin_table(self) -> None:
        """Begin a table. One within a cell is only more words of that cell."""
        self.paragraph()
        if self._flow.table:
            self._flow.table.nesting += 1
        else:
            self._flow.table = _Table()

    def span(self, columns: int, rows: int = 1) -> None:
        """Say that the cell which is being written covers more than one place."""
        table = self._flow.table
        if table and not table.nesting and len(table.cells) < _WIDEST_SPAN:
            table.extra_columns = min(max(columns, 1), _WIDEST_SPAN) - 1
            for column in range(len(table.cells), len(table.cells) + table.extra_columns + 1):
                table.covered[column] = table.row + rows - 1

    def end_cell(self) -> None:
        flow, table = self._flow, self._flow.table
        if not table or table.nesting:
            self.text(" ")
            return
        table.cells.append(_stripped(flow.pieces))
        table.cells += [[]] * table.extra_columns
        self._count(1 + table.extra_columns)
        flow.pieces, table.extra_columns = [], 0
        self._skip_covered(table)

    def end_row(self) -> None:
        table = self._flow.table
        if not table or table.nesting:
            self.text(" ")
            return
        if self._flow.pieces:
            self.end_cell()
        if any(table.cells):
            table.block.pieces += _row_pieces(table.cells)
        table.cells, table.extra_columns = [], 0
        table.row += 1
        self._skip_covered(table)

    def row(self, cells: Sequence[str]) -> None:
        """Add a whole row of plain cells to the table."""
        assert self._flow.table
        self._count(len(cells) // 20)
        if any(map(str.strip, cells)):
            row = " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells)
            self._count(1, len(row))
            self._flow.table.block.pieces.append(_Piece(f"| {row} |\n", self.line))

    def end_table(self) -> None:
        flow, table = self._flow, self._flow.table
        self.end_row()
        if table and table.nesting:
            table.nesting -= 1
        elif table:
            flow.table, flow.pieces = None, table.block.pieces
            self._end_block(table.block)

    def complete(self, source: Source) -> Source:
        """Return `source` with the text that was laid out."""
        self._end_flow()
        texts: list[str] = []
        marks: list[LineMark] = []
        outline, guesses, labels, page_starts = [], [], [], []
        size = 0
        blocks = self._flow.blocks
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if block.kind == "page":
                page_starts.append(size)
            elif block.kind == "heading":
                outline.append(Section(size, f"{block.label} {block.text}".strip(), block.level))
            for piece in block.pieces:
                if not marks or marks[-1].line != piece.line:
                    marks.append(LineMark(size, piece.line))
                if piece.role in ("guess", "label"):
                    guesses.append((size, size + len(piece.text)))
                if piece.role == "label":
                    labels.append((size, size + len(piece.text)))
                texts.append(piece.text)
                size += len(piece.text)
            if block.pieces:
                is_joined = not following or (block.kind, following.kind) == ("caption", "table")
                texts.append("\n" if is_joined else "\n\n")
                size += len(texts[-1])
        pages = zip(page_starts, [*page_starts[1:], size], strict=False)
        return replace(
            source,
            text="".join(texts),
            outline=tuple(outline),
            pages=tuple(PdfPage(number, "", *span) for number, span in enumerate(pages, 1)),
            unseen="\n\n".join(self._unseen),
            guesses=tuple(guesses),
            notes=tuple(labels),
            line_marks=(*marks, LineMark(size, source.line_count)) if source.has_lines else (),
        )

    def _add(self, text: str, guessed: bool = False) -> None:
        if text:
            self._count(1, len(text))
            self._flow.pieces.append(_Piece(text, self.line, "guess" if guessed else ""))

    def _count(self, elements: int, size: int = 0) -> None:
        self._elements += elements
        self._size += size
        if self._elements > MOST_ELEMENTS or self._size > _LONGEST_TEXT:
            raise too_complex(self._path)

    def _end_block(self, block: _Block) -> None:
        flow = self._flow
        block.pieces, flow.pieces = _stripped(flow.pieces), []
        if all(piece.role == "picture" or piece.text.isspace() for piece in block.pieces):
            block.pieces = []
        if block.pieces and flow.bullet and block.kind == "paragraph":
            block.pieces.insert(0, flow.bullet._replace(line=block.pieces[0].line))
        if block.pieces or block.label:
            flow.blocks.append(block)
            flow.bullet = None

    def _end_flow(self) -> None:
        if self._flow.table:
            self._flow.table.nesting = 0
            self.end_table()
        self._flow.on_one_line = False
        self.paragraph()

    def _skip_covered(self, table: _Table) -> None:
        while table.covered.get(len(table.cells), -1) >= table.row:
            self._count(1)
            table.cells.append([])

    @contextmanager
    def _single_line(self, block: _Block) -> Iterator[None]:
        flow = self._flow
        self.paragraph()
        if flow.table or flow.on_one_line:
            yield
            self.text(" ")
            return
        flow.on_one_line = True
        yield
        flow.on_one_line = False
        if not flow.table:
            self._end_block(block)

    @contextmanager
    def _diverted(self) -> Iterator[_Flow]:
        outer, self._flow = self._flow, _Flow()
        inner = self._flow
        yield inner
        self._end_flow()
        self._flow = outer


def _stripped(pieces: list[_Piece]) -> list[_Piece]:
    while pieces and pieces[-1].text.isspace():
        pieces.pop()
    if pieces:
        pieces[-1] = pieces[-1]._replace(text=pieces[-1].text.rstrip())
    return pieces


def _row_pieces(cells: list[list[_Piece]]) -> list[_Piece]:
    line = next(cell[0].line for cell in cells if cell)
    pieces = [_Piece("|", line)]
    for cell in cells:
        if cell:
            pieces.append(_Piece(" ", cell[0].line))
            pieces += [piece._replace(text=piece.text.replace("|", "\\|")) for piece in cell]
        pieces.append(_Piece(" |", pieces[-1].line))
    pieces.append(_Piece("\n", pieces[-1].line))
    return pieces
