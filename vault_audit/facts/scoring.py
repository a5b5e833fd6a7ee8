"""Turn five scores and the evidence into a colour. A reviewer proposes scores; only code passes a claim."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from typing import Literal, NamedTuple

from vault_audit.core.evidence import Testimony

Verdict = Literal["red", "yellow", "green", "unchecked"]
Recommendation = Literal["BLOCK", "REWORK", "PARTIAL", "PASS"]

LIGHTS: dict[Verdict, str] = {"red": "🔴", "yellow": "🟡", "green": "🟢", "unchecked": "⚪"}
"""In order of risk."""

ABSENT, WEAK, GOOD, BEST = 5, 10, 15, 20
"""The top of each band of a score."""

_RED_UP_TO, _YELLOW_UP_TO = 30, 65


@dataclass(frozen=True, slots=True)
class Scorecard:
    source_quality: int
    corroboration: int
    precision: int
    recency: int
    no_contradiction: int

    @property
    def total(self) -> int:
        return sum(astuple(self))


@dataclass(frozen=True, slots=True)
class CodeChecks:
    """What code knows of a claim, whatever a reviewer says."""

    evidence: tuple[Testimony, ...] = ()
    precise: bool = False
    """It gives an exact figure, date or quotation."""
    mismatch: str = ""
    """How the confirming evidence is less precise than the claim, if it is."""
    searched: bool = False
    """A web search for it really ran."""
    late: bool = False
    """It is later than a model can be trusted to know."""
    doubts: tuple[str, ...] = ()
    """Slips that the reviewer saw, and warnings from the checks in code."""
    disproof: str = ""
    """A check in code that it fails."""


class Grade(NamedTuple):
    verdict: Verdict
    scores: Scorecard
    reasons: tuple[str, ...]
    """Why it is not green, the weightiest first."""


def colour_of(total: int) -> Verdict:
    return "red" if total <= _RED_UP_TO else "yellow" if total <= _YELLOW_UP_TO else "green"


def grade(proposed: Scorecard, checks: CodeChecks) -> Grade:
    scores = _within_evidence(proposed, checks)
    against = [piece for piece in checks.evidence if piece.stance == "contradicts"]
    if checks.disproof or against:
        return Grade("red", scores, (checks.disproof or f"{against[0].place} contradicts it.",))
    if not checks.evidence:
        if not checks.searched:
            reasons = ("No source was found in the vault, and the web was not searched.", *checks.doubts)
            return Grade("yellow", scores, reasons)
        red = checks.precise or colour_of(scores.total) == "red"
        reasons = ("No source was found, in the vault or on the web.", *checks.doubts)
        return Grade("red" if red else "yellow", scores, reasons)
    verdict, bars = colour_of(scores.total), tuple(_reasons_against_green(checks))
    if verdict == "green":
        return Grade("yellow" if bars else "green", scores, bars)
    return Grade(verdict, scores, bars or ("Its evidence is weak.",))


def recommend(verdicts: Iterable[tuple[Verdict, bool]], *, errors: bool, complete: bool) -> Recommendation:
    """`verdicts` pairs each claim's verdict with whether the text hedges it. `errors` are code's."""
    verdicts = list(verdicts)
    if errors or any(verdict == "red" for verdict, _ in verdicts):
        return "BLOCK"
    if any(verdict == "yellow" and not hedged for verdict, hedged in verdicts):
        return "REWORK"
    return "PASS" if complete and all(verdict != "unchecked" for verdict, _ in verdicts) else "PARTIAL"


def _reasons_against_green(checks: CodeChecks) -> Iterable[str]:
    yield from checks.doubts
    if checks.mismatch:
        yield checks.mismatch
    tiers = {piece.tier for piece in checks.evidence}
    # The local judge rates no tier, and its report says so.
    if checks.precise and not tiers & {1, None}:
        yield "It is precise, and no primary source confirms it."
    if checks.late and not checks.searched:
        yield "It is too recent to pass without a web search."


def _within_evidence(scores: Scorecard, checks: CodeChecks) -> Scorecard:
    """Cap each score at what the verified evidence allows."""
    confirming = [piece for piece in checks.evidence if piece.stance == "confirms"]
    opposed = bool(checks.disproof) or len(confirming) < len(checks.evidence)
    most = Scorecard(
        source_quality=BEST if any(piece.tier == 1 for piece in confirming) else GOOD,
        corroboration=BEST if len({piece.source for piece in confirming}) > 1 else GOOD,
        precision=WEAK if checks.mismatch else BEST,
        recency=BEST,
        no_contradiction=ABSENT if opposed else BEST if checks.searched else GOOD,
    )
    if not confirming:
        most = replace(most, source_quality=ABSENT, corroboration=ABSENT, precision=ABSENT)
    return Scorecard(*(max(0, min(pair)) for pair in zip(astuple(scores), astuple(most), strict=True)))
