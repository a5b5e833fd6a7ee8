"""Author and year: `(Stone et al., 2029, p. 3; Reed 2019)` and `Stone and Reed (2029) found`.

Such words cite only if the page's own list of references, a bibliography or a file's name has that work.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from vault_adapter.citations.locator import NOWHERE, bare_pages, locators_in
from vault_adapter.citations.model import Citation, CitationBody, Reference
from vault_adapter.citations.reference_lists import TITLES
from vault_adapter.citations.scan import Scan, Syntax
from vault_adapter.citations.target import Target
from vault_adapter.citations.target_syntax import links_in
from vault_adapter.markdown.page import Block
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy

_NAME = r"(?:(?:van|von|de|der|den) ){0,2}[A-ZÀ-ÞĀ-ŽА-Я][^\W\d_]{1,40}+(?:[-'’][^\W\d_]{2,40}+){0,2}"
_AUTHORS = rf"{_NAME}(?:\set\sal\.?|(?:,\s{_NAME}){{0,5}},?\s(?:&|and)\s{_NAME})?"
_YEAR = r"(?:1[6-9]|20)\d\d[a-z]?"
_PLACE = r"(?:[,:]\s?(?:pp?\.\s?|§\s?)?\d[\d–.-]{0,12})?"
_HAS_YEAR = lazy(r"[ (\n](?:1[6-9]|20)\d\d[a-z]?[)\],;:]")
_BRACKETS = lazy(r"[(\[]([^()\[\]]{4,400})[)\]]")
_WORK = lazy(
    rf"\s*(?:(?:see|cf\.|e\.g\.,?)(?: also)?\s)?"
    rf"(?P<authors>{_AUTHORS}),?\s(?P<year>{_YEAR}){_PLACE}\s*(?:;|$)"
)
_ONLY_YEAR = lazy(rf"(?P<year>{_YEAR}){_PLACE}")
_AUTHORS_BEFORE = lazy(rf"(?<![\w-])(?P<authors>{_AUTHORS})(?:['’]s)?,?\s\Z")
_LIST_TITLE = lazy(rf"(?:\d+\\?\.\ )?{TITLES}", re.I | re.X)
_DOI = lazy(r"\b10\.\d{4,9}/[^\s\"<>]*[^\s\"<>.,;)]")


def _find(scan: Scan) -> Iterator[Citation]:
    page, listed = scan.page, _ListedWorks(scan)
    for brackets in _BRACKETS.finditer(page.masked):
        if not _HAS_YEAR.search(brackets[0]):
            continue
        block = page.block_at(brackets.start())
        if not block or block.kind == "heading" or not scan.is_free(brackets.start()):
            continue
        works, start = _works_at(scan, brackets, block)
        if not works or block in listed.entries:
            continue
        references, extent, is_known = [], [], False
        for authors, year, span in works:
            work = scan.vault.work(f"{' '.join(authors.split())} {year}")
            entry = listed.entry_of(authors, year)
            also = listed.targets(entry) if entry else ()
            is_known = is_known or bool(also) or scan.vault.is_known(work)
            extent += [(entry.start, entry.end)] if entry else []
            references.append(_reference(page.masked, work, also, span))
        if is_known:
            whole = (start, brackets.end())
            reading = CitationBody("bare", tuple(references))
            in_text = start < brackets.start()
            yield Citation("", *whole, 0, reading, (whole,), "author-year", in_text, tuple(extent))


def _works_at(scan: Scan, brackets: re.Match[str], block: Block) -> tuple[list[tuple[str, str, Span]], int]:
    """Return each work's authors, year and span, and where the citation starts."""
    text = scan.page.masked
    start, end = brackets.span(1)
    if year := _ONLY_YEAR.fullmatch(text, start, end):
        named = _AUTHORS_BEFORE.search(text, max(block.start, brackets.start() - 120), brackets.start())
        if not named:
            return [], start
        authors, start = named["authors"], named.start()
        # In "However, Stone and Reed (2029)", the first name is none.
        if "," in authors and not scan.vault.is_known(scan.vault.work(f"{authors} {year['year']}")):
            rest = authors.partition(",")[2].lstrip()
            authors, start = rest, start + len(authors) - len(rest)
        return [(authors, year["year"], (start, end))], start
    works = []
    while start < end:
        work = _WORK.match(text, start, end)
        if not work:
            return [], start
        works.append((work["authors"], work["year"], (work.start("authors"), work.end())))
        start = work.end()
    return works, brackets.start()


def _reference(text: str, work: Target, also: tuple[Target, ...], span: Span) -> Reference:
    after_year = text.index(work.value.rpartition(" ")[2], span[0]) + len(work.value.rpartition(" ")[2])
    start = after_year + (text[after_year] == ":")
    places = bare_pages(text, start, span[1]) or list(locators_in(text, start, span[1]))
    return Reference(work, (span[0], after_year), places[0].locator if places else NOWHERE, span[1], also)


class _ListedWorks:
    """The entries under a page's heading of references."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan

    @cached_property
    def entries(self) -> dict[Block, str]:
        page, found, inside = self._scan.page, {}, False
        for block in page.blocks:
            text = page.text[block.start : min(block.end, block.start + 1000)]
            if block.kind == "heading" or len(text) < 40:
                is_title = bool(_LIST_TITLE.fullmatch(text.strip("#*_: \t\r\n")))
                inside = is_title or (inside and block.kind != "heading")
            if inside and block.kind in ("item", "paragraph"):
                found[block] = text
        return found

    def entry_of(self, authors: str, year: str) -> Block | None:
        first = re.split(r",|\s(?:et\sal|and\s|&)", authors)[0]
        begins = re.compile(rf"[\W\d]*(?:[^\W\d]+\.? ){{0,2}}{re.escape(first)}\b.*?\b{year}\b", re.S)
        fitting = [block for block, text in self.entries.items() if first in text and begins.match(text)]
        return fitting[0] if len(fitting) == 1 else None

    def targets(self, entry: Block) -> tuple[Target, ...]:
        text = self.entries[entry]
        if links := links_in(text, self._scan.vault.style):
            return tuple(link.target for link in links[:4])
        return tuple(Target("url", f"https://doi.org/{doi}") for doi in _DOI.findall(text)[:1])


SYNTAX = Syntax(lambda page: _HAS_YEAR.search(page.prose), _find)
