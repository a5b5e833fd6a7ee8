"""Show a spreadsheet's number as its cell does, by the cell's format code."""

import calendar
import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal, InvalidOperation
from fractions import Fraction
from functools import lru_cache

from vault_adapter.formats.maths import raised
from vault_adapter.formats.source import HOLE
from vault_adapter.patterns import lazy

BUILT_IN = {
    **dict(enumerate(("General", "0", "0.00", "#,##0", "#,##0.00"))),
    **dict(enumerate(("0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??"), 9)),
    # The first is the reader's own short date, so it is written in the one way that is not ambiguous.
    **dict(enumerate(("yyyy-mm-dd", "d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM"), 14)),
    **dict(enumerate(("h:mm", "h:mm:ss", "yyyy-mm-dd h:mm"), 20)),
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((*range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict(enumerate(("mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"), 45)),
}
"""The codes that a file names only by their number."""

_PIECE = lazy(r'(?i)"[^"]*"?|[\\_*].|\[[^\]]*\]|General|AM/PM|y+|m+|d+|h+|s+|E[+-]|.')
_CONDITION = lazy(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"=": operator.eq, "<>": operator.ne},
}
_DATE_PIECE = lazy(r"(?i)y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]")
_DIGITS = ("0", "#", "?")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_LONGEST_CODE = 255


def shown_number(written: str, code: str, from_1904: bool = False) -> str:
    """Return what a cell shows of the number that the file holds. What cannot be worked out is a hole."""
    try:
        # A spreadsheet keeps 15 digits, and writes more.
        value = Decimal(f"{float(written):.15g}")
        pieces, is_signed = _section(code[:_LONGEST_CODE], value)
        if any(map(_DATE_PIECE.fullmatch, pieces)):
            return _date(value, pieces, from_1904)
        text = _number(abs(value), pieces).strip()
    except (ValueError, OverflowError, InvalidOperation):
        return HOLE
    if is_signed and value < 0 and re.search("[1-9]", text):
        return f"-{text}"
    return text


@lru_cache(maxsize=256)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for piece in _PIECE.findall(code or "General"):
        if piece == ";":
            sections.append([])
        else:
            sections[-1].append(piece)
    return sections[:3]


def _section(code: str, value: Decimal) -> tuple[list[str], bool]:
    """Choose the part of the code for this value, and say whether a minus is still to be added."""
    sections = _sections(code)
    if _CONDITION.search(code):
        for section in sections:
            condition = _CONDITION.search("".join(section))
            if not condition or _COMPARISONS[condition[1]](value, Decimal(condition[2])):
                return section, not {"-", "(", "\\-", "\\("}.intersection(section)
        return ["General"], True
    if value < 0 and len(sections) > 1 and "@" not in sections[1]:
        return sections[1], False
    if value == 0 and len(sections) > 2:
        return sections[2], False
    return sections[0], True


def _literal(piece: str) -> str:
    if piece.startswith('"'):
        return piece.strip('"')
    if piece.startswith("[$"):  # A currency sign, with its locale.
        return piece[2:-1].partition("-")[0]
    if piece.startswith("\\"):
        return piece[1:]
    return "" if piece[0] in "[_*" else piece


def _number(value: Decimal, pieces: list[str]) -> str:
    places = [at for at, piece in enumerate(pieces) if piece in _DIGITS or piece.lower() in ("general", "@")]
    if not places:
        return "".join(map(_literal, pieces))
    first, stop = places[0], places[-1] + 1
    if first and pieces[first - 1] == ".":
        first -= 1
    while pieces[stop : stop + 1] == [","]:  # Each shows the number in thousands.
        value, stop = value.scaleb(-3), stop + 1
    value = value.scaleb(2 * pieces.count("%"))
    pattern = "".join(map(_literal, pieces[first:stop])).rstrip(",")
    before, after = ("".join(map(_literal, part)) for part in (pieces[:first], pieces[stop:]))
    if pattern.endswith("?") and after.startswith("/"):
        pattern, after = pattern + after, ""
    return before + _digits(value, pattern.upper()) + after


def _digits(value: Decimal, pattern: str) -> str:
    if pattern in ("GENERAL", "@"):
        whole_digits = max(value.adjusted() + 1, 1)
        decimals = 14 - value.adjusted() if value < Decimal("1e-4") else max(10 - whole_digits, 0)
        return _digits(value, "0." + "#" * decimals)
    if "E" in pattern:
        mantissa = pattern.partition("E")[0]
        exponent = value.adjusted() if value else 0
        if mantissa.startswith("##"):
            exponent -= exponent % 3
        return f"{_digits(value.scaleb(-exponent), mantissa)} × 10{raised(str(exponent))}"
    if "/" in pattern:
        return _fraction(value, pattern)
    whole_pattern, _, decimal_pattern = pattern.partition(".")
    if not re.fullmatch(r"[0#?]*", decimal_pattern):
        return HOLE
    rounded = value.quantize(Decimal(1).scaleb(-len(decimal_pattern)), context=_ROUNDING)
    whole, _, decimal = f"{rounded:f}".partition(".")
    decimal = decimal.rstrip("0").ljust(decimal_pattern.count("0"), "0")
    if "," in whole_pattern:
        whole = f"{int(whole):,}"
    elif re.fullmatch(r"[0#?]*", whole_pattern):
        whole = whole.zfill(whole_pattern.count("0")) if int(whole) or "?" not in whole_pattern else ""
    else:
        whole = _filled(whole, whole_pattern)
    return f"{whole}.{decimal}" if decimal else whole


def _filled(digits: str, pattern: str) -> str:
    """Put digits into a pattern with other signs in it, such as a telephone number's."""
    text = ""
    for sign in reversed(pattern):
        if sign in _DIGITS:
            text, digits = (digits[-1:] or sign.strip("#?")) + text, digits[:-1]
        else:
            text = sign + text
    return digits + text


def _fraction(value: Decimal, pattern: str) -> str:
    below = pattern.partition("/")[2].strip()
    whole = int(value) if " " in pattern else 0
    rest = Fraction(value - whole)
    if below.isdecimal() and int(below):
        numerator, denominator = round(rest * int(below)), int(below)
    else:
        numerator, denominator = rest.limit_denominator(10 ** len(below) - 1).as_integer_ratio()
    if numerator % denominator == 0:
        return str(whole + numerator // denominator)
    return f"{whole or ''} {numerator}/{denominator}".strip()


def _date(value: Decimal, pieces: list[str], from_1904: bool) -> str:
    places = pieces.count("0")  # Of a second.
    seconds, part = divmod(round(value * 86400 * 10**places), 10**places)
    decimals = iter(str(part).zfill(places))
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
    if not from_1904 and value < 60:  # The format counts a 29 February 1900.
        start += timedelta(days=1)
    moment = start + timedelta(seconds=seconds)
    codes = [piece.lower() for piece in pieces]
    hour = (moment.hour - 1) % 12 + 1 if "am/pm" in codes else moment.hour
    numbers = {"d": moment.day, "h": hour, "s": moment.second, "m": moment.month}
    elapsed = {"h": seconds // 3600, "m": seconds // 60, "s": seconds}
    words = {
        "yy": f"{moment:%y}",
        "yyyy": str(moment.year),
        "mmm": calendar.month_abbr[moment.month],
        "mmmm": calendar.month_name[moment.month],
        "ddd": calendar.day_abbr[moment.weekday()],
        "dddd": calendar.day_name[moment.weekday()],
        "am/pm": "AM" if moment.hour < 12 else "PM",
    }
    text = ""
    for at, code in enumerate(codes):
        if code in words:
            text += words[code]
        elif code == "0":
            text += next(decimals)
        elif not _DATE_PIECE.fullmatch(code):
            text += _literal(pieces[at])
        elif code.startswith("["):
            text += str(elapsed[code[1]])
        elif code.startswith("m") and _means_minutes(codes, at):
            text += str(moment.minute).zfill(len(code))
        else:
            text += str(numbers.get(code[0], moment.year)).zfill(min(len(code), 2))
    return text


def _means_minutes(codes: list[str], at: int) -> bool:
    """An `m` is minutes after hours or before seconds, and otherwise the month."""
    before, after = (
        [one for one in side if _DATE_PIECE.fullmatch(one)] for side in (codes[:at], codes[at + 1 :])
    )
    return "h" in "".join(before[-1:]) or "s" in "".join(after[:1])
