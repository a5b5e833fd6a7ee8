"""Find the marks of "this is mine" that an agent has added. Only the owner can answer for a claim."""

from collections.abc import Iterable
from typing import NamedTuple

from vault_adapter.markdown.own_marks import OwnMark, own_marks
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.parse import parse_page
from vault_adapter.markdown.prose import blank
from vault_workflows.workspace.workspace import Workspace


class NewMark(NamedTuple):
    path: str
    line: int
    extent: str


def new_marks(page: Page, earlier: Iterable[Page]) -> list[OwnMark]:
    """Return the marks that no earlier text of a page had. One on a reworded sentence is new."""
    known = {name for before in earlier for name in _names(before)}
    return [mark for mark, name in zip(own_marks(page), _names(page), strict=True) if name not in known]


def without(ws: Workspace, page: Page, marks: Iterable[OwnMark]) -> Page:
    """Empty these marks' comments, so that every other offset stays."""
    inside = []
    for start, end in (mark.span for mark in marks):
        at = page.text[start:end].lower().index("mine")
        inside.append((start + at, start + at + len("mine")))
    return parse_page(page.path, blank(page.text, inside), page.encoding, ws.vault.link_style)


def _names(page: Page) -> list[tuple[str, str]]:
    """Name each mark by what it is on, wherever its lines have moved."""
    from vault_audit.core.document.document import Document

    marks = own_marks(page)
    document = Document.of_page(page) if marks else None
    names: list[tuple[str, str]] = []
    for mark in marks:
        words = ""
        if mark.extent == "sentence" and document:
            sentence = document.sentence_at(mark.covers[0])
            words = sentence.text if sentence else ""
        elif mark.extent == "section" and (heading := page.heading_above(mark.span[0])):
            words = heading.text
        names.append((mark.extent, words))
    return names
