"""Estimate the cost of a deep check before any model is called."""

from collections.abc import Sequence

from vault_audit.facts.audit_input import AuditInput
from vault_audit.facts.claims import Fact, claims_by_rule
from vault_audit.facts.cold import CLAIMS_A_CALL
from vault_audit.facts.extraction import parts_of
from vault_audit.facts.questioning import Questioner, in_runs_of
from vault_audit.judges.claude.endpoint import tokens_in
from vault_audit.judges.claude.spending import Usage

_CLAIMS_A_SENTENCE = 2
_PROMPT, _IN_A_CLAIM, _OUT_A_CLAIM, _THINKING = 1200, 450, 180, 600


def likely_claims(audit: AuditInput) -> list[Fact]:
    return list(claims_by_rule(audit.sentences, audit.today.year).claims) * _CLAIMS_A_SENTENCE


def cost_of_splitting(audit: AuditInput, questioner: Questioner) -> Usage:
    shared = tokens_in(questioner.shared) + _PROMPT
    return sum(
        (
            questioner.asker.price(shared + 50 * len(p), _THINKING + 150 * len(p))
            for p in parts_of(audit.sentences)
        ),
        Usage(),
    )


def cost_of_rating(questioner: Questioner, claims: Sequence[Fact], a_call: int, searches: bool) -> Usage:
    usage, shared = Usage(), tokens_in(questioner.shared) + _PROMPT
    for run in in_runs_of(claims, a_call) or [()]:
        usage += questioner.asker.price(shared + _IN_A_CLAIM * len(run), _THINKING + _OUT_A_CLAIM * len(run))
        usage += questioner.asker.estimate(questioner.inquiry(run)) if searches and run else Usage()
    return usage


def cost_of_cold_review(audit: AuditInput, questioner: Questioner, web: bool) -> Usage:
    return cost_of_splitting(audit, questioner) + cost_of_rating(
        questioner, likely_claims(audit), CLAIMS_A_CALL, web
    )
