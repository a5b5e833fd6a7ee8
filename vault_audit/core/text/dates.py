"""Dates as English prose writes them: a year, a month of a year, or a day."""

import calendar
import re
from dataclasses import dataclass
from datetime import date

from vault_adapter.patterns import lazy
from vault_audit.core.text.terms import MONTHS
from vault_audit.core.text.units import units_called
from vault_audit.core.text.words import any_of

_MONTH = rf"(?:(?:{'|'.join(name.title() for name in MONTHS)})\b(?:\.(?<=\b\w{{3}}\.)|(?<=Sept)\.)?)"
_NTH = r"(?:st|nd|rd|th)?"
_YEAR = r"(?:1\d|2[01])\d\d"
_NO_MORE = r"(?![\w%]|[.,:/]\d)"
_DATE = lazy(
    rf"""(?<![\w$€£#.])(?<!\d[,:/])(?:
        (?<!\w-)(?P<y1>{_YEAR})-(?P<m1>\d\d)-(?P<d1>\d\d)(?![\d]|-\w)
      | (?P<d2>\d\d?){_NTH}\ (?:of\ )?(?P<m2>{_MONTH})\b(?:,?\ (?P<y2>{_YEAR}){_NO_MORE})?(?!\ \d\d?\b)
      | (?P<m3>{_MONTH})\ (?P<d3>\d\d?){_NTH}{_NO_MORE}(?:,?\ (?P<y3>{_YEAR}){_NO_MORE})?
      | (?P<m4>{_MONTH}),?\ (?:of\ )?(?P<y4>{_YEAR}){_NO_MORE}
      | (?<![A-Za-z]-)(?P<y5>{_YEAR}){_NO_MORE}
    )""",
    re.VERBOSE,
)
_COUNTS_SOMETHING = lazy(rf"\+|-[a-z]|\ ?(?:BCE?|[x×]|{any_of('counted')})\b")
_UNIT = lazy(r" ?(°?\w+)")
_NAMES_SOMETHING = lazy(rf"(?:{any_of('numbered_things')}|[=×*/+]) ?\Z", re.I)


@dataclass(frozen=True, slots=True)
class WrittenDate:
    """A part that is not written is None. The date need not exist."""

    start: int
    end: int
    text: str
    year: int | None
    month: int | None = None
    day: int | None = None

    @property
    def exists(self) -> bool:
        try:
            # 2000 is a leap year, so 29 February stands where no year is given.
            date(
                self.year or 2000,
                1 if self.month is None else self.month,
                1 if self.day is None else self.day,
            )
        except ValueError:
            return False
        return True

    @property
    def period(self) -> tuple[date, date] | None:
        """Its first and last day, if it has a year and exists."""
        if not (self.year and self.exists):
            return None
        last_month = self.month or 12
        last_day = self.day or calendar.monthrange(self.year, last_month)[1]
        return date(self.year, self.month or 1, self.day or 1), date(self.year, last_month, last_day)


def dates_in(text: str) -> list[WrittenDate]:
    found = []
    for match in _DATE.finditer(text):
        parts = {name[0]: value for name, value in match.groupdict().items() if value}
        if match["y5"] and (
            _COUNTS_SOMETHING.match(text, match.end())
            or _has_a_unit(text, match.end())
            or _NAMES_SOMETHING.search(text, max(match.start() - 10, 0), match.start())
        ):
            continue
        year, month, day = (
            MONTHS.get(parts[key][:3].lower()) or int(parts[key]) if key in parts else None for key in "ymd"
        )
        found.append(WrittenDate(*match.span(), match[0], year, month, day))
    return found


def _has_a_unit(text: str, at: int) -> bool:
    """In "the 2019 year" a word in the singular is no unit."""
    word = _UNIT.match(text, at)
    return bool(word and units_called(word[1]) and (len(word[1]) < 4 or word[1].endswith("s")))
