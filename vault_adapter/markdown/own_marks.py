"""Read and write the mark by which an owner says that some text is their own result or background.

It is a comment, so it stays in the note and is hidden when the note is read.
"""

import re
from bisect import bisect_left
from typing import Literal, NamedTuple

from vault_adapter.markdown.edits import Edit
from vault_adapter.markdown.page import Heading, Page
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy

Extent = Literal["sentence", "section", "page"]

_MARK = lazy(r"(?:<!--|%%)\s*mine(?:\s*:\s*(section|page))?\s*(?:-->|%%)", re.I)
_BLOCK_ID = lazy(r"\s+\^[\w-]+\Z")


class OwnMark(NamedTuple):
    extent: Extent
    span: Span
    """Where the mark is written."""
    covers: Span
    """The section or the page. For a sentence, the last character before the mark."""


def own_marks(page: Page) -> list[OwnMark]:
    marks = []
    for kind, start, end in page.verbatim:
        found = _MARK.fullmatch(page.text, start, end) if kind == "comment" else None
        if found is None:
            continue
        extent = (found[1] or "").lower()
        heading = page.heading_above(start)
        in_heading = heading is not None and page.line_of(heading.start) == page.line_of(start)
        if extent == "page":
            marks.append(OwnMark("page", (start, end), (0, len(page.text))))
        elif extent == "section" or in_heading:
            marks.append(OwnMark("section", (start, end), _section(page, heading)))
        else:
            marks += _after_a_sentence(page, (start, end))
    return marks


def is_own(marks: list[OwnMark], claim: Span, *, is_cited: bool) -> bool:
    """Tell whether a claim is marked. One that a citation marker covers needs a mark of its own."""
    return any(
        mark.covers[0] < claim[1] and claim[0] < mark.covers[1]
        for mark in marks
        if mark.extent == "sentence" or not is_cited
    )


def sentence_mark(page: Page, sentence: Span) -> Edit:
    """Put the mark after a sentence and its markers, or inside the last cell of a row."""
    start, end = sentence
    block = page.block_at(start)
    written = page.text[start:end].rstrip()
    if block and block.kind == "row":
        written = written.removesuffix("|").rstrip()
    # A block's id must stay last on its line.
    at = start + len(_BLOCK_ID.sub("", written))
    return Edit(at, at, "<!-- mine -->")


def section_mark(page: Page, heading: Heading) -> Edit:
    """Put the mark under the heading. Within it, the mark would break the links to that heading."""
    line_end = page.text.find("\n", heading.end - 1)
    if line_end < 0:
        return Edit(len(page.text), len(page.text), f"{page.newline}<!-- mine: section -->")
    return _on_its_own_line(page, line_end + 1, "<!-- mine: section -->")


def page_mark(page: Page) -> Edit:
    return _on_its_own_line(page, page.frontmatter.body_start, "<!-- mine: page -->")


def _on_its_own_line(page: Page, at: int, mark: str) -> Edit:
    text = mark + page.newline
    # Obsidian draws no table straight under a line of HTML.
    if page.text[at : at + 1] not in ("\r", "\n", ""):
        text += page.newline
    return Edit(at, at, text)


def _section(page: Page, heading: Heading | None) -> Span:
    """Return the extent of a heading with its subsections, or of what stands before the first heading."""
    start = heading.start if heading else 0
    level = heading.level if heading else 6
    later = page.headings[bisect_left(page.headings, start + 1, key=lambda one: one.start) :]
    return start, next((one.start for one in later if one.level <= level), len(page.text))


def _after_a_sentence(page: Page, span: Span) -> list[OwnMark]:
    """A mark that has no words before it in its paragraph marks nothing."""
    first = max(span[0] - 2000, 0)
    before = page.text[first : span[0]]
    words = before.rstrip(" \t\r\n|")
    if not words or before.count("\n", len(words)) > 1:
        return []
    last = first + len(words)
    return [OwnMark("sentence", span, (last - 1, last))]
