"""Ask one reviewer of the panel, and keep the part of its reply that code can verify."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from vault_audit.core.evidence import Discarded, RetrievedText
from vault_audit.core.protocols import UnavailableError
from vault_audit.facts.claims import Fact
from vault_audit.facts.questioning import (
    Questioner,
    Quoted,
    WebSearch,
    answers_all,
    exhibited,
    is_final,
    listed,
    with_evidence_rules,
)
from vault_audit.judges.prompting import prompt_text
from vault_audit.veracity.panel import Reviewer
from vault_audit.veracity.votes import SERIOUS, Level, Rating, Vote, held_to_evidence

CLAIMS_A_CALL, CLAIMS_A_SEARCH = 25, 7


class Rated(BaseModel):
    claim: str
    rating: Rating
    confidence: int
    evidence: list[Quoted]
    looked_for: str
    note: str
    replacement: str | None


class Remark(BaseModel):
    severity: Level
    words: str
    detail: str
    replacement: str | None


class PanelReply(BaseModel):
    ratings: list[Rated]
    findings: list[Remark]
    missing: list[str]
    missed_claims: list[str]
    summary: str


@dataclass(frozen=True)
class ReviewerResult:
    reviewer: str
    reply: PanelReply | None = None
    """As it came, for the trail."""
    votes: tuple[Vote, ...] = ()
    remarks: tuple[Remark, ...] = ()
    discarded: tuple[Discarded, ...] = ()
    failure: str = ""


def ask_reviewer(
    questioner: Questioner,
    reviewer: Reviewer,
    briefing: str,
    claims: Sequence[Fact],
    exhibits: Sequence[RetrievedText],
    search: WebSearch,
) -> ReviewerResult:
    """Ask a reviewer. Raises if no further call can be made, so that the run pauses and skips nobody."""
    shown = questioner.document.shown + questioner.document.markup

    def check(reply: PanelReply) -> None:
        answers_all(claims, (rated.claim for rated in reply.ratings))
        for rated in reply.ratings:
            if rated.rating in ("MIXED", "MOSTLY FALSE", "FALSE") and rated.replacement is None:
                raise ValueError(f"{rated.claim} is {rated.rating}, and has no replacement")
        if any(remark.severity in SERIOUS and remark.replacement is None for remark in reply.findings):
            raise ValueError("a CRITICAL or HIGH finding has no replacement")

    exhibits = [*exhibits, *search.exhibits]
    rating = f"{listed(claims, with_sentences=True)}\n{exhibited(exhibits, search.notes)}"
    prompt = f"{briefing}\n{rating if claims else 'You have no claims to rate.'}"
    try:
        reply = questioner.ask(
            with_evidence_rules(prompt_text(__file__, "reviewer")), prompt, PanelReply, check
        )
    except UnavailableError as error:
        if is_final(error):
            raise
        return ReviewerResult(reviewer.name, failure=error.reason)

    votes, discarded, ratings = [], [], {rated.claim: rated for rated in reply.ratings}
    for claim in claims:
        one = ratings[claim.id]
        evidence, thrown_out = questioner.sift(claim, one.evidence, exhibits)
        vote = Vote(
            claim.id,
            reviewer.name,
            one.rating,
            one.confidence,
            one.note,
            evidence,
            one.looked_for,
            one.replacement,
        )
        votes.append(held_to_evidence(vote))
        discarded += thrown_out
    remarks = []
    for remark in reply.findings:
        if not remark.words.strip() or " ".join(remark.words.split()) not in " ".join(shown.split()):
            discarded.append(
                Discarded(reviewer.name, "this document", remark.words, "the document does not say that")
            )
        else:
            # Only a reviewer of the whole document may raise a grave finding that no evidence backs.
            lowered = remark.severity in SERIOUS and not reviewer.grave
            remarks.append(remark.model_copy(update={"severity": "MEDIUM"}) if lowered else remark)
    return ReviewerResult(reviewer.name, reply, tuple(votes), tuple(remarks), tuple(discarded))
