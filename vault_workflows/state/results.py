"""The result of auditing one page, as an object, as stored and as JSON."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import msgspec

from vault_audit.core.finding import Finding
from vault_audit.core.reasons import Reason
from vault_audit.core.result import CitationResult, ClaimResult, Coverage, Disagreement
from vault_audit.judges.registry import NO_JUDGE, is_assistant, is_triage

PageState = Literal["error", "warning", "accepted", "unchecked", "clean"]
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
    def tally(self) -> Counter[str]:
        """Count citations by verdict, findings by severity and as `code <name>`, and `claims <status>`.

        `likely` counts those of the supported citations that only the local model passed, and `idle`
        those of the unchecked ones that cover no claim. `judged by <name>` counts an assistant's claims.
        """
        tally: Counter[str] = Counter([citation.verdict for citation in self.citations])
        tally.update([finding.severity for finding in self.findings])
        tally.update([f"code {finding.code}" for finding in self.findings])
        tally["uncited"] = tally["code uncited-claim"]
        tally["likely"] = sum(is_triage(c.judge) and c.verdict == "supported" for c in self.citations)
        tally["dismissed"] = len(self.dismissed)
        tally["idle"] = sum(citation.reason is Reason.NO_CLAIM for citation in self.citations)
        tally["accepted"] = len(self.accepted)
        tally["accepted faults"] = sum(finding.severity != "info" for finding in self.accepted)
        tally["unread"] = len(self.unread)
        for status, number in Counter([claim.status for claim in self.claims]).items():
            tally[f"claims {status}"] = number
        for reason, number in Counter([claim.reason for claim in self.claims if claim.reason]).items():
            tally[f"reason {reason}"] = number
        for judge, number in Counter([claim.judge for claim in self.claims]).items():
            tally[f"judged by {judge}"] = number * is_assistant(judge)
        tally["marked"] = int(self.marked)
        checked = self.citations or tally["claims supported"] or tally["claims flagged"]
        tally["nothing to check"] = int(not checked and state_of(tally) == "clean")
        return +tally

    @property
    def state(self) -> PageState:
        return state_of(self.tally)

    @property
    def was_judged(self) -> bool:
        return self.judge != NO_JUDGE.name

    @property
    def coverage(self) -> Coverage:
        return Coverage.of(self.tally)

    def to_json(self) -> dict[str, Any]:
        tally = self.tally
        return {
            "path": self.path,
            "result": state_of(tally),
            "judge": self.judge,
            "coverage": Coverage.of(tally).to_json(tally),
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
    tally: Counter[str]
    body: str
    facts: frozenset[str] = frozenset()
    review: Review | None = None
    """It is stored apart, by `Store.reviews`. Saving a result never writes it."""

    @property
    def state(self) -> PageState:
        return state_of(self.tally)

    def unpack(self) -> PageResult:
        known = {
            "path": self.path,
            "basis": self.basis,
            "marked": bool(self.tally["marked"]),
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


def state_of(tally: Counter[str]) -> PageState:
    """A page is clean only if nothing is wrong and no citation or covered claim went unchecked."""
    if tally["error"] or tally["warning"]:
        return "error" if tally["error"] else "warning"
    if tally["accepted faults"]:
        return "accepted"
    # A marker on "For example:" leaves nothing unchecked, unless nothing else on the page was understood.
    idle = tally["idle"] if tally["claims supported"] else 0
    return (
        "unchecked" if tally["unchecked"] > idle or tally["claims unchecked"] or tally["unread"] else "clean"
    )


def worst_first(entry: StoredResult) -> tuple[int, int, str]:
    return -entry.tally["error"], -entry.tally["warning"], entry.path
