"""Pick, from all that a judge has read, the sentences that a person would point at."""

from collections.abc import Collection

from vault_adapter.errors import UnreadableError
from vault_adapter.sources.cache import Sources
from vault_audit.citations import places
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.result import Passage

_MOST_SENTENCES = 4
_WORTH_A_SENTENCE = 0.15
"""The share of a claim's words, rare ones counting for more, that a further sentence must add."""
_WORTH_AN_ITEM = 0.06
"""A claim often sums up a list, with a word or two from each item."""
_LONGEST_LIST = 600


def pick(sources: Sources, passage: Passage, claim: Collection[str]) -> Passage:
    """Cut a passage down to what bears on a claim, which is given by its terms."""
    try:
        source = sources.read(passage.source)
    except UnreadableError:
        return passage
    document = Document.of_source(source)
    hits = document.index.best(claim, within=passage.place.spans) if passage.place.spans else []
    if not hits:
        return passage
    read = [sentence for span in passage.place.spans for sentence in document.within(span)]
    chosen = _covering(hits[0].sentence, read, document.index.weights(claim))
    for sentence in list(chosen):
        chosen += _needed_with(document, sentence, chosen, claim)
    chosen.sort(key=lambda sentence: sentence.start)
    return places.passage_at(source, [sentence.span for sentence in chosen], _joined(chosen))


def _covering(best: Sentence, read: list[Sentence], weights: dict[str, float]) -> list[Sentence]:
    """Add to the best sentence each other one that holds a good part of what the claim says besides."""
    chosen = [best]
    left = set(weights) - best.terms

    def gain(sentence: Sentence) -> float:
        is_in_same_list = sentence.kind in ("item", "row") and sentence.group == best.group
        needed = _WORTH_AN_ITEM if is_in_same_list else _WORTH_A_SENTENCE
        return sum(weights[term] for term in left & sentence.terms) / needed

    # The heading is shown above the passage in any case.
    if best.heading:
        left -= best.heading.terms
    others = [sentence for sentence in read if sentence.kind != "heading"]
    while others and len(chosen) < _MOST_SENTENCES:
        sentence = max(others, key=gain)
        if gain(sentence) < 1:
            break
        chosen.append(sentence)
        left -= sentence.terms
    return chosen


def _needed_with(
    document: Document, sentence: Sentence, chosen: list[Sentence], claim: Collection[str]
) -> list[Sentence]:
    """Return what a sentence says nothing without: the text that it leads to, or what it refers back to."""
    if sentence.introduces or sentence.kind == "heading":
        following = _following(document, sentence)
        return [] if any(one in chosen for one in following) else following
    before = sentence.before
    if before and sentence.refers_back and before not in chosen and not before.terms.isdisjoint(claim):
        return [before]
    return []


def _following(document: Document, sentence: Sentence) -> list[Sentence]:
    """Return the list, table or paragraph that follows, as far as it is short."""
    following: list[Sentence] = []
    one = document.after(sentence)
    while one and one.kind != "heading":
        if following and (one.group != following[0].group or one.end - following[0].start > _LONGEST_LIST):
            break
        if not one.block.header:
            following.append(one)
        one = document.after(one)
    return following


def _joined(sentences: list[Sentence]) -> str:
    text, last = "", None
    for sentence in sentences:
        if last and sentence.number > last.number + 1:
            text += " …"
        if last:
            text += " " if sentence.block is last.block else "\n"
        text += sentence.statement
        last = sentence
    return text
