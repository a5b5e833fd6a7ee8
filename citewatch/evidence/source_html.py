"""Write a source's passages as HTML, each in its surroundings and marked with the cards that show it."""

from collections.abc import Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from citewatch.evidence.source_text import around, visible, within_paragraph
from vault_adapter.formats.source import Source
from vault_adapter.markdown.ranges import Span

_A_LITTLE = 160
_AT_LENGTH = 10_000


class Shown(NamedTuple):
    span: Span
    place: str
    """Its lines, page or time."""
    card: str


def source_html(source: Source, passages: Sequence[Shown], *, at_length: bool) -> str:
    """Without `at_length`, nothing is written but the passages and a little of their own paragraphs."""
    stretches: list[Span] = []
    for span in sorted(passage.span for passage in passages):
        if at_length:
            start, end = around(source, span, _AT_LENGTH)
        else:
            start, end = within_paragraph(source, span, around(source, span, _A_LITTLE))
        if stretches and start <= stretches[-1][1]:
            first, last = stretches.pop()
            start, end = min(first, start), max(last, end)
        stretches.append((start, end))
    return "<hr>".join(_stretch(source, stretch, passages) for stretch in stretches)


def _stretch(source: Source, stretch: Span, passages: Sequence[Shown]) -> str:
    inside = [passage for passage in passages if stretch[0] <= passage.span[0] < stretch[1]]
    cuts = sorted({*stretch, *(offset for passage in inside for offset in passage.span)})
    html = ""
    for start, end in pairwise(cuts):
        text = visible(source, (start, end))
        over = [passage for passage in inside if passage.span[0] <= start < passage.span[1]]
        if not over:
            html += escape(text)
            continue
        cards = " ".join(passage.card for passage in over)
        place = next((passage.place for passage in over if passage.span[0] == start), "")
        html += f'<mark data-cards="{cards}" data-place="{escape(place)}">{escape(text)}</mark>'
    html = html.strip()
    if source.text[stretch[0] - 1 : stretch[0]] == " ":
        html = "… " + html
    if source.text[stretch[1] : stretch[1] + 1] == " ":
        html += " …"
    return f'<p dir="auto">{html}</p>'
