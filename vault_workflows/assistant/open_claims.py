"""List a page's claims with their ids, and say which of them an assistant may judge."""

from typing import NamedTuple

from vault_adapter.errors import UnreadableError
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span
from vault_audit.citations.claims.assistant import Answered, AssistantVerdicts, is_final
from vault_audit.core.result import ClaimResult
from vault_audit.judges.prompting import digest
from vault_audit.judges.protocols import SupportQuestion
from vault_workflows.audit.pipeline import audit_snapshot
from vault_workflows.state.assistant_verdicts import load_verdicts
from vault_workflows.workspace.workspace import Workspace


class PageClaim(NamedTuple):
    id: str
    """`PATH#WORDS-KEY`: hashes of the claim's words and of its question, by which a change shows."""
    key: str
    text: str
    result: ClaimResult
    """As it stands without any assistant's verdict."""
    question: SupportQuestion | None
    """None if it takes no verdict."""
    closed: str = ""
    """Why it takes none."""

    @property
    def is_flagged_by_code(self) -> bool:
        return self.result.status == "flagged" and self.result.judge == "code"


def claims_of(ws: Workspace, page: Page) -> list[PageClaim]:
    """Audit the page by code and by paid answers alone. Return an entry for each question about a claim."""
    recorder = AssistantVerdicts({})
    judge = ws.judges.paid_answers_only() if ws.judge.is_paid else None
    results = audit_snapshot(ws, page, judged=judge is not None, judge=judge, assistant=recorder).claims
    asked: dict[Span, list[Answered]] = {result.span: [] for result in results}
    for one in recorder.seen:
        asked.get(one.asked.span, []).append(one)

    listed = []
    for result in results:
        text = page.plain(result.span)
        stem = f"{page.path}#{digest(text)[:8]}-"
        for (question, *_), key, answer in asked[result.span]:
            closed = ""
            if answer and is_final(answer):
                closed = f"The judge {answer.judge} has found this claim {answer.verdict}. {answer.note}"
            elif not question.evidence.strip():
                closed = "Its source has no text in which code could find a passage."
            listed.append(PageClaim(stem + key, key, text, result, None if closed else question, closed))
        if not asked[result.span]:
            flagged = "Code has flagged this claim. " if result.status == "flagged" else ""
            listed.append(PageClaim(stem, "", text, result, None, flagged + result.explanation))
    return listed


def waiting_claims(ws: Workspace, page: Page, claims: list[PageClaim]) -> dict[str, PageClaim]:
    """Return those of a page's claims that take a verdict and have none, by their ids."""
    judged = load_verdicts(ws.store, page.path)
    return {claim.id: claim for claim in claims if claim.question and claim.key not in judged}


def has_waiting_claims(ws: Workspace, path: str) -> bool:
    try:
        page = ws.vault.read_page(path)
    except UnreadableError:
        return False
    return bool(waiting_claims(ws, page, claims_of(ws, page)))
