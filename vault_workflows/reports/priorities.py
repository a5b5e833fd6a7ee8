"""Group a vault's findings by what would mend them, and rank the groups: truth first, form last."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum

from vault_audit.catalog import all_codes
from vault_audit.core.finding import SEVERITIES, Finding, Severity
from vault_audit.gates.on_save import ON_SAVE_CODES
from vault_workflows.reports.escape import count
from vault_workflows.state.results import StoredResult

LISTED = 10
_REPEAT = 0.85
"""Each further task of one kind of warning counts this much less, so that the list shows other kinds too."""
_ERROR_WEIGHT = 4
_OF_FORM = frozenset(
    {
        "code-moved",
        "frontmatter-invalid",
        "footnote-duplicate",
        "locator-off",
        "locator-wrong",
        "quote-moved",
        "stamp-refused",
    }
)
"""With the gates' checks, the errors and warnings that leave what a page says in no doubt."""


class Concern(IntEnum):
    """What a finding is about, the gravest first."""

    FALSE = 0
    """The source does not back what the page says."""
    UNBACKED = 1
    """A claim has no source at hand, or could not be checked."""
    FORM = 2
    """Links, places, markup, and whatever is only `info`."""


@dataclass
class Task:
    """One thing to do, and the findings that it would clear."""

    cause: str
    path: str
    example: Finding
    """The gravest finding, if possible one that shows a claim. It is on the page `path`."""
    findings: int = 0
    pages: set[str] = field(default_factory=set)

    @property
    def worth(self) -> float:
        weight = _ERROR_WEIGHT if self.example.severity == "error" else 1
        return weight * math.sqrt(self.findings)

    @property
    def size(self) -> str:
        """Such as "12 findings on 3 pages". Empty for one finding."""
        pages = f" on {len(self.pages):,} pages" if len(self.pages) > 1 else " on this page"
        return count(self.findings, "finding") + pages if self.findings > 1 else ""

    @property
    def remedy(self) -> str:
        return all_codes()[self.example.code].remedy


@dataclass
class Chore:
    """All the findings of one code that concern links or form."""

    code: str
    severity: Severity
    findings: int = 0
    pages: set[str] = field(default_factory=set)
    safe: int = 0
    """How many have a safe fix."""
    mendable: int = 0
    """How many have a fix of any kind."""

    @property
    def size(self) -> str:
        return f"{self.findings:,} on {count(len(self.pages), 'page')}"

    @property
    def remedy(self) -> str:
        if self.safe:
            return f"`citewatch fix --all --safe` mends {self.safe:,}."
        if self.mendable:
            return f"`citewatch fix --all` offers to mend {self.mendable:,}."
        return all_codes()[self.code].remedy


class Priorities:
    """The tasks, which concern truth, and the chores, which do not."""

    def __init__(self, entries: Iterable[StoredResult] = ()) -> None:
        self._tasks: dict[str, Task] = {}
        self._chores: dict[str, Chore] = {}
        for entry in entries:
            self.add(entry)

    def __len__(self) -> int:
        return len(self._tasks)

    def add(self, entry: StoredResult) -> None:
        if entry.tally.findings() == entry.tally.codes["citation-unpinned"]:
            return
        for finding in entry.unpack().findings:
            if concern_of(finding) is not Concern.FORM:
                self._add_to_task(entry.path, finding)
            elif finding.code != "citation-unpinned":
                self._add_to_chore(entry.path, finding)

    def _add_to_task(self, path: str, finding: Finding) -> None:
        cause = _cause_of(path, finding)
        task = self._tasks.setdefault(cause, Task(cause, path, finding))
        task.findings += 1
        task.pages.add(path)
        if _as_example(finding) < _as_example(task.example):
            task.path, task.example = path, finding

    def _add_to_chore(self, path: str, finding: Finding) -> None:
        chore = self._chores.setdefault(finding.code, Chore(finding.code, finding.severity))
        chore.severity = min(chore.severity, finding.severity, key=SEVERITIES.index)
        chore.findings += 1
        chore.pages.add(path)
        if finding.fixes:
            chore.mendable += 1
        if finding.fixes and finding.fixes[0].safe:
            chore.safe += 1

    def top(self) -> list[Task]:
        """Return the tasks most worth doing, the first first."""
        ranked = sorted(self._tasks.values(), key=lambda task: (-task.worth, task.path, task.example.line))
        seen: Counter[str] = Counter()
        scores = {}
        for task in ranked:
            scores[task.cause] = task.worth * _REPEAT ** seen[task.example.code]
            if task.example.severity != "error":
                seen[task.example.code] += 1
        return sorted(ranked, key=lambda task: (concern_of(task.example), -scores[task.cause]))[:LISTED]

    def chores(self) -> list[Chore]:
        return sorted(self._chores.values(), key=lambda one: (SEVERITIES.index(one.severity), -one.findings))

    def missing_sources(self) -> Counter[str]:
        """Count the citations that each missing source leaves unchecked."""
        missing: Counter[str] = Counter()
        for task in self._tasks.values():
            if all_codes()[task.example.code].verdict == "source-missing":
                missing[task.example.source] += task.findings
        return missing


def concern_of(finding: Finding) -> Concern:
    if finding.severity == "info" or finding.code in _OF_FORM or finding.code in ON_SAVE_CODES:
        return Concern.FORM
    if finding.severity == "error" or disputes_claim(finding):
        return Concern.FALSE
    return Concern.UNBACKED


def disputes_claim(finding: Finding) -> bool:
    """Say whether a finding holds that the source does not back what the page says."""
    code = all_codes()[finding.code]
    return code.verdict in ("partial", "unsupported") or code.name.startswith(("figure-", "name-"))


def _as_example(finding: Finding) -> tuple[int, bool]:
    return SEVERITIES.index(finding.severity), not finding.claim


def _cause_of(path: str, finding: Finding) -> str:
    """Name the task. Without a cause of its own, a finding goes with those of its code on its page."""
    if finding.cause:
        return finding.cause
    if all_codes()[finding.code].verdict == "source-missing" and finding.source:
        return f"source {finding.source}"
    return f"{finding.code} on {path}"
