"""Guess which claims are wrong, so that a cap on calls is spent on those."""

from collections.abc import Sequence

from vault_audit.core.document.document import Document
from vault_audit.core.text.terms import terms
from vault_audit.judges.protocols import CitationJudge, Support, SupportQuestion

_READ_LOCALLY = 1000
"""The local model reads no more than these, since it takes a good part of a second for each."""


def risk_of(question: SupportQuestion, local: float | None = None) -> float:
    """Return a rank from 0 to 1, which is no probability. `local` is the local judge's support.

    Code's signals are the words that no cited source has, and how far the nearest sentence is.
    """
    own = set(terms(question.claim or question.description))
    nearest, absent = 0.0, set(own)
    for source, spans in question.excerpts:
        index = Document.of_source(source).index
        nearest = max([nearest, *(hit.share for hit in index.best(own, 1, spans))])
        absent = {term for term in absent if term not in index}
    risk = 0.75 * len(absent) / (len(absent) + 4) + 0.25 * (1 - nearest)
    if local is None:
        return risk
    return (risk + 2 * (1 - local)) / 3


def riskiest_first(
    questions: Sequence[SupportQuestion], local: CitationJudge | None
) -> list[SupportQuestion]:
    """Order by code's signals, and then have the local judge, if there is one, order the first of them."""
    ordered = sorted(questions, key=risk_of, reverse=True)
    if local is None:
        return ordered
    first = ordered[:_READ_LOCALLY]
    weighed: list[tuple[SupportQuestion, Support]] = list(zip(first, local.support(first), strict=True))
    weighed.sort(key=lambda pair: risk_of(pair[0], pair[1].score), reverse=True)
    passed = [question for question, answer in weighed if answer.verdict == "supported"]
    others = [question for question, answer in weighed if answer.verdict != "supported"]
    return [*others, *ordered[_READ_LOCALLY:], *passed]
