"""The questions that the citation audit puts to a judge, and the answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True, slots=True)
class SupportQuestion:
    """Does `evidence` back what the page says?"""

    claim: str
    """The citing sentence, as plain text."""
    description: str
    """A synthesis's own description, or empty."""
    title: str
    """The page's title, for claims that lean on it."""
    source: str
    """The source's path. Questions with one source are asked together."""
    evidence: str
    """The cited range alone, or the whole source where no range is cited."""
    quoted: bool = False
    """The citation is a real quote, and the question is only whether the claim contradicts it."""
    scan: tuple[bytes, int] | None = None
    """A PDF with no text, and its number of pages, in place of `evidence`."""
    place: str = ""
    """The cited pages of a scan."""
    jointly: bool = False
    """The sentence has other citations too, and may rest on them together."""


@dataclass(frozen=True, slots=True)
class Support:
    verdict: Literal["supported", "partial", "unsupported", "unchecked"]
    note: str
    judge: str
    """Who answered: `local`, or a model's name."""
    score: float | None = None
    quote: str = ""
    """The source's own words. Code has checked that they stand in the evidence."""
    retry: bool = False
    """The chosen judge did not answer, and may later."""
    failed: bool = False
    """It is `unchecked` because the judge could not be asked, and not because it was unsure."""
    stood_in: str = ""
    """Why the local judge answered in place of Claude."""
    tighter: str = ""
    """A description that claims no more than the source shows."""


@dataclass(frozen=True, slots=True)
class Claims:
    """The claims of one uncited passage that need a citation."""

    quotes: tuple[str, ...]
    """Each stands in the passage word for word."""
    judge: str
    unchecked: str = ""
    """Why the passage was not judged, if it was not."""
    retry: bool = False
    stood_in: str = ""


class CitationJudge(Protocol):
    """Gives one answer for each question, in order. A failure is an `unchecked` answer, never an error."""

    def support(self, questions: Sequence[SupportQuestion]) -> list[Support]: ...

    def claims(self, passages: Sequence[str], title: str, rules: str) -> list[Claims]:
        """`rules` is the vault's Citations section, or empty for the standard rules."""
        ...
