"""Work out which markers speak for each block of a page.

A marker covers its own paragraph. On a lead-in or in a header row it also covers the list or table that
follows, in a heading the section, and alone on a line the block above.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vault_adapter.citations.model import Citation
from vault_adapter.citations.reference_lists import numbering
from vault_adapter.markdown.page import Block, Page
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.document.cut import introduces
from vault_audit.core.text.sentences import NOTE
from vault_audit.core.text.words import any_of

UNDEFINED = -1
"""Stands for the citation of a marker that has no definition."""
UNREAD = -2
"""Stands for what looks like a citation and could not be read."""

_CAPTION = lazy(rf"[\W_]*(?:(?:{any_of('captions')}|(?:table|figure) \d+\W[^.]{{0,60}})[\W_]*)?", re.I)
_SHORT = 40


class Anchor(NamedTuple):
    """A citation marker in the prose."""

    start: int
    end: int
    citation: int
    """Its index in the page's citations, or else UNDEFINED or UNREAD."""


@dataclass(slots=True)
class Reach:
    """A block, with what speaks for it."""

    block: Block
    anchors: Sequence[Anchor]
    """The markers that stand in it."""
    inherited: tuple[int, ...] = ()
    """The citations that cover all of it from elsewhere."""
    lead_in: Block | None = None
    """What introduces its list, or the header row of its table."""
    excused: bool = False
    """It is not covered, but a citation stands so close that calling it uncited would be unfair."""


def is_caption(words: str) -> bool:
    """Tell whether a line only names the source of the block above, as "Adapted from" does."""
    return bool(_CAPTION.fullmatch(words.replace(NOTE, "")))


def reaches_of(page: Page, text: str, anchors: Sequence[Anchor]) -> list[Reach]:
    """`text` is the page's with its markers turned to NOTE, but for those that are part of a sentence."""
    starts = [anchor.start for anchor in anchors]
    reaches, done = [], 0
    for block in page.blocks:
        first = bisect_left(starts, block.start, done)
        done = bisect_left(starts, block.end, first)
        reaches.append(Reach(block, anchors[first:done]))
    for at, reach in enumerate(reaches):
        kind = reach.block.kind
        if kind == "heading":
            if reach.anchors:
                _cover(_section(reaches, at), reach.anchors)
        elif reach.block.header:
            _lead_in(reach, _run_from(reaches, at)[1:])
        elif kind in ("paragraph", "item", "row"):
            if reach.anchors:
                _cover_above(text, reaches, at)
            if kind != "row" and at + 1 < len(reaches) and _is_under(reaches[at + 1].block, reach.block):
                _cover_below(text, reaches, at)
    return reaches


def anchors_of(page: Page, citations: Sequence[Citation], unread: Sequence[Span]) -> list[Anchor]:
    anchors = [
        Anchor(*span, number) for number, citation in enumerate(citations) for span in citation.anchors
    ]
    if page.markers:
        # A footnote that only explains cites nothing, so its marker covers nothing.
        defined = {footnote.label.casefold() for footnote in page.footnotes}
        anchors += [
            Anchor(start, end, UNDEFINED)
            for label, start, end in page.markers
            if label.casefold() not in defined
        ]
    anchors += [Anchor(*marker[:2], UNDEFINED) for marker in numbering(page).markers if not marker.entry]
    return sorted([*anchors, *(Anchor(start, end, UNREAD) for start, end in unread)])


def _cover(reaches: Sequence[Reach], anchors: Sequence[Anchor]) -> None:
    citations = tuple(anchor.citation for anchor in anchors)
    for reach in reaches:
        reach.inherited += citations


def _lead_in(lead: Reach, reaches: Sequence[Reach]) -> None:
    _cover(reaches, lead.anchors)
    for reach in reaches:
        if reach.block.kind != "row" or lead.block.header:
            reach.lead_in = lead.block


def _cover_below(text: str, reaches: list[Reach], at: int) -> None:
    """Apply a lead-in's last markers to what it introduces."""
    lead = reaches[at]
    if not introduces(text[lead.block.start : lead.block.end]):
        return
    below = _run_from(reaches, at + 1, lead.block.depth)
    lead.excused = lead.excused or any(reach.anchors for reach in below)
    last = len(lead.anchors) - 1
    while last > 0 and not text[lead.anchors[last - 1].end : lead.anchors[last].start].strip(" ,;"):
        last -= 1
    _lead_in(Reach(lead.block, lead.anchors[last:]), below)


def _cover_above(text: str, reaches: list[Reach], at: int) -> None:
    """Apply markers that stand alone on a line, which Markdown may join to the list or table above."""
    reach, block = reaches[at], reaches[at].block
    first = reach.anchors[0].start
    if block.kind == "item":
        line = text.rfind("\n", block.start, reach.anchors[-1].start) + 1
        if line and text[line] == NOTE and not text[line : block.end].strip(f"{NOTE} ,;."):
            _cover(_run_to(reaches, at), [anchor for anchor in reach.anchors if anchor.start >= line])
            return
    if not at or first - block.start > 2 * _SHORT:
        return
    if is_caption(text[block.start : block.end]):
        above = at - 1
        while above and reaches[above].block.kind in ("code", "html"):
            above -= 1
        covered = _run_to(reaches, above)
        _cover([one for one in covered if not _ends_in_marker(text, one) or len(covered) > 1], reach.anchors)
    elif block.kind == "paragraph" and first - block.start <= _SHORT and _is_set_off(reaches[at - 1].block):
        for one in _run_to(reaches, at - 1):
            one.excused = True


def _ends_in_marker(text: str, reach: Reach) -> bool:
    return bool(reach.anchors) and not text[reach.anchors[-1].end : reach.block.end].strip(" .。")


def _section(reaches: list[Reach], at: int) -> list[Reach]:
    end = at + 1
    while end < len(reaches) and reaches[end].block.kind != "heading":
        end += 1
    return reaches[at + 1 : end]


def _is_set_off(block: Block) -> bool:
    return block.kind == "row" or block.depth > 0 or block.quoted


def _is_under(block: Block, lead: Block) -> bool:
    return block.depth > lead.depth or block.header or (block.quoted and not lead.quoted)


def _continues(before: Block, block: Block) -> bool:
    """Whether two neighbours belong to one table, list or block quote."""
    if before.depth and block.depth:
        return True
    if "row" in (before.kind, block.kind):
        return before.kind == block.kind and not block.header
    return before.quoted and block.quoted and not before.depth and not block.depth


def _run_from(reaches: list[Reach], at: int, outer_depth: int = 0) -> list[Reach]:
    """Return the list, table or block quote that begins at `at`."""
    end, nested = at + 1, reaches[at].block.depth > outer_depth
    while end < len(reaches) and _continues(reaches[end - 1].block, reaches[end].block):
        if (nested and reaches[end].block.depth <= outer_depth) or (
            reaches[at].block.header and reaches[end].block.kind != "row"
        ):
            break
        end += 1
    return reaches[at:end]


def _run_to(reaches: list[Reach], at: int) -> list[Reach]:
    """Return the paragraph at `at`, or the list, table or block quote that ends there, with its lead-in."""
    start = at
    while start and _continues(reaches[start - 1].block, reaches[start].block):
        start -= 1
        if reaches[start].inherited != reaches[at].inherited:
            return reaches[start + 1 : at + 1]
    if start and reaches[start].lead_in is reaches[start - 1].block and not reaches[start - 1].anchors:
        start -= 1
    return reaches[start : at + 1]
