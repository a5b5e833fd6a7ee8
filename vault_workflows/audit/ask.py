"""Ask the chosen large model ahead of an audit: about many pages in few calls, or about one claim."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from vault_adapter.errors import CitewatchError
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span
from vault_audit.citations.cited import real_citations
from vault_audit.citations.claims.cover import Cover
from vault_audit.judges.protocols import CitationJudge
from vault_workflows.audit.pipeline import audit_snapshot, guarded_audit
from vault_workflows.state.results import PageResult
from vault_workflows.workspace.workspace import Workspace

if TYPE_CHECKING:
    from vault_audit.judges.large.ladder import PaidAnswers


def unanswered(ws: Workspace, paths: Sequence[str]) -> "PaidAnswers":
    """Gather what an audit of these pages would send, and send nothing."""
    noted = ws.judges.paid_answers_only()
    judge = ws.judges.ladder(noted)
    for path in paths:
        guarded_audit(ws, path, judge=judge)
    return noted


def judge_ahead(
    ws: Workspace, paths: Sequence[str], advance: Callable[[float], object] = lambda pages: None
) -> CitationJudge:
    """Have the pages' claims answered together, and return the judge with which to audit them.

    Pages then share calls, and a cap is spent on the likeliest errors of all of them.
    """
    large = ws.judges.large()
    if len(paths) > 1:
        noted = unanswered(ws, paths)
        large.on_call = lambda items: advance(items * len(paths) / (len(noted.questions) + len(noted.texts)))
        large.support(noted.questions)
        if noted.texts:
            large.claims_of(noted.texts)
            # For each claim that turns out to need a citation, a source is now looked for.
            large.support(unanswered(ws, paths).questions)
        large.on_call = lambda items: None
    return ws.judges.ladder(large)


def ask_about(ws: Workspace, page: Page, span: Span) -> PageResult:
    """Ask about the claims that overlap `span`, and audit the page with all that has been answered."""
    if not ws.judge.is_paid:
        raise CitewatchError(
            "No large model is set up as the judge.",
            "Choose one with --judge; `citewatch doctor` lists them.",
        )
    noted, view = ws.judges.paid_answers_only(), ws.view()
    audit_snapshot(ws, page, judge=noted)
    claims = Cover(page, real_citations(page, view), view).claims
    wanted = {one.sentence.statement for one in claims if one.span[0] <= span[1] and span[0] < one.span[1]}
    questions = [question for question in noted.questions if question.claim in wanted]
    for answer in ws.judges.large().support(questions):
        if answer.failed:
            raise CitewatchError(answer.note, "Try again later, or run `citewatch doctor`.")
    return audit_snapshot(ws, page, judge=ws.judges.ladder(ws.judges.paid_answers_only()))
