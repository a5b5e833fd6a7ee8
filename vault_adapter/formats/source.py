"""The text of a source, with the lines, pages, times and headings by which it is cited."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar, cast

from vault_adapter.errors import UnreadableError
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy

T = TypeVar("T")

HOLE = "\ufffc"
"""What stands in a source's text for anything that the document shows and its reader cannot render."""
REFERENCE = f"[{HOLE}]"
"""A mark that refers to another work. What it shows is not known, but a quote may pass over it."""

_HEADING = lazy(
    r"\A---\n(?s:.*?)\n---$|^(?:(?P<fence>```|~~~)|(?P<hashes>#{1,6})[ \t]+(?P<title>.*)"
    r"|(?<![^\n]\n)(?P<above>[^\s>|*+-].*)\n(?P<rule>=+|--+)[ \t]*$)",
    re.MULTILINE,
)
_SPEAKER = lazy(
    r"^[ \t>*_\[-]*(?P<name>[^\W\d_a-z][\w.'’-]*(?: [^\W_][\w.'’()-]*){0,3})"
    r"(?:[*_\]]*(?: *[(\[]\d+:[\d:]+[)\]])?[*_]*(?::[*_]*(?=\s)|：)|[*_]* +[(\[]?\d+:[\d:]+[)\]]? *$)",
    re.MULTILINE,
)


def has_hole(text: str) -> bool:
    return HOLE in text.replace(REFERENCE, "")


class NoTextError(UnreadableError):
    """The cited file is there, but its text cannot be had. The citation is then unchecked, and not wrong."""


class File(NamedTuple):
    """What a reader is given."""

    data: bytes
    read_other: Callable[[str], bytes | None]
    """It gives the bytes of the file at another path, or None if that is absent or may not be read."""


class Format(NamedTuple):
    """A kind of source file: how to recognise it, how to read it, and how it is cited."""

    name: str
    suffixes: tuple[str, ...]
    read: "Callable[[Source, File], Source]"
    """It completes a `Source`, which has the decoded text unless `binary`."""
    signature: re.Pattern[bytes] | None = None
    """How such a file begins, so that it is recognised under another suffix."""
    binary: bool = False
    lines: bool = True
    """A range of the file's lines means something."""
    pages: bool = False
    times: bool = False
    """All of it is timed speech. A text file may turn out to have times too."""
    slow: bool = False
    """Its text takes long to extract, and is worth keeping on the disk."""
    render: Callable[[str], str] | None = None
    """It turns words that were copied from the file as written into words as `text` has them."""
    hash_headings: bool = False
    """Its headings stay in the text, written as Markdown writes them."""


class PdfPage(NamedTuple):
    number: int
    """The physical page, from 1. Blank pages count."""
    label: str
    """What the PDF calls it, such as `iii` or `101`. Empty where it has no labels."""
    start: int
    end: int


class Cue(NamedTuple):
    """The text from `start` on is spoken at `seconds`."""

    start: int
    seconds: float


class Section(NamedTuple):
    start: int
    title: str
    level: int


class LineMark(NamedTuple):
    """The text from `start` to the next mark is written on this line of the file."""

    start: int
    line: int


class Place(NamedTuple):
    """Where some words stand in a source."""

    label: str
    """As a citation would give it, such as `L3-4`, `p.2` or `[12:30]`."""
    lines: tuple[int, int] | None = None
    """The first and the last, where the source has lines."""
    page: int | None = None
    """The physical page, where the source has pages."""
    spans: tuple[Span, ...] = ()
    """The exact offsets in `Source.text`: one for each sentence, or for each part of a quote."""


@dataclass(frozen=True, eq=False)
class Source:
    """Offsets index `text`. Sources compare by identity, so that one can key a weak cache."""

    path: str
    """Relative to the vault's root. It begins with `../` for a file under a source root."""
    format: Format
    sha: str
    """SHA-256 of the file's bytes."""
    text: str
    """What the document shows, with a `HOLE` for what cannot be rendered. Lines end in a bare line feed.

    Markdown keeps its markup. Other markup is laid out as a paragraph or a table's `| row |` a line, so
    ask `line_of` and `line_span` for the lines of the file.
    """
    unseen: str = ""
    """Text that the file holds and may or may not show. It backs nothing, but excuses what is missed."""
    guesses: tuple[Span, ...] = ()
    """Where the text is the reader's best guess, as the number of a section in a part of a paper is."""
    line_marks: tuple[LineMark, ...] = ()
    """Empty where the lines of `text` are the file's. The last marks the end of both."""
    includes: tuple[str, ...] = ()
    """The paths of the other files that were read for it, or looked for in vain."""
    pages: tuple[PdfPage, ...] = ()
    cues: tuple[Cue, ...] = ()
    """Of captions, and of a text file that is a transcript with times."""
    outline: tuple[Section, ...] = ()
    """The headings, where `text` does not mark them. Use `sections`."""
    guessed_encoding: str = ""
    """The encoding, if it had to be guessed. A quote that is missed may then be there all the same."""
    partial: bool = False
    """It holds only a part of the work, such as a reader's highlights, so that an absence proves nothing."""
    automatic: bool = False
    """A machine wrote the speech down, and may have misheard it."""
    unread_pages: tuple[int, ...] = ()
    """The pages of a PDF that are pictures of text, with no text layer."""
    notes: tuple[Span, ...] = ()
    """What may interrupt a sentence: a PDF's footnotes and margin numbers, a list's labels. Use `asides`."""

    @property
    def is_markdown(self) -> bool:
        return self.format.name == "markdown"

    @property
    def has_pages(self) -> bool:
        """Whether it is typeset in pages, with words broken at line ends and with running heads."""
        return self.format.pages

    @property
    def has_text(self) -> bool:
        """False for a scanned PDF and an empty file."""
        return bool(self.text) and not self.text.isspace()

    @property
    def has_lines(self) -> bool:
        """Whether a line range into it means something."""
        return self.format.lines

    @property
    def is_transcript(self) -> bool:
        return self.format.times or bool(self.cues)

    @cached_property
    def line_starts(self) -> list[int]:
        """Where each line of `text` begins."""
        return [0, *(end.end() for end in re.finditer("\n", self.text))]

    @cached_property
    def line_count(self) -> int:
        if self.line_marks:
            return self.line_marks[-1].line
        return self.text.count("\n") + (bool(self.text) and not self.text.endswith("\n"))

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        """The headings, in order."""
        if not self.format.hash_headings:
            return self.outline
        sections, fenced = [], False
        for match in _HEADING.finditer(self.text):
            fenced ^= bool(match["fence"])
            if not fenced and match["hashes"]:
                sections.append(Section(match.start(), match["title"].strip(" \t#"), len(match["hashes"])))
            elif not fenced and match["rule"]:
                sections.append(Section(match.start(), match["above"].strip(), 1 + ("-" in match["rule"])))
        return tuple(sections)

    @cached_property
    def asides(self) -> list[Span]:
        """What a reader passes over: notes, references, and the name of a speaker who has not changed."""
        spoken = self.format.times or self.format.hash_headings
        names = pairwise(_SPEAKER.finditer(self.text) if spoken else ())
        repeated = [this.span() for last, this in names if last["name"] == this["name"]]
        references = [found.span() for found in re.finditer(re.escape(REFERENCE), self.text)]
        return sorted([*self.notes, *references, *repeated])

    @property
    def is_mostly_unread(self) -> bool:
        """Whether so many of its pages are scans that an absence proves nothing."""
        return len(self.unread_pages) > len(self.pages) / 3

    def derived(self, make: "Callable[[Source], T]") -> T:
        """Work something out from the text once. It is freed with the source, which `Sources` owns."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return cast(T, self._derived[make])

    @cached_property
    def _derived(self) -> dict[object, object]:
        return {}

    def line_of(self, offset: int) -> int:
        """Return the line of the file, as `sed` counts, on which the text at `offset` is written."""
        if self.line_marks:
            index = bisect_right(self.line_marks, offset, key=lambda mark: mark.start) - 1
            return self.line_marks[max(index, 0)].line
        return bisect_right(self.line_starts, offset)

    def line_span(self, first: int, last: int) -> tuple[int, int]:
        """Return the offsets of lines `first` to `last`, both included, cut to the file."""
        if self.line_marks:
            return self._marked_span(first, last)
        starts, size = self.line_starts, len(self.text)
        start = starts[max(first, 1) - 1] if first <= len(starts) else size
        return start, max(start, starts[max(last, 0)] if last < len(starts) else size)

    def lines(self, first: int, last: int) -> str:
        start, end = self.line_span(first, last)
        return self.text[start:end]

    def page_at(self, offset: int) -> PdfPage | None:
        index = bisect_right(self.pages, offset, key=lambda page: page.start) - 1
        return self.pages[index] if index >= 0 else None

    def pages_called(self, name: str) -> tuple[PdfPage, ...]:
        """Return the pages that `p.<name>` may mean: the physical one, and any with that label."""
        name = name.lower()
        return tuple(page for page in self.pages if name in (str(page.number), page.label.lower()))

    def time_at(self, offset: int) -> float | None:
        """Return when the words at `offset` are spoken, in seconds."""
        index = bisect_right(self.cues, offset, key=lambda cue: cue.start) - 1
        return self.cues[max(index, 0)].seconds if self.cues else None

    def time_span(self, first: float, last: float) -> tuple[int, int]:
        """Return the offsets of what is spoken between two times, or of all the text if it has no times."""
        if not self.cues:
            return 0, len(self.text)
        begin = max(bisect_right(self.cues, first, key=lambda cue: cue.seconds) - 1, 0)
        after = max(bisect_right(self.cues, last, key=lambda cue: cue.seconds), begin + 1)
        return self.cues[begin].start, self.cues[after].start if after < len(self.cues) else len(self.text)

    def section_at(self, offset: int) -> Section | None:
        index = bisect_right(self.sections, offset, key=lambda section: section.start) - 1
        return self.sections[index] if index >= 0 else None

    @cached_property
    def _stretches(self) -> list[tuple[int, int, int]]:
        """The line, start and end of each marked stretch, by line. A note or a caption is out of order."""
        return sorted((mark.line, mark.start, after.start) for mark, after in pairwise(self.line_marks))

    def _marked_span(self, first: int, last: int) -> tuple[int, int]:
        begin, stop = bisect_left(self._stretches, (first,)), bisect_left(self._stretches, (last + 1,))
        stretches = self._stretches[begin:stop]
        if stretches:
            return min(start for _, start, _ in stretches), max(end for _, _, end in stretches)
        offset = self._stretches[begin - 1][2] if begin else 0
        return offset, offset
