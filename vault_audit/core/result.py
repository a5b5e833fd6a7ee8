"""What an audit of one page found."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from vault_audit.core.finding import Finding

Verdict = Literal["supported", "partial", "unsupported", "source-missing", "unchecked"]
CitationKind = Literal["quote", "synthesis", "bare"]
DisagreementType = Literal["overreach", "internal-contradiction", "cross-page-contradiction"]


class Disagreement(NamedTuple):
    """A second reviewer's finding."""

    type: str
    where: str
    detail: str


class CitationResult(NamedTuple):
    label: str
    line: int
    kind: CitationKind
    source: str | None
    """The file that was read, or None where the citation leads to none."""
    verdict: Verdict
    support: float | None = None
    note: str = ""
    claim: str = ""
    """The citing sentence."""
    judge: str = "code"
    """Who decided: `code`, `local`, or a model's name."""


@dataclass(frozen=True, slots=True)
class PageAudit:
    citations: tuple[CitationResult, ...] = ()
    findings: tuple[Finding, ...] = ()
    not_run: tuple[str, ...] = ()
    """Each check that did not run or was stood in for, with the reason, as a sentence."""
    retry: bool = False
    """A later audit of the same text may get further."""
    cited_by_line: tuple[str, ...] = ()
    """Files that the page cites by line, which must therefore never be stamped."""
