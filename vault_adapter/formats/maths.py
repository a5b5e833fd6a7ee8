"""Write maths on one line, in the same way for every format, so that no two figures run together."""

import re
from collections.abc import Iterable

from vault_adapter.patterns import lazy

_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_WHOLE_NUMBERS = lazy(r"[-+−–]?[0-9]+(?:[,–-] ?[0-9]+)*")
_ONE_TERM = lazy(r"[-−]?[\w.]*|\([^()]*\)")
_READS_ON_THE_LINE = lazy(r"st|nd|rd|th|[^\w\s(+−-].*")
"""An ordinal's ending, or what begins with a sign that parts it from its base, such as `[3]` or `®`."""


def raised(figures: str) -> str:
    """Write figures as superscripts, so that an exponent or a note mark is not joined to its base."""
    return figures.translate(_RAISED)


def superscript(text: str) -> str:
    text = text.strip()
    if text == "∘":
        return "°"
    if _WHOLE_NUMBERS.fullmatch(text):
        return raised(text.replace(" ", ""))
    if not text or _READS_ON_THE_LINE.fullmatch(text):
        return text
    return f"^{_grouped(text)}"


def subscript(text: str) -> str:
    text = text.strip()
    if re.fullmatch("[0-9]*", text):
        return text.translate(_LOWERED)
    return f"_{_grouped(text)}"


def fraction(above: str, below: str) -> str:
    # The spaces keep 2½ from being read as 21/2.
    return f" {_grouped(above)}/{_grouped(below)} "


def root(radicand: str, degree: str = "") -> str:
    return f"{superscript(degree)}√{_grouped(radicand)}"


def matrix(rows: Iterable[Iterable[str]]) -> str:
    return "; ".join(", ".join(cell.strip() for cell in row if cell.strip()) for row in rows)


def _grouped(text: str) -> str:
    text = text.strip()
    if _ONE_TERM.fullmatch(text):
        return text
    return f"({text})"
