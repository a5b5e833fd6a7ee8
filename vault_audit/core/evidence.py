"""Evidence counts only if its source was really retrieved and its quote stands in what came back."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from vault_audit.core.document.document import Document
from vault_audit.core.quotes.matcher import stands_in
from vault_audit.core.text.terms import terms

Stance = Literal["confirms", "contradicts"]

ITSELF = "this document"
"""The source that a reviewer names for a place where the document disagrees with itself."""

_FEWEST_TERMS = 2
_WHOLE_UP_TO = 4000


@dataclass(frozen=True, slots=True)
class RetrievedText:
    """Text that was retrieved in this run and put before a reviewer."""

    source: str
    """A path in the vault, or a URL."""
    text: str
    locator: str = ""
    cited: bool = False
    """The document itself cites this source for the claim."""
    whole: str = ""
    """All of a web page that the reviewer read, where `text` is only a part of it."""


@dataclass(frozen=True, slots=True)
class Testimony:
    source: str
    tier: int | None
    """1 is primary, 2 institutional, 3 secondary. None where nobody could rate it."""
    quote: str
    stance: Stance
    locator: str = ""

    @property
    def place(self) -> str:
        return f"{self.source} {self.locator}".strip()


@dataclass(frozen=True, slots=True)
class Discarded:
    claim: str
    source: str
    quote: str
    reason: str


def verified(offered: Testimony, exhibits: Iterable[RetrievedText], claim_words: str) -> Testimony | str:
    """`offered` with its exhibit's name and locator, or why it is thrown out."""
    named = [exhibit for exhibit in exhibits if same_source(exhibit.source, offered.source)]
    if not named:
        return "that source was not retrieved in this run"
    if len(terms(offered.quote)) < _FEWEST_TERMS:
        return "the quote is too short to show anything"
    holder = next((one for one in named if stands_in(offered.quote, one.whole or one.text)), None)
    if holder is None:
        return "the quote does not stand in what was retrieved"
    if holder.source != ITSELF:
        return Testimony(holder.source, offered.tier, offered.quote, offered.stance, holder.locator)
    if offered.stance == "confirms" or stands_in(offered.quote, claim_words):
        return "a claim is not evidence for or against itself"
    return Testimony(ITSELF, None, offered.quote, "contradicts")


def same_source(one: str, other: str) -> bool:
    return one.partition("#")[0].strip().rstrip("/") == other.partition("#")[0].strip().rstrip("/")


def strongest(evidence: Iterable[Testimony]) -> Testimony | None:
    """What contradicts comes first, since it decides the verdict; then the lowest tier."""
    return min(evidence, key=lambda piece: (piece.stance == "confirms", piece.tier or 4), default=None)


def excerpted(source: str, text: str, queries: Iterable[str]) -> RetrievedText:
    """A short page whole, and of a long one the passages that bear on `queries`."""
    if len(text) <= _WHOLE_UP_TO:
        return RetrievedText(source, text.strip())
    document, chosen = Document.of_text(text), {}
    for query in queries:
        for hit in document.index.best(terms(query)):
            if hit.share > 0.3:
                chosen[hit.sentence.number] = document.around(hit.sentence)
    spans = sorted(list(chosen.values())[:12])
    return RetrievedText(source, "\n[…]\n".join(text[start:end] for start, end in spans), whole=text)
