"""Find a page's numbered lists of references, and the markers such as `[1]` that point into them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import NamedTuple

from vault_adapter.citations.locator import NOWHERE, Locator, locators_in
from vault_adapter.citations.quote_marks import quotations
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.prose import blank
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy

TITLES = r"""(?:(?:key|selected|cited|data|numbered|list\ of)\ )?
    (?:references?|sources?|citations?|bibliography|(?:end|foot)?notes
      |(?:works|literature|sources|references)\ (?:cited|used|consulted)
      |quellen(?:angaben)?|referenzen|literatur(?:verzeichnis)?|références|bibliographie|bronnen
      |sources\ des\ citations|referencias|fuentes|obras\ citadas|referências(?:\ citadas)?|fontes|fonti
      |bibliograf[ií]a|источники|(?:список\ )?литератур[аы]|ссылки
      |参考(?:文献|资料|来源|链接)|引用(?:文献|的著作)?|(?:资料)?来源|出典|參考文獻|참고\ ?(?:문헌|자료)|출처)
    (?:\ (?:and|&)\ [\w ]{1,20})?"""
_TITLE = lazy(
    rf"""^[ \t>\#*_]*+(?:\d{{1,2}}\\?\.\ |\[!\w+\][+-]?\ |(?:<details>)?<summary>|[^\w\s]{{1,2}}\ )?
    ({TITLES})(?:\ \(\d+\)|</summary>)?[*_:：\ \t\r]*+$""",
    re.I | re.M | re.X,
)
_DEEP_RESEARCH = lazy(r"works cited|obras citadas|referências citadas|sources des citations|引用[文的]", re.I)
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWER = str.maketrans(_RAISED + "˒⁻", "0123456789,-")
_ENTRY = lazy(
    rf"""^[ \t>]*+(?:(?P<ordinal>\d{{1,3}})(?:\\?[.)][ \t]|、)[ \t]*+|[-*+][ \t]++)?(?:<a\ [^<>\n]*></a>\ ?)?
    (?:[*_]{{0,2}}(?:(?:\\?\[\[?|[【［]|<sup>)(?P<number>\d{{1,3}})(?:\\?\]\]?+|[】］]|</sup>)(?!\(|\[\d)
      |(?P<raised>[{_RAISED}]{{1,3}}))[*_]{{0,2}}[:.：]?[ \t]*+|(?(ordinal)|(?!)))(?=\S)""",
    re.M | re.X,
)
_AFTER_RULE = lazy(r"\n-{3,}\s+\Z")
_ENTRY_END = lazy(r"\n[ \t>\r]*(?:\n|#|---|\Z)|\Z")
_NAMES_A_WORK = lazy(r"://|\[\[|\]\(|\bdoi\b|\w\.(?:md|pdf|txt|html?|epub|docx)\b", re.I)
_YEAR = lazy(r"\b(?:19|20)\d\d\b")

_NUMBERS = r"[1-9]\d{0,2}(?:\ ?[-–—,;，、]\ ?[1-9]\d{0,2}){0,30}"
_IN_BRACKETS = rf"(?:\[\[|\\?\[|[【［])(?:(?i:source|ref\.?)\ )?{_NUMBERS}(?:\]\]|\\?\]|[】］])"
_MARKER = lazy(
    rf"""(?P<bracket>(?P<paren>\()?\^?{_IN_BRACKETS}(?:[-–]{_IN_BRACKETS})?(?:\(\#[^()\s]*\))?(?(paren)\)))
      |(?P<placed>\\?\[(?:see\ |cf\.\ )?{_NUMBERS}[,:]?\ ?(?:[^\W\d]|[§¶])[^\[\]\n]{{1,100}}\])(?![(\]])
      |(?P<raised><sup>{_NUMBERS}</sup>|\^{_NUMBERS}\^|[{_RAISED}]{{1,3}}(?:[,˒⁻][{_RAISED}]{{1,3}})*)
      |(?P<round>\({_NUMBERS}\))(?=[.,;]\s|\.?\s*$)
      |(?<![\d,])(?P<bare>[1-9]\d{{0,2}}(?:,\ ?[1-9]\d{{0,2}}(?![ ][a-z]))*)(?![\w%]|[-–.,:/]\d)
      |(?<=[。！？])(?P<wide>[1-9]\d{{0,2}})(?![\d.%、年月日个])""",
    re.X | re.M,
)
_BRACKETED_NUMBER = lazy(r"\[(?:(?i:source|ref\.?|see|cf\.) )?[1-9]\d{0,2}[\]\\,;: –—-]")
_ENTRY_WITH_URL = lazy(r"\n[ >]*+\d{1,3}\\?[.)、][^\n]*://")
_AFTER_STOP = lazy(
    r"(?:(?:[^\W\d]{2}|[%)\]*_”\"’`  ]|\b(?:1[5-9]|20)\d\d)\\?[.!?][”\"’*_)]{0,3}|[。！？])\Z", re.I
)
_ABBREVIATION = lazy(r"\b(?:no|nr|figs?|pp|vol|ch|sec|art|eq|ver|rev|ca|vs|tab)\.\Z", re.I)
_AFTER_WORD = lazy(r"(?:[^\W\d]{3}|[^\W\d]{2}[*_]{1,2}|[.,;:!?)\]”\"’%。，；！？）\u3040-\u9fff])\Z")
_BEFORE_A_FIGURE = lazy(
    r"""\b(?:than|about|around|only|from|with|were|over|under|below|above|between|until|reached|roughly|nearly|aged
      |approximately|version|figure|table|step|chapter|section|level|phase|stage|page|number|part|tier|type|option
      |python|base|equals|numbered|totall?(?:ed|ing)?)\ ?\Z""",
    re.X,
)
_BEFORE_A_LIST = lazy(r"(?:\b(?:in|of|is|to|as|range|interval|array|list|shape|vector)|[=∈])\s\Z")
_ENDS_CLAUSE = lazy(r"[*_]*(?:[.,;:!?。，；]|[ \t\r]*(?:$|\|)|\\?\[\d)", re.M)
_PART = lazy(rf"(?:(?<=\[)|(?<=;)) ?(?:see |cf\. )?(?P<numbers>{_NUMBERS})(?P<place>[^;\]\\]*)")
_PDF_CALLOUT = lazy(r"[> ]*\[!pdf\b", re.I)
_OWN_CALLOUT = lazy(r"[> ]*\[!(?!pdf|quote|cite|highlight|annotation)", re.I)
_TRAILING_MARKERS = lazy(rf"(?P<stop>[.!?。”\"»])[*_ ]*(?:{_IN_BRACKETS}[, ]*)+\.?\s*\Z")
_LONGEST_RANGE = 50


class Entry(NamedTuple):
    start: int
    body_start: int
    end: int


@dataclass
class ReferenceList:
    start: int
    title: str
    """The heading or label above it, if that is one that references have."""
    end: int = 0
    entries: dict[int, Entry] = field(default_factory=dict)


class NumberMarker(NamedTuple):
    start: int
    end: int
    number: int
    entry: Entry | None
    """None if the list lacks the number."""


class Numbering(NamedTuple):
    lists: list[ReferenceList]
    markers: list[NumberMarker]


@lru_cache(maxsize=1)
def numbering(page: Page) -> Numbering:
    """Find a page's lists of references and their markers. Several checks of one page ask in turn."""
    lists = _reference_lists(page) if _may_have_numbers(page) else []
    if not lists:
        return Numbering([], [])
    return Numbering(lists, _without_quoted(page, list(_markers(page, lists)), lists))


def _may_have_numbers(page: Page) -> bool:
    """Tell quickly whether a page has anything like a numbered marker."""
    text = page.prose
    if _BRACKETED_NUMBER.search(text) or _ENTRY_WITH_URL.search(text) or "<sup>" in text or "^1^" in text:
        return True
    return not text.isascii() and any(sign in text for sign in "¹²³【［")


def _reference_lists(page: Page) -> list[ReferenceList]:
    """Find the lists. A saved chat has one after each answer, each counting from 1."""
    text = page.prose
    matches = list(_ENTRY.finditer(text))
    titles = list(_TITLE.finditer(text)) if matches else []
    title_ends = [title.end() for title in titles]
    lists: list[ReferenceList] = []
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        start, written = match.start(), match["number"] or match["raised"]
        stop = _ENTRY_END.search(text, match.end(), following.start() if following else len(text))
        end = match.end() + len(page.text[match.end() : stop.start() if stop else None].rstrip())
        number = int((written or match["ordinal"]).translate(_LOWER))
        above = titles[index - 1] if (index := bisect_right(title_ends, start)) else None
        last = lists[-1] if lists else None
        titled = above and start - above.end() < 300 and not (last and last.end > above.start())
        if above and titled and "\n#" not in text[above.end() : start]:
            lists.append(last := ReferenceList(above.start(), above[1]))
        elif last and start - last.end < 20 and not text[last.end : start].strip(" \t\r\n>"):
            if number in last.entries and not written:
                number = len(last.entries) + 1  # Markdown counts on where every item is written "1."
        elif not (
            (written or _AFTER_RULE.search(text, max(0, start - 20), start))
            and _NAMES_A_WORK.search(page.text, match.end(), end)
        ):
            continue
        elif not last or number in last.entries:
            lists.append(last := ReferenceList(start, ""))
        last.entries.setdefault(number, Entry(start, match.end(), end))
        last.end = end
    return [
        one
        for one in lists
        if _NAMES_A_WORK.search(page.text, one.start, one.end) or _YEAR.search(text, one.start, one.end)
    ]


def _markers(page: Page, lists: list[ReferenceList]) -> Iterator[NumberMarker]:
    """Find the markers, each with its entry in the next list, or in the last if none follows."""
    text, starts, run_end = page.prose, [one.start for one in lists], -1
    has_urls = [text.find("://", one.start, one.end) >= 0 for one in lists]
    for match in _MARKER.finditer(text):
        start, end = match.span()
        index = bisect_right(starts, start)
        block = page.block_at(start)
        if not block or block.kind == "footnote" or (index and start < lists[index - 1].end):
            continue
        own = lists[index := min(index, len(lists) - 1)]
        before = text[max(block.start, start - 20) : start]
        numbers = _numbers(match[0].partition("(#")[0].translate(_LOWER))
        defined = all(number in own.entries for number in numbers)
        if match["placed"]:
            numbers = list(places_in(text, start, end))
            is_marker = page.masked[start + 1] != " "
        elif match["bracket"]:
            is_marker = _is_bracket_marker(text, match, before, defined, start == run_end)
        elif match["raised"]:
            is_marker = bool(_AFTER_WORD.search(before)) and (defined or not before[-1].isalnum())
        elif page.masked[start] == " ":
            is_marker = False
        elif match["round"]:
            is_marker = defined and bool(own.title) and before.endswith(" ")
        else:
            is_marker = has_urls[index] and _is_bare_marker(text, end, before, defined, own.title)
        if is_marker:
            run_end = end
            yield from (NumberMarker(start, end, number, own.entries.get(number)) for number in numbers)


def places_in(text: str, start: int, end: int) -> dict[int, Locator]:
    """Read a marker such as `[1, p. 2; 3]` into each number's place. Other words make it no marker."""
    places: dict[int, Locator] = {}
    for part in _PART.finditer(text, start, end):
        found = list(locators_in(text, *part.span("place")))
        rest = blank(
            part["place"], [(one.start - part.start("place"), one.end - part.start("place")) for one in found]
        )
        if re.search(r"\w", rest):
            return {}
        *others, last = _numbers(part["numbers"])
        places |= dict.fromkeys(others, NOWHERE)
        places[last] = reduce(Locator.joined, (one.locator for one in found), NOWHERE)
    return places


def _without_quoted(
    page: Page, markers: list[NumberMarker], lists: list[ReferenceList]
) -> list[NumberMarker]:
    """Leave out the numbers that a quoted work has of its own, which point into that work's list.

    They show themselves by a number that the page's list lacks, or by standing in a clipping from a PDF.
    """
    foreign = [marker.start for marker in markers if not marker.entry]
    if not (foreign or page.block_quotes):
        return markers
    quoted: list[Span] = []
    for start, end in _quoted_passages(page, foreign):
        holds_foreign = bisect_left(foreign, start) < bisect_left(foreign, end)
        is_clipping = _PDF_CALLOUT.match(page.text, start)
        if (holds_foreign or is_clipping) and not any(start <= one.start < end for one in lists):
            # What follows the quoted words is the page's own marker.
            own = _TRAILING_MARKERS.search(page.prose, max(start, end - 60), end)
            quoted.append((start, own.end("stop") if own else end))
    free = blank("x" * len(page.text), quoted, "-")
    return [marker for marker in markers if free[marker.start] == "x"]


def _quoted_passages(page: Page, near: list[int]) -> Iterator[Span]:
    for quote in page.block_quotes:
        if not _OWN_CALLOUT.match(page.text, quote.start):
            yield quote.start, quote.end
    for block in dict.fromkeys(filter(None, map(page.block_at, near))):
        for mark in quotations(page.prose[block.start : block.end]):
            yield block.start + mark.inner_start, block.start + mark.end


def _is_bracket_marker(text: str, match: re.Match[str], before: str, defined: bool, in_run: bool) -> bool:
    # These are links: [1](url) and [the shop][1].
    if text[match.end() : match.end() + 1] == "(" or (not in_run and re.search(r"(?<!\])\]\Z", before)):
        return False
    if "," in match[0] and _BEFORE_A_LIST.search(before) and not defined:
        return False
    is_index = bool(re.search(r"(?:\b[a-z]{1,3}|\w_\w+)\Z", before))
    ends_clause = bool(_ENDS_CLAUSE.match(text, match.end())) or bool(re.search(r"[.!?。]\s?\Z", before))
    return ends_clause or in_run or (not is_index and (defined or before.endswith(" ")))


def _is_bare_marker(text: str, end: int, before: str, defined: bool, title: str) -> bool:
    """Tell a marker from a figure. Only a report that ends in "Works cited" has them before the stop."""
    is_deep_research = bool(_DEEP_RESEARCH.match(title))
    ends_line = not text[end : end + 3].partition("\n")[0].strip()
    if _AFTER_STOP.search(before.removesuffix(" ") if ends_line else before):
        return not _ABBREVIATION.search(before) and (defined or is_deep_research)
    if not (is_deep_research and defined) or _BEFORE_A_FIGURE.search(before):
        return False
    after_word = re.search(r"(?:\b[a-z][a-z-]{3,}|[)”\"%]|\*\*) ?\Z", before)
    return bool(after_word) and bool(re.match(r"\\?[.,;:](?:\s|\Z)", text[end : end + 3]))


def _numbers(written: str) -> list[int]:
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?:[\\\] ]*[-–—][\\\[ ]*(\d+))?", written):
        is_range = last and 0 < int(last) - int(first) <= _LONGEST_RANGE
        numbers += range(int(first), int(last) + 1) if is_range else map(int, filter(None, (first, last)))
    return list(dict.fromkeys(numbers))
