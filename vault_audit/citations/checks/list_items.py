"""Find an item that a model has added to a list of its source, such as the rye of "oats, rye and barley"."""

from collections.abc import Iterator, Sequence

from vault_adapter.formats.source import has_hole
from vault_audit.citations.claims.cover import Cover, Nearby, nearest_in
from vault_audit.citations.claims.find import Claim
from vault_audit.citations.claims.flag import cutting, flag
from vault_audit.citations.codes import CLAIM_OVERSTATED
from vault_audit.citations.observation import Observation
from vault_audit.core.document.document import Document
from vault_audit.core.document.lexicon import lexicon_of
from vault_audit.core.text.lists import lists_in
from vault_audit.core.text.names import names_in
from vault_audit.core.text.terms import terms
from vault_audit.core.text.words import finder

_OPEN_END = finder("and_so_on")
_MOST_WORDS = 3
_FEWEST_SHARED = 2


def check_list_items(cover: Cover, claim: Claim) -> Iterator[Observation]:
    """One sentence of the source must have two of the other items, and no sentence a word of this one."""
    sentence = claim.sentence
    if sentence.visible.count(",") == 0 or not cover.covering(claim).can_accuse:
        return
    for spans in lists_in(sentence.visible):
        items = [frozenset(terms(sentence.words_at(span))) for span in spans]
        for span, item in zip(spans[1:], items[1:], strict=True):
            words = sentence.words_at(span)
            if not item or len(words.split()) > _MOST_WORDS or _OPEN_END.search(words):
                continue
            if _is_cited_anywhere(cover, words, item):
                continue
            if theirs := _same_list(cover, claim, [other for other in items if other and other != item]):
                message = f"The source's list has no “{words}”."
                yield flag(CLAIM_OVERSTATED, sentence, span, message, theirs, fixes=cutting(sentence, span))


def _is_cited_anywhere(cover: Cover, words: str, item: frozenset[str]) -> bool:
    for source in cover.every_source:
        index = Document.of_source(source).index
        if any(term in index for term in item):
            return True
        if any(lexicon_of(source).has(name) for name in names_in(words)):
            return True
    return False


def _same_list(cover: Cover, claim: Claim, others: Sequence[frozenset[str]]) -> Nearby | None:
    for nearby in nearest_in(cover.excerpts(claim), frozenset[str]().union(*others)):
        passage = nearby.sentence
        if passage.kind in ("code", "html") or has_hole(passage.text):
            continue
        if sum(other <= passage.terms for other in others) >= _FEWEST_SHARED:
            return nearby
    return None
