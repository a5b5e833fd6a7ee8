"""Turn a locator into offsets in a source, and offsets back into a locator."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from vault_adapter.citations.locator import Locator, write_ranges, write_time
from vault_adapter.formats.source import PdfPage, Place, Source
from vault_adapter.markdown.plain_text import plain_text
from vault_adapter.markdown.ranges import Span
from vault_audit.citations.headings import section_span
from vault_audit.core.result import Passage

TIME_SLACK = 90
_APPROXIMATE_LINES = 10


def best_suited(sources: Sequence[Source], locator: Locator) -> list[Source]:
    """Order a PDF and its text twin so that the one which the locator points into comes first."""
    return sorted(
        sources, key=lambda s: (not s.has_text, s.has_lines != bool(locator.lines or not locator.pages))
    )


def beyond_the_end(source: Source, locator: Locator) -> str:
    """Say what is wrong, if the cited lines are not in the file."""
    outside = [span for span in locator.lines if span[0] > source.line_count or span[1] < 1]
    if not outside or not source.has_lines or locator.approximate:
        return ""
    lines = f"{source.line_count:,} line{'s' * (source.line_count != 1)}"
    return f"{write_ranges(outside)} is outside {source.path}, which has {lines}."


def beyond_the_last_page(source: Source, locator: Locator) -> str:
    """Say what is wrong, if the PDF has none of the cited pages under any way of numbering them."""
    numbers = [int(name) for name in locator.pages if name.isdecimal()]
    if not numbers or not source.pages or min(numbers) <= len(source.pages) or cited_pages(source, locator):
        return ""
    # An article is cited by its journal's page numbers, which a scan hides and a short PDF shows only once.
    printed = {number for page in source.pages for number in _printed_numbers(source, page)}
    if source.is_mostly_unread or any(
        abs(number - numbers[0]) < len(source.pages) < number for number in printed
    ):
        return ""
    pages = f"{len(source.pages):,} page{'s' * (len(source.pages) != 1)}"
    return f"p.{numbers[0]} is outside {source.path}, which has {pages}."


def cited_lines(source: Source, locator: Locator) -> list[Span]:
    """Return the offsets of the cited lines, or none where no lines are cited."""
    if not source.has_lines:
        return []
    # Rolling captions repeat each line, and only its first showing is kept.
    slack = _APPROXIMATE_LINES if locator.approximate or source.format.times else 0
    return _merged(source, (source.line_span(a - slack, b + slack) for a, b in locator.lines))


def cited_times(source: Source, locator: Locator) -> list[Span]:
    spans = (source.time_span(first - TIME_SLACK, last + TIME_SLACK) for first, last in locator.times)
    return _merged(source, spans) if source.cues else []


def cited_pages(source: Source, locator: Locator, offset: int = 0) -> list[PdfPage]:
    """Return the pages that are meant: physical, labelled, printed so, or at a known `offset`."""
    if not source.pages:
        return []
    shifts = {offset, printed_offset(source)} - {0}
    numbers = {int(name) + shift for name in locator.pages if name.isdecimal() for shift in shifts}
    numbers.update(page.number for name in locator.pages for page in source.pages_called(name))
    return [page for page in source.pages if page.number in numbers]


def printed_offset(source: Source) -> int:
    """Return physical minus printed page number, where one offset holds for most of the PDF's pages."""
    votes: Counter[int] = Counter()
    for page in source.pages:
        votes.update({page.number - number for number in _printed_numbers(source, page)})
    offset, pages = votes.most_common(1)[0] if votes else (0, 0)
    return offset if pages >= max(2, len(source.pages) / 2) else 0


def cited_section(source: Source, locator: Locator) -> Span | None:
    """Return the extent of the one heading that the locator names, with its subsections."""
    return section_span(source, locator.section) if locator.section else None


def cited_spans(source: Source, locator: Locator) -> list[Span]:
    """Return the offsets of all that the locator points at, or of the whole source."""
    return (
        cited_lines(source, locator)
        or [(page.start, page.end) for page in cited_pages(source, locator)]
        or cited_times(source, locator)
        or [cited_section(source, locator) or (0, len(source.text))]
    )


def cited_text(source: Source, locator: Locator) -> str:
    return "\n".join(source.text[start:end] for start, end in cited_spans(source, locator))


def lines_of(source: Source, spans: Iterable[Span]) -> list[Span]:
    return [(source.line_of(start), source.line_of(end - 1)) for start, end in spans]


def place_of(source: Source, spans: Sequence[Span]) -> str:
    """Write a locator for these offsets, of the kind by which the source is cited."""
    if page := source.page_at(spans[0][0]):
        return f"p.{page.label or page.number}"
    if (seconds := source.time_at(spans[0][0])) is not None:
        return f"[{write_time(seconds)}]"
    if source.has_lines:
        return write_ranges(lines_of(source, spans))
    if section := source.section_at(spans[0][0]):
        return "§" + " ".join(re.findall(r"[^\W_]+(?:[.'’][^\W_]+)*", section.title)[:8])
    paragraph = source.text.count("\n\n", 0, spans[0][0]) + 1
    return f"¶{paragraph}"


def place_at(source: Source, spans: Sequence[Span]) -> Place:
    """Return where these offsets are, in the form that an editor can open."""
    lines, page = lines_of(source, spans), source.page_at(spans[0][0])
    extent = (min(lines)[0], max(lines)[1]) if source.has_lines else None
    return Place(place_of(source, spans), extent, page.number if page else None, tuple(spans))


def passage_at(source: Source, spans: Sequence[Span], words: str = "") -> Passage:
    return Passage(source.path, place_at(source, spans), words or words_at(source, spans))


def words_at(source: Source, spans: Iterable[Span]) -> str:
    """Return the source's words as a reader sees them, on one line."""
    pieces = (re.sub(r"(?<=[a-z])[-\u00ad]\n(?=[a-z])", "", source.text[start:end]) for start, end in spans)
    return " … ".join(
        plain_text(piece) if source.is_markdown else " ".join(piece.split()) for piece in pieces
    )


def _merged(source: Source, spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and not source.text[merged[-1][1] : start].strip():
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _printed_numbers(source: Source, page: PdfPage) -> list[int]:
    """Return the numbers in a page's head and foot, of which one may be its printed number."""
    lines = source.text[page.start : page.end].strip().split("\n")
    return [number for line in (*lines[:2], *lines[-2:]) for number in _edge_numbers(line)]


def _edge_numbers(line: str) -> list[int]:
    words = line.strip(" -–—").split()
    return [int(word) for word in (*words[:1], *words[-1:]) if word.isdecimal() and len(word) < 6]
