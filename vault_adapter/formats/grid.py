"""CSV and TSV files, and how the rows of any grid become titles and tables."""

import csv
import io
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

from vault_adapter.formats.layout import MOST_ELEMENTS, Layout, too_complex
from vault_adapter.formats.source import File, Format, NoTextError, Source
from vault_adapter.patterns import lazy

_DELIMITERS = "\t;,|"
_FIGURE = lazy(r"(?!\s*(?:19|20)\d\d\s*$)\W*\d[\d\W]*")
"""A year is none, since years head columns."""
_SAMPLE = 64_000

_Row = tuple[int, list[str]]


def write_grid(out: Layout, rows: Iterable[_Row]) -> None:
    """Write rows, each with its line. After a gap, one with no figure heads a new table."""
    lone: list[_Row] = []  # Rows of one cell, each a title, a note or a group's label.
    after_gap = False
    for line, cells in _groups_as_titles(rows):
        filled = [cell for cell in cells if cell.strip()]
        if not filled:
            after_gap = True
        elif len(filled) == 1:
            lone.append((line, cells))
        else:
            if not out.in_table or (after_gap and not any(map(_FIGURE.fullmatch, filled))):
                out.end_table()
                _write_titles(out, lone)
                out.begin_table()
                lone = []
            for row_line, row in [*lone, (line, cells)]:
                out.line = row_line
                out.row(row)
            lone, after_gap = [], False
    out.end_table()
    for line, cells in lone:
        out.line = line
        out.text("".join(cells))
        out.paragraph()


def _groups_as_titles(rows: Iterable[_Row]) -> Iterator[_Row]:
    """Make a title of a row that names groups of columns, so that the row below it heads the table."""
    rest = iter(rows)
    ahead = deque(islice(rest, 3))
    at_start = True
    while ahead:
        if at_start and len(ahead) == 3 and _names_groups(*(cells for _, cells in ahead)):
            (line, groups), (next_line, names) = ahead[0], ahead[1]
            ahead[0] = line, [" ".join(filter(str.strip, groups))]
            ahead[1] = next_line, _told_apart(names, groups)
        line, cells = ahead.popleft()
        yield line, cells
        filled = sum(bool(cell.strip()) for cell in cells)
        at_start = filled == 0 or (at_start and filled == 1)
        ahead.extend(islice(rest, 1))


def _names_groups(first: list[str], second: list[str], third: list[str]) -> bool:
    """The name of a group is followed by empty cells, and the figures begin only two rows below it."""
    given = [bool(cell.strip()) for cell in first] + [False] * (len(second) - len(first))
    if sum(given) < 2 or all(given[given.index(True) :]):
        return False
    if any(map(_FIGURE.fullmatch, [*first, *second])) or not any(map(_FIGURE.fullmatch, third)):
        return False
    return sum(bool(cell.strip()) for cell in second) > sum(given)


def _told_apart(names: list[str], groups: list[str]) -> list[str]:
    """Put its group before each name that several columns have."""
    uses = Counter(names)
    told, group = [], ""
    for name, above in zip_longest(names, groups[: len(names)], fillvalue=""):
        group = above.strip() or group
        told.append(f"{group} {name}".strip() if uses[name] > 1 else name)
    return told


def _write_titles(out: Layout, titles: list[_Row]) -> None:
    """They share one caption, since the unit is often given under the title."""
    with out.caption(leads=True):
        for line, cells in titles:
            out.line = line
            out.text("".join(cells) + " ")


def read_delimited(source: Source, file: File) -> Source:
    if source.text.count("\n") > MOST_ELEMENTS:
        raise too_complex(source.path)
    out = Layout(source.path)
    try:
        write_grid(out, _rows(source.text, _delimiter(source.text)))
    except csv.Error as error:
        raise NoTextError(
            f"{source.path} is not a table: {error}.", "Close the quote mark that is open, or name it .txt."
        ) from error
    return out.complete(source)


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text, newline="\n"), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        if not (line == 1 and cells[:1] and cells[0].startswith("sep=")):
            yield line, cells
        line = reader.line_num + 1


def _delimiter(text: str) -> str:
    """Choose the sign that cuts the most rows into the same number of cells."""

    def even_rows(delimiter: str) -> int:
        widths = Counter(len(cells) for _, cells in islice(_rows(text[:_SAMPLE], delimiter), 200))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    best = max(_DELIMITERS, key=even_rows)
    return best if even_rows(best) else ","


def _as_a_row(quote: str) -> str:
    """Read words that were copied from the file, with its commas."""
    try:
        return " | ".join(cell for _, cells in _rows(quote, _delimiter(quote)) for cell in cells)
    except csv.Error:
        return quote


DELIMITED = Format("csv", (".csv", ".tsv"), read_delimited, render=_as_a_row)
