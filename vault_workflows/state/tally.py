"""The counts of one page's result, or their sum over many pages."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from vault_audit.core.finding import SEVERITIES, Finding, Severity
from vault_audit.core.reasons import Reason
from vault_audit.core.result import CitationResult, ClaimResult, Coverage, Verdict
from vault_audit.judges.registry import is_assistant, is_triage

PageState = Literal["error", "warning", "accepted", "unchecked", "clean"]


class _Count:
    """A number of a `Tally`, with the key that it is stored under."""

    def __init__(self, key: str) -> None:
        self._key = key

    def __get__(self, tally: "Tally", owner: type) -> int:
        return tally.stored[self._key]


class Tally:
    """It is stored as one flat JSON object, so that SQLite can sum it. Only the store sees the keys."""

    errors = _Count("error")
    warnings = _Count("warning")
    dismissed = _Count("dismissed")
    accepted = _Count("accepted")
    accepted_faults = _Count("accepted faults")
    """The accepted findings that are errors or warnings."""
    likely = _Count("likely")
    """The supported citations that only the local model passed."""
    unread = _Count("unread")
    """The things that look like a citation, and were not read as one."""
    marked = _Count("marked")
    """The pages whose frontmatter may bear on their confidence."""
    nothing_to_check = _Count("nothing to check")
    """The pages that are clean only because they cite nothing."""

    def __init__(self, stored: Mapping[str, int] | None = None) -> None:
        self.stored = Counter(stored)

    @classmethod
    def of(
        cls,
        citations: Sequence[CitationResult],
        claims: Sequence[ClaimResult],
        findings: Sequence[Finding],
        *,
        accepted: Sequence[Finding],
        dismissed: int,
        unread: int,
        marked: bool,
    ) -> "Tally":
        tally = cls()
        counts = tally.stored
        counts.update([citation.verdict for citation in citations])
        counts.update([finding.severity for finding in findings])
        counts.update([f"code {finding.code}" for finding in findings])
        for citation in citations:
            if citation.verdict == "supported" and is_triage(citation.judge):
                counts["likely"] += 1
            if citation.reason is Reason.NO_CLAIM:
                counts["idle"] += 1
        outcomes = Counter([(claim.status, claim.reason, claim.judge) for claim in claims])
        for (status, reason, judge), number in outcomes.items():
            counts[f"claims {status}"] += number
            if reason:
                counts[f"reason {reason}"] += number
            if is_assistant(judge):
                counts[f"judged by {judge}"] += number
        counts["dismissed"] = dismissed
        counts["accepted"] = len(accepted)
        counts["accepted faults"] = sum(finding.severity != "info" for finding in accepted)
        counts["unread"] = unread
        counts["marked"] = int(marked)
        checked = citations or counts["claims supported"] or counts["claims flagged"]
        counts["nothing to check"] = int(not checked and tally.state == "clean")
        tally.stored = +counts
        return tally

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> "Tally":
        total = cls()
        for tally in tallies:
            total.add(tally)
        return total

    def add(self, other: "Tally") -> None:
        self.stored.update(other.stored)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and self.stored == other.stored

    def findings(self, *severities: Severity) -> int:
        """Count the findings that are shown: those of these severities, or all."""
        return sum(self.stored[severity] for severity in severities or SEVERITIES)

    def citations(self, verdict: Verdict) -> int:
        return self.stored[verdict]

    @property
    def unchecked_citations(self) -> int:
        """A marker on "For example:" leaves nothing unchecked, unless no claim of the page was understood."""
        if self.stored["claims supported"]:
            return self.stored["unchecked"] - self.stored["idle"]
        return self.stored["unchecked"]

    @property
    def severities(self) -> list[Severity]:
        """Those that some finding has."""
        return [severity for severity in SEVERITIES if self.stored[severity]]

    @property
    def codes(self) -> Counter[str]:
        """The findings by their codes."""
        return self._after("code ")

    @property
    def assistants(self) -> Counter[str]:
        """The claims that assistants judged, by their names."""
        return self._after("judged by ")

    @property
    def claims(self) -> Coverage:
        counts = [self.stored[f"claims {status}"] for status in Coverage._fields[1:]]
        return Coverage(sum(counts), *counts)

    @property
    def reasons(self) -> dict[Reason, int]:
        """The unchecked and uncited claims by their reasons, the commonest first."""
        counts = Counter({reason: self.stored[f"reason {reason}"] for reason in Reason})
        return dict((+counts).most_common())

    @property
    def state(self) -> PageState:
        """A page is clean only if nothing is wrong, and no citation or covered claim went unchecked."""
        if self.errors:
            return "error"
        if self.warnings:
            return "warning"
        if self.accepted_faults:
            return "accepted"
        if self.unchecked_citations > 0 or self.stored["claims unchecked"] or self.unread:
            return "unchecked"
        return "clean"

    def coverage_json(self) -> dict[str, Any]:
        return {**self.claims._asdict(), "reasons": self.reasons}

    def _after(self, prefix: str) -> Counter[str]:
        found = {key.removeprefix(prefix): n for key, n in self.stored.items() if key.startswith(prefix)}
        return Counter(found)
