"""Tell whether a figure follows from a few others by one step of arithmetic."""

import math
from collections.abc import Iterator, Sequence
from itertools import permutations

from vault_audit.core.text.amounts import extents
from vault_audit.core.text.figures import Figure
from vault_audit.core.text.terms import words_of
from vault_audit.core.text.units import units_called

_MOST_OPERANDS = 6
_MOST_FOR_A_ROUNDED_RESULT = 3
"""With more, almost any figure could be reached by chance."""
_PERIODS = (7, 12, 24, 52, 60, 365, 3600)
"""What turns a rate for one period into a rate for another."""


def derivation(figure: Figure, after: str, known: Sequence[Figure]) -> str:
    """Return the sum that gives `figure`, such as `340 × 7`, or "". `after` is the text that follows it."""
    operands = list({one.value: one for one in known if one.value and not math.isnan(one.value)}.values())
    is_rate = any(unit.kind == "time" for word in words_of(after[:30]) for unit in units_called(word))
    periods = _PERIODS if is_rate else ()
    for value, written, _ in _results(operands[:_MOST_OPERANDS], figure.is_percent, periods):
        if math.isclose(value, figure.value):
            return written
    low, high = next(extents(figure))
    for value, written, is_exact in _results(
        operands[:_MOST_FOR_A_ROUNDED_RESULT], figure.is_percent, periods
    ):
        if low <= value <= high and (figure.bound or not is_exact):
            return written
    return ""


def _results(
    operands: Sequence[Figure], percent: bool, periods: Sequence[int]
) -> Iterator[tuple[float, str, bool]]:
    """Yield each result with its sum, and whether nobody would round it without saying so."""
    for one in operands:
        if percent and one.is_percent:
            yield 100 - one.value, f"100% − {one.written}", True
        if not percent and not one.is_percent and (one.value != 1 or not one.is_label):
            for period in periods:
                yield one.value * period, f"{one.written} × {period}", True
                yield one.value / period, f"{one.written} ÷ {period}", True
    for first, second in permutations(operands, 2):
        a, b, x, y = first.value, second.value, first.written, second.written
        if first.is_percent == second.is_percent:
            yield a - b, f"{x} − {y}", True
        if first.in_range and first.amount == second.amount:
            continue  # Nobody adds or divides the two ends of a range.
        if first.is_percent == second.is_percent == percent and not (first.is_year and second.is_year):
            yield a + b, f"{x} + {y}", True
        if first.is_year or second.is_year:
            continue
        if percent and first.is_percent == second.is_percent:
            yield 100 * a / b, f"{x} ÷ {y}", False
            yield 100 * abs(a - b) / b, f"the change from {y} to {x}", False
        elif not percent and not first.is_percent and second.is_percent:
            yield a * b / 100, f"{x} × {y}", False
        elif not percent and not first.is_percent and 1 not in (a, b):
            yield a * b, f"{x} × {y}", True
            yield a / b, f"{x} ÷ {y}", False
    if len(operands) > 2 and all(one.is_percent == percent for one in operands):
        yield sum(one.value for one in operands), " + ".join(one.written for one in operands), True
