"""Finds the sentences of a text that share a query's rare words. Every audit uses this search."""

import heapq
import math
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from vault_audit.core.text.sentences import pieces, sentences
from vault_audit.core.text.terms import terms

_REPEAT = 0.35
"""What a term is still worth once the evidence holds it: it marks a sentence as being on the subject."""


class Passage(NamedTuple):
    start: int
    end: int
    text: str
    """`text[start:end]` of the text that was searched."""
    score: float
    """The share of the query's terms that it holds, from 0 to 1, with rare terms counting for more."""


def best_passages(query: str, text: str, limit: int = 3, *, context: int = 0) -> list[Passage]:
    """Return the passages that share most with `query`, best first, with `context` neighbours a side."""
    return index_of(text).best(query, limit, context)


def covering_passages(query: str, text: str, limit: int = 7, size: int = 900) -> list[Passage]:
    """Return passages, at most `size` characters in all, that together cover `query`, in text order."""
    return index_of(text).covering(query, limit, size)


class PassageIndex:
    """A text cut into passages, for many queries."""

    def __init__(self, text: str, spans: list[tuple[int, int]] | None = None) -> None:
        """Index `text`. A caller that has cut it into passages already gives their `spans`."""
        self.text = text
        self.spans = spans or [piece for span in sentences(text) for piece in pieces(text, *span)]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, (start, end) in enumerate(self.spans):
            for term in set(terms(text[start:end])):
                self._holders[term].append(number)

    def __contains__(self, term: str) -> bool:
        return term in self._holders

    def weights(self, query: str) -> dict[str, float]:
        """Weigh the query's terms by their rarity in this text. The weights add up to 1."""
        rarity = {
            term: math.log(1 + (len(self.spans) + 4) / max(1, len(self._holders.get(term, ()))))
            for term in terms(query)
        }
        total = sum(rarity.values())
        return {term: weight / total for term, weight in rarity.items()}

    def best(self, query: str, limit: int, context: int = 0) -> list[Passage]:
        scores = self._scores(self.weights(query))
        passages = []
        taken: set[int] = set()
        for number in heapq.nlargest(limit * (2 * context + 1), scores, key=lambda n: (scores[n], -n)):
            if number not in taken:
                around = range(max(0, number - context), min(len(self.spans), number + context + 1))
                free = [n for n in around if n not in taken]
                taken.update(free)
                passages.append(self._passage(free[0], free[-1], scores[number]))
        return passages[:limit]

    def covering(self, query: str, limit: int, size: int) -> list[Passage]:
        weights = self.weights(query)
        scores = self._scores(weights)
        chosen: list[int] = []
        seen: list[set[str]] = []
        left = set(heapq.nlargest(200, scores, key=lambda n: (scores[n], -n)))
        while len(chosen) < limit and (left := {n for n in left if self._length(n) <= size}):
            gains = self._scores(weights)
            for number in chosen:  # A neighbour often names the subject, or carries on the thought.
                for neighbour in (number - 1, number + 1):
                    gains[neighbour] *= 1.3
            number = max(left, key=lambda n: (gains[n] / (200 + self._length(n)) ** 0.25, -n))
            left.remove(number)
            held = set(terms(self.text[slice(*self.spans[number])]))
            if self._is_repeat(number, held, seen):
                continue
            seen.append(held)
            chosen.append(number)
            size -= self._length(number)
            for term in weights.keys() & held:
                weights[term] *= _REPEAT
        return [self._passage(number, number, scores[number]) for number in sorted(chosen)]

    def _is_repeat(self, number: int, held: set[str], seen: list[set[str]]) -> bool:
        """Tell whether a fragment repeats a chosen passage. A full sentence may differ by just a "not"."""
        return self.text[self.spans[number][1] - 1] not in ".。" and any(held <= earlier for earlier in seen)

    def _scores(self, weights: dict[str, float]) -> dict[int, float]:
        scores: dict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            for number in self._holders.get(term, ()):
                scores[number] += weight
        return scores

    def _length(self, number: int) -> int:
        start, end = self.spans[number]
        return end - start

    def _passage(self, first: int, last: int, score: float) -> Passage:
        start, end = self.spans[first][0], self.spans[last][1]
        return Passage(start, end, self.text[start:end], min(1.0, score))


def index_of(text: str) -> PassageIndex:
    """Return the text's index. The last few are kept, unless they would weigh on an idle daemon."""
    return _kept_index(text) if len(text) < 300_000 else PassageIndex(text)


_kept_index = lru_cache(maxsize=6)(PassageIndex)
