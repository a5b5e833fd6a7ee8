"""What the model reads: a passage and a claim, with a mark on each word that says where else it stands.

The marks tell the model what code knows and a short passage cannot show, such as that a word of the claim
is nowhere in the whole source. The adapter was trained on them, so a change here needs a new adapter.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vault_audit.core.text.terms import terms

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")


class Mark(IntEnum):
    NONE = 0
    PASSAGE_SHARED = 1
    PASSAGE_ONLY = 2
    CONTEXT_SHARED = 3
    CONTEXT_ONLY = 4
    CLAIM_SHARED = 5
    CLAIM_COMMON = 6
    """A word such as "not" or "the" that the passage lacks."""
    CLAIM_ELSEWHERE = 7
    """The source has the word, but the passage does not."""
    CLAIM_ABSENT = 8


class MarkedWord(NamedTuple):
    start: int
    end: int
    mark: Mark


class Pair(NamedTuple):
    passage: str
    claim: str
    context: str = ""
    """What the claim hangs on, such as its heading. It is read before the claim, and needs no support."""
    elsewhere: tuple[str, ...] = ()
    """The claim's terms that the whole source has."""


class Scores(NamedTuple):
    """The chances of the four labels add up to 1."""

    entail: float
    neutral: float
    contradict: float
    commentary: float = 0
    faults: Sequence[tuple[int, int, float]] | None = None
    """Spans of the claim, each with its chance of being at fault. A model without an adapter gives none."""

    @property
    def backing(self) -> float:
        """How sure the model is that the passage backs the claim, and that none of its words is at fault."""
        if self.faults is None:
            return self.entail
        return self.entail * (1 - self._worst_fault)

    @property
    def doubt(self) -> float:
        """How sure it is that the claim is false, and of a word that makes it so."""
        if self.faults is None:
            return self.neutral + self.contradict
        return (self.neutral + self.contradict) * self._worst_fault

    @property
    def _worst_fault(self) -> float:
        return max((chance for _, _, chance in self.faults or ()), default=0)

    @property
    def is_clear(self) -> bool:
        """Whether it is sure of a pass, or so far from both a pass and a flag that more text cannot help."""
        return self.doubt < 0.25 and not 0.5 < self.backing < 0.95

    def mean_with(self, other: "Scores") -> "Scores":
        faults = self.faults
        if faults is not None and other.faults is not None:
            halves: dict[tuple[int, int], float] = defaultdict(float)
            for start, end, chance in (*faults, *other.faults):
                halves[start, end] += chance / 2
            faults = [(start, end, chance) for (start, end), chance in halves.items()]
        return Scores(
            entail=(self.entail + other.entail) / 2,
            neutral=(self.neutral + other.neutral) / 2,
            contradict=(self.contradict + other.contradict) / 2,
            commentary=(self.commentary + other.commentary) / 2,
            faults=faults,
        )


class Encoded(NamedTuple):
    ids: list[int]
    marks: list[int]
    asked: list[int]
    """The places of the first token and of the claim's tokens."""
    spans: list[tuple[int, int]]
    """Where each of the claim's tokens stands in the claim."""


def tokenizer_in(folder: Path) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a note is text.
    return tokenizer


def encode(pair: Pair, tokenizer: "Tokenizer") -> Encoded:
    context = f"{pair.context} " if pair.context else ""
    in_passage, on_page = _forms(pair.passage), _forms(context + pair.claim)
    marked = [
        _marks(pair.passage, on_page, Mark.PASSAGE_SHARED, Mark.PASSAGE_ONLY),
        _marks(context, in_passage, Mark.CONTEXT_SHARED, Mark.CONTEXT_ONLY) + _claim_marks(pair),
    ]
    tokens = tokenizer.encode(pair.passage, context + pair.claim)
    encoded = Encoded(tokens.ids, marks=[], asked=[0], spans=[])
    for place, (text, (start, end)) in enumerate(zip(tokens.sequence_ids, tokens.offsets, strict=True)):
        if text is None:
            encoded.marks.append(Mark.NONE)
            continue
        encoded.marks.append(max(marked[text][start:end], default=Mark.NONE))
        if text == 1 and end > len(context):
            encoded.asked.append(place)
            encoded.spans.append((max(0, start - len(context)), end - len(context)))
    return encoded


def claim_words(pair: Pair) -> Iterator[MarkedWord]:
    in_passage = _forms(pair.passage)
    for word in _WORD.finditer(pair.claim):
        own = terms(word[0])
        if _form(word[0]) in in_passage:
            mark = Mark.CLAIM_SHARED
        elif not own:
            mark = Mark.CLAIM_COMMON
        elif all(term in pair.elsewhere for term in own):
            mark = Mark.CLAIM_ELSEWHERE
        else:
            mark = Mark.CLAIM_ABSENT
        yield MarkedWord(word.start(), word.end(), mark)


def _claim_marks(pair: Pair) -> list[Mark]:
    marks = [Mark.NONE] * len(pair.claim)
    for start, end, mark in claim_words(pair):
        marks[start:end] = [mark] * (end - start)
    return marks


def _marks(text: str, others: Container[str], shared: Mark, alone: Mark) -> list[Mark]:
    """Return a mark for each character."""
    marks = [Mark.NONE] * len(text)
    for word in _WORD.finditer(text):
        mark = shared if _form(word[0]) in others else alone
        marks[word.start() : word.end()] = [mark] * len(word[0])
    return marks


def _forms(text: str) -> set[str]:
    return {_form(word) for word in _WORD.findall(text)}


def _form(word: str) -> str:
    return " ".join(terms(word)) or word.lower()
