"""Pick, from all that a judge has read, the sentences that a person would point at."""

from collections.abc import Collection

from vault_adapter.errors import UnreadableError
from vault_adapter.sources.cache import Sources
from vault_audit.citations import places
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.result import Passage
from vault_audit.core.text.terms import terms

_MOST_SENTENCES = 4
_WORTH_A_SENTENCE = 0.15
"""The share of a claim's words, rare ones counting for more, that a further sentence must add."""
_WORTH_A_DETOUR = 0.3
"""Under another heading, a word or two in common is mostly chance."""
_WORTH_AN_ITEM = 0.06
"""A claim often sums up a list, with a word or two from each item."""
_WORTH_A_NEIGHBOUR = 0.1
_CANDIDATES = 4
_ON_TOPIC = 0.2
"""What a sentence gains by having all the words of the claim's topic, in itself or in its heading."""
_LONGEST_LIST = 600
_MOST_COPIED = 10


def pick(sources: Sources, passage: Passage, claim: Collection[str], topic: Collection[str] = ()) -> Passage:
    """Cut a passage down to what bears on a claim, which is given by its terms. `topic` has its headings'."""
    try:
        source = sources.read(passage.source)
    except UnreadableError:
        return passage
    document = Document.of_source(source)
    hits = document.index.best(claim, _CANDIDATES, passage.place.spans) if passage.place.spans else []
    if not hits:
        return passage
    read = [sentence for span in passage.place.spans for sentence in document.within(span)]
    of_topic = document.index.weights(topic)
    best = max(hits, key=lambda hit: hit.rank + _ON_TOPIC * _share_around(hit.sentence, of_topic))
    chosen = _covering(best.sentence, read, document.index.weights(claim))
    for sentence in list(chosen):
        chosen += _needed_with(document, sentence, chosen, claim)
    if source.format.times:
        chosen += _rest_of_speech(best.sentence, read, chosen)
    chosen.sort(key=lambda sentence: sentence.start)
    return places.passage_at(source, [sentence.span for sentence in chosen], _joined(chosen))


def located(sources: Sources, passage: Passage, claim: Collection[str]) -> Passage:
    """Find the sentence to show for lines that were copied from a file as they are written.

    Those may hold frontmatter or a comment. The text is empty if they hold nothing else.
    """
    try:
        source = sources.read(passage.source)
    except UnreadableError:
        return passage._replace(text="")
    copied = set(terms(passage.text))
    hits = Document.of_source(source).index.best(copied, _MOST_COPIED)
    within = [hit.sentence for hit in hits if hit.sentence.terms <= copied]
    if not within:
        return passage._replace(text="")
    best = max(within, key=lambda sentence: len(sentence.terms.intersection(claim)))
    return places.passage_at(source, [best.span], best.statement)


def _share_around(sentence: Sentence, weights: dict[str, float]) -> float:
    held = set(sentence.terms)
    if sentence.heading:
        held |= sentence.heading.terms
    return sum(weights[term] for term in held.intersection(weights))


def _covering(best: Sentence, read: list[Sentence], weights: dict[str, float]) -> list[Sentence]:
    """Add to the best sentence each other one that holds a good part of what the claim says besides."""
    chosen = [best]
    left = set(weights) - best.terms

    def gain(sentence: Sentence) -> float:
        added, needed = left & sentence.terms, _WORTH_A_SENTENCE
        if sentence.kind == "item" and sentence.group == best.group:
            needed = _WORTH_AN_ITEM
        elif sentence.block is best.block:
            needed = _WORTH_A_NEIGHBOUR
        elif len(added) == 1 and abs(sentence.number - best.number) > 1 and sentence.kind != "row":
            return 0
        elif sentence.heading is not best.heading:
            needed = _WORTH_A_DETOUR
        return sum(weights[term] for term in added) / needed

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
        if any(one in chosen for one in following):
            return []
        # A lone line that has nothing of the claim is a label, such as the language of the code below it.
        if len(following) == 1 and following[0].terms.isdisjoint(claim):
            return []
        return following
    before = sentence.before
    lacking = set(claim) - sentence.terms
    if before and sentence.refers_back and before not in chosen and not before.terms.isdisjoint(lacking):
        return [before]
    return []


def _rest_of_speech(line: Sentence, read: list[Sentence], chosen: list[Sentence]) -> list[Sentence]:
    """Captions without stops are cut at each line, and one line is but a scrap of what was said."""
    if line.text.rstrip().endswith((".", "?", "!", "。")):
        return []
    return [one for one in read if abs(one.number - line.number) <= 2 and one not in chosen]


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
