"""Find the words that a block quote or a highlight quotes, and give them to their citation."""

import re
from collections.abc import Iterable
from itertools import pairwise

from vault_adapter.citations.model import Citation
from vault_adapter.citations.quote_marks import quotations
from vault_adapter.citations.scan import Scan
from vault_adapter.markdown.page import Block
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy

_OPENS = r"(?:<(?:mark|span)\b[^<>]*>|==)"
_BEFORE_WORDS = lazy(rf"(?:\s|{_OPENS}|[*_]|[\u2600-\u27bf\U0001f300-\U0001faff\ufe0f])*+")
_AFTER_WORDS = lazy(r"(?:</(?:mark|span)>|==|[*_]|<br ?/?>|\s\^[\w-]+|\s#[^\W\d][\w/-]*|\s)\Z")
# Between the words and their link, a template may put the author, a key or the colour.
_LABEL = lazy(r"(?:\([^()\n]{1,80}\)|\[@[^\[\]\n]{1,80}\]|(?:\w+ )?Highlight)\Z")
_BEGINS = lazy(r"(?:\A|\n|[.!?:)][*_]* )[^\w\n]{0,8}\Z")
_HIGHLIGHTED = lazy(r"(?s)==.+?==|<(mark|span)\b.+?</\1>")
_ONLY_A_LABEL = lazy(r"[\W\d]*(?:\w+:)?")
_PUNCTUATION = "*_.,>-–— \t\r\n"
_LONGEST_HIGHLIGHT = 6000


def highlight_before(scan: Scan, block: Block, end: int) -> Span | None:
    """Find words in quotation marks or highlighting that stand by themselves, right before `end`."""
    start = max(block.start, end - _LONGEST_HIGHLIGHT)
    # It cannot reach back over an earlier citation, or over the link of an earlier annotation.
    if scan.found and scan.found[-1].end <= end:
        start = max(start, scan.found[-1].end)
    text = scan.page.text[start:end]
    stop = len(text.rstrip(_PUNCTUATION))
    if label := _LABEL.search(text, max(0, stop - 90), stop):
        stop = len(text[: label.start()].rstrip(_PUNCTUATION))
    if tag := re.search(r"</(mark|span)>\Z", text[max(0, stop - 6) : stop + 1]):
        first, stop = text.rfind(f"<{tag[1]}", 0, stop), stop + 1
    elif text.endswith("==", 0, stop):
        first = text.rfind("==", 0, stop - 2)
    else:
        marks = quotations(text[:stop]) if text.endswith(tuple('"”“»」'), 0, stop) else []
        first = marks[-1].start if marks and marks[-1].end == stop > marks[-1].inner_end else -1
    return (
        (start + first, start + stop)
        if first >= 0 and _BEGINS.search(text, max(0, first - 15), first)
        else None
    )


def highlight_after(scan: Scan, block: Block, link_start: int, link_end: int) -> Span | None:
    """Find words in quotation marks or highlighting right after a link that opens its line."""
    page = scan.page
    line_start = max(page.text.rfind("\n", block.start, link_start), block.start)
    if not _ONLY_A_LABEL.fullmatch(page.plain((line_start, link_start))):
        return None
    text = page.text[link_end : min(block.end, link_end + _LONGEST_HIGHLIGHT)]
    first = len(text) - len(text.lstrip(f"{_PUNCTUATION}:"))
    highlighted = _HIGHLIGHTED.match(text, first)
    if highlighted:
        return link_end + first, link_end + highlighted.end()
    for mark in quotations(text)[:1]:
        if mark.start == first and mark.mark[0] != "`":
            return link_end + first, link_end + mark.end
    return None


def with_quotes(scan: Scan, citation: Citation, passages: Iterable[Span], extent: Span) -> Citation:
    """Make each passage a quote of the citation. It then cites no claim, so it has no anchors."""
    quotes = []
    for passage in passages:
        for words, marked in _words(scan, *passage):
            quotes.append(citation.quote_of("", words, marked)._replace(text=scan.text(*words)))
    if not quotes:
        return citation
    reading = citation.reading._replace(kind="quote", quotes=tuple(quotes))
    return citation._replace(reading=reading, anchors=(), extent=(extent,))


def _words(scan: Scan, start: int, end: int) -> list[tuple[Span, Span]]:
    """Strip highlighting, emphasis and tags. Return the words, without and with their quotation marks."""
    text = scan.page.text
    start = lead.end() if (lead := _BEFORE_WORDS.match(text, start, end)) else start
    while tail := _AFTER_WORDS.search(text, max(start, end - 60), end):
        end = tail.start()
    written = scan.text(start, end)
    if not any(map(str.isalnum, scan.page.prose[start:end])):
        return []
    marks = [mark for mark in quotations(written) if mark.mark[0] != "`"]
    between = "".join(written[a.end : b.start] for a, b in pairwise(marks))
    if not marks or marks[0].start or any(map(str.isalnum, between + written[marks[-1].end :])):
        return [((start, end), (start, end))]
    return [((start + m.inner_start, start + m.inner_end), (start + m.start, start + m.end)) for m in marks]
