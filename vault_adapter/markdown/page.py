"""A parsed page. Offsets index `Page.text`; lines count from 1, as `sed` counts them."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from vault_adapter.files.read import Encoding
from vault_adapter.markdown.frontmatter import Frontmatter
from vault_adapter.markdown.prose import hide_markup, mask, one_line
from vault_adapter.markdown.ranges import Range, Span

BlockKind = Literal["paragraph", "item", "row", "heading", "code", "html", "footnote"]
_FENCE = re.compile("````*")


class Block(NamedTuple):
    """A leaf of the page: a paragraph, a list item's own text, a table row, a footnote's definition..."""

    kind: BlockKind
    start: int
    end: int
    quoted: bool = False
    """It stands in a block quote or a callout."""
    info: str = ""
    """A code block's language."""
    depth: int = 0
    """How many list items it stands in: 1 for an item of an outermost list."""
    header: bool = False
    """It is the header row of a table."""
    callout: str = ""
    """The type of the nearest callout around it, in lower case."""


class BlockQuote(NamedTuple):
    start: int
    end: int
    depth: int
    """1 for an outermost block quote."""
    callout: str
    """Its own callout type, or that of the nearest callout around it."""


class Heading(NamedTuple):
    level: int
    text: str
    start: int
    end: int


class Link(NamedTuple):
    """A link to something in the vault, or to a URL (`external`)."""

    target: str
    """Without alias, fragment or percent escapes. Empty for a link into the same page."""
    fragment: str
    """What follows `#`: a heading, or `^block`."""
    text: str
    start: int
    end: int
    embed: bool = False
    external: bool = False
    text_start: int = 0
    """Where `text` is written. 0 for a link in a vault's own style."""
    label: str = ""
    """The label of a reference-style link, as in `[text][label]`."""

    @property
    def span(self) -> Span:
        return self.start, self.end


class Footnote(NamedTuple):
    """A definition `[^label]: body`, or an inline `^[body]`, whose label is empty."""

    label: str
    start: int
    end: int
    body_start: int
    body_end: int

    @property
    def span(self) -> Span:
        return self.start, self.end


class Marker(NamedTuple):
    """A reference `[^label]`."""

    label: str
    start: int
    end: int

    @property
    def span(self) -> Span:
        return self.start, self.end


class Verbatim(NamedTuple):
    """Inline text that is not prose, delimiters included."""

    kind: Literal["code", "math", "display-math", "comment"]
    start: int
    end: int

    @property
    def span(self) -> Span:
        return self.start, self.end


@dataclass(frozen=True, eq=False)
class Page:
    """Pages compare by identity, so that one can key a cache."""

    path: str
    """Relative to the vault's root, with forward slashes."""
    text: str
    """The whole file without its byte order mark. Line ends are the file's own."""
    encoding: Encoding
    frontmatter: Frontmatter
    prose: str
    """`text` with frontmatter, code, maths and comments turned to spaces; offsets and lines agree."""
    blocks: tuple[Block, ...]
    headings: tuple[Heading, ...]
    links: tuple[Link, ...]
    footnotes: tuple[Footnote, ...]
    """Definitions and inline footnotes, in text order."""
    markers: tuple[Marker, ...]
    verbatim: tuple[Verbatim, ...]
    block_quotes: tuple[BlockQuote, ...]
    emphasis: tuple[Span, ...]
    """The delimiters of emphasis."""

    @cached_property
    def masked(self) -> str:
        """`prose` with links (their text too), URLs, tags, markers and inline footnotes turned to spaces."""
        return mask(self.prose, [*(link.span for link in self.links), *self._notes()])

    def plain(self, span: Span, without: Sequence[Span] = ()) -> str:
        """Return the words in `span` as a reader sees them, on one line, leaving out the spans `without`."""
        return one_line(self.shown, span, without)

    def _notes(self) -> list[Span]:
        return [marker.span for marker in self.markers] + [
            note.span for note in self.footnotes if not note.label
        ]

    @cached_property
    def shown(self) -> str:
        """`text` with each character of markup turned to `prose.HIDDEN`; offsets agree."""
        text, markup = self.text, list(self.emphasis)
        for start, end in self._notes():
            markup.append(
                (start - (text[start - 1 : start] == " " and not text[end : end + 1].isalnum()), end)
            )
        for link in self.links:
            start, end, inside = link.start, link.end, link.text_start
            if inside and text[start] != "<":
                # The `markdown` link style has a second pair of brackets: [[slug](pages/slug.md)].
                wrapped = text[start - 1 : start] == "[" and text[end - 1 : end + 1] == ")]"
                markup += (start - wrapped, inside), (inside + len(link.text), end + wrapped)
        for kind, start, end in self.verbatim:
            if kind == "code":
                width = end - start - len(text[start:end].lstrip("`"))
                markup += (start, start + width), (end - width, end)
            elif kind == "comment":
                markup.append((start, end))
        if "```" in text:
            for block in self.blocks:
                if block.kind == "code":
                    markup += [fence.span() for fence in _FENCE.finditer(text, block.start, block.end)]
        return hide_markup(text, self.prose, markup)

    @property
    def slug(self) -> str:
        return PurePosixPath(self.path).stem

    @property
    def title(self) -> str:
        first = next((heading.text for heading in self.headings if heading.level == 1), "")
        return self.frontmatter.text("title") or first or self.slug

    @property
    def newline(self) -> str:
        """The line end to write: that of the first line."""
        return "\r\n" if self.text[: self.text.find("\n") + 1].endswith("\r\n") else "\n"

    @cached_property
    def sha(self) -> str:
        """SHA-256 of the file's bytes."""
        return hashlib.sha256(self.encoding.encode(self.text)).hexdigest()

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate([len(line) + 1 for line in self.text.split("\n")[:-1]])]

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def range_of(self, span: Span) -> Range:
        starts, first, last = self.line_starts, self.line_of(span[0]), self.line_of(span[1])
        return Range(first, span[0] - starts[first - 1] + 1, last, span[1] - starts[last - 1] + 1)

    def line_span(self, line: int) -> Span:
        """Return the offsets of a line's text, without the space around it."""
        starts = self.line_starts
        line = min(max(line, 1), len(starts))
        start = starts[line - 1]
        written = self.text[start : starts[line] if line < len(starts) else None].rstrip()
        return start + len(written) - len(written.lstrip()), start + len(written)

    def block_at(self, offset: int) -> Block | None:
        index = bisect_right(self.blocks, offset, key=lambda block: block.start) - 1
        return self.blocks[index] if index >= 0 and offset < self.blocks[index].end else None

    def heading_above(self, offset: int) -> Heading | None:
        index = bisect_right(self.headings, offset, key=lambda heading: heading.start) - 1
        return self.headings[index] if index >= 0 else None
