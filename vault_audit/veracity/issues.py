"""Track the panel's findings from run to run: raised, decided on, fixed and confirmed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from vault_audit.core.evidence import Testimony, strongest
from vault_audit.core.finding import Finding
from vault_audit.facts.audit_input import AuditInput
from vault_audit.facts.claims import Fact
from vault_audit.facts.codes import PANEL_MINOR, PANEL_SERIOUS
from vault_audit.judges.prompting import digest
from vault_audit.veracity.reviewer import ReviewerResult
from vault_audit.veracity.votes import LEVELS, SERIOUS, Level, VoteOutcome

Disposition = Literal["accept", "modify", "reject", "defer"]

_LEVEL_OF_SEVERITY: dict[str, Level] = {"error": "HIGH", "warning": "MEDIUM", "info": "LOW"}


@dataclass(frozen=True)
class Issue:
    id: str
    level: Level
    line: int
    words: str
    """The document's own, which `replacement` would take the place of."""
    detail: str
    found: int
    """The run in which it was first raised."""
    replacement: str | None = None
    claim: str = ""
    votes: str = ""
    evidence: tuple[Testimony, ...] = ()
    disposition: Disposition | None = None
    fixed: int | None = None
    confirmed: int | None = None
    """The later run that found nothing serious in the new words."""

    @property
    def is_open(self) -> bool:
        return self.fixed is None and self.disposition != "reject"

    @property
    def finding(self) -> Finding:
        best = strongest(self.evidence)
        return (PANEL_SERIOUS if self.level in SERIOUS else PANEL_MINOR).at(
            self.line,
            f"{self.level}: {self.detail}" + (f" ({self.votes})" if self.votes else ""),
            claim=self.words,
            source=best.place if best else "",
            evidence=best.quote if best else "",
            severity="info" if self.level == "LOW" else None,
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class IssueDecision:
    issue: str
    disposition: Disposition
    replacement: str | None = None


def issues_of(
    case: AuditInput, run: int, rated: Iterable[tuple[Fact, VoteOutcome]], results: Iterable[ReviewerResult]
) -> Iterator[Issue]:
    ruled = set()
    for claim, outcome in rated:
        if outcome.level and outcome.backers:
            backer = next(
                (vote for vote in outcome.backers if vote.replacement is not None), outcome.backers[0]
            )
            by_code = outcome.settled == "code"
            ruled |= {(claim.words, backer.note)} if by_code else set()
            held = f" It was rated {backer.rated}, which its evidence does not bear." if backer.rated else ""
            yield Issue(
                _id(claim.words, backer.note if by_code else claim.text),
                outcome.level,
                case.line_of(claim.line),
                claim.words,
                f"{claim.id} is {outcome.rating}. {backer.note}{held}".strip(),
                run,
                backer.replacement,
                claim.id,
                outcome.tally if outcome.votes else "",
                tuple(outcome.evidence[:4]),
            )
    for finding, words, replacement in case.faults:
        if (words, finding.message) not in ruled:
            level, words = _LEVEL_OF_SEVERITY[finding.severity], words or finding.claim
            yield Issue(
                _id(words, finding.message), level, finding.line, words, finding.message, run, replacement
            )
    page = case.document.page
    for result in results:
        for remark in result.remarks:
            line = case.line_of(page.line_of(max(page.text.find(remark.words), 0)))
            detail = f"{remark.detail} ({result.reviewer})"
            yield Issue(
                _id(remark.words, result.reviewer),
                remark.severity,
                line,
                remark.words,
                detail,
                run,
                remark.replacement,
            )


def carried_forward(
    known: Sequence[Issue], raised: Iterable[Issue], rejected: Iterable[str], text: str, run: int
) -> list[Issue]:
    """Merge a run's issues into the known ones, gravest first. A deferred one stays while its words do."""
    gone = set(rejected)
    new = {issue.id: issue for issue in raised if issue.id not in gone}
    troubled = [issue.words for issue in new.values() if issue.level in SERIOUS]
    issues = []
    for old in known:
        if old.id in new:
            issues.append(
                replace(new.pop(old.id), found=old.found, disposition="defer" if old.is_open else None)
            )
        elif old.fixed and not old.confirmed:
            mended = old.replacement or ""
            holds = not mended or not any(mended in words or words in mended for words in troubled)
            issues.append(replace(old, confirmed=run if holds else None))
        elif not old.is_open or old.words in text:
            issues.append(old)
    return sorted([*issues, *new.values()], key=lambda issue: (LEVELS.index(issue.level), issue.line))


def unattended(issues: Iterable[Issue]) -> list[IssueDecision]:
    return [
        IssueDecision(issue.id, "accept", issue.replacement)
        if issue.level in SERIOUS and issue.replacement is not None
        else IssueDecision(issue.id, "defer")
        for issue in issues
    ]


def _id(words: str, subject: str) -> str:
    return digest(" ".join(words.split()), subject)[:8]
