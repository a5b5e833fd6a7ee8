"""Find what was changed in a claim that is otherwise a sentence of its source.

Most errors of a model are the source's own words with two or three replaced. Only changes that are sure to
matter are reported. Any other, such as a word that may be a synonym, is left to the judge.
"""

from collections.abc import Iterator

from vault_adapter.formats.source import has_hole
from vault_audit.citations.changes.comparison import Comparison
from vault_audit.citations.changes.quantities import changed_bound, changed_figure
from vault_audit.citations.changes.stances import (
    changed_denial,
    changed_strength,
    dropped_hedge,
    opposite,
    replaced_denial,
)
from vault_audit.citations.changes.things import changed_item, changed_name
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.claims.find import Claim
from vault_audit.citations.claims.flag import flag
from vault_audit.citations.observation import Observation
from vault_audit.core.document.document import Document
from vault_audit.core.document.stance import is_disowned
from vault_audit.core.text.terms import terms

_RULES = (
    changed_figure,
    changed_name,
    changed_denial,
    replaced_denial,
    changed_strength,
    opposite,
    dropped_hedge,
    changed_item,
)
"""The first that applies to a leftover speaks for it."""
_LEAST_SHARE = 0.4
_LEAST_LIKENESS = 0.4
"""The share of a claim's words that must stand in the same order in the source's sentence."""


def check_differences(cover: Cover, claim: Claim) -> Iterator[Observation]:
    nearest = [one for one in cover.nearest(claim) if one.sentence.kind not in ("code", "heading", "html")]
    if not nearest or nearest[0].share < _LEAST_SHARE or not cover.covering(claim).can_accuse:
        return
    # A changed word may have drawn the search to another sentence.
    near = [one for one in nearest if one.share >= 0.7 * nearest[0].share]
    best = max(near, key=lambda one: len(one.sentence.terms & claim.sentence.terms))
    alignment = cover.aligned(claim, best.sentence)
    if alignment.shared < 3 or alignment.likeness < _LEAST_LIKENESS or has_hole(best.sentence.text):
        return

    # A row is about its first cell.
    if claim.sentence.cells and not best.sentence.terms.issuperset(terms(claim.sentence.cells[0].text)):
        return

    source = Document.of_source(best.source)
    in_common = len(best.sentence.terms & claim.sentence.terms)
    others = [one.sentence for one in near if len(one.sentence.terms & claim.sentence.terms) >= in_common - 1]
    others.remove(best.sentence)
    pair = Comparison(claim.sentence, best.sentence, alignment, source, others, cover.page)
    changes = list(changed_bound(pair))
    for leftover in alignment.leftovers:
        for rule in _RULES:
            if change := rule(pair, leftover):
                changes.append(change)
                break
    if changes and not is_disowned(source, best.sentence):
        for change in changes:
            yield flag(change.code, claim.sentence, change.span, change.message, best, fixes=change.fixes)
