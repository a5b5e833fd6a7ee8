"""Check each rating against its evidence, take the vote, and compute the score."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import mean
from typing import Literal, get_args

from vault_audit.core.evidence import Testimony

Rating = Literal["TRUE", "MOSTLY TRUE", "MIXED", "MOSTLY FALSE", "FALSE", "UNVERIFIABLE"]
Level = Literal["CRITICAL", "HIGH", "MEDIUM", "LOW"]
Settled = Literal["consensus", "debate", "code", "disputed", "no evidence"]

RATINGS: tuple[Rating, ...] = get_args(Rating)
LEVELS: tuple[Level, ...] = get_args(Level)
SERIOUS: tuple[Level, ...] = ("CRITICAL", "HIGH")
PASSING: tuple[Rating, ...] = ("TRUE", "MOSTLY TRUE")

CONSENSUS = 0.75
LEAST_CONFIDENCE = 60
_STEADY_RUNS = 3
_STEADY_WITHIN = 1.5


@dataclass(frozen=True, slots=True)
class Vote:
    claim: str
    reviewer: str
    rating: Rating
    confidence: int
    note: str = ""
    evidence: tuple[Testimony, ...] = ()
    against: str = ""
    """What the reviewer looked for that would have disproved the claim."""
    replacement: str | None = None
    """What to put in place of the claim's words."""
    rated: Rating | None = None
    """The reviewer's own rating, where the evidence could not bear it."""


@dataclass(frozen=True, slots=True)
class VoteOutcome:
    rating: Rating
    confidence: int
    settled: Settled
    votes: tuple[Vote, ...]
    ruling: Vote | None = None
    """The debate judge's, or that of a check in code."""

    @property
    def counts(self) -> dict[Rating, int]:
        counted = Counter(vote.rating for vote in self.votes)
        return {rating: counted[rating] for rating in RATINGS if counted[rating]}

    @property
    def tally(self) -> str:
        return ", ".join(f"{count} {rating}" for rating, count in self.counts.items()) or "no votes"

    @property
    def backers(self) -> list[Vote]:
        """The votes for the final rating: a deciding vote first, then the surest."""
        voters = sorted(self.votes, key=lambda vote: -vote.confidence)
        return [vote for vote in (self.ruling, *voters) if vote and vote.rating == self.rating]

    @property
    def evidence(self) -> list[Testimony]:
        votes = (*self.backers, *self.votes)
        return list(dict.fromkeys(piece for vote in votes for piece in vote.evidence))

    @property
    def best_tier(self) -> int | None:
        return min((piece.tier for piece in self.evidence if piece.tier), default=None)

    @property
    def level(self) -> Level | None:
        if self.rating == "MIXED":
            return "HIGH" if len({vote.reviewer for vote in self.backers}) > 1 else "MEDIUM"
        levels: dict[Rating, Level] = {"FALSE": "CRITICAL", "MOSTLY FALSE": "HIGH", "MOSTLY TRUE": "LOW"}
        return levels.get(self.rating)


def held_to_evidence(vote: Vote) -> Vote:
    """Lower a rating that lacks evidence. A pass also needs a search for the opposite."""
    confirming = [piece for piece in vote.evidence if piece.stance == "confirms"]
    rating = vote.rating
    if rating in PASSING:
        if not confirming or not vote.against.strip():
            rating = "UNVERIFIABLE"
        elif not any(piece.tier == 1 for piece in confirming):
            rating = "MOSTLY TRUE"
    elif not vote.evidence or (rating != "MIXED" and len(confirming) == len(vote.evidence)):
        rating = "UNVERIFIABLE"
    vote = replace(vote, confidence=max(0, min(vote.confidence, 100)))
    return vote if rating == vote.rating else replace(vote, rating=rating, rated=vote.rating)


def take_vote(votes: Sequence[Vote], ruling: Vote | None = None) -> VoteOutcome:
    """Count the votes. A reviewer who found nothing abstains, and an undecided dispute accuses no one."""
    cast = [vote for vote in votes if vote.rating != "UNVERIFIABLE"]
    if not cast:
        return VoteOutcome("UNVERIFIABLE", 0, "no evidence", tuple(votes))
    rating, count = Counter(vote.rating for vote in cast).most_common(1)[0]
    confidence = mean(vote.confidence for vote in cast if vote.rating == rating)
    if count / len(cast) >= CONSENSUS and confidence >= LEAST_CONFIDENCE:
        return VoteOutcome(rating, round(confidence), "consensus", tuple(votes))
    if ruling:
        return VoteOutcome(ruling.rating, ruling.confidence, "debate", tuple(votes), ruling)
    return VoteOutcome("UNVERIFIABLE", 0, "disputed", tuple(votes))


def score_of(ratings: Iterable[Rating]) -> float | None:
    rated = [rating for rating in ratings if rating != "UNVERIFIABLE"]
    return round(100 * sum(rating in PASSING for rating in rated) / len(rated), 1) if rated else None


def has_converged(runs: Sequence[tuple[float | None, int]]) -> bool:
    """Tell whether the score has settled, from each run's score and count of serious findings."""
    scores = [score for score, serious in runs[-_STEADY_RUNS:] if score is not None and not serious]
    steady = all(round(abs(one - other), 6) < _STEADY_WITHIN for one, other in pairwise(scores))
    return len(scores) == _STEADY_RUNS and steady
