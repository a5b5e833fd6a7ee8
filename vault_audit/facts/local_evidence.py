"""Have the local judge weigh a claim against the vault's sources."""

from typing import NamedTuple

from vault_audit.core.document.clashes import clash_with_source
from vault_audit.core.evidence import Testimony
from vault_audit.facts.audit_input import AuditInput
from vault_audit.facts.claims import Fact
from vault_audit.judges.protocols import CitationJudge, Support, SupportQuestion

NOT_FULL = (
    "This is not the full review. Sentences stood in as claims, the checks in code ran, and the "
    "evidence is the "
    "vault's sources, weighed by the local model. Not run: splitting claims, rating sources by tier, "
    "checking attributions, and any search of the web. Those need the Claude judge."
)
NO_JUDGE = (
    "This is not the full review. With no judge, only the checks in code ran, and no claim was weighed."
)


class LocalEvidence(NamedTuple):
    evidence: tuple[Testimony, ...]
    failure: str = ""
    """Why the claim could not be weighed."""


def weigh(audit: AuditInput, claim: Fact, judge: CitationJudge | None) -> LocalEvidence:
    if judge is None:
        return LocalEvidence((), "No judge was asked.")
    exhibits, title = audit.exhibits(claim), audit.document.page.title
    answers = judge.support(
        [SupportQuestion(claim.text, "", title, one.source, one.text) for one in exhibits]
    )
    evidence = {
        (one.source, answer.quote): Testimony(
            one.source,
            None,
            answer.quote,
            "confirms" if answer.verdict == "supported" else "contradicts",
            one.locator,
        )
        for one, answer in zip(exhibits, answers, strict=True)
        if answer.quote and (answer.verdict == "supported" or _refutes(answer, claim.text))
    }
    failure = next((answer.note for answer in answers if answer.failed), "")
    return LocalEvidence(tuple(evidence.values()), "" if evidence else failure)


def _refutes(answer: Support, claim: str) -> bool:
    """The local model's word is not enough: code must see the same words with another figure, or denied."""
    clash = clash_with_source(claim, answer.quote) if answer.contradicted else None
    return clash is not None and clash.kind != "opposite"
