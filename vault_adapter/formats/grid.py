"""CSV and TSV files, and how the rows of any grid become titles and tables."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from vault_adapter.formats.layout import MOST_ELEMENTS, Layout, too_complex
from vault_adapter.formats.source import File, Format, NoTextError, Source

_DELIMITERS = "\t;,|"
_SAMPLE = 64_000


def write_grid(out: Layout, rows: Iterable[tuple[int, list[str]]]) -> None:
    """Write rows, each with its line. A lone cell is a title or a note, unless it is amid a table."""
    titles: list[tuple[int, str]] = []
    after_gap = False
    for line, cells in rows:
        filled = [cell for cell in cells if cell.strip()]
        if not filled:
            after_gap = True
            continue
        if len(filled) == 1 and (after_gap or titles or not out.in_table):
            titles.append((line, filled[0]))
        else:
            if titles or not out.in_table:
                out.end_table()
                _write_titles(out, titles)
                out.begin_table()
            out.line, titles = line, []
            out.row(cells)
        after_gap = False
    out.end_table()
    for line, text in titles:
        out.line = line
        out.text(text)
        out.paragraph()


def _write_titles(out: Layout, titles: list[tuple[int, str]]) -> None:
    """They share one caption, since the unit is often given under the title."""
    with out.caption(leads=True):
        for line, text in titles:
            out.line = line
            out.text(f"{text} ")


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


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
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
