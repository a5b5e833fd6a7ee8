"""Put the text of a PDF page in reading order, from where its words stand.

The order in which a PDF draws its text is usually right, and is kept. Only these are changed: raised figures
become superscripts, columns that are drawn row by row are read downward, tables of figures become rows, and
margin numbers, stamps and footnotes go to the end of the page.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from vault_adapter.formats.maths import raised
from vault_adapter.formats.pdf.tables import Cell, Line, with_tables

_SMALLER = 0.92
_WIDE_GAP = 0.9
"""In font sizes. A wider gap may be a gutter or a table's, and ends a run."""
_CELL_GAP = 0.45
_LEAST_ROWS = 3
_MOST_RUNS = 1000
"""A page with more is a table or a chart, and is left as it is drawn."""


class Word(NamedTuple):
    """A word or a single digit. `y` is its baseline, and grows upward."""

    space: str
    """The white space before it."""
    text: str
    left: float
    right: float
    y: float
    size: float
    """0 for text that is not upright."""


@dataclass(eq=False, slots=True)
class _Run:
    """Words that follow each other on a line, with no wide gap."""

    space: str
    text: str
    left: float
    right: float
    y: float
    size: float
    gaps: list[tuple[int, float, float]] = field(default_factory=list)
    """Those that may part the cells of a tight table: the offset in `text`, and the gap's two edges."""

    def cells(self) -> list[Cell]:
        edges = [(0, 0.0, self.left), *self.gaps, (len(self.text), self.right, 0.0)]
        return [
            Cell(self.text[start:end].strip(), left, right)
            for (start, _, left), (end, right, _) in pairwise(edges)
        ]


def arrange(words: Iterable[Word]) -> tuple[str, str]:
    """Return the page's running text, and its margin numbers and footnotes."""
    runs = _runs(words)
    if len(runs) > _MOST_RUNS:
        return _joined(runs), ""
    margin = _line_numbers(runs) | _stamps(runs)
    runs = _by_column([run for run in runs if run not in margin])
    notes = _footnotes(runs)
    aside = _joined(list(notes))
    if margin:
        aside = " ".join(run.text for run in margin) + "\n" + aside
    return _joined([run for run in runs if run not in notes]), aside


def _runs(words: Iterable[Word]) -> list[_Run]:
    runs: list[_Run] = []
    base: Word | None = None  # The last word that was not raised.
    for word in words:
        space, text, left, right, y, size = word
        run = runs[-1] if runs else None
        if run and base and _is_raised(word, base, run.right):
            run.text += raised(text)
            run.right = right
            continue
        gap, height = (left - run.right, max(size, run.size)) if run else (0, 0)
        if run and abs(y - run.y) < 0.7 * height and -height < gap < _WIDE_GAP * height:
            if run.text.isdecimal() and _is_above(run.y, run.size, word):  # The mark that opens a footnote.
                run.text, space = raised(run.text), " "
            if space and gap > _CELL_GAP * height:
                run.gaps.append((len(run.text), run.right, left))
            run.text += (" " if space else "") + text
            run.right = right
            if size > run.size and len(run.text) - len(text) < 4:
                run.y, run.size = y, size
        else:
            runs.append(_Run(space, text, left, right, y, size))
        base = word
    return runs


def _is_raised(word: Word, base: Word, after: float) -> bool:
    figure = len(word.text) == 1 and word.text in "0123456789+-−–,"
    return figure and _is_above(word.y, word.size, base) and abs(word.left - after) < 0.4 * base.size


def _is_above(y: float, size: float, base: Word) -> bool:
    return 0 < size < 0.87 * base.size and 0.2 * base.size < y - base.y < 0.7 * base.size


def _line_numbers(runs: Sequence[_Run]) -> dict[_Run, None]:
    """Find evenly rising numbers that stand in the margin, beside prose."""
    prose = [run for run in runs if run.size and not run.text.isdecimal()]
    if not prose:
        return {}
    left, right = min(run.left for run in prose), max(run.right for run in prose)
    numbers = [run for run in runs if run.text.isdecimal() and run.text.isascii() and len(run.text) < 6]
    found: dict[_Run, None] = {}
    for side in ([one for one in numbers if one.right < left], [one for one in numbers if one.left > right]):
        side.sort(key=lambda run: -run.y)
        steps = Counter(int(below.text) - int(above.text) for above, below in pairwise(side))
        step, times = steps.most_common(1)[0] if steps else (0, 0)
        beside = [run for run in prose if side and side[-1].y - 2 < run.y < side[0].y + 2]
        even = step in (1, 5, 10) and times >= max(2, 0.7 * (len(side) - 1))
        # A table's first column may count upward too, but has no prose beside it.
        if even and len(beside) < 2.5 * step * len(side) and _mean_length(beside) > 20:
            found |= dict.fromkeys(side)
    return found


def _stamps(runs: Sequence[_Run]) -> dict[_Run, None]:
    """Find the text that runs up a margin, as an archive's or a library's stamp does."""
    upright = [run for run in runs if run.size]
    if len(upright) <= len(runs) / 4:  # The page itself is turned.
        return {}
    left, right = min(run.left for run in upright), max(run.right for run in upright)
    return dict.fromkeys(run for run in runs if not run.size and not left <= run.left <= right)


def _by_column(runs: list[_Run], depth: int = 3) -> list[_Run]:
    """Where the runs go back and forth across a gutter, put those to its left first."""
    gutters = Counter(round(b.left / 3) * 3 for a, b in pairwise(runs) if _is_beside(a, b))
    for edge, rows in gutters.most_common(depth):
        if rows < _LEAST_ROWS:
            break
        ordered = [run for band in _bands(runs, edge - 3) for run in _split(band, edge - 3, depth)]
        if ordered != runs:
            return ordered
    return runs


def _bands(runs: Sequence[_Run], gutter: float) -> list[list[_Run]]:
    """Group the runs between full-width lines and wide blank spaces."""
    bands: list[list[_Run]] = [[]]
    for run in runs:
        if run.left < gutter < run.right:
            bands += [run], []
        elif bands[-1] and abs(bands[-1][-1].y - run.y) > 3.5 * run.size:
            bands.append([run])
        else:
            bands[-1].append(run)
    return bands


def _split(band: list[_Run], gutter: float, depth: int) -> list[_Run]:
    sides = [run for run in band if run.left < gutter], [run for run in band if run.left >= gutter]
    crossings = sum(a.left < gutter <= b.left for a, b in pairwise(band))
    if crossings < _LEAST_ROWS or not all(map(_reads_on, sides)):
        return band
    for run in sides[1]:
        run.space = "\n"
    return [run for side in sides for run in (_by_column(side, depth - 1) if depth > 1 else side)]


def _reads_on(column: Sequence[_Run]) -> bool:
    """Tell a column of prose, whose lines go on in mid-sentence, from a table's."""
    going_on = sum(run.text[0].isalpha() and not run.text[0].isupper() for run in column)
    least = 15 if all(run.text[0] < "\u2e80" for run in column) else 8
    return _mean_length(column) > least and going_on >= 0.4 * len(column)


def _footnotes(runs: Sequence[_Run]) -> dict[_Run, None]:
    """Find the small print below the last line of its column, and the page's foot below that."""
    sizes: Counter[float] = Counter()
    for run in runs:
        sizes[round(run.size, 1)] += len(run.text)
    body_size = max((size for size, length in sizes.items() if length >= sizes.total() / 5), default=0)
    if not body_size:
        return {}
    upright = [run for run in runs if run.size]
    lowest = min(run.y for run in upright)
    foot = [run for run in upright if run.y < lowest + body_size / 2]
    if any(run not in foot and run.y < lowest + 1.7 * body_size for run in upright):
        foot = []
    body = [run for run in upright if run.size > _SMALLER * body_size and run not in foot]

    def is_below_the_text(run: _Run) -> bool:
        column = [line.y for line in body if line.left < run.right and run.left < line.right]
        return run.y < min(column or [line.y for line in body] or [run.y]) - body_size / 2

    notes = [run for run in upright if run.size <= _SMALLER * body_size and is_below_the_text(run)]
    return dict.fromkeys([*(run for run in notes if run not in foot), *foot] if notes else [])


def _is_beside(first: _Run, second: _Run) -> bool:
    return first.right < second.left and abs(first.y - second.y) < 1.5 * first.size


def _mean_length(runs: Sequence[_Run]) -> float:
    return sum(len(run.text) for run in runs) / max(len(runs), 1)


def _joined(runs: Sequence[_Run]) -> str:
    lines = [[run] for run in runs[:1]]
    for last, run in pairwise(runs):
        if "\n" in run.space or (last.size and abs(last.y - run.y) > last.size):
            lines.append([])
        lines[-1].append(run)
    return "".join(f"{text}\n" for text in with_tables([_line(one) for one in lines]))


def _line(runs: Sequence[_Run]) -> Line:
    text = runs[0].text + "".join(run.space[:1] + run.text for run in runs[1:])
    cells = [cell for run in runs for cell in run.cells()]
    # Text that is turned, or that steps back as a formula does, has no cells.
    is_in_order = all(run.size for run in runs) and all(a.right < b.left for a, b in pairwise(cells))
    return Line(text, cells if is_in_order else [])
