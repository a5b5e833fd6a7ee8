"""Build a finding on a sentence, with the corrected sentence where code can work it out."""

import re
from typing import NamedTuple

from vault_audit.core.document.sentence import Sentence
from vault_audit.core.finding import Code, Finding, Severity

NUMBER = r"(?<![\w.,])(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,15})(?:\.\d{1,9})?(?![.,]?\d)"
PERCENT = r" ?(?:%|per ?cent\b)"
ABOUT = r"(?:about|roughly|around|approximately|nearly|almost|over|under|some|~|≈) ?"


class CodeFault(NamedTuple):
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
) -> CodeFault:
    wrong = list(_figure(swap[0]).finditer(sentence.written)) if swap else []
    start, end = wrong[0].span() if len(wrong) == 1 else (0, len(sentence.written))
    span = (sentence.start + start, sentence.start + end)
    finding = code.at(
        sentence.line, message, claim=sentence.prose, severity=severity, subject=message, span=span
    )
    return CodeFault(finding, sentence.written, swapped(sentence.written, *swap) if swap else None)


def swapped(words: str, wrong: str, right: str) -> str | None:
    """Return `words` with one figure put right, if it stands there just once."""
    mended, times = _figure(wrong).subn(lambda _: right, words)
    return mended if times == 1 else None


def _figure(written: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.,^]){re.escape(written)}(?![.,]?\d)")


def value_of(written: str) -> float:
    return float(written.replace(",", ""))


def step_of(written: str) -> float:
    """Return the value of a figure's last digit, such as 0.01 for 3.14."""
    return float(10 ** -len(written.partition(".")[2]))


def spelled_like(value: float, written: str) -> str:
    return f"{value:{',' if ',' in written else ''}.{len(written.partition('.')[2])}f}"
