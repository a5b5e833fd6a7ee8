"""Tell whether one figure backs another, and find the figures that a text only implies."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from vault_adapter.patterns import lazy
from vault_audit.core.text.figures import Figure, figures_in
from vault_audit.core.text.units import PERCENT, Unit, units_called
from vault_audit.core.text.words import word_values

_ROUGH = {word: float(value) for word, value in word_values("rough_numbers").items()}
_ROUGH_OR_ONE = lazy(
    rf"\b(?:(?P<rough>{'|'.join(_ROUGH)})|(?:an?|per|every|each) (?P<unit>\w{{3,}}))\b", re.I
)
_SHARE_GAP = lazy(r" (?:out of|of|in) (?:every |the )?|/")
_BEFORE_SHORT_YEAR = lazy(r"(?:FY ?|['’]|\d\d?[/.]\d\d?[/.]|\d{4}/)\Z")
_PIECE = lazy(r"\d{1,15}(?:\.\d{1,15})?")
_PARTED = lazy(r"\d(?: \d|,\d\d?\b)")
_EXACTLY = 1e-9


def backs(theirs: Figure, mine: Figure) -> bool:
    """Tell whether a source's figure rounds to a claim's, in the claim's unit."""
    # A table may be copied without its caption, or given one that the source has elsewhere.
    if theirs.unscaled is not None and _is_bare(mine) and backs(theirs.without_scale(), mine):
        return True
    if mine.unscaled == theirs.value and _is_bare(theirs):
        return True
    # Some bare number stands near any rough one, so only a figure with a unit backs "about 21 minutes".
    if mine.bound and mine.units and not theirs.units:
        mine = replace(mine, bound="", step=min(mine.step, mine.scale))
    for value in _in_unit_of(mine, theirs):
        # "Fell by 5%" and "−5%" say the same.
        may_differ = (value < 0 and mine.may_fall) or (mine.value < 0 and theirs.may_fall)
        for low, high in extents(mine):
            if low <= value <= high or (may_differ and low <= -value <= high):
                return True
    return False


def _is_bare(figure: Figure) -> bool:
    return figure.scale == 1 and not figure.units


def extents(figure: Figure) -> Iterator[tuple[float, float]]:
    """Yield, for each value of a figure, the lowest and the highest amount that it may stand for."""
    for value in figure.values:
        slack = figure.step / 2
        if figure.value:
            slack *= abs(value / figure.value) * (1 + _EXACTLY)
        # "About 300" may be rounded to the hundred, and "about 340" is no more than a twentieth off.
        wide = max(slack, min(_last_digit(value) / 2, abs(value) / 4), abs(value) / 20)
        if figure.is_year:
            wide = 5
        if figure.bound == "about":
            yield value - wide, value + wide
        elif figure.bound == "over":
            yield value - slack, value + 2 * wide
        elif figure.bound == "under":
            yield value - 2 * wide, value + slack
        else:
            yield value - slack, value + slack


def with_implied(text: str, figures: Sequence[Figure]) -> list[Figure]:
    """Add what else a text's figures may back, such as the 75% of "three out of four"."""
    found = list(figures)
    for figure in figures:
        if _PARTED.search(figure.written):
            # `5 120` may be two cells of a table, and `5,7` a list.
            found += [_other(figure, float(piece)) for piece in _PIECE.findall(figure.written)]
        if figure.is_label and figure.written.count(".") > 1:
            found += [_other(figure, float(piece[:15])) for piece in re.findall(r"\d+", figure.written)]
        if len(figure.written) == 2 and _BEFORE_SHORT_YEAR.search(
            text, max(figure.start - 8, 0), figure.start
        ):
            found += [_other(figure, century + figure.value) for century in (1900, 2000)]
    for part, whole in pairwise(figures):
        is_share = 0 < part.value < whole.value and not whole.is_year
        if is_share and _SHARE_GAP.fullmatch(text, part.end, whole.start):
            found.append(_other(part, 100 * part.value / whole.value, (PERCENT,)))
    for word in _ROUGH_OR_ONE.finditer(text):
        span = word.span()
        figure = Figure(*span, word[0], (1.0,), 1, span, span, is_spelled=True, is_label=True)
        if word["rough"]:
            found.append(_other(figure, _ROUGH[word["rough"].lower()]))
        elif units := units_called(word["unit"]):
            found.append(_other(figure, 1, units))
    return found


def holds(text: str, figure: Figure) -> bool:
    """Tell whether a short text backs a figure. For a source, use `Document.backing`."""
    return any(backs(theirs, figure) for theirs in with_implied(text, figures_in(text)))


def _other(figure: Figure, value: float, units: tuple[Unit, ...] = ()) -> Figure:
    return replace(figure, values=(value,), units=units, counts="", is_label=True)


def _in_unit_of(mine: Figure, theirs: Figure) -> Iterator[float]:
    if mine.units and theirs.units:
        for unit in mine.units:
            for other in theirs.units:
                if other.kind == unit.kind:
                    yield from (other.convert(value, unit) for value in theirs.values)
        # A scale's letter, as in `40m`, may have been taken for a unit.
        if len(mine.values) > 1 or len(theirs.values) > 1:
            yield from theirs.values[1:]
        return
    # A number of things is neither a share nor a sum of money. Only English words for money are known.
    noun = mine.counts or theirs.counts
    if noun:
        for unit in mine.units or theirs.units:
            if unit.kind == "percent" or (unit.is_money and noun.isascii()):
                return
    yield from theirs.values
    if mine.is_percent and abs(theirs.value) <= 1:
        yield from (100 * value for value in theirs.values)
    elif theirs.is_percent and abs(mine.value) < 1:
        yield from (value / 100 for value in theirs.values)


def _last_digit(value: float) -> float:
    """Return the place of a number's last digit that is not zero, such as 100 for 300."""
    digits, _, exponent = f"{value:.9e}".partition("e")
    if not exponent:
        return 0
    return float(10.0 ** (int(exponent) - len(digits.rstrip("0").partition(".")[2])))
