"""The place in a source that a citation names: lines, pages, times or a section."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy

_MOST_PAGES = 2000
_DASH = r"[-‐‑‒–—]{1,2}"
_N = r"\d{1,9}"
# A spaced dash may be the separator before a description, so "L4 - 20 people" is not a range.
_LINE_END = (
    rf"(?:{_DASH}L?{_N}|\s?(?:{_DASH}|\.\.|to)\s?L{_N}|\s?(?:{_DASH}|\.\.|to|through)\s?{_N}(?!\s?[\w%]))"
)
_ONE_RANGE = rf"~?{_N}{_LINE_END}?(?!\w|[.:]\d)"
_MORE_RANGES = rf"(?:\s?(?:[,;+&]|and)\s?(?:L\s?{_ONE_RANGE}|(?<!;)(?<!;\s){_ONE_RANGE}(?!\s\w\w)))*"
_LINE_WORD = r"(?:L ?|(?i:lines?|ll?\.|ln\.?|zeilen?|lignes?|líneas?|строк[аи]?)\s?~?L?)"
_ONWARD = r"\s?(?:ff?|sqq?|ss|et\sseqq?)(?!\w)\.?"
"""This page and the next, or with a doubled letter or "et seq." those that follow."""
_PAGES_ONWARD = 30
_PAGE = r"(?:[A-Z]?\d{1,5}(?:(?=ff?\b)|[a-z]?(?!\w))|(?:[ivxlc]{1,7}|[IVXLC]{1,7})(?!\w))"
_TO = rf"(?:{_DASH}|\s(?:to|through|bis|à|[-–])\s(?=\d+(?!\w|\s(?!and\b)\w)))"
_PAGE_RANGE = rf"{_PAGE}(?:{_ONWARD}|{_TO}{_PAGE})?"
_AND = r"(?:,?\s(?:and|und|et|y|e|en|и)\s|\s?[&+]\s?|,\s?)"
_PAGE_WORD = r"(?:(?i:pp?\.|pgs?\.|pages?\s|slides?\s|стр\.|с\.)\s?|S\.\s?(?=\d)|pp?\s?(?=\d))"
# In "p. 4 and 20 people" the second number is no page.
_MORE_PAGES = rf"(?:{_AND}(?:pp?\.\s?)?{_PAGE_RANGE}(?:(?={_AND}\d)|(?!\s[a-z])))*"
_TIME = r"\d{1,3}:[0-5]\d(?::[0-5]\d)?(?:[.,]\d{1,3}(?![\d:]))?(?![\d:])"
_TIME_RANGE = rf"~?{_TIME}(?:\]?\s?(?:{_DASH}|to|→)\s?\[?{_TIME})?"
_LOCATOR = lazy(
    rf"(?P<lines>(?<![\w§/])~?{_LINE_WORD}{_ONE_RANGE}{_MORE_RANGES}(?:{_ONWARD})?)"
    rf"|(?P<pages>(?<![\w.§/]){_PAGE_WORD}{_PAGE_RANGE}{_MORE_PAGES}(?:{_AND}passim)?"
    rf"|第\s?\d{{1,5}}(?:{_DASH}\d{{1,5}})?\s?[页頁])"
    rf"|(?P<times>[\[(@]?(?<![\w:§.]){_TIME_RANGE}(?:\s?[,;]\s?{_TIME_RANGE})*[\])]?)"
    r"|(?P<section>§§?\s?)"
    r"|(?P<other>\((?:[^()\n]{0,30}\s)?(?:1[5-9]|20)\d\d(?:-\d\d){0,2}\)|\b(?:19|20)\d\d-\d\d-\d\d\b"
    r"|\b(?i:table|tab\.|figure|fig\.|chapter|chap\.|ch\.|section|sec\.|appendix|eq\.|equation|para\.|"
    r"paragraph|theorem|article|art\.|row|cell|part|act|verse|loc\.)\s?(?:[A-Z]?\d[\w.]{0,12}|[A-Z]{1,4}\b)"
    r"|¶\s?\d+|\b(?:Abstract|Introduction|Conclusions?)\b)"
)
_GAP = lazy(r", ?| ")
_BARE_PAGES = lazy(rf"[,，]?\s*\{{?(?=\d)({_PAGE_RANGE}(?:{_AND}{_PAGE_RANGE})*)(?![:.]\d)")
_SUFFIX = lazy(rf"[:#]L?{_ONE_RANGE}{_MORE_RANGES}")
_RANGE_PARTS = lazy(rf"({_N})(?:\s?(?:{_DASH}|\.\.|to|through)\s?L?({_N}))?")
_PAGE_PARTS = lazy(rf"(?<![^\W\d]\B)({_PAGE})(?:({_ONWARD})|{_TO}({_PAGE}))?")


class Locator(NamedTuple):
    lines: tuple[Span, ...] = ()
    """First and last line of each range."""
    lines_at: Span | None = None
    """Where the ranges are written."""
    approximate: bool = False
    """As in `line ~58`."""
    pages: tuple[str, ...] = ()
    """As printed, in lower case, with ranges spelled out."""
    pages_at: Span | None = None
    times: tuple[tuple[float, float], ...] = ()
    """Start and end, in seconds."""
    section: str = ""
    other: bool = False
    """A place that code cannot look up: a table, a date, a URL's anchor."""
    physical: bool = False
    """The pages count from the first of the file, as in `#page=2`, whatever is printed on them."""

    @property
    def names_a_place(self) -> bool:
        return bool(self.lines or self.pages or self.times or self.section or self.other)

    def joined(self, more: "Locator") -> "Locator":
        """Return both places as one."""
        return Locator(
            self.lines + more.lines,
            self.lines_at or more.lines_at,
            self.approximate or more.approximate,
            self.pages + more.pages,
            self.pages_at or more.pages_at,
            self.times + more.times,
            self.section or more.section,
            self.other or more.other,
            self.physical or more.physical,
        )

    def overridden(self, by: "Locator") -> "Locator":
        """Return `by`, with what it leaves unsaid taken from this one. A new place ends the old section."""
        if not by.names_a_place:
            return self
        lines = by if by.lines or by.section or by.pages or by.times else self
        pages = by if by.pages else self
        return by._replace(
            lines=lines.lines,
            lines_at=lines.lines_at,
            approximate=lines.approximate,
            pages=pages.pages,
            pages_at=pages.pages_at,
            physical=pages.physical,
        )


NOWHERE = Locator()


class Written(NamedTuple):
    """One locator, and where it stands."""

    start: int
    end: int
    locator: Locator


def locators_in(text: str, start: int, end: int) -> Iterator[Written]:
    """Find the locators in `text[start:end]`. A section's name runs to the next locator, or to `end`."""
    matches = list(_LOCATOR.finditer(text, start, end))
    last_lines = max((index for index, m in enumerate(matches) if m.lastgroup == "lines"), default=-1)
    section: re.Match[str] | None = None
    for index, match in enumerate(matches):
        if section:
            # "§The L2 cache L40" and "§Table 2 results" are names.
            named = match.lastgroup == "lines" and index < last_lines and _word_follows(text, match.end())
            if named or (match.lastgroup == "other" and not match[0].startswith("(")):
                continue
            yield _section(text, section, match.start())
        section = match if match.lastgroup == "section" else None
        if not section:
            yield Written(*match.span(), _read(match))
    if section:
        yield _section(text, section, end)


def locator_run(text: str, at: int) -> int:
    """Return where the lines, pages or times that directly follow `at` end, as in `[[fen]], p. 2`."""
    while (gap := _GAP.match(text, at)) and (match := _LOCATOR.match(text, gap.end())):
        if match.lastgroup not in ("lines", "pages", "times"):
            break
        at = match.end()
    return at


def bare_pages(text: str, start: int, end: int) -> list[Written]:
    """Read the numbers that open `text[start:end]` as pages, as in `[@key, 33-35]`."""
    match = _BARE_PAGES.match(text, start, end)
    return [Written(*match.span(1), Locator(pages=_pages(match[1]), pages_at=match.span(1)))] if match else []


def suffix_at(text: str, at: int) -> Written | None:
    """Read the ranges in `file.md:10-20` or `file.md#L10`, where the name ends at `at`."""
    match = _SUFFIX.match(text, at)
    if not match or (text[at] == "#" and text[at + 1] != "L"):
        return None
    return Written(*match.span(), Locator(_ranges(match[0]), (at + 1, match.end())))


def from_fragment(fragment: str, at: int) -> Locator:
    """Read what follows a link's `#`, written at offset `at`."""
    if suffix := suffix_at("#" + fragment, 0):
        return suffix.locator._replace(lines_at=(at, at + suffix.end - 1))
    if page := re.search(r"(?:^|&)page=(\d{1,5})", fragment):
        return Locator(pages=(page[1],), pages_at=(at + page.start(1), at + page.end()), physical=True)
    return Locator(other=True) if fragment.startswith("^") else Locator(section=fragment.strip())


def write_ranges(ranges: Iterable[Span], prefix: str = "L") -> str:
    """Write the fewest ranges that cover `ranges`, such as `L4, L7-9`."""
    merged: list[Span] = []
    for first, last in sorted(ranges):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
        else:
            merged.append((first, last))
    return ", ".join(f"{prefix}{first}" + (f"-{last}" if last > first else "") for first, last in merged)


def write_time(seconds: float) -> str:
    hours, rest = divmod(int(seconds), 3600)
    return (f"{hours:02}:" if hours else "") + f"{rest // 60:02}:{rest % 60:02}"


def _word_follows(text: str, at: int) -> bool:
    return text[at : at + 1] == " " and text[at + 1 : at + 2].isalpha()


def _section(text: str, mark: re.Match[str], end: int) -> Written:
    name = re.split(r"[;\0]", text[mark.end() : end], maxsplit=1)[0].rstrip(" \t\r\n,:([")
    words = " ".join(name.strip("\"“”„«»'‘’`*").split())
    return Written(mark.start(), mark.end() + len(name), Locator(section=words, other=not words))


def _read(match: re.Match[str]) -> Locator:
    written = match[0]
    if match.lastgroup == "lines":
        return Locator(_ranges(written), match.span(), "~" in written or not written[-1].isdecimal())
    if match.lastgroup == "pages" and not written.endswith("passim"):
        word = re.match(rf"{_PAGE_WORD}|第\s?", written)
        skip = word.end() if word else 0
        numbers = written[skip:].rstrip("页頁 ")
        first = match.start() + skip
        return Locator(pages=_pages(numbers), pages_at=(first, first + len(numbers)))
    if match.lastgroup == "times":
        spans = [list(map(_seconds, re.findall(_TIME, one))) for one in re.findall(_TIME_RANGE, written)]
        return Locator(times=tuple((min(span), max(span)) for span in spans))
    if heading := re.fullmatch(r"(?i:(ch)[a-z]*|sec[a-z]*)\.?\s?(\d+(?:\.\d+)*|[IVXL]+)\.?", written):
        return Locator(
            section=f"chapter {heading[2]}" if heading[1] and "." not in heading[2] else heading[2],
            other=True,
        )
    return Locator(other=True)


def _ranges(written: str) -> tuple[Span, ...]:
    return tuple(_ordered(first, last or first) for first, last in _RANGE_PARTS.findall(written))


def _ordered(first: str, last: str) -> Span:
    """Read `142-43` as 142 to 143."""
    whole = first[: max(0, len(first) - len(last))] + last
    low, high = sorted((int(first), int(whole if int(whole) >= int(first) else last)))
    return low, high


def _pages(written: str) -> tuple[str, ...]:
    pages: list[str] = []
    for first, onward, last in _PAGE_PARTS.findall(written):
        if onward and first.isdecimal():
            last = str(int(first) + (1 if onward.strip(" .") in ("f", "sq") else _PAGES_ONWARD))
        if first.isdecimal() and last.isdecimal():
            low, high = _ordered(first, last)
            pages += map(str, range(low, min(high, low + _MOST_PAGES - len(pages)) + 1))
        else:
            pages += [page.lower() for page in (first, last) if page]
    return tuple(pages)


def _seconds(time: str) -> float:
    total = 0.0
    for part in time.replace(",", ".").split(":"):
        total = total * 60 + float(part)
    return total
