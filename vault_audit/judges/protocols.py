"""The questions that the citation audit puts to a judge, and the answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from vault_adapter.formats.source import Source
from vault_adapter.markdown.ranges import Span


class Excerpt(NamedTuple):
    """Stretches of a source, by their offsets in `Source.text`."""

    source: Source
    spans: tuple[Span, ...]

    @property
    def text(self) -> str:
        return "\n".join(self.source.text[start:end] for start, end in self.spans)


@dataclass(frozen=True, slots=True)
class SupportQuestion:
    """Does `evidence` back what the page says?"""

    claim: str
    """A sentence, a list item or a table row, as plain text. A row has the form `header: cell; ...`."""
    description: str
    """A synthesis's own description, or empty."""
    title: str
    """The page's title, for claims that lean on it."""
    source: str
    """The source's path. Questions with one source are asked together."""
    evidence: str
    """The cited range alone, or the whole source where no range is cited."""
    scan: tuple[bytes, int] | None = None
    """A PDF with no text, and its number of pages, in place of `evidence`."""
    place: str = ""
    """The cited pages of a scan."""
    jointly: bool = False
    """The sentence has other citations too, and may rest on them together."""
    excerpts: tuple[Excerpt, ...] = ()
    """What `evidence` was joined from: the cited part of each source. Empty for text that is no source."""
    heading: str = ""
    """The heading that the claim stands under."""
    before: str = ""
    """What the claim may lean on: the sentence before it, or the lead-in of its list."""
    is_condition: bool = False
    """The claim is a listed case, as under "Use it when:". The page does not say that it holds."""
    page: str = ""
    """The page's path. A large model is asked about a page's claims together."""
    links: str = ""
    """The words of the claim's links to other pages. They name those pages, and assert nothing."""


@dataclass(frozen=True, slots=True)
class Support:
    verdict: Literal["supported", "partial", "unsupported", "commentary", "unchecked"]
    """`commentary` is harmless framing, advice or common knowledge: no warning, and no pass."""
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
    queued: bool = False
    """It is `unchecked` until a batch ends, and nobody need stand in."""
    stood_in: str = ""
    """Why the local judge answered in place of a large model."""
    tighter: str = ""
    """A description that claims no more than the source shows."""
    passage: Excerpt | None = None
    """Where `quote` stands. Without it, the audit looks for the quote in the question's excerpts."""
    contradicted: bool = False
    """The source says otherwise, as against not saying this."""
    unsupported_words: tuple[str, ...] = ()
    """The stretches of the claim that have no support, word for word."""
    corrected: str = ""
    """The claim as its source would have it, as plain text. Code has yet to prove it."""
    cut: bool = False
    """Nothing of the claim is backed, so the only correction is to cut it."""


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


@runtime_checkable
class PaidJudge(Protocol):
    def would_pay(self, question: SupportQuestion) -> bool:
        """Tell whether an answer to this question would have to be bought."""
        ...
