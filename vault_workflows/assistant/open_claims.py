"""List a page's claims with their ids, and say which of them an assistant may judge."""

from typing import NamedTuple

from vault_adapter.markdown.page import Page
from vault_audit.citations.claims.assistant import AssistantVerdicts, is_final
from vault_audit.core.result import ClaimResult
from vault_audit.judges.prompting import digest
from vault_audit.judges.protocols import SupportQuestion
from vault_audit.judges.registry import is_triage
from vault_workflows.audit.pipeline import audit_snapshot
from vault_workflows.workspace.workspace import Workspace


class PageClaim(NamedTuple):
    id: str
    """`PATH#WORDS-KEY`: hashes of the claim's words and of its question, by which a change shows."""
    key: str
    text: str
    result: ClaimResult
    """As it stands without any assistant's verdict."""
    question: SupportQuestion | None
    closed: str
    """Why it takes no verdict, if it takes none."""

    @property
    def is_flagged_by_code(self) -> bool:
        return self.result.status == "flagged" and bool(self.closed)


def claims_of(ws: Workspace, page: Page) -> list[PageClaim]:
    """Audit the page without paying for anything, and return an entry for each question about a claim."""
    recorder = AssistantVerdicts({})
    judge = ws.judges.claude_judge(lambda call: None) if ws.judge.asks_claude else None
    judged = bool(judge) or not ws.judge.is_paid
    results = audit_snapshot(ws, page, judged=judged, judge=judge, assistant=recorder).claims
    by_code = audit_snapshot(ws, page, judged=False, assistant=AssistantVerdicts({})).claims
    listed = []
    for at, (result, checked) in enumerate(zip(results, by_code, strict=True)):
        text = page.plain(result.span)
        stem = f"{page.path}#{digest(text)[:8]}-"
        flagged = f"Code has flagged this claim. {checked.note}" if checked.status == "flagged" else ""
        asked = [one for one in recorder.seen if one.asked.claim == at and not one.asked.question.quoted]
        for (question, *_), key, answer in asked:
            closed = flagged
            if not closed and answer and is_final(answer):
                who = "Code" if is_triage(answer.judge) else answer.judge.capitalize()
                closed = f"{who} has found this claim {answer.verdict}. {answer.note}"
            elif not closed and not question.evidence.strip():
                closed = "Its source has no text in which code could find a passage."
            listed.append(PageClaim(stem + key, key, text, result, question, closed))
        if not asked:
            closed = flagged or result.explanation
            listed.append(PageClaim(stem, "", text, result, None, closed))
    return listed
