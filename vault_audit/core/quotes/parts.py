"""Cut a quote at its ellipses and editorial insertions."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.text.tokens import Token, tokens_of

_ELLIPSIS = r"[\[(<（]\s?(?:\.{3}|…+|\. \. \.)\s?[\])>）]|\.{3,}|…+|⋯+|(?:\. ){2,}\."
# A letter in brackets only changes case, as in `[T]he`. A longer one takes its whole word with it.
_LETTER = r"[^\W\d_\u0e00-\U0010ffff]"
_INSERTION = (
    rf"(?<![\w\[])(?!\[\w\]\w){_LETTER}*\[(?!\^)[^\[\]\n]{{0,200}}\](?![(\]]){_LETTER}*"
    r"|\[(?:[^\[\]\n]{2,200}|[\u3040-\u9fff])\](?![(\]])"
)
_CUTS = lazy(rf"(?P<ellipsis>{_ELLIPSIS})|{_INSERTION}")
_ELLIPSES = lazy(rf"(?P<ellipsis>{_ELLIPSIS})")


class Part(NamedTuple):
    """A run of words that must stand in the source as they are."""

    text: str
    inserted: str
    """What the writer put in brackets before it."""
    elided: bool
    """An ellipsis stands before it."""
    shift: int
    """What to add to an offset in `text` to get its offset in the quote."""

    def span_of(self, tokens: Sequence[Token]) -> Span:
        """Return where tokens of `text` are in the quote."""
        return (self.shift + tokens[0].start, self.shift + tokens[-1].end) if tokens else (0, 0)


class Parts(NamedTuple):
    parts: tuple[Part, ...]
    closing: str
    """An insertion after the last part."""


@lru_cache(maxsize=8)
def parts_of(quote: str, *, insertions: bool = True) -> Parts:
    """Cut the quote. Without `insertions`, brackets are taken to be the source's own."""
    parts, done = [], 0
    inserted, elided = "", False
    for cut in [*(_CUTS if insertions and "[" in quote else _ELLIPSES).finditer(quote), None]:
        text = quote[done : cut.start() if cut else len(quote)]
        if tokens_of(text, raw=True):
            # The leading mark keeps the start of a quote from being read as that of a list or a block quote.
            parts.append(Part(f"\0{text}", inserted, elided, done - 1))
            inserted, elided = "", False
        if cut:
            done = cut.end()
            elided = elided or bool(cut["ellipsis"])
            inserted += "" if cut["ellipsis"] else f" {cut[0]}"
    return Parts(tuple(parts), inserted)
