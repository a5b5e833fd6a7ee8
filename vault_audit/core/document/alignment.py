"""Lay a claim beside a sentence of its source, word by word, and see what is left over."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from vault_adapter.markdown.ranges import Span
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.text.telling_words import Word

_LEAST_IN_COMMON = 0.45
LONGEST = 1500
"""Characters up to which a sentence is aligned."""


class Leftover(NamedTuple):
    """Words that one side has in place of the other's. Either side may have none."""

    mine: Sequence[Word]
    theirs: Sequence[Word]
    shared_before: int
    shared_after: int
    """How many words the two have in common just before it, and just after it."""
    after: int
    their_after: int
    """Where the last shared word before it ends, in the claim and in the source's sentence."""
    next_word: Span
    their_next_word: Span
    """The first shared word after it, if there is one."""

    @property
    def is_first(self) -> bool:
        return not self.shared_before

    @property
    def is_last(self) -> bool:
        return not self.shared_after

    @property
    def is_pinned(self) -> bool:
        """Whether enough is shared around it to show that the two sides speak of the same thing."""
        return self.shared_before + self.shared_after >= 3

    @property
    def size(self) -> int:
        return max(len(self.mine), len(self.theirs))

    @property
    def marked(self) -> Span:
        """The claim's words to point at: its own, or else the one before which the source has more."""
        return self.my_span if self.mine else self.next_word

    @property
    def my_span(self) -> Span:
        return (self.mine[0].start, self.mine[-1].end) if self.mine else (self.after, self.after)

    @property
    def their_span(self) -> Span:
        return (
            (self.theirs[0].start, self.theirs[-1].end)
            if self.theirs
            else (self.their_after, self.their_after)
        )


class Alignment(NamedTuple):
    leftovers: list[Leftover]
    """The places where the two differ, in order."""
    shared: int
    likeness: float
    """The share of the claim's words that the source's sentence has in the same order."""


def align(claim: Sentence, passage: Sentence) -> Alignment:
    """Two sentences that have few words in common are not aligned at all."""
    if max(claim.end - claim.start, passage.end - passage.start) > LONGEST:
        return Alignment([], 0, 0)
    if claim.text.rstrip(".") == passage.text.rstrip("."):
        return Alignment([], len(claim.text.split()) + len(claim.terms), 1)
    if len(claim.terms & passage.terms) < _LEAST_IN_COMMON * len(claim.terms):
        return Alignment([], 0, 0)
    mine, theirs = claim.words, passage.words
    matcher = SequenceMatcher(
        None, [word.key for word in mine], [word.key for word in theirs], autojunk=False
    )
    steps = matcher.get_opcodes()
    sizes = [0, *(stop - first for _, first, stop, _, _ in steps), 0]
    found = []
    for number, (kind, first, stop, their_first, their_stop) in enumerate(steps):
        if kind != "equal":
            leftover = Leftover(
                mine=mine[first:stop],
                theirs=theirs[their_first:their_stop],
                shared_before=sizes[number],
                shared_after=sizes[number + 2],
                after=_span_at(mine, first - 1)[1],
                their_after=_span_at(theirs, their_first - 1)[1],
                next_word=_span_at(mine, stop),
                their_next_word=_span_at(theirs, their_stop),
            )
            found.append(leftover)
    shared = len(mine) - sum(len(one.mine) for one in found)
    return Alignment(found, shared, shared / max(len(mine), 1))


def _span_at(words: Sequence[Word], number: int) -> Span:
    return (words[number].start, words[number].end) if 0 <= number < len(words) else (0, 0)
