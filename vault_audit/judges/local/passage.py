"""Chooses the few sentences of a claim's sources that the model reads, and makes its pair of them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from vault_adapter.formats.source import Source
from vault_adapter.formats.text import MARKDOWN
from vault_adapter.patterns import lazy
from vault_audit.core.document.document import Document
from vault_audit.core.document.search import overlaps
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.document.stance import context_of
from vault_audit.core.text.terms import terms
from vault_audit.judges.local.pair import Pair
from vault_audit.judges.protocols import Excerpt, SupportQuestion

_WINDOW = 800
_DENSE = lazy("[\u3040-\u9fff\uac00-\ud7af]")
"""A character of Chinese, Japanese or Korean says about as much as three letters."""
_LONGEST_CONTEXT = 140
_CANDIDATES = 24
_WORTH = {"heading": 0.5, "code": 0.7}
_AROUND = 0.6
"""What a term is worth that stands only in a sentence's heading or lead-in."""
_ON_PAGE = 0.3
"""What a term is worth that stands only in the claim's heading or lead-in."""
_REPEAT = 0.3
"""What a term is still worth once the passage holds it."""
_NEARBY = 1.4
"""How much a sentence gains by being in one paragraph or list with a chosen one, or next to it."""


class Extent(NamedTuple):
    least: int
    most: int
    """Characters of passage. A claim may have as many more as it has itself."""
    least_gain: float
    """The share of the claim that a further sentence must add."""


SHORT, WIDE = Extent(240, 330, 0.14), Extent(450, 650, 0.04)


class Line(NamedTuple):
    excerpt: Excerpt
    sentence: Sentence

    @property
    def document(self) -> Document:
        return Document.of_source(self.excerpt.source)


def excerpts_of(question: SupportQuestion) -> tuple[Excerpt, ...]:
    if question.excerpts:
        return question.excerpts
    return (excerpt_of_text(question.evidence),)


@lru_cache(maxsize=8)
def excerpt_of_text(text: str) -> Excerpt:
    """Make a source of text that is none. The last few are kept, since many claims ask about one text."""
    return Excerpt(Source("", MARKDOWN, "", text), ((0, len(text)),))


def context_for(question: SupportQuestion) -> str:
    """Return what the claim hangs on: its heading, and its lead-in or the sentence that it refers to."""
    parts = []
    if question.heading:
        parts.append(question.heading[:_LONGEST_CONTEXT].rstrip(":") + ":")
    refers_back = any(one.refers_back for one in Document.of_text(question.claim).sentences[:1])
    if question.before and (refers_back or question.before.endswith((":", "："))):
        parts.append(question.before[-_LONGEST_CONTEXT:])
    return " ".join(parts)


def choose(claim: str, context: str, excerpts: Sequence[Excerpt], extent: Extent = SHORT) -> list[Line]:
    """Return the sentences that best cover the claim's rare words, the nearest first."""
    candidates, weights = _search(claim, context, excerpts)
    enough = extent.least_gain * sum(weights.values())
    room = extent.most + _length(claim)
    chosen: list[Line] = []
    while candidates:
        line = max(candidates, key=lambda one: _gain(one, weights, chosen))
        candidates.remove(line)
        if chosen and _gain(line, weights, chosen) < enough:
            break
        added = [one for one in (line, *_leans_on(line, weights, is_first=not chosen)) if one not in chosen]
        if chosen and _size([*chosen, *added]) > room:
            continue
        chosen += added
        for term in weights:
            if any(term in one.sentence.terms for one in added):
                weights[term] *= _REPEAT
    # What follows a short passage is often the rest of its list, or the words that qualify it.
    if chosen:
        for line in _neighbours(chosen[0]):
            if line not in chosen and _size(chosen) < extent.least and _size([*chosen, line]) <= room:
                chosen.append(line)
    return chosen


def windows(excerpts: Sequence[Excerpt]) -> Iterator[list[Line]]:
    """Cut all that is cited into runs of sentences."""
    window: list[Line] = []
    for excerpt in excerpts:
        for sentence in Document.of_source(excerpt.source).index.sentences:
            if overlaps(sentence, excerpt.spans):
                window.append(Line(excerpt, sentence))
            if _size(window) >= _WINDOW:
                yield window
                window = []
    if window:
        yield window


def pair_of(claim: str, context: str, lines: Sequence[Line], excerpts: Sequence[Excerpt]) -> Pair:
    """Join the sentences in the source's order, with an ellipsis where some are left out."""
    texts = []
    last = None
    for excerpt, sentence in sorted(lines, key=lambda one: (one.excerpt.source.path, one.sentence.number)):
        if last and last != (excerpt.source, sentence.number - 1):
            texts.append("…")
        text = sentence.statement.rstrip("\u200b ")
        if text[-1:].isalnum():
            text += ":" if sentence.kind == "heading" else "."
        texts.append(text)
        last = excerpt.source, sentence.number
    indexes = [Document.of_source(excerpt.source).index for excerpt in excerpts]
    elsewhere = sorted({term for term in terms(claim) if any(term in index for index in indexes)})
    return Pair(" ".join(texts), claim, context, tuple(elsewhere))


def _search(claim: str, context: str, excerpts: Sequence[Excerpt]) -> tuple[list[Line], dict[str, float]]:
    """Return the sentences worth weighing, and the weight of each term that some source has."""
    own = set(terms(claim))
    query = own.union(terms(context))
    candidates: list[Line] = []
    weights: dict[str, float] = {}
    for excerpt in excerpts:
        index = Document.of_source(excerpt.source).index
        hits = index.best(own, _CANDIDATES, excerpt.spans) + index.best(query, _CANDIDATES, excerpt.spans)
        candidates += dict.fromkeys(Line(excerpt, hit.sentence) for hit in hits)
        for term, weight in index.weights(query).items():
            if term in index:
                weights.setdefault(term, weight if term in own else weight * _ON_PAGE)
    return candidates, weights


def _gain(line: Line, weights: dict[str, float], chosen: Sequence[Line]) -> float:
    sentence = line.sentence
    around = {term for one in _around(line) for term in one.terms}
    gain = 0.0
    for term, weight in weights.items():
        if term in sentence.terms:
            gain += weight
        elif term in around:
            gain += weight * _AROUND
    if any(_is_near(line, other) for other in chosen):
        gain *= _NEARBY
    worth = _WORTH["heading"] if sentence.block.header else _WORTH.get(sentence.kind, 1)
    return gain * worth / (1 + len(sentence.text) / 1500)


def _is_near(line: Line, other: Line) -> bool:
    one, two = line.sentence, other.sentence
    if line.excerpt.source is not other.excerpt.source:
        return False
    return one.group == two.group or one.lead_in is two or abs(one.number - two.number) == 1


def _around(line: Line) -> list[Sentence]:
    around = [context_of(line.document, line.sentence)]
    if line.sentence.kind != "heading":
        around.append(line.sentence.heading)
    return [one for one in around if one]


def _leans_on(line: Line, weights: dict[str, float], *, is_first: bool) -> list[Line]:
    """The nearest sentence always has its heading and lead-in. Others have those that bear on the claim."""
    return [Line(line.excerpt, one) for one in _around(line) if is_first or not one.terms.isdisjoint(weights)]


def _neighbours(line: Line) -> list[Line]:
    every, number = line.document.sentences, line.sentence.number
    heading = line.sentence if line.sentence.kind == "heading" else line.sentence.heading
    near = [every[at] for at in (number + 1, number - 1, number + 2, number + 3) if 0 <= at < len(every)]
    return [
        Line(line.excerpt, one)
        for one in near
        if one.heading is heading and one.kind != "heading" and not one.block.header
        if overlaps(one, line.excerpt.spans)
    ]


def _size(lines: Sequence[Line]) -> int:
    return sum(_length(line.sentence.statement) for line in lines)


def _length(text: str) -> int:
    return len(text) + 2 * len(_DENSE.findall(text))
