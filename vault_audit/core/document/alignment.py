"""Lay a claim beside a sentence of its source, word by word, and see what is left over."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from vault_adapter.markdown.ranges import Span
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.text.words import word_set

_FILLERS = word_set("fillers")
_SAME = {"are": "is", "has": "have", "does": "do", "were": "was", "these": "this"}
"""Forms that only agree with their subject."""
LONGEST = 1000
"""Characters up to which a sentence is aligned."""


class Word(NamedTuple):
    key: str
    """What is compared: a token's key, without the s of a plural or a verb."""
    start: int
    end: int
    """Offsets count from the start of its sentence."""
    is_figure: bool


class Leftover(NamedTuple):
    """Words that one side has in place of the other's. Either side may have none."""

    mine: Sequence[Word]
    theirs: Sequence[Word]
    shared_before: int
    shared_after: int
    """How many words the two have in common just before it, and just after it."""
    at: int
    """The offset in the claim at which it stands."""
    is_first: bool
    is_last: bool

    @property
    def my_span(self) -> Span:
        return (self.mine[0].start, self.mine[-1].end) if self.mine else (self.at, self.at)

    @property
    def their_span(self) -> Span:
        return (self.theirs[0].start, self.theirs[-1].end) if self.theirs else (0, 0)


def words_in(sentence: Sentence) -> list[Word]:
    """List a sentence's words, less those that never change its sense."""
    words = []
    for token in sentence.tokens:
        key = _SAME.get(token.key, token.key)
        # The A of "plan A" is no article.
        is_letter = token.key == "a" and token.start > 2 and sentence.written[token.start] == "A"
        if key in _FILLERS and not is_letter:
            continue
        if len(key) > 3 and key.endswith("s") and not key.endswith("ss"):
            key = key[:-1]
        words.append(Word(key, token.start, token.end, token.is_figure))
    return words


def leftovers(mine: Sequence[Word], theirs: Sequence[Word]) -> list[Leftover]:
    """Return the places where a claim's words and a source's differ, in order."""
    my_keys, their_keys = [word.key for word in mine], [word.key for word in theirs]
    if my_keys == their_keys:
        return []
    steps = SequenceMatcher(None, my_keys, their_keys, autojunk=False).get_opcodes()
    sizes = [0, *(stop - first for _, first, stop, _, _ in steps), 0]
    found = []
    for number, (kind, first, stop, their_first, their_stop) in enumerate(steps):
        if kind != "equal":
            found.append(
                Leftover(
                    mine=mine[first:stop],
                    theirs=theirs[their_first:their_stop],
                    shared_before=sizes[number],
                    shared_after=sizes[number + 2],
                    at=mine[first].start if first < len(mine) else mine[-1].end,
                    is_first=number == 0,
                    is_last=number == len(steps) - 1,
                )
            )
    return found
