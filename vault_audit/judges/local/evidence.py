"""Chooses the sentences of a claim's sources that the local model reads."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, groupby

from vault_adapter.formats.source import Source
from vault_adapter.formats.text import MARKDOWN
from vault_audit.core.document.document import Document
from vault_audit.core.text.passages import PassageIndex
from vault_audit.judges.local.source_sentences import Sentence, sentences_of
from vault_audit.judges.protocols import Excerpt, SupportQuestion

_MOST_SOURCES = 4


class Evidence:
    """The sentences of what a claim cites, indexed for many claims. Methods name them by their numbers."""

    def __init__(self, excerpts: Sequence[Excerpt]) -> None:
        self.excerpts = excerpts
        self.sentences = list(dict.fromkeys(one for excerpt in excerpts for one in _within(excerpt)))
        self.text = "\n".join(sentence.text for sentence in self.sentences)
        self._starts = [0, *accumulate(len(sentence.text) + 1 for sentence in self.sentences)]
        self._numbers = {(one.source, one.span): number for number, one in enumerate(self.sentences)}

    @cached_property
    def index(self) -> PassageIndex:
        spans = [(at, at + len(one.text)) for at, one in zip(self._starts, self.sentences, strict=False)]
        return PassageIndex(self.text, spans)

    @cached_property
    def amounts(self) -> Document:
        return Document.of_text("\n".join(excerpt.text for excerpt in self.excerpts))

    def nearest(self, claim: str, limit: int) -> list[tuple[int, float]]:
        """Return the sentences that share most with the claim, best first, each with that share."""
        return [(self._number_at(found.start), found.score) for found in self.index.best(claim, limit)]

    def choose(self, claim: str, size: int) -> list[int]:
        """Return sentences, about `size` characters in all, that cover the claim's words, in their order."""
        if len(self.text) <= size:
            return list(range(len(self.sentences)))
        chosen = {self._number_at(found.start) for found in self.index.covering(claim, 2 + size // 160, size)}
        chosen.update(number for number, _ in self.nearest(claim, 1))
        return self.with_context(chosen)

    def windows(self, size: int) -> list[list[int]]:
        """Cut all the sentences into runs of about `size` characters."""
        return [
            list(run) for _, run in groupby(range(len(self.sentences)), lambda n: self._starts[n] // size)
        ]

    def with_context(self, numbers: set[int]) -> list[int]:
        """Add the lead-in of each list item and the subject of each pronoun."""
        return sorted(numbers.union(n for n in map(self.leans_on, numbers) if n is not None))

    def leans_on(self, number: int) -> int | None:
        sentence = self.sentences[number]
        return self._numbers.get((sentence.source, sentence.leans_on)) if sentence.leans_on else None

    def best_of_each_source(self, claim: str) -> list[int]:
        best: dict[Source, int] = {}
        for number, _ in self.nearest(claim, 200) if len(self.excerpts) > 1 else ():
            best.setdefault(self.sentences[number].source, number)
        return list(best.values())[:_MOST_SOURCES]

    def premise(self, numbers: Sequence[int]) -> str:
        """Join sentences into the text that the model reads."""
        texts = (self.sentences[number].text for number in numbers)
        return " ".join(f"{text}." if text[-1].isalnum() else text for text in texts)

    def passage(self, numbers: Sequence[int]) -> Excerpt:
        """Return where these sentences stand, leaving out any that are not in the source of the first."""
        source = self.sentences[numbers[0]].source
        spans = (self.sentences[number].span for number in numbers if self.sentences[number].source is source)
        return Excerpt(source, tuple(sorted(spans)))

    def _number_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1


def evidence_of(question: SupportQuestion) -> Evidence:
    """Return the indexed evidence of a question. The last few are kept, since claims share their sources."""
    return _of_excerpts(question.excerpts) if question.excerpts else _of_text(question.evidence)


@lru_cache(maxsize=8)
def _of_excerpts(excerpts: tuple[Excerpt, ...]) -> Evidence:
    return Evidence(excerpts)


@lru_cache(maxsize=8)
def _of_text(text: str) -> Evidence:
    return Evidence([Excerpt(Source("", MARKDOWN, "", text), ((0, len(text)),))])


def _within(excerpt: Excerpt) -> Iterator[Sentence]:
    """Yield the sentences that the excerpt holds, in whole or in part."""
    every = sentences_of(excerpt.source)
    for start, end in excerpt.spans:
        first = bisect_right(every, start, key=lambda one: one.span[1])
        yield from every[first : bisect_left(every, end, key=lambda one: one.span[0])]
