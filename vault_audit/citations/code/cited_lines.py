"""A page's citations of lines of code, each with the symbols beside it and the file as it was when cited."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from vault_adapter.citations.model import Citation, Reference
from vault_adapter.formats.source import Source
from vault_adapter.formats.text import CODE
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.code.symbols import Symbol, symbol_in

_ADJACENT = re.compile(r"[\s*_,:(\[—–-]*(?:(?:is )?(?:defined |declared )?(?:in|at)\s*)?")
_CONTEXT = 60


class CitedLines(NamedTuple):
    number: int
    """That of its citation."""
    reference: Reference
    source: Source
    symbols: list[Symbol]
    """All that its sentence names."""
    own: list[Symbol]
    """Those since the citation before it."""
    adjacent: Symbol | None
    """The one that it stands right beside, as in "`open_gate` (`src/gate.py:12`)"."""
    is_one_of_several: bool
    """Its citation gives further lines too."""
    words: str
    """Those of its sentence."""
    old_text: str | None = None


def cited_lines(cover: Cover) -> list[CitedLines]:
    found = []
    for number, citation in enumerate(cover.citations):
        for reference in citation.reading.references:
            if cites_code(cover, citation, reference) and cover.in_focus((citation.start, citation.end)):
                found.append(_with_symbols(cover, number, reference, cover.cited.lead(reference).sources[0]))
    return _with_history(cover, found) if found else []


def cites_code(cover: Cover, citation: Citation, reference: Reference) -> bool:
    """Lines that come with a quote are checked by the quote."""
    if not reference.locator.lines or citation.reading.quotes or not citation.anchors:
        return False
    sources = cover.cited.lead(reference).sources
    return len(sources) == 1 and sources[0].format is CODE


def _with_symbols(cover: Cover, number: int, reference: Reference, source: Source) -> CitedLines:
    page, citation = cover.page, cover.citations[number]
    anchor = citation.anchors[0]
    start, end = cover.cited.sentence(anchor)
    others = cover.markers_in((start, end))
    since = max((one[1] for one in others if one[1] <= anchor[0]), default=start)
    named = _symbols_in(page, (start, end))
    own = [(span, symbol) for span, symbol in named if since <= span[0] < anchor[1]]
    adjacent = None
    if own and len(citation.reading.references) == 1:
        span, last = own[-1]
        if span[0] >= anchor[0] or _ADJACENT.fullmatch(page.text, span[1], anchor[0]):
            adjacent = last
    is_one_of_several = len(citation.reading.references) > 1 or len(reference.locator.lines) > 1
    symbols = [symbol for _, symbol in named]
    return CitedLines(
        number=number,
        reference=reference,
        source=source,
        symbols=symbols,
        own=[symbol for _, symbol in own],
        adjacent=adjacent,
        is_one_of_several=is_one_of_several,
        words=page.plain((start, end), others),
    )


def _symbols_in(page: Page, span: Span) -> list[tuple[Span, Symbol]]:
    spans = [
        (one.start, one.end) for one in page.verbatim if one.kind == "code" and span[0] <= one.start < span[1]
    ]
    named = [(at, symbol_in(page.text[at[0] : at[1]].strip("` "))) for at in spans]
    for link in page.links:
        if span[0] <= link.start < span[1] and link.fragment.startswith("L"):
            symbol = symbol_in(link.text)
            if symbol and symbol.is_plainly_code:
                named.append(((link.start, link.end), symbol))
    return sorted((at, symbol) for at, symbol in named if symbol)


def _with_history(cover: Cover, found: list[CitedLines]) -> list[CitedLines]:
    history = cover.view.history(cover.page.path)
    if history is None:
        return found
    wanted = {}
    for at, one in enumerate(found):
        file = Path(os.path.normpath(cover.view.vault.root / one.source.path))
        commit = history.commit_of(_as_written(cover.page, cover.citations[one.number], one.reference))
        if commit and file.is_relative_to(history.top):
            wanted[at] = (commit, file)
    texts = dict(zip(wanted, history.texts(list(wanted.values())), strict=True))
    return [one._replace(old_text=texts.get(at)) for at, one in enumerate(found)]


def _as_written(page: Page, citation: Citation, reference: Reference) -> str:
    """Return the citation with the words before it, which tell it from another of the same lines."""
    end = citation.on_page(reference.locator.lines_at or reference.at)[1]
    start = citation.on_page(reference.at)[0]
    before = page.text[max(page.frontmatter.body_start, start - _CONTEXT) : start]
    # The numbers of a citation before it may have been moved since.
    before = re.split(r"[:#]L?\d[\dL,–-]*", before)[-1]
    return " ".join(f"{before}{page.text[start : end + 1]}".split())
