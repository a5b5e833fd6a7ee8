"""Give an assistant the claims that need a verdict, with their sources' passages, a few at a time."""

import re
from collections.abc import Iterator
from typing import Any

from vault_adapter.errors import CitewatchError, UnreadableError
from vault_adapter.markdown.page import Page
from vault_audit.judges.large import passages
from vault_audit.judges.large.request import Look, Sheet, rubric_for
from vault_audit.judges.large.risk import risk_of
from vault_audit.judges.protocols import SupportQuestion
from vault_audit.judges.registry import is_triage
from vault_workflows.assistant.open_claims import PageClaim, claims_of, waiting_claims
from vault_workflows.workspace.workspace import Workspace

_POSITION = re.compile(r"\d{6}#.+", re.DOTALL)
"""Where a claim stands in the order of handing out: its rank, and its id."""


class HandOuts:
    """What one assistant is given. Passages keep their numbers for as long as this lasts."""

    def __init__(self) -> None:
        self.sheet = Sheet()
        self._ranked: dict[str, tuple[str | None, list[str]]] = {}
        """Each page's signature, and the positions of its open claims by their risk."""

    def of_page(self, ws: Workspace, path: str, limit: int, after: str) -> dict[str, Any]:
        page = ws.vault.read_page(path)
        claims = claims_of(ws, page)
        waiting = waiting_claims(ws, page, claims)
        ordered = [
            (f"{at:06}#{claim.id}", page, claim) for at, claim in enumerate(claims) if claim.id in waiting
        ]
        flagged = [_described(page, one) | {"note": one.closed} for one in claims if one.is_flagged_by_code]
        return self._reply(iter(ordered), limit, after) | {"flagged_by_code": flagged}

    def of_vault(self, ws: Workspace, limit: int, after: str) -> dict[str, Any]:
        """The claims that are likeliest to be wrong come first."""
        return self._reply(self._by_risk(ws, after), limit, after) | {"flagged_by_code": []}

    def _reply(
        self, ordered: Iterator[tuple[str, Page, PageClaim]], limit: int, after: str
    ) -> dict[str, Any]:
        if after and not _POSITION.fullmatch(after):
            raise CitewatchError(
                "`after` is not the `next` of an earlier reply.", "Leave it out to start again."
            )
        entries: list[dict[str, Any]] = []
        looks, following = [], None
        for position, page, claim in ordered:
            if position < after or claim.question is None:
                continue
            if len(entries) == limit:
                following = position
                break
            entries.append(_described(page, claim) | self._context(claim.question))
            looks.append(Look(claim.key, claim.question, passages.best_for(claim.question)))
        reply = {"sources": self.sheet.show_for(looks), "claims": entries, "next": following}
        if after or not looks:
            return reply
        return {"rubric": rubric_for([look.question for look in looks])} | reply

    def _context(self, question: SupportQuestion) -> dict[str, str]:
        context = {
            "description": question.description,
            "heading": question.heading,
            "before": question.before,
        }
        return {"cites": self.sheet.cited_by(question)} | {
            name: text for name, text in context.items() if text
        }

    def _by_risk(self, ws: Workspace, after: str) -> Iterator[tuple[str, Page, PageClaim]]:
        positions = []
        for path in ws.vault.pages():
            signature = ws.vault.files.signature(path)
            if path not in self._ranked or self._ranked[path][0] != signature:
                self._ranked[path] = signature, _positions(ws, path)
            positions += [(one, path) for one in self._ranked[path][1] if one >= after]

        current: dict[str, tuple[Page, dict[str, PageClaim]]] = {}
        for position, path in sorted(positions):
            if path not in current:
                page = ws.vault.read_page(path)
                current[path] = page, waiting_claims(ws, page, claims_of(ws, page))
            page, waiting = current[path]
            if claim := waiting.pop(position.partition("#")[2], None):
                yield position, page, claim
            else:
                # It has been judged, or its source has changed.
                self._ranked.pop(path, None)


def _positions(ws: Workspace, path: str) -> list[str]:
    try:
        page = ws.vault.read_page(path)
    except UnreadableError:
        return []
    stored, scores = ws.store.result(path), {}
    if stored and stored.basis.sha == page.sha:
        scores = {one.span: one.support for one in stored.claims if is_triage(one.judge)}
    return [
        f"{round((1 - risk_of(claim.question, scores.get(claim.result.span))) * 999_999):06}#{claim.id}"
        for claim in waiting_claims(ws, page, claims_of(ws, page)).values()
        if claim.question
    ]


def _described(page: Page, claim: PageClaim) -> dict[str, Any]:
    where = {"id": claim.id, "page": page.path, "line": page.line_of(claim.result.start)}
    return where | {"claim": claim.question.claim if claim.question else claim.text}
