"""Check totals and shares in tables and lists."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from vault_audit.core.document.sentence import Sentence
from vault_audit.facts.codes import ARITHMETIC_WRONG
from vault_audit.facts.faults import NUMBER, CodeFault, fault, spelled_like, step_of, value_of

_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?total|sum|in all|altogether)(?: \(.*\)| costs?| spent| amount)?:?", re.I
)
_AMOUNT = re.compile(
    rf"(?P<sign>[-−]?)(?P<before>[$€£]?)(?P<number>{NUMBER})(?P<after> ?%| ?[a-zA-Z]{{0,12}})"
)
_ITEM = re.compile(r"(.{1,80}?)(?::| [—–-]) (.{1,30}?)\.?")
_NOT_ADDED = re.compile(
    r"\b(?:rate|average|avg|mean|median|ratio|per|price|year|change|growth|max|min|yield)\b", re.I
)
_SHARE = re.compile(
    r"(?:(?:market |vote )?share|proportion|(?:%|percent(?:age)?|share) of (?:the )?total)(?: \(%\))?", re.I
)
_REST = re.compile(r"(?:all )?(?:others?|rest|remainder)\b", re.I)
_BLANK = ("", "-", "—", "–")


class _Line(NamedTuple):
    label: str
    cell: str
    sentence: Sentence


def check_totals(sentences: Sequence[Sentence]) -> Iterator[CodeFault]:
    for header, run in groupby(sentences, lambda sentence: sentence.header):
        rows = list(run)
        for column, title in enumerate(header.cells[1:] if header else (), 1):
            lines = [
                _Line(row.cells[0].text, row.cells[column].text, row) for row in rows if row.cells[column:]
            ]
            if not _NOT_ADDED.search(title.text):
                yield from _column(lines, title.text)
    for is_list, run in groupby(sentences, lambda sentence: sentence.kind == "item"):
        items = [(_ITEM.fullmatch(sentence.prose), sentence) for sentence in run] if is_list else []
        yield from _column([_Line(m[1], m[2], one) if m else _Line("", "?", one) for m, one in items], "")


def _column(lines: Sequence[_Line], title: str) -> Iterator[CodeFault]:
    lines = [line for line in lines if line.cell not in _BLANK]
    amounts = [match for line in lines if (match := _AMOUNT.fullmatch(line.cell))]
    units = {(match["before"], match["after"].strip().rstrip("s")) for match in amounts}
    if len(amounts) < max(len(lines), 3) or len(units) > 1:
        return
    values = [value_of(match["number"]) * (-1 if match["sign"] else 1) for match in amounts]
    shares = units.pop()[1] == "%" or "%" in title
    is_total = [bool(_TOTAL.fullmatch(line.label)) for line in lines]
    # Whole counts and sums of money are exact. Shares and decimals were each rounded.
    rounded = [
        step_of(m["number"]) / 2 for m in amounts if shares or ("." in m["number"] and not m["before"])
    ]
    slack = sum(rounded) + 1e-6
    where = f" under “{title}”" if title else ""

    last = -1
    for at in (at for at, total in enumerate(is_total) if total):
        own = values[last + 1 : at]
        plain = [value for value, total in zip(values[:at], is_total, strict=False) if not total]
        parts = own if len(own) > 1 and lines[at].label.lower().startswith("sub") else plain
        fair = (sum(own), sum(plain), sum(own) + (values[last] if last >= 0 else 0))
        # A "total" that lies among its parts is their average.
        is_sum = len(parts) > 1 and not min(parts) <= values[at] <= max(parts)
        if is_sum and all(abs(values[at] - each) > slack for each in fair):
            stated = amounts[at]["number"]
            right = spelled_like(sum(parts), stated)
            message = f"The figures{where} add up to {right}, not {stated}."
            yield fault(ARITHMETIC_WRONG, lines[at].sentence, message, None if shares else (stated, right))
        last = at
    if shares and not any(is_total) and _SHARE.fullmatch(title):
        over = sum(values) - 100
        if over > slack or (-over > slack and _REST.match(lines[-1].label)):
            yield fault(
                ARITHMETIC_WRONG,
                lines[-1].sentence,
                f"The shares{where} add up to {sum(values):g}%, not 100%.",
            )
