"""The registry of citation syntaxes, and the search of a page with all of them."""

from collections.abc import Sequence

from vault_adapter.citations.model import Citation
from vault_adapter.citations.reference_lists import numbering
from vault_adapter.citations.scan import Scan, Surroundings
from vault_adapter.citations.syntaxes import (
    author_year,
    block_quotes,
    code_lines,
    footnotes,
    ibid,
    links,
    numbered,
    pandoc,
    source_notes,
)
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span

__all__ = ["Citation", "citations_of", "not_claims"]

SYNTAXES = (
    footnotes.SYNTAX,
    source_notes.SYNTAX,
    numbered.SYNTAX,
    block_quotes.SYNTAX,
    code_lines.SYNTAX,
    links.SYNTAX,
    pandoc.SYNTAX,
    author_year.SYNTAX,
    ibid.SYNTAX,
)
"""Where two could read the same text, the earlier one does."""


def citations_of(page: Page, vault: Surroundings) -> list[Citation]:
    """Find a page's citations, in text order. A footnote that only explains is not a citation."""
    scan = Scan(page, vault)
    for syntax in SYNTAXES:
        if syntax.guard(page):
            for citation in syntax.find(scan):
                scan.add(citation)
    return sorted(scan.found, key=lambda citation: citation.start)


def not_claims(page: Page, citations: Sequence[Citation]) -> list[Span]:
    """Return the prose that belongs to citations, in text order: reference lists and carried quotes."""
    spans = [span for citation in citations for span in citation.extent]
    lists, markers = numbering(page)
    if markers:
        spans += [(entry.start, entry.end) for one in lists for entry in one.entries.values()]
        spans += [(one.start, one.end) for one in lists if one.title]
    return sorted(set(spans))
