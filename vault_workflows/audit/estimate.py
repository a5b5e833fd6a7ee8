"""What an audit would cost, worked out by planning its calls and making none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from vault_adapter.errors import UnreadableError
from vault_audit.citations.review.request import review_request
from vault_audit.citations.review.second_opinion import brief_for
from vault_audit.judges.claude.spending import Usage
from vault_workflows.audit.ask import unanswered
from vault_workflows.audit.pipeline import audit_snapshot
from vault_workflows.audit.reviewers import claude_reviewer, reviewers_for
from vault_workflows.audit.second_opinion import linked_pages
from vault_workflows.reports.escape import count
from vault_workflows.state.ledger import spent_today
from vault_workflows.workspace.workspace import Workspace

_MANY_PAGES = 50


@dataclass(frozen=True)
class Estimate:
    judge: str
    pages: int
    claims: int
    """Those that would be sent to the judge."""
    usage: Usage
    """Of Claude's API."""
    program_calls: int
    left_today: float
    program_calls_left: int
    daily_program_calls: int

    def to_json(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("judge", "pages", "claims", "program_calls")}
        left = {"left_today_usd": round(self.left_today, 4), "program_calls_left": self.program_calls_left}
        return {**own, **self.usage.to_json(), **left}

    def __str__(self) -> str:
        return f"{count(self.pages, 'page')} with the judge `{self.judge}`: {self.cost}"

    @property
    def cost(self) -> str:
        said = []
        if self.usage.calls:
            calls, tokens = count(self.usage.calls, "call"), self.usage.input_tokens
            said.append(f"about {self.usage.usd:.2f} USD, for {calls} and {tokens:,} tokens in.")
            said.append(f"{self.left_today:.2f} USD is left today.")
            if self.usage.usd > self.left_today:
                said.append("The cap would stop it, after the likeliest errors.")
            if self.pages > _MANY_PAGES:
                said.append("`sweep --batch` judges at half the price.")
        if self.program_calls:
            runs = f"{count(self.program_calls, 'run')} of a program"
            said.append(
                f"It also takes {runs}." if said else f"about {runs}, for {count(self.claims, 'claim')}."
            )
            said.append(f"Today's cap leaves {self.program_calls_left:,}.")
            if self.program_calls > self.program_calls_left and self.daily_program_calls:
                later = math.ceil((self.program_calls - self.program_calls_left) / self.daily_program_calls)
                said.append(f"The likeliest errors go first, and the rest take {count(later, 'more day')}.")
        return " ".join(said) or "no paid calls, 0.00 USD."


def estimate(ws: Workspace, paths: Sequence[str], reviewer: str | None) -> Estimate:
    """A second look at a claim cannot be foreseen, so it is not counted."""
    usage, claims, programs = Usage(), 0, 0
    if ws.judge.is_paid:
        noted, large = unanswered(ws, paths), ws.judges.large()
        claims = len(noted.questions)
        for planned in (large.calls_for(noted.questions), large.calls_for_texts(noted.texts)):
            for call in planned:
                if ws.judges.asker:
                    usage += ws.judges.asker.estimate(call.request)
                else:
                    programs += 1
    if reviewer:
        first = reviewers_for(ws, reviewer)[0].judge
        if first is None:
            programs += len(paths)
        elif first.is_paid:
            usage += _reviews_by_claude(ws, paths)
    budget = ws.settings.budget
    used = ws.judges.ledger.program_calls_today() if programs else 0
    return Estimate(
        judge=ws.judges.label,
        pages=len(paths),
        claims=claims,
        usage=usage,
        program_calls=programs,
        left_today=max(budget.daily_usd - spent_today(), 0),
        program_calls_left=max(budget.daily_program_calls - used, 0),
        daily_program_calls=budget.daily_program_calls,
    )


def _reviews_by_claude(ws: Workspace, paths: Sequence[str]) -> Usage:
    asker, usage = ws.judges.daily_asker(claude_reviewer(ws).model), Usage()
    for path in paths:
        try:
            page = ws.vault.read_page(path)
        except UnreadableError:
            continue
        findings = audit_snapshot(ws, page, judged=False).findings
        usage += asker.estimate(
            review_request(brief_for(page, linked_pages(ws, page)[0], findings, ws.view()))
        )
    return usage
