"""What the local judge measures about a claim and its evidence. `benchmarks.support` fits their weights."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from vault_audit.core.figures import Amounts, stated_figures
from vault_audit.core.passages import PassageIndex, index_of
from vault_audit.core.terms import terms
from vault_audit.judges.clauses import clauses
from vault_audit.judges.nli import Entailment

Entail = Callable[[Sequence[tuple[str, str]]], list[Entailment]]

_NAME = re.compile(r"(?<=\s)[\"“(]?([A-Z][\w'’-]+)")
_MOST_CLAUSES = 4


class Signals(NamedTuple):
    covered: float
    """The share of the claim's terms, weighted by rarity, that the chosen passages hold."""
    covered_anywhere: float
    least_covered: float
    """The same as `covered`, for the clause that fares worst."""
    terms_missing: float
    figure_missing: float
    names_missing: float
    entailed: float
    """The model's log-odds, as are the rest."""
    least_entailed: float
    mean_entailed: float
    contradicted: float
    most_contradicted: float


def measure(claim: str, title: str, evidence: str, entail: Entail) -> Signals:
    index = index_of(evidence)
    premise = _premise(index, claim, 7, 900)
    parts = clauses(claim)[:_MOST_CLAUSES]
    pairs = [(premise, claim)]
    if len(parts) > 1:
        pairs += [(_premise(index, part, 3, 420), part) for part in parts]
    whole, *by_part = entail(pairs)
    entailed = [log_odds(one.entail) for one in by_part or [whole]]

    # The page's subject is often left unnamed in a source that is all about it.
    known = set(terms(title))
    missing = {term for term in terms(claim) if term not in index and term not in known}
    names = {term for name in _NAME.findall(claim) for term in terms(name)}
    figures = stated_figures(claim, small=True)
    amounts = Amounts(evidence) if figures else None
    return Signals(
        covered=_coverage(index, claim, premise, known),
        covered_anywhere=1 - sum(weight for term, weight in index.weights(claim).items() if term in missing),
        least_covered=min(_coverage(index, part, text, known) for text, part in pairs[len(pairs) > 1 :]),
        terms_missing=math.log1p(len(missing)),
        figure_missing=float(amounts is not None and not all(map(amounts.holds, figures))),
        names_missing=math.log1p(len(names & missing)),
        entailed=log_odds(whole.entail),
        least_entailed=min(entailed),
        mean_entailed=sum(entailed) / len(entailed),
        contradicted=log_odds(whole.contradict),
        most_contradicted=max(log_odds(one.contradict) for one in by_part or [whole]),
    )


def log_odds(share: float) -> float:
    share = min(max(share, 1e-4), 1 - 1e-4)
    return math.log(share / (1 - share))


def _premise(index: PassageIndex, claim: str, limit: int, size: int) -> str:
    passages = index.covering(claim, limit, size)
    return " ".join(" ".join(passage.text.split()) for passage in passages) or index.text[:size]


def _coverage(index: PassageIndex, claim: str, premise: str, known: set[str]) -> float:
    held = known.union(terms(premise))
    return sum(weight for term, weight in index.weights(claim).items() if term in held)
