"""Find the figure that a source has where a claim has another, and write the fix."""

from vault_adapter.markdown.edits import Edit
from vault_adapter.markdown.ranges import Span
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.finding import Fix
from vault_audit.core.text.amounts import backs
from vault_audit.core.text.figures import Figure
from vault_audit.core.text.terms import terms, words_of

_BESIDE = 30


def rival_of(claim: Sentence, figure: Figure, passage: Sentence) -> Figure | None:
    """Return the passage's one figure that stands beside the same words, and that the claim lacks."""
    around = _neighbours(claim, figure)
    rivals: dict[Span, tuple[int, Figure]] = {}
    for other in passage.figures:
        is_stated = any(backs(other, one) for one in claim.figures if one.amount != figure.amount)
        if other.is_label or is_stated or other.is_year != figure.is_year or backs(other, figure):
            continue
        same_kind = any(mine.kind == theirs.kind for mine in figure.units for theirs in other.units)
        if figure.is_percent == other.is_percent:
            likeness = len(_neighbours(passage, other) & around) + same_kind
            rivals.setdefault(other.amount, (likeness, other))
    ranked = sorted(rivals.values(), key=lambda entry: -entry[0])
    if not ranked or not ranked[0][0] or (len(ranked) > 1 and ranked[1][0] == ranked[0][0]):
        return None
    return ranked[0][1]


def is_of_a_kind(claim: Sentence, figure: Figure, passage: Sentence, other: Figure) -> bool:
    """Tell whether a source's figure is another answer to the question that the claim's figure answers."""
    if other.is_label or other.is_year != figure.is_year or backs(other, figure):
        return False
    if figure.units and other.units:
        return any(mine.kind == theirs.kind for mine in figure.units for theirs in other.units)
    if figure.is_year or (passage.kind == "row" and not other.counts):
        return True
    nouns = (_counted(claim, figure), _counted(passage, other))
    return not nouns[0].isdisjoint(nouns[1])


def _counted(sentence: Sentence, figure: Figure) -> set[str]:
    """Return the terms of a figure's noun or unit, and of its column."""
    cell = sentence.cell_at(figure.start)
    unit = sentence.visible[figure.amount[1] : figure.quantity[1]]
    return set(terms(f"{figure.counts} {unit} {cell.header if cell else ''}"))


def correction(claim: Sentence, figure: Figure, passage: Sentence, rival: Figure) -> tuple[Fix, ...]:
    """Offer the source's whole quantity: both ends of a range, and its unit and bound where those differ."""
    mine, theirs = list(figure.amount), list(rival.amount)
    if rival.unscaled is not None and figure.unscaled is None:
        return ()  # Its scale stands in a caption.
    if rival.bound != figure.bound and not (figure.bound == "about" and not rival.bound):
        mine[0], theirs[0] = figure.quantity[0], rival.quantity[0]
    my_unit_follows, their_unit_follows = (one.quantity[1] > one.amount[1] for one in (figure, rival))
    is_placed_otherwise = bool(figure.units and rival.units) and my_unit_follows != their_unit_follows
    if is_placed_otherwise or (figure.units != rival.units and their_unit_follows):
        mine[1], theirs[1] = figure.quantity[1], rival.quantity[1]
    span = claim.start + mine[0], claim.start + mine[1]
    right = passage.words_at((theirs[0], theirs[1]))
    written = claim.wording.text[span[0] : span[1]]
    # Half of a pair of marks, or of a link, must not go.
    if written != claim.wording.plain(span) or figure.written not in written or not right:
        return ()
    # "15 and 25%" is a range only after "between".
    if right == written or (" and " in right) != (" and " in written):
        return ()
    if right[0].isalpha():
        right = right[0].upper() + right[1:] if not mine[0] else right[0].lower() + right[1:]
        right = right.replace(right[:3], right[:3].upper(), 1) if right[1:3].isupper() else right
    return (Fix(f"Write {right}, as the source does", (Edit(*span, right),)),)


def _neighbours(sentence: Sentence, figure: Figure) -> set[tuple[str, str]]:
    """List the word before a figure and the word after it, or its column in a table."""
    if cell := sentence.cell_at(figure.start):
        column = {("column", term) for term in terms(cell.header)}
    else:
        column = set()
    words, end = sentence.visible, figure.amount[1]
    before = words_of(words[max(figure.quantity[0] - _BESIDE, 0) : figure.quantity[0]].rpartition("|")[2])
    after = words_of(words[end : end + _BESIDE].partition("|")[0])
    return column | {("before", word) for word in before[-1:]} | {("after", word) for word in after[:1]}
