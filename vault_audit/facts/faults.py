"""What the checks in code find, and the figures that they all read."""

import re
from typing import NamedTuple

from vault_audit.core.claims import Sentence
from vault_audit.core.finding import Code, Finding, Severity

NUMBER = r"(?<![\w.,])(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,15})(?:\.\d{1,9})?(?![.,]?\d)"
PERCENT = r" ?(?:%|per ?cent\b)"
ABOUT = r"(?:about|roughly|around|approximately|nearly|almost|over|under|some|~|≈) ?"


class Fault(NamedTuple):
    finding: Finding
    words: str = ""
    """The sentence or row, as written."""
    replacement: str | None = None
    """The same with the figure that code worked out."""


def fault(
    code: Code,
    sentence: Sentence,
    message: str,
    swap: tuple[str, str] | None = None,
    severity: Severity | None = None,
) -> Fault:
    finding = code.at(sentence.line, message, claim=sentence.plain, severity=severity, subject=message)
    return Fault(finding, sentence.words, swapped(sentence.words, *swap) if swap else None)


def swapped(words: str, wrong: str, right: str) -> str | None:
    """`words` with one figure put right, if it stands there just once."""
    mended, times = re.subn(rf"(?<![\w.,^]){re.escape(wrong)}(?![.,]?\d)", lambda _: right, words)
    return mended if times == 1 else None


def value_of(written: str) -> float:
    return float(written.replace(",", ""))


def step_of(written: str) -> float:
    """The last place that a figure gives."""
    return float(10 ** -len(written.partition(".")[2]))


def spelled_like(value: float, written: str) -> str:
    return f"{value:{',' if ',' in written else ''}.{len(written.partition('.')[2])}f}"
