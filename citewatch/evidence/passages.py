"""A passage as it is shown: its words, its heading, and where it stands in its file."""

from collections.abc import Sequence
from typing import NamedTuple

from citewatch.evidence.difference import Words
from citewatch.evidence.locate import passage_span
from citewatch.evidence.source_text import around, visible
from vault_adapter.errors import UnreadableError
from vault_adapter.formats.source import Place, Source
from vault_adapter.markdown.ranges import Span
from vault_workflows.workspace.workspace import Workspace

_CONTEXT = 1500

Point = tuple[int, int]
"""A line and a column, both from 0. Columns count UTF-16 units, as editors do."""


class Evidence(NamedTuple):
    source: str
    place: Place
    words: Words = ()
    spans: tuple[Span, ...] = ()
    """Its offsets in the source's text. A quote with an ellipsis has a span for each part."""
    heading: str = ""
    selection: tuple[Point, Point] | None = None
    """Where it begins and ends, in a source whose text is that of its file."""

    @property
    def text(self) -> str:
        return "".join(piece for piece, _ in self.words)


def placed(ws: Workspace, evidence: Evidence) -> Evidence:
    try:
        source = ws.sources.read(evidence.source)
    except UnreadableError:
        return evidence
    span = passage_span(source, evidence.place, evidence.text)
    if not span:
        return evidence
    section = source.section_at(span[0])
    selection = (_point(source, span[0]), _point(source, span[1])) if source.format.hash_headings else None
    return evidence._replace(spans=(span,), heading=section.title if section else "", selection=selection)


def in_context(source: Source, spans: Sequence[Span]) -> Words:
    """Return a passage with the source's text around it. The passage is marked."""
    if not spans:
        return ()
    done, last = around(source, (spans[0][0], spans[-1][1]), _CONTEXT)
    pieces = []
    for start, end in spans:
        pieces += [(visible(source, (done, start)), False), (visible(source, (start, end)), True)]
        done = end
    (first_text, _), *rest = pieces
    return ((first_text.lstrip(), False), *rest, (visible(source, (done, last)).rstrip(), False))


def _point(source: Source, offset: int) -> Point:
    line_start = source.text.rfind("\n", 0, offset) + 1
    units = len(source.text[line_start:offset].encode("utf-16-le", "surrogatepass")) // 2
    return source.line_of(offset) - 1, units
