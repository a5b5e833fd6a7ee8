"""A passage as it is shown: its words, its heading, and where it stands in its file."""

from collections.abc import Sequence
from typing import NamedTuple

from citewatch.evidence.difference import Words
from citewatch.evidence.source_text import around, visible
from vault_adapter.errors import UnreadableError
from vault_adapter.formats.source import Place, Source
from vault_adapter.markdown.ranges import Span
from vault_audit.core.document.document import Document
from vault_workflows.workspace.workspace import Workspace

_CONTEXT = 1500

Point = tuple[int, int]
"""A line and a column, both from 0. Columns count UTF-16 units, as editors do."""


class Evidence(NamedTuple):
    source: str
    place: Place
    words: Words = ()
    heading: str = ""
    selection: tuple[Point, Point] | None = None
    """Where its first stretch begins and ends, in a source whose text is that of its file."""

    @property
    def text(self) -> str:
        return "".join(piece for piece, _ in self.words)


def placed(ws: Workspace, evidence: Evidence) -> Evidence:
    """Add the heading and the selection."""
    if not evidence.place.spans:
        return evidence
    try:
        source = ws.sources.read(evidence.source)
    except UnreadableError:
        return evidence
    start, end = stretches(source, evidence.place.spans)[0]
    sentences = Document.of_source(source).within((start, end))
    if sentences and sentences[0].heading:
        evidence = evidence._replace(heading=sentences[0].heading.text)
    if source.format.hash_headings and not source.line_marks:
        evidence = evidence._replace(selection=(_point(source, start), _point(source, end)))
    return evidence


def stretches(source: Source, spans: Sequence[Span]) -> list[Span]:
    """Put spans in order, and join those that have no word between them."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not any(map(str.isalnum, source.text[joined[-1][1] : start])):
            first, last = joined.pop()
            start, end = first, max(last, end)
        joined.append((start, end))
    return joined


def in_context(source: Source, spans: Sequence[Span]) -> Words:
    """Return a passage with the source's text around it. The passage is marked."""
    pieces: list[tuple[str, bool]] = []
    done = reach = 0
    for start, end in stretches(source, spans):
        first, last = around(source, (start, end), _CONTEXT)
        if first > reach:
            pieces.append((visible(source, (done, reach)) + "\n…\n", False))
            done = first
        pieces += [(visible(source, (done, start)), False), (visible(source, (start, end)), True)]
        done, reach = end, last
    return (*pieces, (visible(source, (done, reach)).rstrip(), False))


def _point(source: Source, offset: int) -> Point:
    line_start = source.text.rfind("\n", 0, offset) + 1
    units = len(source.text[line_start:offset].encode("utf-16-le", "surrogatepass")) // 2
    return source.line_of(offset) - 1, units
