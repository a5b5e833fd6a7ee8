"""Write a page's body as HTML, with each claim and finding as a link to its card."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import groupby, pairwise
from typing import NamedTuple

from vault_adapter.markdown.page import Block, Page
from vault_adapter.markdown.prose import HIDDEN
from vault_adapter.markdown.ranges import Span

_QUOTE_MARKS = re.compile(r"(?<=\n)[ \t>]+")
_CALLOUT_MARK = re.compile(r"\[![\w|-]+\][+-]?\s*")
_LIST_MARK = re.compile(r"(?:(?P<number>\d{1,9})[.)]|[-*+])\s+\Z")
# The parser reports none of these, and without them a withdrawn figure would read as current.
_PAIRS = {
    "struck": re.compile(r"~~(.+?)~~|<(?:s|del|strike)>(.+?)</(?:s|del|strike)>", re.S),
    "highlight": re.compile(r"==(?=[^\s=])(.+?)==|<mark>(.+?)</mark>", re.S),
    "raised": re.compile(r"<sup>(.+?)</sup>"),
    "lowered": re.compile(r"<sub>(.+?)</sub>"),
}
_CELL_BORDER = re.compile(r"(?<!\\)\|")


class Mark(NamedTuple):
    span: Span
    classes: str
    card: str = ""
    """The id of the card that it leads to."""


class PageHtml:
    """Nothing of the page is ever markup here: its links, images and HTML all become text."""

    def __init__(self, page: Page, marks: Sequence[Mark], markers: Mapping[Span, str]) -> None:
        """`markers` gives the short label to show in place of each citation marker."""
        self._page, self._markers = page, markers
        styles = [Mark((link.start, link.end), "link") for link in page.links]
        styles += [Mark((start, end), "code") for kind, start, end in page.verbatim if kind != "comment"]
        for opening, closing in zip(page.emphasis[::2], page.emphasis[1::2], strict=True):
            styles.append(Mark((opening[1], closing[0]), "strong" if opening[1] - opening[0] == 2 else "em"))
        styles += _paired_styles(page)
        self._bullets = _bullets(page)
        self._marks = sorted([*marks, *styles, *(Mark(span, "marker") for span in markers)])

    def __str__(self) -> str:
        parts = []
        for is_table, blocks in groupby(self._page.blocks, lambda block: block.kind == "row"):
            html = "\n".join(map(self._block, blocks))
            parts.append(f'<div class="table"><table>{html}</table></div>' if is_table else html)
        return "\n".join(parts)

    def _block(self, block: Block) -> str:
        page, (start, end) = self._page, (block.start, block.end)
        written = page.text[start:end]
        if block.kind == "row":
            borders = [start + border.start() for border in _CELL_BORDER.finditer(page.shown[start:end])]
            cells = [(a + 1, b) for a, b in pairwise([start - 1, *borders, end]) if start <= a + 1 < b]
            tag = "th" if block.header else "td"
            return (
                "<tr>"
                + "".join(f"<{tag}>{self._inline(cell, (start, end))}</{tag}>" for cell in cells)
                + "</tr>"
            )
        if block.kind == "code":
            return f"<pre>{escape(page.shown[start:end].replace(HIDDEN, '').strip())}</pre>"
        if block.kind == "heading":
            start, end = end - len(written.lstrip("# ")), start + len(written.rstrip("=-# \r\n"))
            return f'<h{block.info} dir="auto">{self._inline((start, end))}</h{block.info}>'
        if block.callout and (callout := _CALLOUT_MARK.match(written)):
            start += callout.end()
        classes = f"{block.kind} depth-{min(block.depth, 4)}" + " quoted" * block.quoted
        bullet = self._bullets.get(block, "")
        return f'<p class="{classes}" data-bullet="{bullet}" dir="auto">{self._inline((start, end))}</p>'

    def _inline(self, span: Span, block: Span | None = None) -> str:
        """Nest the marks in a span: a claim holds whatever else lies in it."""
        (start, end), reach = span, (block or span)[0]
        near = self._marks[bisect_left(self._marks, ((reach, 0),)) : bisect_left(self._marks, ((end, 0),))]
        claims = [mark for mark in near if "claim" in mark.classes and mark.span[1] > start]
        others = [mark for mark in near if "claim" not in mark.classes]
        html, done = "", start
        for (first, last), classes, card in claims:
            first, sign = max(first, done), " signed" * (last <= end + 1)
            inner = "".join(self._pieces((first, min(last, end)), others, linked=False))
            html += "".join(self._pieces((done, first), others, linked=True))
            html += f'<a href="#{card}" data-card="{card}" class="{classes}{sign}">{inner}</a>'
            done = min(last, end)
        return html + "".join(self._pieces((done, end), others, linked=True))

    def _pieces(self, span: Span, marks: list[Mark], *, linked: bool) -> Iterator[str]:
        marks = [mark for mark in marks if mark.span[0] < span[1] and span[0] < mark.span[1]]
        cuts = sorted({*span, *(at for mark in marks for at in mark.span if span[0] < at < span[1])})
        for start, end in pairwise(cuts):
            over = [mark for mark in marks if mark.span[0] <= start < mark.span[1]]
            text = _QUOTE_MARKS.sub("", self._page.shown[start:end]).replace(HIDDEN, "")
            if any(mark.classes == "delimiter" for mark in over):
                continue
            if marker := next((mark.span for mark in over if mark.classes == "marker"), None):
                text, over = (
                    self._markers[marker] * (start == marker[0]),
                    [m for m in over if m.card or m.span == marker],
                )
            classes = " ".join(mark.classes for mark in over)
            card = next((mark.card for mark in over if mark.card), "")
            if not text:
                continue
            if card and linked:
                yield f'<a href="#{card}" data-card="{card}" class="{classes}">{escape(text)}</a>'
            elif card:
                yield f'<span data-card="{card}" class="{classes}">{escape(text)}</span>'
            elif classes:
                yield f'<span class="{classes}">{escape(text)}</span>'
            else:
                yield escape(text)


def _paired_styles(page: Page) -> Iterator[Mark]:
    for block in page.blocks:
        for style, pattern in _PAIRS.items():
            for found in pattern.finditer(page.prose, block.start, block.end):
                start, end = found.span(found.lastindex or 0)
                yield Mark((found.start(), start), "delimiter")
                yield Mark((start, end), style)
                yield Mark((end, found.end()), "delimiter")


def _bullets(page: Page) -> dict[Block, str]:
    """Give each list item its bullet or number. As in Markdown, a list counts on from its first number."""
    bullets = {}
    counts: dict[int, int] = {}
    for block in page.blocks:
        counts = {depth: count for depth, count in counts.items() if depth <= block.depth}
        line_start = page.line_starts[page.line_of(block.start) - 1]
        written = _LIST_MARK.search(page.text, line_start, block.start)
        if block.kind != "item" or not written:
            continue
        if written["number"]:
            counts[block.depth] = counts.get(block.depth, int(written["number"]) - 1) + 1
            bullets[block] = f"{counts[block.depth]}."
        else:
            counts.pop(block.depth, None)
            bullets[block] = "•"
    return bullets
