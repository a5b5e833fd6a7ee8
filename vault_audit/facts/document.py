"""Turn any file or download into the Markdown that the deep checks read and show to reviewers."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from link_styles.style import LinkStyle
from vault_adapter.errors import CitewatchError
from vault_adapter.files.read import MB, PAGE_LIMIT, decode
from vault_adapter.formats.html.reader import HTML
from vault_adapter.formats.registry import read_source
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.parse import parse_page
from vault_audit.core.document.document import Document
from vault_audit.core.finding import Finding
from vault_audit.core.sections import Section, sections_of
from vault_audit.core.text.words import any_of
from vault_audit.facts.html_blocks import Html

Kind = Literal["markdown", "html", "text", "pdf"]

_EDIT_RECORD = re.compile(rf"\W*{any_of('edit_records')}\W*", re.I)
_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)


@dataclass(frozen=True)
class Draft:
    name: str
    """A path in the vault, an absolute path, or a URL."""
    kind: Kind
    data: bytes
    page: Page
    """The text as Markdown. Only a Markdown file keeps its own offsets."""
    places: tuple[int, ...] = ()
    """For each line of `page`, the file's line or the PDF's page. Empty where the lines agree."""

    @property
    def sha(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def place_of(self, line: int) -> int:
        return self.places[min(max(line, 1), len(self.places)) - 1] if self.places else line

    def with_range(self, finding: Finding) -> Finding:
        """Give a finding its range, if the document is a page. In other files only its line is known."""
        return finding.on(self.page) if self.kind == "markdown" else finding._replace(span=None)

    @cached_property
    def sections(self) -> list[Section]:
        """Those that are reviewed: all but the records of edits."""
        return [s for s in sections_of(self.page) if not any(map(_EDIT_RECORD.fullmatch, s.trail[-3:]))]

    @cached_property
    def cut(self) -> Document:
        return Document.of_page(self.page)

    @cached_property
    def frozen(self) -> str:
        """`page.text` with frontmatter, comments and changelogs turned to spaces, so that offsets agree."""
        text = self.page.text
        shown = list(re.sub(r"[^\n]", " ", text))
        for section in self.sections:
            shown[section.start : section.end] = text[section.start : section.end]
        for span in self.page.verbatim:
            if span.kind == "comment":
                shown[span.start : span.end] = re.sub(r"[^\n]", " ", text[span.start : span.end])
        return "".join(shown)

    @property
    def shown(self) -> str:
        """All that a reviewer sees of it."""
        lines = "\n".join(line.rstrip() for line in self.frozen.split("\n"))
        return re.sub(r"\n{3,}", "\n\n", lines).strip("\n")

    @property
    def markup(self) -> str:
        """An HTML file's own markup, less its comments. Other kinds show theirs in `shown`."""
        return _HTML_COMMENT.sub("", self.text) if self.kind == "html" else ""

    @cached_property
    def text(self) -> str:
        """The file's own text, or that of a PDF's pages."""
        as_saved = self.kind in ("html", "text")
        return (
            decode(self.data, self.name, stray_zeros=True, html=self.kind == "html")[0]
            if as_saved
            else self.page.text
        )

    @property
    def word_count(self) -> int:
        return sum(any(map(str.isalnum, word)) for word in self.frozen.split())

    @property
    def headings(self) -> list[str]:
        return [section.title for section in self.sections if section.heading]


def read_document(name: str, path: str, data: bytes, style: LinkStyle | None = None) -> Draft:
    """Read a document. `path` has the suffix that tells its kind, and is where its links start from."""
    source = read_source(path, data)
    if source.has_pages and not source.has_text:
        raise CitewatchError(f"{name} is a scan, with no text to check.", "Run it through OCR first.")
    if len(source.text.strip()) > PAGE_LIMIT:
        raise CitewatchError(f"{name} holds over {PAGE_LIMIT // MB} MB of text.", "Check a part of it.")
    if source.is_markdown:
        return Draft(name, "markdown", data, parse_page(path, *decode(data, name), style))
    if source.format is HTML:
        rows = list(_markdown_lines(Html(decode(data, name, stray_zeros=True, html=True)[0])))
        page = parse_page(path, "\n".join(row for _, row in rows))
        return Draft(name, "html", data, page, tuple(line for line, _ in rows))
    # Markdown would take an indented line for code, and a first line of dashes for frontmatter.
    page = parse_page(path, re.sub(r"^[^\S\n]+|\A---", "", source.text, flags=re.M))
    if not source.has_pages:
        lines = tuple(map(source.line_of, source.line_starts)) if source.line_marks else ()
        return Draft(name, "text", data, page, lines)
    pages = (source.page_at(start) for start in source.line_starts)
    return Draft(name, "pdf", data, page, tuple(found.number if found else 1 for found in pages))


def _markdown_lines(html: Html) -> Iterator[tuple[int, str]]:
    in_table = False
    for line, block in html.blocks:
        row = block.startswith("| ")
        if not (block.startswith("- ") or (row and in_table)):
            yield line, ""
        yield line, block
        if row and not in_table:
            yield line, "|---" * (block.count("|") - 1) + "|"
        in_table = row
