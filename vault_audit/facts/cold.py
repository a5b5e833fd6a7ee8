"""The cold review: a model that has not seen the document rates each claim, and code grades the result."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from pydantic import BaseModel

from vault_audit.core.evidence import Discarded, Testimony, strongest
from vault_audit.core.finding import Finding
from vault_audit.core.protocols import UnavailableError
from vault_audit.core.quotes.matcher import stands_in
from vault_audit.core.text.amounts import holds
from vault_audit.core.text.figures import Figure, figures_in
from vault_audit.core.text.terms import terms
from vault_audit.facts import extraction, local_evidence
from vault_audit.facts.audit_input import AuditInput
from vault_audit.facts.claims import Fact, Facts, claims_by_rule
from vault_audit.facts.codes import CLAIM_RED, CLAIM_YELLOW
from vault_audit.facts.questioning import (
    Questioner,
    Quoted,
    WebSearch,
    answers_all,
    exhibited,
    in_runs_of,
    listed,
    with_evidence_rules,
)
from vault_audit.facts.scoring import CodeChecks, Grade, Recommendation, Scorecard, grade, recommend
from vault_audit.judges.prompting import prompt_text
from vault_audit.judges.protocols import CitationJudge

Action = Literal["cite", "soften", "remove"]
Slip = Literal[
    "none", "wrong-year", "wrong-title", "stretched-study", "silent-source", "local-as-universal",
    "misattributed", "inexact-quote", "imprecise-source", "unnamed-source", "unverifiable",
]  # fmt: skip

CLAIMS_A_CALL = 6
NO_WEB = (
    "The web was not searched for counter-evidence, so the review is partial and cannot be a PASS. Use --web."
)

_QUOTATION = re.compile(r'["“«]([^"“”«»]{12,400})["”»]')
_LOCAL_SCORES = Scorecard(15, 11, 15, 11, 15)
"""The low end of "good", for a claim that the local model saw confirmed. The evidence lowers them."""
_NO_SCORES = Scorecard(0, 0, 0, 0, 0)


class Assessment(BaseModel):
    claim: str
    evidence: list[Quoted]
    slip: Slip
    source_quality: int
    corroboration: int
    precision: int
    recency: int
    no_contradiction: int
    action: Action
    note: str


class Assessments(BaseModel):
    assessments: list[Assessment]


@dataclass(frozen=True)
class Assessed:
    claim: Fact
    line: int
    grade: Grade
    evidence: tuple[Testimony, ...] = ()
    searches: tuple[str, ...] = ()
    action: Action = "cite"
    note: str = ""
    discarded: tuple[Discarded, ...] = ()

    @property
    def finding(self) -> Finding | None:
        verdict, best = self.grade.verdict, strongest(self.evidence)
        if verdict != "red" and (verdict != "yellow" or self.claim.hedged):
            return None
        return (CLAIM_RED if verdict == "red" else CLAIM_YELLOW).at(
            self.line,
            f"{self.claim.id}: {' '.join(self.grade.reasons)} {self.action.capitalize()} it.",
            claim=self.claim.text,
            source=best.place if best else "",
            evidence=best.quote if best else "",
            span=(self.claim.start, self.claim.start + len(self.claim.words)),
        )

    def to_json(self) -> dict[str, Any]:
        claim, best, rated = self.claim, strongest(self.evidence), self.grade.verdict != "unchecked"
        return {
            **{
                key: getattr(claim, key)
                for key in ("id", "text", "category", "form", "section", "hedged", "term", "pivot")
            },
            "line": self.line,
            "verdict": self.grade.verdict,
            "score": self.grade.scores.total if rated else None,
            "scores": asdict(self.grade.scores) if rated else None,
            "reasons": list(self.grade.reasons),
            "strongest_source": best.place if best else None,
            "evidence": [asdict(piece) for piece in self.evidence],
            "discarded": [asdict(piece) for piece in self.discarded],
            "searches": list(self.searches),
            "action": self.action if self.grade.verdict in ("red", "yellow") else None,
            "note": self.note,
        }


@dataclass(frozen=True)
class ColdReview:
    case: AuditInput
    judge: str
    claims: Facts
    assessed: list[Assessed]
    not_run: tuple[str, ...]
    complete: bool

    @property
    def findings(self) -> list[Finding]:
        # A claim that fails a check in code has that check's finding already.
        failed = {one.words for one in self.case.faults if one.finding.severity == "error"}
        own = (one.finding for one in self.assessed if one.claim.words not in failed)
        return sorted(
            [
                *(one.finding for one in self.case.faults),
                *map(self.case.document.with_range, filter(None, own)),
            ],
            key=lambda f: f.line,
        )

    @property
    def recommendation(self) -> Recommendation:
        errors = any(one.finding.severity == "error" for one in self.case.faults)
        verdicts = ((one.grade.verdict, one.claim.hedged) for one in self.assessed)
        return recommend(verdicts, errors=errors, complete=self.complete)


def review_locally(
    audit: AuditInput, judge: CitationJudge | None, advance: Callable[[float], object]
) -> ColdReview:
    claims, assessed = claims_by_rule(audit.sentences, audit.today.year), []
    for claim in claims.claims:
        evidence, failure = local_evidence.weigh(audit, claim, judge)
        if failure:
            assessed.append(_unchecked(audit, claim, failure))
        else:
            result = grade(_LOCAL_SCORES, _code_checks(audit, claim, evidence, searched=False))
            action: Action = "remove" if result.verdict == "red" else "cite"
            assessed.append(Assessed(claim, audit.line_of(claim.line), result, evidence, action=action))
        advance(1 / len(claims.claims))
    notes = (local_evidence.NOT_FULL if judge else local_evidence.NO_JUDGE, *audit.notes)
    return ColdReview(audit, "local" if judge else "none", claims, assessed, notes, complete=False)


def review_cold(
    audit: AuditInput, questioner: Questioner, web: bool, advance: Callable[[float], object]
) -> ColdReview:
    parts = extraction.parts_of(audit.sentences)
    split = questioner.asker.in_parallel(lambda part: extraction.extract(questioner, part), parts)
    claims = extraction.joined(
        [
            extraction.stand_in(part, audit.today.year, one.reason)
            if isinstance(one, UnavailableError)
            else one
            for part, one in zip(parts, split, strict=True)
        ]
    )
    runs = in_runs_of(claims.claims, CLAIMS_A_CALL)

    def assess(run: Sequence[Fact]) -> list[Assessed]:
        try:
            return _assess(audit, questioner, run, questioner.search(run) if web else WebSearch())
        finally:
            advance(1 / len(runs))

    assessed, notes = [], [*claims.not_run, *([] if web else [NO_WEB])]
    for run, result in zip(runs, questioner.asker.in_parallel(assess, runs), strict=True):
        if isinstance(result, UnavailableError):
            notes.append(f"Some claims were not checked: {result.reason}")
            result = [_unchecked(audit, claim, result.reason) for claim in run]
        assessed += result
    if web and (unsearched := [one.claim.id for one in assessed if not one.searches]):
        notes.append(f"No search ran for {', '.join(unsearched)}, so the review is partial.")
    return ColdReview(
        audit, questioner.asker.model, claims, assessed, (*dict.fromkeys(notes), *audit.notes), not notes
    )


def _assess(
    audit: AuditInput, questioner: Questioner, run: Sequence[Fact], search: WebSearch
) -> list[Assessed]:
    exhibits = [*(exhibit for claim in run for exhibit in audit.exhibits(claim)), *search.exhibits]
    reply = questioner.ask(
        with_evidence_rules(prompt_text(__file__, "cold")),
        f"{listed(run, with_sentences=True)}\n{exhibited(exhibits, search.notes)}",
        Assessments,
        lambda reply: answers_all(run, (one.claim for one in reply.assessments)),
    )
    answers, assessed = {one.claim: one for one in reply.assessments}, []
    for claim in run:
        one = answers[claim.id]
        evidence, discarded = questioner.sift(claim, one.evidence, exhibits)
        # Claims are searched for together, and one that no query touched was not searched for.
        own = tuple(query for query in search.queries if set(terms(query)) & set(terms(claim.text)))
        searches = own or (search.queries if len(search.queries) >= len(run) else ())
        slip = () if one.slip == "none" else (f"The reviewer saw a slip: {one.slip}.",)
        checks = _code_checks(audit, claim, evidence, searched=bool(searches), doubts=slip)
        scores = Scorecard(
            one.source_quality, one.corroboration, one.precision, one.recency, one.no_contradiction
        )
        line = audit.line_of(claim.line)
        assessed.append(
            Assessed(
                claim,
                line,
                grade(scores, checks),
                evidence,
                searches,
                one.action,
                one.note,
                tuple(discarded),
            )
        )
    return assessed


def _unchecked(audit: AuditInput, claim: Fact, why: str) -> Assessed:
    checks = _code_checks(audit, claim, (), searched=False)
    result = grade(_NO_SCORES, checks) if checks.disproof else Grade("unchecked", _NO_SCORES, (why,))
    return Assessed(claim, audit.line_of(claim.line), result, action="remove" if checks.disproof else "cite")


def _code_checks(
    audit: AuditInput,
    claim: Fact,
    evidence: tuple[Testimony, ...],
    *,
    searched: bool,
    doubts: tuple[str, ...] = (),
) -> CodeChecks:
    faults = [one.finding for one in audit.faults_in(claim)]
    return CodeChecks(
        evidence,
        precise=bool(_exact_figures(claim.text) or _QUOTATION.search(claim.text)),
        mismatch=_mismatch(claim, " ".join(piece.quote for piece in evidence if piece.stance == "confirms")),
        searched=searched,
        late=claim.late,
        doubts=(*doubts, *(finding.message for finding in faults if finding.severity == "warning")),
        disproof=next((finding.message for finding in faults if finding.severity == "error"), ""),
    )


def _exact_figures(text: str) -> list[Figure]:
    return [figure for figure in figures_in(text) if figure.is_specific and not figure.bound]


def _mismatch(claim: Fact, quoted: str) -> str:
    """Say how the confirming quotes are less exact than the claim, whatever the reviewer said."""
    if not quoted:
        return ""
    rough = {figure.values for figure in figures_in(quoted) if figure.bound}
    for figure in _exact_figures(claim.text):
        if figure.values in rough or not holds(quoted, figure):
            return f"No source gives {figure.written} exactly."
    for words in _QUOTATION.findall(claim.text):
        if not stands_in(words, quoted):
            return "No source has the quotation word for word."
    return ""
