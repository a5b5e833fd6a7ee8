"""What each citation syntax is given while a page is searched for citations."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from link_styles.style import LinkStyle
from vault_adapter.citations.citekeys import HasKey, key_groups, linked_key
from vault_adapter.citations.footnote_grammar import read_footnote
from vault_adapter.citations.locator import NOWHERE
from vault_adapter.citations.model import Citation, CitationBody
from vault_adapter.citations.target import Target
from vault_adapter.citations.target_syntax import Mention, mention_of
from vault_adapter.markdown.page import Link, Page
from vault_adapter.markdown.prose import blank
from vault_adapter.patterns import lazy

LinkKind = Literal["source-folder", "source", "note", "file", "missing"]
"""Where a link leads. A `source` lies outside the folders kept for sources, as a web clipping does."""

_QUOTED_LINE = lazy(r"(?<=\n)[ \t>]+")
_LONGEST_CACHED = 300
# A wiki repeats the same few `^[file.md]` tens of thousands of times.
_read_cached = lru_cache(maxsize=4096)(read_footnote)


class Surroundings(NamedTuple):
    """What the syntaxes need to know about the vault around a page. The defaults describe an empty vault."""

    style: LinkStyle | None = None
    is_wiki: bool = False
    """A page may stand for a source, which it names."""
    link_kind: Callable[[str], LinkKind] = lambda _: "missing"
    has_key: HasKey = lambda _: None
    work: Callable[[str], Target] = lambda written: Target("work", written)
    """Make the target for some authors and a year."""
    is_known: Callable[[Target], bool] = lambda _: False
    """Whether a work or a file of code is one that the vault has, or should have."""


class Scan:
    """One search of one page."""

    def __init__(self, page: Page, vault: Surroundings) -> None:
        self.page, self.vault = page, vault
        self.found: list[Citation] = []

    def add(self, citation: Citation) -> None:
        self.found.append(citation)
        if citation.syntax not in ("footnote", "inline-footnote"):
            for start, end in (*citation.anchors, *citation.extent):
                self._taken[start:end] = b"\1" * (end - start)

    def is_free(self, offset: int) -> bool:
        """Tell whether `offset` is outside every footnote and every citation found so far."""
        return not self._taken[offset]

    def text(self, start: int, end: int) -> str:
        """Return a stretch of the page, with spaces for the `>` that begin its later lines."""
        text = self.page.text[start:end]
        return blank(text, [lead.span() for lead in _QUOTED_LINE.finditer(text)]) if "\n" in text else text

    def read(
        self, start: int, end: int, *, inline: bool = False, known: tuple[Mention, ...] = ()
    ) -> CitationBody | None:
        """Read a stretch of the page by the footnote grammar. Offsets in the result count from `start`."""
        body = self.text(start, end)
        if "[" in body or "@" in body:
            known += self._mentions(start, end)
        read = _read_cached if len(body) < _LONGEST_CACHED else read_footnote
        return read(body, self.vault.style, inline, known)

    def links(self, start: int, end: int) -> tuple[Link, ...]:
        """Return the links that begin in a stretch of the page."""
        first, last = (bisect_left(self._link_starts, offset) for offset in (start, end))
        return self.page.links[first:last]

    def key_of(self, link: Link) -> str:
        """Return the key that `[[@key]]` cites. A note of that name, as for a person, is no unknown key."""
        key = "" if link.external else linked_key(link.target)
        known = self.vault.has_key(key) if key else None
        return key if known or (known is False and self.vault.link_kind(link.target) == "missing") else ""

    def _mentions(self, start: int, end: int) -> tuple[Mention, ...]:
        """Find the targets that need more than the text itself: keys, and links defined elsewhere."""
        found = []
        for link in self.links(start, end):
            first, last = link.start - start, min(link.end, end) - start
            if key := self.key_of(link):
                found.append(Mention(first, last, Target("citekey", key), NOWHERE, last))
            elif link.label or "[" in link.text:
                address = f"{link.target}#{link.fragment}" if link.fragment else link.target
                found += filter(None, [mention_of(address, first, last)])
        groups = key_groups(self.page.prose[start:end], self.vault.has_key)
        return (*found, *(key for group in groups for key in group.keys))

    @cached_property
    def _link_starts(self) -> list[int]:
        return [link.start for link in self.page.links]

    @cached_property
    def _taken(self) -> bytearray:
        taken = bytearray(len(self.page.text) + 1)
        for note in self.page.footnotes:
            taken[note.start : note.end] = b"\1" * (note.end - note.start)
        return taken


class Syntax(NamedTuple):
    """One way of citing."""

    guard: Callable[[Page], object]
    """A cheap test. `find` runs only on a page for which it gives something true."""
    find: Callable[[Scan], Iterable[Citation]]
