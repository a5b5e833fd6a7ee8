"""Search the tokens of a stretch of text for a run of words."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.quotes.spelling import Words, differences
from vault_audit.core.text.markup import BRACKETED, RAISED
from vault_audit.core.text.polarity import NEGATING_PREFIXES
from vault_audit.core.text.tokens import Token, is_unspaced, tokens_of, tokens_of_visible

_GOES_ON = lazy(
    r"(?<=\d)/\d|(?<=\b[A-Z])(?:\\?#|\+\+)(?!\w)|(?<=[a-zA-Z])/(?:s|sec|min|h|hr|d|day|kg|g|m?[lL]|d[lL]|m[2²]?)\b"
    r"|-(?:free|less)\b"
)
"""What a quote must not stop short of: the rest of `3/4`, `C#`, `km/h` or `sugar-free`."""
_AT_LIGATURE = lazy(r"(?<=f[fil])|f[fil]")
_THOUSANDS = lazy(r"(?<![\d.])([1-9]\d{0,2})\.(?=\d{3}(?![\d.]))")


class TokenIndex:
    """Offsets count from the start of `text`. `visible` is that text without its markup, unless `raw`."""

    def __init__(self, text: str, visible: str, raw: bool) -> None:
        self.text, self.visible = text, visible
        self.tokens = tokens_of(text, raw=True) if raw else tokens_of_visible(visible)
        keys = [comparable(token) for token in self.tokens]
        self._flat = "".join(keys)
        self._offsets = [0, *accumulate(map(len, keys))]

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for at, token in enumerate(self.tokens):
            found[token.key].append(at)
        return dict(found)

    def between(self, start: int, end: int) -> tuple[int, int]:
        """Return the numbers of the tokens that begin from offset `start` up to `end`."""
        first, stop = (bisect_left(self.tokens, at, key=lambda token: token.start) for at in (start, end))
        return first, stop

    def places(self, quote: "TokenIndex", loose: bool) -> Iterator[Span]:
        """Find where the words of `quote` stand. `loose` is for a PDF, whose spaces are guesswork."""
        needle, offsets = quote._flat, self._offsets
        at = self._flat.find(needle) if needle else -1
        while at >= 0:
            first, stop = bisect_left(offsets, at), bisect_left(offsets, at + len(needle))
            if offsets[first] == at and offsets[stop] == at + len(needle):
                start, end = self.tokens[first].start, self.tokens[stop - 1].end
                if (
                    self._is_whole(first, stop, loose)
                    and self._agrees(quote, first, stop, loose)
                    and _brackets(quote.text) <= _brackets(self.text[max(start - 40, 0) : end + 40])
                ):
                    yield start, end
            at = self._flat.find(needle, at + 1)

    def cuts_a_figure(self, span: Span) -> bool:
        for edge in span:
            at = bisect_right(self.tokens, edge, key=lambda token: token.start) - 1
            if at >= 0 and self.tokens[at].is_figure and self.tokens[at].start < edge < self.tokens[at].end:
                return True
        return False

    def _is_whole(self, first: int, stop: int, loose: bool) -> bool:
        """Tell whether the run keeps whole a word such as `B12` or `non-toxic`, and the `<` of a figure."""
        tokens = self.tokens
        if _GOES_ON.match(self.text, tokens[stop - 1].end):
            return False
        if first and tokens[first].glued:
            before = tokens[first - 1]
            if before.key in NEGATING_PREFIXES and self.text[before.end : before.end + 1] in "-‐‑":
                return False
            if before.end == tokens[first].start and before.key in ("<", ">", "≤", "≥", "-", "/"):
                return not tokens[first].is_figure
        return loose or not any(self._joins(at) for at in (first, stop) if 0 < at < len(tokens))

    def _joins(self, at: int) -> bool:
        pair = self.tokens[at - 1 : at + 1]
        # A raised number before a whole word opens a note, unlike that of ¹⁴C.
        if self.visible[pair[0].start] in RAISED and len(pair[1].key) > 2:
            return False
        kinds = {token.kind for token in pair}
        return (
            pair[0].end == pair[1].start and kinds == {"word", "digits"} and not any(map(is_unspaced, pair))
        )

    def _agrees(self, quote: "TokenIndex", first: int, stop: int, loose: bool) -> bool:
        """Tell whether two runs with the same letters part their words alike and mean the same."""
        quoted = dict(zip(quote._offsets, quote.tokens, strict=False))
        found = {self._offsets[at] - self._offsets[first]: self.tokens[at] for at in range(first, stop)}
        for at in () if loose else quoted.keys() ^ found.keys():
            # Text that was taken from a PDF may have spaces around a ligature.
            if not (quoted.get(at) or found[at]).glued and not _AT_LIGATURE.match(quote._flat, at):
                return False
        shared = [at for at in found if at in quoted]
        mine, theirs = [quoted[at] for at in shared], [found[at] for at in shared]
        return not any(differences(Words(quote.visible, mine), Words(self.visible, theirs)))


def comparable(token: Token) -> str:
    """Return what must be equal in two tokens. `differences` then decides whether `1.200` is 1200."""
    if not token.is_figure:
        return token.key.replace("×", "x")
    return "\1" + (_THOUSANDS.sub(r"\1", token.key) if "." in token.key else token.key) + "\2"


def _brackets(text: str) -> set[tuple[str, ...]]:
    """List each `[12]`. A quote may leave one out, but not add or change one, since it may be an index."""
    return {tuple(re.findall(r"\d+", found)) for found in re.findall(BRACKETED, text)}
