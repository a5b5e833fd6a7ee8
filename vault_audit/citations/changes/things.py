"""A name stands in another's place, or a list has an item that the source's has not."""

import re
from collections.abc import Sequence

from vault_audit.citations.changes.comparison import FEW, Alteration, Comparison
from vault_audit.citations.claims.flag import cutting
from vault_audit.citations.codes import CLAIM_OVERSTATED, CLAIM_UNSUPPORTED
from vault_audit.core.document.alignment import Leftover
from vault_audit.core.document.lexicon import Lexicon
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.document.stance import is_example
from vault_audit.core.text.language import is_english
from vault_audit.core.text.lists import is_an_item
from vault_audit.core.text.names import names_in
from vault_audit.core.text.telling_words import Word
from vault_audit.core.text.terms import COMMON, terms


def changed_name(pair: Comparison, leftover: Leftover) -> Alteration | None:
    if (
        not leftover.mine
        or not leftover.theirs
        or leftover.size > FEW
        or any(word.is_figure for word in leftover.mine[:1])
    ):
        return None
    # The less the sentences are alike, the more the two must be names and nothing else.
    enough = any if pair.alignment.likeness >= 0.65 and leftover.size <= 2 else all
    for sentence, words in ((pair.claim, leftover.mine), (pair.passage, leftover.theirs)):
        if not enough(_is_a_name(sentence, word) for word in words if not word.is_figure):
            return None
    mine, theirs = pair.mine(leftover), pair.theirs(leftover)
    # A piece of code in place of a plain name is more often an explanation of it.
    if enough is all and _is_code(pair.claim, leftover.mine) != _is_code(pair.passage, leftover.theirs):
        return None
    if leftover.shared_before + leftover.shared_after < 2 or is_example(pair.claim, leftover.my_span[0]):
        return None
    if any(word.is_figure for word in leftover.theirs[:1]) or _is_in(mine, pair.page.title):
        return None
    # Between two runs of the source's words, a name is not excused by standing in its heading.
    is_wedged = leftover.size == 1 and leftover.shared_after >= 3 and pair.alignment.likeness >= 0.6
    context = pair.passage.text if is_wedged else pair.their_context
    if _is_in(mine, context) or _is_in(theirs, pair.my_context) or _are_one_word(mine, theirs):
        return None
    if _is_short_for(mine, theirs) or _is_short_for(theirs, mine):
        return None
    return pair.replaced(CLAIM_UNSUPPORTED, leftover)


def changed_item(pair: Comparison, leftover: Leftover) -> Alteration | None:
    """The items beside it must be the source's, so that the two lists are the same list."""
    if not leftover.mine or leftover.size > FEW or not leftover.is_pinned or leftover.is_first:
        return None
    start, end = leftover.my_span
    own = terms(pair.mine(leftover))
    # The last item may run on into the rest of the sentence, which is plain where it replaces another.
    is_listed = is_an_item(
        pair.claim.visible, (start, end), runs_on=len(leftover.mine) == len(leftover.theirs)
    )
    if not own or leftover.mine[0].key in COMMON or not is_listed:
        return None
    if is_example(pair.claim, start):
        return None
    known = {term[:3] for term in pair.passage.terms}.union(terms(pair.their_context))
    if pair.alignment.likeness < 0.6 or any(term in known or term[:3] in known for term in own):
        return None
    if not leftover.theirs:
        message = f"The source's list has no “{pair.mine(leftover)}”."
        return Alteration(CLAIM_OVERSTATED, (start, end), message, cutting(pair.claim, (start, end)))
    theirs = pair.theirs(leftover)
    if _is_in(theirs, pair.my_context) or _are_one_word(pair.mine(leftover), theirs):
        return None
    return pair.replaced(CLAIM_UNSUPPORTED, leftover)


def _is_a_name(sentence: Sentence, word: Word) -> bool:
    """In the place of another name, any word with a capital is one, if it stands within a clause."""
    kinds = [name.kind for name in sentence.names if name.start <= word.start < name.end]
    if any(kind != "proper" for kind in kinds):
        return True
    if word.end - word.start > 2 and sentence.visible[word.start : word.end].isupper():
        return True
    before = sentence.visible[: word.start].rstrip("\0*_`[ ")[-1:]
    is_capital = sentence.visible[word.start : word.end].istitle()
    looks_like_one = bool(kinds) or (is_capital and (before.isalpha() or before in ("/", ",")))
    # Some languages give every noun a capital.
    return looks_like_one and is_english(sentence.text)


def _is_code(sentence: Sentence, words: Sequence[Word]) -> bool:
    return sentence.visible.count("`", 0, words[0].start) % 2 == 1


def _is_short_for(short: str, long: str) -> bool:
    return any(name.kind != "proper" and Lexicon(long).has(name) for name in names_in(short))


def _is_in(words: str, context: str) -> bool:
    return set(terms(words)) <= set(terms(context))


def _are_one_word(mine: str, theirs: str) -> bool:
    """Tell whether one is short for the other, or differs from it by a slip of one letter."""
    differing = [one + other for one, other in zip(mine, theirs, strict=False) if one != other]
    if len(mine) == len(theirs) > 5 and len(differing) == 1 and differing[0].islower():
        return True
    short, long = sorted((re.sub(r"\W", "", words.lower()) for words in (mine, theirs)), key=len)
    letters = iter(long)
    return short[:1] == long[:1] and all(letter in letters for letter in short)
