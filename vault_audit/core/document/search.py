"""Find the sentences that share a query's rare words. Every audit uses this search."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from vault_adapter.markdown.ranges import Span
from vault_audit.core.document.sentence import Sentence

_WORTH = {"heading": 0.5, "code": 0.7}
"""A heading repeats a claim's words and says nothing, and code seldom says what prose does."""
_AROUND = 0.5
"""What a term is worth that stands only in a sentence's heading or lead-in."""
_RERANKED = 4
_REPEAT = 0.35
"""What a term is still worth once the evidence holds it: it marks a sentence as being on the subject."""


class Hit(NamedTuple):
    sentence: Sentence
    share: float
    """How much of the query it holds, from 0 to 1, with rare terms counting for more."""
    rank: float
    """What hits are ordered by. It also counts the words around the sentence, and prefers prose."""


class SentenceIndex:
    """A query is a collection of terms, such as `Sentence.terms` or what `terms` gives."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self._holders: dict[str, list[int]] = {}
        for number, sentence in enumerate(sentences):
            for term in sentence.terms:
                self._holders.setdefault(term, []).append(number)
        size = len(sentences) + 4
        self._rarity = {term: math.log(1 + size / len(holders)) for term, holders in self._holders.items()}
        self._rarest = math.log(1 + size)

    def __contains__(self, term: str) -> bool:
        return term in self._holders

    def weights(self, query: Collection[str]) -> dict[str, float]:
        """Weigh the query's terms by their rarity in this text. The weights add up to 1."""
        rarity = {term: self._rarity.get(term, self._rarest) for term in sorted(query)}
        total = sum(rarity.values())
        return {term: weight / total for term, weight in rarity.items()}

    def best(self, query: Collection[str], limit: int = 1, within: Sequence[Span] = ()) -> list[Hit]:
        """Return the sentences that share most with the query, best first."""
        weights = self.weights(query)
        shares = self._shares(weights, within)
        hits: list[Hit] = []
        for number in sorted(shares, key=shares.__getitem__, reverse=True)[: limit + _RERANKED]:
            if len(hits) >= limit and shares[number] < hits[limit - 1].share * 0.6:
                break
            sentence = self.sentences[number]
            hits.append(Hit(sentence, min(shares[number], 1.0), _rank(sentence, shares[number], weights)))
        hits.sort(key=lambda hit: (-hit.rank, hit.sentence.start))
        return hits[:limit]

    def covering(
        self, query: Collection[str], limit: int = 7, size: int = 900, within: Sequence[Span] = ()
    ) -> list[Sentence]:
        """Return sentences, at most `size` characters in all, that together cover the query."""
        weights = self.weights(query)
        shares = self._shares(weights, within)
        left = heapq.nlargest(200, shares, key=shares.__getitem__)
        chosen: list[int] = []

        def gain(number: int) -> float:
            sentence = self.sentences[number]
            # A neighbour often names the subject, or carries on the thought.
            beside = 1.3 if number - 1 in chosen or number + 1 in chosen else 1
            held = sum(weight for term, weight in weights.items() if term in sentence.terms)
            return beside * held * _WORTH.get(sentence.kind, 1) / math.pow(200 + len(sentence.text), 0.25)

        while len(chosen) < limit:
            left = [number for number in left if len(self.sentences[number].text) <= size]
            if not left:
                break
            number = max(left, key=gain)
            left.remove(number)
            sentence = self.sentences[number]
            # A fragment may only repeat what is chosen. A full sentence may differ by just a "not".
            is_fragment = not sentence.text.endswith((".", "。"))
            if is_fragment and any(sentence.terms <= self.sentences[other].terms for other in chosen):
                continue
            chosen.append(number)
            size -= len(sentence.text)
            for term in sentence.terms.intersection(weights):
                weights[term] *= _REPEAT
        return [self.sentences[number] for number in sorted(chosen)]

    def _shares(self, weights: dict[str, float], within: Sequence[Span]) -> dict[int, float]:
        shares: dict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            for number in self._holders.get(term, ()):
                shares[number] += weight
        if not within:
            return shares
        return {number: share for number, share in shares.items() if overlaps(self.sentences[number], within)}


def overlaps(sentence: Sentence, spans: Sequence[Span]) -> bool:
    return any(start < sentence.end and sentence.start < end for start, end in spans)


def _rank(sentence: Sentence, share: float, weights: dict[str, float]) -> float:
    if around := weights.keys() & sentence.terms_around:
        # An exact sum does not depend on the order of a set.
        share += _AROUND * math.fsum(map(weights.__getitem__, around))
    worth = _WORTH["heading"] if sentence.block.header else _WORTH.get(sentence.kind, 1)
    # Of two that hold the same words, the one with fewer others is the nearer.
    return share * worth - len(sentence.terms) / 1000
