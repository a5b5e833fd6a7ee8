"""Find an item that a model has added to a list of its source, such as the rye of "oats, rye and barley"."""

from collections.abc import Iterator, Sequence

from vault_adapter.formats.source import has_hole
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.citations.claims.cover import Cover, Nearby, nearest_in
from vault_audit.citations.claims.find import Claim
from vault_audit.citations.claims.flag import cutting, flag
from vault_audit.citations.codes import CLAIM_OVERSTATED
from vault_audit.citations.observation import Observation
from vault_audit.core.document.document import Document
from vault_audit.core.document.lexicon import lexicon_of
from vault_audit.core.text.language import is_english
from vault_audit.core.text.lists import lists_in
from vault_audit.core.text.terms import terms
from vault_audit.core.text.words import any_of, finder

_OPEN_END = finder("and_so_on")
_MOST_WORDS = 3
_FEWEST_SHARED = 2
_MOST_SHARED = 0.7
_JOINS = lazy(rf", |{any_of('list_joiners')}")


def check_list_items(cover: Cover, claim: Claim) -> Iterator[Observation]:
    """A list in the source must have most of the other items, and no source a word of this one."""
    sentence = claim.sentence
    if "," not in sentence.visible or not cover.covering(claim).can_accuse:
        return
    indexes = [Document.of_source(source).index for source in cover.covering(claim).sources]
    new = {term for term in sentence.terms if not any(term in index for index in indexes)}
    if not new:
        return
    for spans in lists_in(sentence.visible):
        items = {span: frozenset(terms(sentence.visible[slice(*span)])) for span in spans}
        added = [span for span in spans[1:] if items[span] <= new and _is_new(cover, claim, span)]
        others = [item for span, item in items.items() if item and span not in added]
        # Across languages every item would seem to be new.
        if added and is_english(sentence.text) and (theirs := _same_list(cover, claim, others)):
            named = " or ".join(f"“{sentence.words_at(span)}”" for span in added)
            message, fixes = f"The source's list has no {named}.", cutting(sentence, *added)
            yield flag(CLAIM_OVERSTATED, sentence, added[0], message, theirs, fixes=fixes)


def _is_new(cover: Cover, claim: Claim, span: Span) -> bool:
    """A word that a source has in any form, as it has "auth" in "authorise", is not new."""
    words = claim.sentence.words_at(span)
    own = terms(words)
    if not own or len(words.split()) > _MOST_WORDS or _OPEN_END.search(words) or not words.isascii():
        return False
    # A link's words name another page, and a piece of code has a check of its own.
    if not claim.sentence.wording.unlinked(claim.on_page(span)).strip():
        return False
    return not any(lexicon_of(source).has_part_of(term) for source in cover.every_source for term in own)


def _same_list(cover: Cover, claim: Claim, others: Sequence[frozenset[str]]) -> Nearby | None:
    """A list that ends in "and so on" leaves room for more."""
    for nearby in nearest_in(cover.excerpts(claim), frozenset[str]().union(*others)):
        passage = nearby.sentence
        if (
            passage.kind in ("code", "html", "heading")
            or has_hole(passage.text)
            or _OPEN_END.search(passage.text)
        ):
            continue
        shared = sum(other <= passage.terms for other in others)
        if shared >= max(_FEWEST_SHARED, _MOST_SHARED * len(others)) and _JOINS.search(passage.text):
            return nearby
    return None
