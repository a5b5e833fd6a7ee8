"""What an audit of one page found."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from vault_adapter.formats.source import Place
from vault_adapter.markdown.ranges import Span
from vault_audit.core.finding import Finding
from vault_audit.core.reasons import Reason

Verdict = Literal["supported", "partial", "unsupported", "source-missing", "unchecked"]
CitationKind = Literal["quote", "synthesis", "bare"]
ClaimStatus = Literal["supported", "flagged", "unchecked", "uncited"]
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
    reason: Reason | None = None
    """Why it is unchecked, if it is."""


class Passage(NamedTuple):
    """Words of a source, shown as the evidence for or against a claim."""

    source: str
    place: Place
    text: str

    def to_json(self) -> dict[str, str]:
        return {"source": self.source, "place": self.place.label, "text": self.text}


class ClaimResult(NamedTuple):
    """The verdict on one sentence, list item or table row. Its words are `Page.text[start:end]`."""

    start: int
    end: int
    status: ClaimStatus
    """How coverage counts it."""
    verdict: Verdict = "unchecked"
    support: float | None = None
    judge: str = "code"
    note: str = ""
    evidence: Passage | None = None
    citations: tuple[int, ...] = ()
    """The index of each citation that covers it. Empty where none does, or only the page's own sources."""
    reason: Reason | None = None
    """Why it is unchecked or uncited, if it is."""

    @property
    def explanation(self) -> str:
        """Its note. The commonest ones are not stored with each claim, since the reason gives them."""
        return self.note or (self.reason.why if self.reason else "")

    @property
    def span(self) -> Span:
        return self.start, self.end


class Coverage(NamedTuple):
    """How many claims there are, and how each came out."""

    claims: int = 0
    supported: int = 0
    flagged: int = 0
    unchecked: int = 0
    uncited: int = 0

    def __str__(self) -> str:
        if not self.claims:
            return "no claims to check"
        parts = [f"{number:,} {status}" for status, number in self._asdict().items() if number][1:]
        return f"of {self.claims:,} claim{'s' * (self.claims != 1)}, {', '.join(parts)}"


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
    claims: tuple[ClaimResult, ...] = ()
    unread: tuple[str, ...] = ()
    """What looks like a citation and was not read as one, as written."""
