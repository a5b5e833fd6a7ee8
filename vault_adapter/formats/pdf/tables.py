"""Find the tables of figures on a PDF page, and write them as rows that keep their cells apart."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from vault_adapter.patterns import lazy

_FIGURE = lazy(r"[-−–—]|[^\w]{0,3}\d[\d\W]*+(?:\w{1,3}\W{0,3})?")
_LEAST_ROWS = 3
_MOST_HEADER_ROWS = 3
_LONGEST_HEADER = 40


class Cell(NamedTuple):
    text: str
    left: float
    right: float


class Line(NamedTuple):
    text: str
    cells: list[Cell]
    """Its words, parted wherever a gap is wider than a space."""


def with_tables(lines: Sequence[Line]) -> Iterator[str]:
    """Yield the lines' texts. Only what is surely a table is changed: rows of figures, and their header."""
    above: list[Line] = []
    for has_figures, group in groupby(lines, _is_row_of_figures):
        rows = list(group)
        if not has_figures:
            above += rows
            continue
        columns = _columns(rows)
        header: list[Line] = []
        while above and len(header) < _MOST_HEADER_ROWS and _is_header(above[-1], columns):
            header.insert(0, above.pop())
        yield from (line.text for line in above)
        above = []
        if len(rows) > 1 and len(columns) > 1 and len(header) + len(rows) >= _LEAST_ROWS:
            yield from (_row(line, columns) for line in header + rows)
        else:
            yield from (line.text for line in header + rows)
    yield from (line.text for line in above)


def _is_row_of_figures(line: Line) -> bool:
    values = line.cells[1:]
    figures = sum(bool(_FIGURE.fullmatch(cell.text)) for cell in values)
    return figures > 0 and 2 * figures >= len(values)


def _columns(rows: Sequence[Line]) -> list[tuple[float, float]]:
    """Return the stretches across the page that cells cover, with blank paper between them."""
    columns: list[tuple[float, float]] = []
    for left, right in sorted((cell.left, cell.right) for row in rows for cell in row.cells):
        if columns and left < columns[-1][1]:
            columns[-1] = columns[-1][0], max(right, columns[-1][1])
        else:
            columns.append((left, right))
    return columns


def _is_header(line: Line, columns: Sequence[tuple[float, float]]) -> bool:
    if len(line.cells) < 2 or any(len(cell.text) > _LONGEST_HEADER for cell in line.cells):
        return False
    return len({_column_of(cell, columns) for cell in line.cells}) == len(line.cells)


def _column_of(cell: Cell, columns: Sequence[tuple[float, float]]) -> int:
    """Return the column that the cell's middle is in, or nearest to."""
    middle = (cell.left + cell.right) / 2
    index = min(bisect_left(columns, middle, key=lambda column: column[1]), len(columns) - 1)
    if index and middle - columns[index - 1][1] < columns[index][0] - middle:
        return index - 1
    return index


def _row(line: Line, columns: Sequence[tuple[float, float]]) -> str:
    texts = [""] * len(columns)
    for cell in line.cells:
        index = _column_of(cell, columns)
        # Two spaces, since one would make a single figure of 340 and 125.
        texts[index] = f"{texts[index]}  {cell.text}".strip()
    return "| " + " | ".join(text.replace("|", "\\|") for text in texts) + " |"
