"""The result of auditing one page, as an object, as stored and as JSON."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from vault_audit.core.finding import Finding
from vault_audit.core.result import CitationResult, ClaimResult, Coverage, Disagreement
from vault_audit.judges.registry import NO_JUDGE
from vault_workflows.state.tally import PageState, Tally

STATES: tuple[PageState, ...] = ("error", "warning", "unchecked", "clean")
_encode = json.JSONEncoder(default=vars, check_circular=False, separators=(",", ":")).encode


@dataclass(frozen=True)
class Review:
    """A second opinion. It stands for as long as the page's text, stamps aside, is the same."""

    model: str
    provider: str
    digest: str
    disagreements: tuple[Disagreement, ...] = ()
    notes: tuple[str, ...] = ()
    """How strong the signal is, what was cut, who failed first, why there is no stamp."""
    failed: bool = False
    stamped: bool = False
    findings: tuple[Finding, ...] = ()
    """About the stamp itself. They join the page's findings."""

    @property
    def status(self) -> str:
        return "failed" if self.failed else "disputed" if self.disagreements else "clean"

    def to_json(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "provider": self.provider,
            "status": self.status,
            "stamped": self.stamped,
            "findings": [disagreement._asdict() for disagreement in self.disagreements],
            "notes": list(self.notes),
        }


class Basis(NamedTuple):
    """What a result was made from, by which to tell whether it still holds."""

    signature: str
    sha: str
    context: str
    """A hash of the settings, conventions and dismissals that bear on the page."""
    judge: str
    """The judge that was asked, with its model. Empty if the page has nothing for a judge."""
    retry: bool


@dataclass(frozen=True)
class PageResult:
    path: str
    digest: str
    """Of the page without its stamps."""
    basis: Basis
    citations: tuple[CitationResult, ...] = ()
    findings: tuple[Finding, ...] = ()
    judge: str = "none"
    not_run: tuple[str, ...] = ()
    dismissed: tuple[Finding, ...] = ()
    review: Review | None = None
    marked: bool = False
    """The frontmatter may bear on the page's confidence."""
    facts: frozenset[str] = frozenset()
    """What the audit learnt from other files (see `TrackedVault`). A result read from the store has none."""
    claims: tuple[ClaimResult, ...] = ()
    accepted: tuple[Finding, ...] = ()
    """Findings that the vault's baseline holds. They are counted, and neither shown nor failed on."""
    unread: tuple[str, ...] = ()
    """What looks like a citation and was not read as one, as written."""

    @property
    def tally(self) -> Tally:
        return Tally.of(
            self.citations,
            self.claims,
            self.findings,
            accepted=self.accepted,
            dismissed=len(self.dismissed),
            unread=len(self.unread),
            marked=bool(self.marked),
        )

    @property
    def state(self) -> PageState:
        return self.tally.state

    @property
    def was_judged(self) -> bool:
        return self.judge != NO_JUDGE.name

    @property
    def coverage(self) -> Coverage:
        return self.tally.claims

    def to_json(self) -> dict[str, Any]:
        tally = self.tally
        return {
            "path": self.path,
            "result": tally.state,
            "judge": self.judge,
            "coverage": tally.coverage_json(),
            "citations": [citation._asdict() for citation in self.citations],
            "findings": [finding.to_json() for finding in self.findings],
            "dismissed": len(self.dismissed),
            "accepted": len(self.accepted),
            "unread": list(self.unread),
            "not_run": list(self.not_run),
            "review": self.review and self.review.to_json(),
        }


class StoredResult(NamedTuple):
    """A result as it is stored and passed between processes. Most uses need only its tally."""

    path: str
    basis: Basis
    tally: Tally
    body: str
    facts: frozenset[str] = frozenset()
    review: Review | None = None
    """It is stored apart, by `Store.reviews`. Saving a result never writes it."""

    @property
    def state(self) -> PageState:
        return self.tally.state

    def unpack(self) -> PageResult:
        known = {
            "path": self.path,
            "basis": self.basis,
            "marked": bool(self.tally.marked),
            "facts": self.facts,
            "review": self.review,
        }
        return msgspec.convert(json.loads(self.body) | known, PageResult)


def pack(result: PageResult) -> StoredResult:
    body = {
        name: value
        for name, value in vars(result).items()
        if name not in ("path", "basis", "marked", "facts", "review")
    }
    return StoredResult(result.path, result.basis, result.tally, _encode(body), result.facts, result.review)


def worst_first(entry: StoredResult) -> tuple[int, int, str]:
    return -entry.tally.errors, -entry.tally.warnings, entry.path
