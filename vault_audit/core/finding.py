"""A finding is data: what is wrong, where, what the source says, and how to mend it."""

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from vault_adapter.formats.source import Place
from vault_adapter.markdown.edits import Edit
from vault_adapter.markdown.ranges import Range, Span

if TYPE_CHECKING:
    from vault_adapter.markdown.page import Page

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


def short_hash(*parts: str) -> str:
    """Hash some texts to eight hex digits, however their lines are wrapped."""
    words = "\0".join(parts).split()
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:8]


class Fix(NamedTuple):
    """Edits to the audited text. A safe fix changes no meaning and needs no judgement."""

    title: str
    edits: tuple[Edit, ...]
    safe: bool = False
    ranges: tuple[Range, ...] = ()
    """The range of each edit. `Finding.on` fills them in."""

    def to_json(self) -> dict[str, Any]:
        edits = [
            {"range": at.to_json(), "text": edit.text}
            for at, edit in zip(self.ranges, self.edits, strict=False)
        ]
        return {"title": self.title, "safe": self.safe, "edits": edits}


class Finding(NamedTuple):
    """It is stored as an array, so a new field goes at the end and has a default."""

    code: str
    severity: Severity
    line: int
    message: str
    claim: str = ""
    """The page's words that the finding is about."""
    source: str = ""
    """The file, page or URL that it was checked against."""
    evidence: str = ""
    """What that source really says."""
    fixes: tuple[Fix, ...] = ()
    """Alternatives, the best first."""
    subject: str = ""
    """What tells it from another finding of its kind on the same claim."""
    span: Span | None = None
    """The offsets of the words at fault. They need not be on `line`, which may be that of the footnote."""
    range: Range | None = None
    """`span` as lines and columns. `on` fills it in."""
    place: Place | None = None
    """Where `evidence` stands in the source."""
    cause: str = ""
    """What many findings may have in common and one action mends, such as a source page that has no file."""
    sources: tuple[str, ...] = ()
    """Every file that covers the claim, as they are cited, of which `source` is the one that is shown."""
    scope: str = ""
    """A hash of what else the fault touches, such as the sentences that rest on a false quote."""

    def on(self, page: "Page") -> "Finding":
        """Add the ranges. With no span, mark `claim` if it stands on the line, or else the whole line."""
        start, end = span = self.span or page.line_span(self.line)
        if not self.span and self.claim and (at := page.text.find(self.claim, start, end)) >= 0:
            span = at, at + len(self.claim)
        fixes = tuple(
            fix._replace(ranges=tuple(page.range_of((edit.start, edit.end)) for edit in fix.edits))
            for fix in self.fixes
        )
        return self._replace(span=span, range=page.range_of(span), fixes=fixes)

    @property
    def id(self) -> str:
        """A name for this fault, at this severity, in these words of the page, against this source.

        Lines, labels and the passage that is shown have no part in it. Of several sources the first that is
        cited counts, so that a page may gain more.
        """
        source = self.sources[0] if self.sources else self.source
        words = self.claim
        if not words and not self.source:
            words = self.message
        return short_hash(self.code, self.severity, words, self.subject, self.scope, source)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "code": self.code,
            "severity": self.severity,
            "line": self.line,
            "range": (self.range or Range(self.line, 1, self.line + 1, 1)).to_json(),
            "message": self.message,
            "claim": self.claim,
            "source": self.source,
            "place": self.place.label if self.place else "",
            "evidence": self.evidence,
            "fixes": [fix.to_json() for fix in self.fixes],
        }


class Example(NamedTuple):
    """A page of a wiki that has the fault, and the text of raw/source.md. A test audits each."""

    page: str
    source: str = ""


@dataclass(frozen=True, slots=True)
class Code:
    """A kind of finding. It explains itself, and the reference is generated from that."""

    name: str
    severity: Severity
    finds: str
    matters: str
    remedy: str
    verdict: Literal["", "partial", "unsupported", "source-missing"] = ""
    """The verdict that it gives a citation, if any. Reports are ordered by it."""
    example: Example | None = None

    def at(
        self,
        line: int,
        message: str,
        *,
        claim: str = "",
        source: str = "",
        evidence: str = "",
        fixes: tuple[Fix, ...] = (),
        severity: Severity | None = None,
        subject: str = "",
        span: Span | None = None,
        place: Place | None = None,
        cause: str = "",
        scope: str = "",
    ) -> Finding:
        return Finding(
            code=self.name,
            severity=severity or self.severity,
            line=line,
            message=message,
            claim=claim,
            source=source,
            evidence=evidence,
            fixes=fixes,
            subject=subject,
            span=span,
            place=place,
            cause=cause,
            scope=scope,
        )
