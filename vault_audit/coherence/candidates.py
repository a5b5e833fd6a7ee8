"""Choose the pairs of assertions to judge, through indexes and never all against all."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations, islice, product
from typing import NamedTuple

from vault_audit.coherence.names import Name

_Pairs = Iterator[tuple[int, int]]
_MOST_WORDS = 8
"""A longer name is a clause, and is near only to itself."""
_COUNTED_PER_CLAIM = 20


class ResolvedAssertion(NamedTuple):
    """An assertion with its names resolved."""

    subject: Name
    predicate: str
    object: Name
    modality: str
    place: Hashable
    """The same for two assertions from one quote, which are not compared."""


class Candidate(NamedTuple):
    left: int
    right: int
    reason: str


def choose_candidates(claims: Sequence[ResolvedAssertion], limit: int) -> tuple[list[Candidate], int]:
    """Return up to `limit` pairs, the likeliest first, and a lower bound on how many were left out.

    A thousand claims about one subject make half a million pairs, so the counting stops too.
    """
    pairs = _distinct(claims)
    chosen = list(islice(pairs, limit))
    return chosen, sum(1 for _ in islice(pairs, _COUNTED_PER_CLAIM * len(claims)))


def _distinct(claims: Sequence[ResolvedAssertion]) -> Iterator[Candidate]:
    seen = set()
    for reason, rule in _RULES:
        for one, other in rule(claims):
            pair = (one, other) if one < other else (other, one)
            if pair not in seen and claims[one].place != claims[other].place:
                seen.add(pair)
                yield Candidate(*pair, reason)


def _index(
    claims: Sequence[ResolvedAssertion], keys: Callable[[ResolvedAssertion], Iterable[Hashable]]
) -> dict[Hashable, list[int]]:
    index = defaultdict(list)
    for number, claim in enumerate(claims):
        for key in keys(claim):
            index[key].append(number)
    return index


def _join(left: dict[Hashable, list[int]], right: dict[Hashable, list[int]]) -> _Pairs:
    """Pair the members of matching groups, small groups first, so that a cap cuts the commonest subject."""
    for key in sorted(
        (key for key in left if key in right), key=lambda key: len(left[key]) * len(right[key])
    ):
        yield from combinations(left[key], 2) if left is right else product(left[key], right[key])


def _wider(name: Name) -> list[Name]:
    """Return the name, and its forms with one or two words left out."""
    sizes = range(max(len(name) - 2, 1), len(name)) if len(name) <= _MOST_WORDS else ()
    return [name, *(frozenset(kept) for size in sizes for kept in combinations(sorted(name), size))]


def _opposed_orderings(claims: Sequence[ResolvedAssertion]) -> _Pairs:
    def order(claim: ResolvedAssertion) -> list[tuple[Name, Name]]:
        pair = (claim.subject, claim.object)
        return {"runs_before": [pair], "runs_after": [pair[::-1]]}.get(claim.predicate, [])

    forward = _index(claims, order)
    yield from _join(forward, _index(claims, lambda claim: [pair[::-1] for pair in order(claim)]))
    # "A runs before B" and "B must not run after A" name the same order and still disagree.
    denied = _index(claims, lambda claim: order(claim) if claim.modality.endswith("_not") else [])
    yield from _join(forward, denied)


def _requires_and_forbids(claims: Sequence[ResolvedAssertion]) -> _Pairs:
    def of(predicate: str) -> dict[Hashable, list[int]]:
        return _index(
            claims,
            lambda claim: (
                [claim.object, *((claim.subject, word) for word in sorted(claim.object))]
                if claim.predicate == predicate
                else []
            ),
        )

    return _join(of("requires"), of("forbids"))


def _same_object(claims: Sequence[ResolvedAssertion]) -> _Pairs:
    def held(claim: ResolvedAssertion) -> list[Name]:
        holds = claim.predicate in ("owns", "produces") or claim.modality == "may"
        return [claim.object] if holds and claim.object else []

    return _join(_index(claims, held), _index(claims, lambda claim: [claim.object]))


def _same_subject(claims: Sequence[ResolvedAssertion]) -> _Pairs:
    index = _index(claims, lambda claim: [(claim.subject, claim.predicate)])
    return _join(index, index)


def _narrower_subject(claims: Sequence[ResolvedAssertion]) -> _Pairs:
    """Pair subjects that differ by an added word, such as "refunds" and "large refunds"."""
    exact = _index(claims, lambda claim: [(claim.subject, claim.predicate, claim.object)])
    wider = _index(
        claims, lambda claim: [(name, claim.predicate, claim.object) for name in _wider(claim.subject)[1:]]
    )
    return _join(exact, wider)


def _near_subjects(claims: Sequence[ResolvedAssertion]) -> _Pairs:
    def other(keys: Callable[[ResolvedAssertion], Iterable[Hashable]]) -> dict[Hashable, list[int]]:
        return _index(claims, lambda claim: keys(claim) if claim.predicate == "other" else [])

    def topics(claim: ResolvedAssertion) -> list[tuple[Name, str]]:
        return [(claim.subject, word) for word in sorted(claim.object)]

    yield from _join(other(lambda claim: [claim.subject]), other(lambda claim: _wider(claim.subject)[1:]))
    one_word_apart = other(
        lambda claim: [name for name in _wider(claim.subject) if 1 < len(name) == len(claim.subject) - 1]
    )
    yield from _join(one_word_apart, one_word_apart)
    # Sections are read apart, so one claim may be `other` in one and have a predicate in the next.
    yield from _join(other(topics), _index(claims, topics))


_RULES: tuple[tuple[str, Callable[[Sequence[ResolvedAssertion]], _Pairs]], ...] = (
    ("opposed orderings", _opposed_orderings),
    ("requires against forbids", _requires_and_forbids),
    ("same owned or produced object", _same_object),
    ("same subject and predicate", _same_subject),
    ("near subjects", _narrower_subject),
    ("near subjects", _near_subjects),
)
