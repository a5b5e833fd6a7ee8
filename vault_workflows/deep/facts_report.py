"""Render the report of the `facts` check. Nothing is cut for length."""

from collections import Counter
from collections.abc import Iterable, Iterator

from vault_audit.core.evidence import Testimony, strongest
from vault_audit.facts.cold import Assessed, ColdReview
from vault_audit.facts.scoring import LIGHTS
from vault_workflows.reports.escape import code, count, escape, sections

_MEANINGS = {
    "BLOCK": "Mend every 🔴 and every failed check before anyone relies on this.",
    "REWORK": "Cite, soften or remove each 🟡 that the text does not hedge.",
    "PARTIAL": "Nothing was found against it, but the review was not complete, so this is no PASS.",
    "PASS": "It stands until the word count moves by over 20%, or more than two sections are added.",
}


def headline_of(review: ColdReview) -> str:
    verdicts = Counter(one.grade.verdict for one in review.assessed)
    lights = [f"{verdicts[verdict]} {light}" for verdict, light in LIGHTS.items() if verdicts[verdict]]
    failed = sum(one.finding.severity == "error" for one in review.case.faults)
    parts = [", ".join(lights) or "no claims", *([f"{count(failed, 'failed check')}"] if failed else [])]
    return f"{review.recommendation}{'' if review.complete else ' (a partial review)'}: {'; '.join(parts)}"


def render_facts(review: ColdReview) -> str:
    claims, order = review.claims, list(LIGHTS)
    by_risk = sorted(
        review.assessed, key=lambda one: (order.index(one.grade.verdict), one.grade.scores.total)
    )
    place = "page" if review.case.document.kind == "pdf" else "line"
    return sections(
        {
            "Summary": [
                f"{code(review.case.document.name)}: **{headline_of(review)}**.\n",
                f"- {count(len(claims.claims), 'claim')}. Skipped: {count(claims.opinions, 'opinion')} and "
                f"{count(claims.predictions, 'prediction')}.",
                f"- Judge: {escape(review.judge)}.",
                *(f"- {escape(note)}" for note in review.not_run),
            ],
            "Checks in Code": [
                f"- **{place.capitalize()} {f.line}**, {f.severity}: {escape(f.message)} (`{f.code}`)"
                for f in sorted(
                    (one.finding for one in review.case.faults), key=lambda f: f.severity != "error"
                )
            ],
            "By Risk": [
                line
                for one in by_risk
                if one.grade.verdict in ("red", "yellow")
                for line in _risk(one, place)
            ],
            "Pivot Risks": [
                f"- {c.id}: {escape(c.text)} ({escape(c.pivot)})" for c in claims.claims if c.pivot
            ],
            "Terms That Could Mislead": [f"- {c.id}: {escape(c.term)}" for c in claims.claims if c.term],
            "Log": _log(review.assessed, place),
            "Recommendation": [f"**{review.recommendation}**. {_MEANINGS[review.recommendation]}"],
        }
    )


def evidence_lines(evidence: Iterable[Testimony]) -> Iterator[str]:
    for piece in evidence:
        tier = f", tier {piece.tier}" if piece.tier else ""
        yield f"  - {piece.stance.capitalize()} ({code(piece.place, None)}{tier}): “{escape(piece.quote)}”"


def _risk(one: Assessed, place: str) -> Iterator[str]:
    hedged = " The text hedges it already." if one.claim.hedged else ""
    yield f"- {LIGHTS[one.grade.verdict]} **{one.claim.id}**, {place} {one.line}: {escape(one.claim.text)}"
    yield f"  - {escape(' '.join((*one.grade.reasons, one.note)))}"
    yield from evidence_lines(one.evidence)
    yield from (f"  - Thrown out ({code(piece.source)}): {piece.reason}." for piece in one.discarded)
    yield f"  - Searched: {escape('; '.join(one.searches)) or 'the sources in the vault only'}."
    yield f"  - What to do: {one.action} it.{hedged}"


def _log(assessed: list[Assessed], place: str) -> Iterator[str]:
    if assessed:
        yield (
            f"| | {place.capitalize()} | Claim | Category | Verdict | Score | Strongest source "
            "|\n|---|--:|---|---|:-:|--:|---|"
        )
    for one in assessed:
        best, verdict = strongest(one.evidence), one.grade.verdict
        score = "not checked" if verdict == "unchecked" else str(one.grade.scores.total)
        cells = (
            one.claim.id,
            str(one.line),
            escape(one.claim.text),
            one.claim.category,
            LIGHTS[verdict],
            score,
        )
        yield f"| {' | '.join(cells)} | {code(best.place) if best else 'none found'} |"
