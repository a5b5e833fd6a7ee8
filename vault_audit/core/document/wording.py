"""A document's characters, and the ways in which a stretch of them is read."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from vault_adapter.markdown.page import Page
from vault_adapter.markdown.prose import blank
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.text.markup import without_markup
from vault_audit.core.text.sentences import NOTE
from vault_audit.core.text.stray_digits import without_stray_digits

_MARKERS = lazy(f"{NOTE}+")
_ADDRESS = lazy(r"https?://[^\s\0<>]*[^\s\0<>.,;:!?)\]\"'”’*_]")
_BROKEN_WORD = lazy(r"(?<=[a-z])[-\u00ad]\n(?=[a-z])")


class Wording:
    """Every offset is that of the text which it was made from."""

    def __init__(self, text: str, page: Page | None = None, markers: Sequence[Span] = ()) -> None:
        """`page` is the text parsed, if it is Markdown. `markers` are the citation markers in it."""
        self.page = page
        if page:
            text = blank(text, [(one.start, one.end) for one in page.verbatim if one.kind == "comment"])
        self.text = blank(text, markers, NOTE)
        """With its comments turned to spaces, and its markers to NOTE."""

    def plain(self, span: Span, without: Sequence[Span] = ()) -> str:
        """Return the words in `span` as a reader sees them, on one line."""
        if self.page:
            return self.page.plain(span, [*without, *self.markers_in(span)])
        return " ".join(_BROKEN_WORD.sub("", self.text[span[0] : span[1]]).split())

    def visible(self, span: Span, *, is_code: bool = False) -> str:
        """Return `span` with markup, markers and addresses turned to NULs, so that offsets hold."""
        text = without_stray_digits(self.text[span[0] : span[1]].replace(NOTE, "\0"))
        if is_code:
            return text
        return _ADDRESS.sub(lambda address: "\0" * len(address[0]), without_markup(text))

    def unlinked(self, span: Span) -> str:
        """Return `span` with links, code, maths and markers turned to spaces."""
        start, end = span
        masked = self.page.masked if self.page else self.text
        return blank(masked[start:end], [(a - start, b - start) for a, b in self.markers_in(span)])

    def markers_in(self, span: Span) -> list[Span]:
        if self.text.find(NOTE, *span) < 0:
            return []
        return [run.span() for run in _MARKERS.finditer(self.text, *span)]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]
