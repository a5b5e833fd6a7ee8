"""Define the four gates, and run the checks that they are made of."""

import difflib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from vault_adapter.errors import CitewatchError
from vault_adapter.markdown.page import Page
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.catalog import all_codes
from vault_audit.core.finding import Finding, Severity
from vault_audit.core.frontmatter_check import check_contradiction_flag
from vault_audit.core.reasons import Reason
from vault_audit.core.result import PageAudit
from vault_audit.gates.code_references import check_code_references
from vault_audit.gates.code_root import CodeRoot, read_code_root
from vault_audit.gates.codes import CITATION_UNCONFIRMED
from vault_audit.gates.depth import check_depth
from vault_audit.gates.headings import check_headings
from vault_audit.gates.hubs import Hubs, check_hub_link, find_hubs
from vault_audit.gates.links import all_links, check_links
from vault_audit.gates.maths import check_maths
from vault_audit.gates.mermaid import check_mermaid
from vault_audit.gates.metadata import check_fields, check_seo
from vault_audit.gates.on_save import ON_SAVE_CODES
from vault_audit.gates.retrieval import Search, check_retrieval, target_query
from vault_audit.gates.settings import GateSettings
from vault_audit.judges.registry import JUDGES, is_triage

GATES = {
    "grounding": ("grounding",),
    "structure": (
        *("broken_links", "metadata_completeness", "seo_readiness", "heading_structure"),
        *("maths", "mermaid", "hub_link"),
    ),
    "depth": ("depth",),
    "retrieval": ("retrieval",),
}
CHECKS = tuple(check for checks in GATES.values() for check in checks)

_UNGROUNDED = ("uncited-claim", "footnote-undefined", "page-unreadable", "audit-failed")


@dataclass(frozen=True)
class Verification:
    path: str
    checks: dict[str, list[Finding]]
    notes: tuple[str, ...] = ()

    @property
    def findings(self) -> list[Finding]:
        return list(dict.fromkeys(finding for findings in self.checks.values() for finding in findings))

    @property
    def failed(self) -> list[str]:
        return [name for name, found in self.checks.items() if any(f.severity == "error" for f in found)]

    def to_json(self) -> dict[str, Any]:
        failed = self.failed
        return {
            "path": self.path,
            "passed": not failed,
            "checks": {name: "failed" if name in failed else "passed" for name in self.checks},
            "findings": [
                {"check": name, **f.to_json()} for name, found in self.checks.items() for f in found
            ],
            "notes": list(self.notes),
        }


def checks_called(names: Iterable[str]) -> tuple[str, ...]:
    """Return the checks that these names of checks or gates stand for. No names means all."""
    wanted: set[str] = set()
    for name in (part.strip() for given in names for part in given.split(",") if part.strip()):
        if name not in GATES and name not in CHECKS:
            nearest = difflib.get_close_matches(name, [*CHECKS, *GATES], n=1)
            hint = f"Did you mean `{nearest[0]}`? " if nearest else ""
            raise CitewatchError(f"There is no check `{name}`.", f"{hint}The checks are {', '.join(CHECKS)}.")
        wanted.update(GATES.get(name, (name,)))
    return tuple(check for check in CHECKS if check in wanted or not wanted)


@dataclass
class Gates:
    """What pages share, such as the hubs and the code root, is read once, when it is first needed."""

    view: TrackedVault
    settings: GateSettings
    audit: Callable[[Page], PageAudit]
    search: Search
    accept_unchecked: bool = False
    query: str = ""

    def verify(self, page: Page, names: Sequence[str] = CHECKS) -> Verification:
        view, settings = self.view, self.settings
        notes: list[str] = []
        checks: dict[str, Callable[[], Iterable[Finding]]] = {
            "grounding": lambda: self._grounding(page, notes),
            "broken_links": lambda: check_links(page, view, all_links(page)),
            "metadata_completeness": lambda: check_fields(page, view.vault.schema_text, settings),
            "seo_readiness": lambda: check_seo(page, settings),
            "heading_structure": lambda: check_headings(page),
            "maths": lambda: check_maths(page),
            "mermaid": lambda: check_mermaid(page),
            "hub_link": lambda: check_hub_link(
                page, view, self._hubs if "cluster" in page.frontmatter.yaml else {}
            ),
            "depth": lambda: check_depth(page, settings),
            "retrieval": lambda: self._retrieval(page, notes),
        }
        off = view.vault.conventions.disable
        found = {
            name: [self._weighed(name, f).on(page) for f in checks[name]() if f.code not in off]
            for name in names
        }
        return Verification(page.path, found, tuple(notes))

    def _weighed(self, check: str, finding: Finding) -> Finding:
        advice = check in ("depth", "retrieval") or finding.code == "summary-length"
        return finding._replace(severity="info") if advice and self.settings.profile == "default" else finding

    def _grounding(self, page: Page, notes: list[str]) -> Iterator[Finding]:
        audit = self.audit(page)
        notes += audit.not_run
        # A dismissal does not lift this flag: only its removal says that the contradiction is resolved.
        yield from (flag for flag in check_contradiction_flag(page) if flag.on(page) not in audit.findings)
        for finding in audit.findings:
            # What is merely unchecked fails this gate, so what is flagged must, though it is only a warning.
            is_flag = finding.severity == "warning" and all_codes()[finding.code].verdict == "partial"
            if (
                is_flag
                or finding.code in _UNGROUNDED
                or all_codes()[finding.code].verdict == "source-missing"
            ):
                yield finding._replace(severity="error")
            elif finding.severity != "info" and finding.code not in ON_SAVE_CODES:
                yield finding
        severity: Severity | None = "info" if self.accept_unchecked else None
        yield from _unconfirmed(page, audit, severity)
        for reason in audit.not_run:
            if reason.startswith("Some text was not checked"):
                yield CITATION_UNCONFIRMED.at(1, reason, severity=severity)
        if self._code_root:
            yield from check_code_references(page, self.view.vault, self._code_root)

    def _retrieval(self, page: Page, notes: list[str]) -> list[Finding]:
        query = self.query or target_query(page, self.settings)
        results = self.search(query, self.settings.top_rank) if query.strip() else None
        notes += results.notes if results else ()
        return check_retrieval(page, results, self.settings)

    @cached_property
    def _hubs(self) -> Hubs:
        return find_hubs(self.view.vault)

    @cached_property
    def _code_root(self) -> CodeRoot | None:
        folder = self.settings.code_root
        return (
            read_code_root((self.view.vault.root / Path(folder).expanduser()).resolve()) if folder else None
        )


def _unconfirmed(page: Page, audit: PageAudit, severity: Severity | None) -> Iterator[Finding]:
    """Find the citations and claims that nobody checked, or that only a triage passed."""
    unconfirmed = partial(CITATION_UNCONFIRMED.at, severity=severity)
    named = set()
    # A marker that covers no claim leaves nothing unchecked, unless no claim at all was found under one.
    understood = any(claim.citations for claim in audit.claims)
    for at, citation in enumerate(audit.citations):
        likely = is_triage(citation.judge) and citation.verdict == "supported"
        if likely or (
            citation.verdict == "unchecked" and not (understood and citation.reason is Reason.NO_CLAIM)
        ):
            named.add(at)
            why = _only_likely(citation.judge, "citation") if likely else f"Not checked. {citation.note}"
            yield unconfirmed(citation.line, why, claim=citation.claim, source=citation.source or "")
    for claim in audit.claims:
        likely = is_triage(claim.judge) and claim.status == "supported"
        if (likely or claim.status == "unchecked") and named.isdisjoint(claim.citations):
            words = page.plain(claim.span)
            why = (
                _only_likely(claim.judge, "claim")
                if likely
                else f"This claim was not checked. {claim.explanation}"
            )
            yield unconfirmed(page.line_of(claim.start), why.strip(), claim=words, span=claim.span)
    for written in audit.unread:
        line = page.line_of(max(page.text.find(written), 0))
        yield unconfirmed(line, "This looks like a citation, and was not read as one.", claim=written)


def _only_likely(judge: str, what: str) -> str:
    return f"Only {'the local judge' if judge in JUDGES else judge} passed this {what}."
