"""Run the gates on a vault's pages, and mark those that pass."""

import getpass
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC
from typing import Any

from msgspec.structs import replace

from vault_adapter.errors import CitewatchError, UnreadableError
from vault_adapter.files.git import busy, in_git
from vault_adapter.files.git_process import ask_git
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.stamps import Mark, mark_edits, page_digest
from vault_audit.citations.claims.assistant import AssistantVerdicts
from vault_audit.core.codes import PAGE_UNREADABLE
from vault_audit.core.result import PageAudit
from vault_audit.gates.confidence import Confidence, confidence_of
from vault_audit.gates.retrieval import Results
from vault_audit.gates.settings import Profile
from vault_audit.gates.verification import CHECKS, Gates, Verification
from vault_workflows.audit.pipeline import audit_snapshot
from vault_workflows.audit.recording import refresh
from vault_workflows.audit.staleness import is_cited_by_line
from vault_workflows.search.searcher import Searcher
from vault_workflows.state.assistant_verdicts import load_verdicts
from vault_workflows.workspace.recorded_edits import apply_changes
from vault_workflows.workspace.workspace import Workspace


@dataclass(frozen=True)
class Marking:
    page: str
    """Its path, or the name as given where that is no page."""
    refusal: str = ""
    verification: Verification | None = None
    confidence: Confidence | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "path": self.page,
            "marked": not self.refusal,
            "refusal": self.refusal or None,
            "findings": self.verification.to_json()["findings"] if self.verification else [],
            "confidence": self.confidence and self.confidence.to_json(),
        }


class Verifier:
    def __init__(
        self,
        ws: Workspace,
        *,
        accept_unchecked: bool = False,
        query: str = "",
        profile: Profile | None = None,
    ) -> None:
        self.ws = ws
        settings = replace(ws.settings.gates, profile=profile or ws.settings.gates.profile)
        self._searcher: Searcher | None = None
        self._gates = Gates(ws.view(), settings, self._audit, self._search, accept_unchecked, query)

    def verify(self, path: str, checks: Sequence[str] = CHECKS) -> Verification:
        try:
            return self._gates.verify(self.ws.vault.read_page(path), checks)
        except UnreadableError as error:
            return Verification(
                path, {check: [PAGE_UNREADABLE.at(1, str(error), severity="error")] for check in checks}
            )

    def mark(self, names: Sequence[str], verifier: str) -> list[Marking]:
        """Mark pages. One page's refusal does not stop the others; too many refuse the whole call."""
        names, most = list(dict.fromkeys(names)), self.ws.settings.gates.max_marks
        if len(names) > most:
            raise CitewatchError(
                f"{len(names)} pages are more than the {most} that one call may mark.",
                "A mark means that someone read the page, so mark them as you go. The limit is "
                "`gates.max_marks`.",
            )
        if not verifier.strip() or not verifier.isprintable():
            raise CitewatchError("The verifier has no printable name.", "Give one.")
        markings = []
        for name in names:
            try:
                markings.append(self._mark(self.ws.vault.find_page(name), verifier.strip()))
            except CitewatchError as error:
                markings.append(Marking(name, str(error)))
        return markings

    def close(self) -> None:
        if self._searcher:
            self._searcher.close()

    def _mark(self, path: str, verifier: str) -> Marking:
        ws, vault = self.ws, self.ws.vault
        if path in vault.pages_matching(["index", "log", "overview", *ws.settings.gates.system_pages]):
            return Marking(path, f"{path} is a system page, and those are never marked.")
        page = vault.read_page(path)
        verification = self._gates.verify(page)
        if verification.failed:
            return Marking(path, f"It fails {', '.join(verification.failed)}.", verification)
        if is_cited_by_line(ws, path):
            return Marking(
                path, "Another page cites it by line, and a mark would move its lines.", verification
            )
        if what := busy(vault.root):
            return Marking(path, f"Git is in the middle of {what}.", verification)
        now = ws.now()
        mark = Mark(
            now.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"), verifier, page_digest(page, vault.stamp_key)
        )
        page = apply_changes(ws, page, mark_edits(page, mark), kind="mark", summary=f"verified by {verifier}")
        refresh(ws, path, judged=True)
        return Marking(
            path, "", verification, confidence_of(page, ws.settings.confidence, now, vault.stamp_key)
        )

    def _audit(self, page: Page) -> PageAudit:
        # An assistant may have judged its own work, so its flags count here and its passes do not.
        assistant = AssistantVerdicts(load_verdicts(self.ws.store, page.path)).without_passes()
        result = audit_snapshot(self.ws, page, assistant=assistant)
        # The baseline only postpones a finding, so the gates still count it.
        findings = (*result.findings, *result.accepted)
        return PageAudit(
            result.citations, findings, result.not_run, claims=result.claims, unread=result.unread
        )

    def _search(self, query: str, limit: int) -> Results:
        if self._searcher is None:
            self._searcher = Searcher(self.ws.vault, self.ws.settings)
            self._searcher.refresh(download=self.ws.judge.is_on)
        return self._searcher(query, limit)


def default_verifier(ws: Workspace) -> str:
    """Return the name under which the user commits, or else logs in."""
    named = ask_git(ws.vault.root, "config", "user.name") if in_git(ws.vault.root) else None
    return (named or "").strip() or getpass.getuser()
