"""A claim denies what its source says, or says it more strongly.

A negation, a hedge or a "must" counts only where it stands just before a word that both sides have.
"""

from collections.abc import Sequence

from vault_adapter.patterns import lazy
from vault_audit.citations.changes.comparison import Alteration, Comparison
from vault_audit.citations.claims.questions import is_condition
from vault_audit.citations.codes import CLAIM_OVERSTATED, CLAIM_UNSUPPORTED
from vault_audit.core.document.alignment import Leftover
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.text.polarity import NEGATIONS, are_antonyms, negations_in
from vault_audit.core.text.telling_words import Word
from vault_audit.core.text.words import any_of, finder, word_set

_HEDGES, _REQUIRED, _UNIVERSAL = finder("hedges"), finder("required"), finder("universal")
_SOFTER, _PARTIAL = finder("hedges", "possible", "advised"), finder("partial")
_STRONG_AND_WEAK = (
    (_REQUIRED, _SOFTER),
    (_UNIVERSAL, _PARTIAL),
    (_UNIVERSAL, _HEDGES),
    (finder("proving"), finder("suggesting")),
)
_QUALIFIED = finder("hedges", "possible", "advised", "should", "conditions", "partial")
_SMALL_WORDS = (
    word_set("auxiliaries", "hedges", "possible", "advised", "should", "required", "universal", "partial")
    | NEGATIONS
)
_OPENS_AN_ASIDE = lazy(r"[(—–][\W\0]*\Z")
_COMMAND = lazy(rf"(?:[^:—–]{{1,50}}[:—–] ?)?(?i:{any_of('commands')})")
_PREVENTS, _NAMING, _AFFIRMS = finder("preventing"), finder("naming"), finder("affirming")


def changed_denial(pair: Comparison, leftover: Leftover) -> Alteration | None:
    governing = _governing(pair, leftover)
    if governing is None or is_condition(pair.claim):
        return None
    # With other words changed beside it, "not available" may stand for "invisible".
    if pair.alignment.likeness < (0.7 if governing == leftover else 0.85):
        return None
    mine, theirs = (
        negations_in(pair.mine(governing), pair.claim.text),
        negations_in(pair.theirs(governing), pair.passage.text),
    )
    if len(mine) + len(theirs) != 1:
        return None
    # The other side may deny elsewhere, by its lead-in or by a verb.
    other = pair.passage if mine else pair.claim
    unshared = map(pair.theirs if mine else pair.mine, pair.alignment.leftovers)
    context = " . ".join([*unshared, other.lead_in.text if other.lead_in else ""])
    if other.kind != "paragraph":
        context += f" . {other.section}"
    if _PREVENTS.search(context) or negations_in(context, other.text):
        return None
    # "Make sure that it is dry" denies nothing.
    if _COMMAND.match(pair.claim.text) and not pair.passage.terms.issuperset(pair.claim.terms):
        return None
    if any(
        bool(one.negations) == bool(pair.claim.negations) and one.terms >= pair.claim.terms
        for one in pair.others
    ):
        return None
    message = "The claim denies what the source says." if mine else "The source denies this."
    return Alteration(CLAIM_UNSUPPORTED, governing.marked, message, pair.restoring(leftover))


def replaced_denial(pair: Comparison, leftover: Leftover) -> Alteration | None:
    """The claim has "still" or "only" in the very place of the source's "not"."""
    if leftover.size > 2 or not leftover.mine or not leftover.theirs or leftover.shared_after < 3:
        return None
    if pair.claim.negations or not negations_in(pair.theirs(leftover), pair.passage.text):
        return None
    is_bare = _small_words(pair.passage, leftover.theirs) == leftover.theirs
    if is_bare and _AFFIRMS.fullmatch(_written(pair.claim, leftover.mine[-1])):
        return pair.replaced(CLAIM_UNSUPPORTED, leftover)
    return None


def changed_strength(pair: Comparison, leftover: Leftover) -> Alteration | None:
    """The claim has "must" for "may", or "all" for "some"."""
    changed = (
        leftover
        if leftover.size <= 2 and leftover.shared_before and leftover.shared_after
        else _governing(pair, leftover)
    )
    if changed is None or not changed.mine or not changed.theirs:
        return None
    mine, theirs = pair.mine(changed), pair.theirs(changed)
    for strong, weak in _STRONG_AND_WEAK:
        word, softer = strong.search(mine), weak.search(theirs)
        if not word or not softer or strong.search(pair.their_context):
            continue
        # "Can only" and "may not" are as strict as "must".
        if not negations_in(theirs, pair.passage.text) and " only " not in pair.passage.text.lower():
            message = f"The source says “{softer[0]}”, not “{word[0]}”."
            return Alteration(CLAIM_OVERSTATED, changed.my_span, message, pair.restoring(leftover))
    return None


def dropped_hedge(pair: Comparison, leftover: Leftover) -> Alteration | None:
    """The source only guesses what the claim states."""
    governing = _governing(pair, leftover)
    hedge = _HEDGES.search(pair.theirs(governing)) if governing and governing.theirs else None
    if not governing or not hedge or _OPENS_AN_ASIDE.search(pair.passage.visible, 0, governing.their_span[0]):
        return None
    # "It never does" is no "it may" with the hedge left out.
    if negations_in(pair.mine(governing), pair.claim.text):
        return None
    # What is sometimes called so is also called so.
    if _NAMING.fullmatch(pair.claim.words_at(governing.next_word)):
        return None
    # "The belief that" keeps what "believed" says.
    if len(hedge[0]) > 5 and hedge[0][:5].lower() in pair.claim.text.lower():
        return None
    if _QUALIFIED.search(pair.my_context) or is_condition(pair.claim) or pair.claim.kind == "row":
        return None
    if any(one.terms >= pair.claim.terms and not _HEDGES.search(one.text) for one in pair.others):
        return None
    message = f"The source says “{hedge[0]}”, which the claim drops."
    # Where other words differ too, the source's would not fit the claim's grammar.
    fixes = pair.restoring(leftover) if governing == leftover else ()
    return Alteration(CLAIM_OVERSTATED, governing.marked, message, fixes)


def opposite(pair: Comparison, leftover: Leftover) -> Alteration | None:
    """The claim has "after" for "before"."""
    if not leftover.mine or not leftover.theirs or leftover.shared_before + leftover.shared_after < 1:
        return None
    # "A is larger than B" says what "B is smaller than A" does.
    is_turned_round = " than " in pair.claim.text and len(pair.alignment.leftovers) > 2
    if is_turned_round:
        return None
    for at, shared in ((0, leftover.shared_before), (-1, leftover.shared_after)):
        mine, theirs = leftover.mine[at], leftover.theirs[at]
        one, other = _written(pair.claim, mine), _written(pair.passage, theirs)
        is_beside = (shared or leftover.is_first or leftover.is_last) and pair.alignment.likeness >= 0.55
        if not is_beside or not are_antonyms(one, other):
            continue
        is_elsewhere = any(one in each.text.lower().split() for each in pair.others)
        if not is_elsewhere and len(pair.claim.negations) == len(pair.passage.negations):
            return pair.replaced(CLAIM_UNSUPPORTED, leftover._replace(mine=[mine], theirs=[theirs]))
    return None


def _governing(pair: Comparison, leftover: Leftover) -> Leftover | None:
    """Cut a leftover down to its last small words, such as "may not", if enough is shared after them."""
    mine, theirs = _small_words(pair.claim, leftover.mine), _small_words(pair.passage, leftover.theirs)
    is_all = len(mine) == len(leftover.mine) and len(theirs) == len(leftover.theirs)
    shared = leftover.shared_after + (leftover.shared_before if is_all else 0)
    if not leftover.shared_after or shared < 3 or not (mine or theirs):
        return None
    # The "is none" of "if the value is none, all go" says nothing of what follows the comma.
    if theirs and "," in pair.passage.visible[theirs[-1].end : leftover.their_next_word[0]] and not is_all:
        return None
    return leftover._replace(mine=mine, theirs=theirs)


def _small_words(sentence: Sentence, words: Sequence[Word]) -> Sequence[Word]:
    start = len(words)
    while start and (
        words[start - 1].key in NEGATIONS or _written(sentence, words[start - 1]) in _SMALL_WORDS
    ):
        start -= 1
    return words[start:]


def _written(sentence: Sentence, word: Word) -> str:
    return sentence.visible[word.start : word.end].lower()
