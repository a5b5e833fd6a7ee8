"""Find dead anchors and broken markup in Markdown and HTML."""

import re
from collections.abc import Iterator

from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import cell_spans
from vault_audit.core.finding import Finding
from vault_audit.facts.codes import ANCHOR_DEAD, MARKUP_BROKEN
from vault_audit.facts.document import Draft
from vault_audit.facts.html_blocks import Html
from vault_audit.gates.anchors import Anchors

_UNCLOSED_LINK = re.compile(r"\[[^\[\]\n]{1,200}\]\(https?://[^\s()]*+(?: [^()\n]*+)?$", re.M)


def check_markup(document: Draft) -> Iterator[Finding]:
    """Report dead anchors and broken markup, at the lines of the file."""
    if document.kind == "markdown":
        yield from _markdown(document.page, document.cut)
    elif document.kind == "html":
        tags = Html(document.text)
        yield from (MARKUP_BROKEN.at(line, f"<{tag}> is never closed.") for line, tag in tags.unclosed)
        yield from (MARKUP_BROKEN.at(line, f"</{tag}> closes nothing.") for line, tag in tags.stray)
        yield from (_dead(line, name) for line, name in tags.fragment_links if name not in tags.anchors)


def _markdown(page: Page, cut: Document) -> Iterator[Finding]:
    anchors = Anchors(page)
    for link in page.links:
        if (
            link.fragment
            and not (link.external or link.target)
            and link.fragment != "top"
            and link.fragment not in anchors
        ):
            yield _dead(page.line_of(link.start), link.fragment, (link.start, link.end))
    for block in page.blocks:
        text = page.text[block.start : block.end].strip()
        if block.kind == "code" and text.startswith(("```", "~~~")) and not text[3:].endswith(text[:3]):
            yield MARKUP_BROKEN.at(page.line_of(block.start), "This code fence is never closed.")
    for match in _UNCLOSED_LINK.finditer(page.prose):
        yield MARKUP_BROKEN.at(
            page.line_of(match.start()),
            "This link has no closing bracket.",
            claim=match[0][:200],
            span=match.span(),
        )
    for head, *rows in cut.tables():
        width = len(cell_spans(page.prose, head.span))
        for row in rows:
            if any(page.prose[start:end].strip() for start, end in cell_spans(page.prose, row.span)[width:]):
                message = f"This row has more cells than its table's {width}, and the rest are not shown."
                yield MARKUP_BROKEN.at(
                    page.line_of(row.start), message, claim=page.text[row.start : row.end][:200]
                )
                break


def _dead(line: int, name: str, span: Span | None = None) -> Finding:
    return ANCHOR_DEAD.at(line, f"The document has no place called `#{name}`.", claim=f"#{name}", span=span)
