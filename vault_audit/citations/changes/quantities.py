"""A figure stands in another's place, or has lost its bound."""

from collections.abc import Iterator

from vault_adapter.markdown.ranges import Span
from vault_audit.citations.changes.comparison import FEW, Alteration, Comparison
from vault_audit.citations.claims.rival_figures import correction
from vault_audit.citations.codes import CLAIM_OVERSTATED, CLAIM_UNSUPPORTED
from vault_audit.core.document.alignment import Leftover
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.document.stance import is_example
from vault_audit.core.text.amounts import backs, with_implied
from vault_audit.core.text.figures import Figure
from vault_audit.core.text.words import finder

_LIMITS = finder("limits", "over", "under", "or_over", "or_under", "about")
_NEAR_COPY = 0.65


def changed_figure(pair: Comparison, leftover: Leftover) -> Alteration | None:
    """One that the source has nowhere is a fault of its own, which a near copy only makes certain."""
    mine, theirs = _figures_in(pair.claim, leftover.my_span), _figures_in(pair.passage, leftover.their_span)
    if not leftover.mine or not leftover.theirs or len(mine) != 1 or len(theirs) != 1:
        return None
    figure, rival = mine[0], theirs[0]
    if leftover.size > FEW + 1 or _is_the_same(figure, rival) or figure.is_label != rival.is_label:
        return None
    if is_example(pair.claim, figure.start):
        return None
    is_plain_swap = figure.units == rival.units and leftover.size == 1 and leftover.shared_after >= 4
    if figure.is_specific and not is_plain_swap and not pair.source.holds(figure):
        return None
    # A version is of whatever the rest of its sentence speaks of.
    is_close = pair.alignment.likeness >= _NEAR_COPY or leftover.shared_before + leftover.shared_after >= 6
    if figure.is_label and not is_close:
        return None
    # "One" and "first" are as often no figures.
    if any(one.is_spelled and one.value == 1 for one in (figure, rival)) and not leftover.is_pinned:
        return None
    if figure.is_spelled and figure.value == 1 and leftover.size > 1:
        return None

    # The claim may have it from a like sentence, or from a part of this one that it leaves out.
    elsewhere = [one for other in pair.others for one in other.figures]
    elsewhere += with_implied(pair.passage.visible, pair.passage.figures)[len(pair.passage.figures) :]
    for other in pair.alignment.leftovers:
        if not _figures_in(pair.claim, other.my_span):
            elsewhere += _figures_in(pair.passage, other.their_span)
    if any(_is_the_same(figure, one) for one in elsewhere):
        return None
    said, written = pair.passage.words_at(rival.quantity), pair.claim.words_at(figure.quantity)
    fixes = correction(pair.claim, figure, pair.passage, rival)
    return Alteration(
        CLAIM_UNSUPPORTED, (figure.start, figure.end), f"The source says {said} here, not {written}.", fixes
    )


def changed_bound(pair: Comparison) -> Iterator[Alteration]:
    """A figure has lost its "up to", or has the opposite."""
    for mine in pair.claim.figures:
        same = [one for one in pair.passage.figures if one.values == mine.values and not one.is_label]
        if len(same) != 1 or mine.is_label or mine.in_range or same[0].bound not in ("over", "under"):
            continue
        theirs = same[0]
        is_turned = mine.bound in ("over", "under") and mine.bound != theirs.bound
        is_dropped = not mine.bound and not _LIMITS.search(pair.my_context)
        if not (is_turned or is_dropped) or pair.claim.negations != pair.passage.negations:
            continue
        said = pair.passage.words_at(theirs.quantity)
        # "Over 3,670 hours" is a count that was rounded down, and leaving the word out claims no more.
        if is_dropped and said.lower().startswith("over "):
            continue
        alike = [one for other in pair.others for one in other.figures]
        if any(one.values == mine.values and one.bound == mine.bound for one in alike):
            continue
        code = CLAIM_UNSUPPORTED if is_turned else CLAIM_OVERSTATED
        if theirs.quantity[0] < theirs.amount[0]:
            fixes = correction(pair.claim, mine, pair.passage, theirs)
            yield Alteration(code, mine.quantity, f"The source says “{said}”.", fixes)
        else:
            limit = "the least" if theirs.bound == "over" else "the most"
            yield Alteration(code, mine.quantity, f"The source gives {said} as {limit}.")


def _figures_in(sentence: Sentence, span: Span) -> list[Figure]:
    return [one for one in sentence.figures if one.amount[0] < span[1] and span[0] < one.amount[1]]


def _is_the_same(mine: Figure, theirs: Figure) -> bool:
    return mine.written == theirs.written or (
        backs(theirs, mine) and (not mine.is_label or mine.values == theirs.values)
    )
