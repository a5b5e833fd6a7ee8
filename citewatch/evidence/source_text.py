"""A source as its reader sees it, and the stretch of it that belongs around a passage."""

import re
from itertools import pairwise

from vault_adapter.formats.source import Source
from vault_adapter.markdown.frontmatter import read_frontmatter
from vault_adapter.markdown.prose import HIDDEN, blank
from vault_adapter.markdown.ranges import Span
from vault_audit.core.document.document import Document

_EMPTY_LINES = re.compile(r"\n\s*\n")
_DEFINITION = re.compile(r"\[.*")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_DATA = re.compile(r"[A-Za-z0-9+/=]{100,}")


def visible(source: Source, span: Span) -> str:
    """Return the text in a span without frontmatter, comments, markup and runs of empty lines."""
    text = without_data(source.derived(_shown_text)[span[0] : span[1]].replace(HIDDEN, ""))
    text = _UNPRINTABLE.sub("", text)
    # Captions have an empty line wherever a time stood.
    return _EMPTY_LINES.sub("\n" if source.format.times else "\n\n", text)


def without_data(text: str) -> str:
    """Leave out an image or the like that is written out in base 64."""
    return _DATA.sub("…", text)


def around(source: Source, span: Span, reach: int) -> Span:
    """Widen a span by at most `reach` characters on each side, to whole words."""
    text, (start, end) = source.text, span
    first, last = max(start - reach, 0), min(end + reach, len(text))
    if first > 0 and (space := re.search(r"\s", text[first:start])):
        first += space.end()
    if last < len(text) and (space := re.search(r"\s\S*\Z", text[end:last])):
        last = end + space.start()
    return first, last


def within_paragraph(source: Source, span: Span, wider: Span) -> Span:
    """Cut `wider` back to the paragraphs that `span` lies in."""
    if source.format.times:
        return wider
    first, last = wider
    for gap in _EMPTY_LINES.finditer(source.text, first, span[0]):
        first = gap.end()
    if gap_after := _EMPTY_LINES.search(source.text, max(span[1] - 1, span[0]), last):
        last = max(gap_after.start(), span[1])
    return first, last


def _shown_text(source: Source) -> str:
    hidden = [(0, read_frontmatter(source.text).body_start)]
    page = Document.of_source(source).wording.page
    if page is None:
        return blank(source.text, hidden, HIDDEN)
    # Between blocks stand only the marks of lists and quotes, and the definitions of links.
    edges = [(0, 0), *((block.start, block.end) for block in page.blocks), (len(page.text), len(page.text))]
    for (_, start), (end, _) in pairwise(edges):
        hidden += [found.span() for found in _DEFINITION.finditer(page.text, start, end)]
    return blank(page.shown, hidden, HIDDEN)
