"""The single facts that a document states, which the fact review and the panel check."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from vault_audit.core.document.sentence import Sentence
from vault_audit.core.text.checkworthy import has_figure, is_claim, is_statement
from vault_audit.core.text.words import finder

Category = Literal[
    "QUANTITATIVE", "PUBLICATION", "TEMPORAL", "CREDENTIAL", "TECHNICAL", "LINK", "COMPARATIVE", "NARRATIVE"
]
Form = Literal["stated", "binding", "placement"]

YEAR = re.compile(r"(?<![\d.,$€£])(?:1[0-9]|20)\d\d(?![.,]?\d|%)")

_HEDGE, _PREDICTION = finder("hearsay"), finder("predictions")
_SIGNS: tuple[tuple[Category, re.Pattern[str]], ...] = (
    ("PUBLICATION", finder("publications")),
    ("LINK", re.compile(r"https?://")),
    ("CREDENTIAL", finder("credentials")),
    ("COMPARATIVE", re.compile(r"\b(?:\w+er than(?<!rather than)(?<!other than)|(?:more|less) \w+ than)\b")),
    ("COMPARATIVE", re.compile(r"\bthe (?:first|only|most|\w{3,}est)\b")),
)


@dataclass(frozen=True, slots=True)
class Fact:
    id: str
    text: str
    """One fact, in words that need no context."""
    category: Category
    line: int
    section: str
    words: str
    """The sentence that makes it, as written."""
    start: int
    form: Form = "stated"
    """`binding` ties an item to what is said of its list. `placement` ties an event to its heading."""
    hedged: bool = False
    term: str = ""
    """A term of it that the audience would read differently, and how."""
    late: bool = False
    """It is later than the model's knowledge."""
    pivot: str = ""
    """Why it looks like a recent addition."""


@dataclass(frozen=True, slots=True)
class Facts:
    claims: tuple[Fact, ...]
    opinions: int = 0
    predictions: int = 0
    specialists: tuple[str, ...] = ()
    """Who would be best placed to check this subject."""
    not_run: tuple[str, ...] = ()


def claims_by_rule(found: Sequence[Sentence], this_year: int) -> Facts:
    """Sentences standing in as claims, where no model splits them."""
    claims, opinions, predictions = [], 0, 0
    for sentence in found:
        text = sentence.prose
        if sentence.kind in ("heading", "footnote"):
            continue
        if _PREDICTION.search(text):
            predictions += 1
        elif is_claim(text) or (sentence.kind == "row" and has_figure(text)):
            claims.append(claim_of(sentence, this_year))
        elif not is_statement(text) and text.count(" ") > 2 and text.endswith("."):
            opinions += 1
    return Facts(numbered(claims), opinions, predictions)


def claim_of(sentence: Sentence, this_year: int) -> Fact:
    text, late = sentence.prose, is_recent(sentence.prose, this_year)
    return Fact(
        "",
        text,
        _category(sentence),
        sentence.line,
        sentence.section,
        sentence.written,
        sentence.start,
        hedged=bool(_HEDGE.search(text)),
        late=late,
        pivot="a very recent figure" if late else "",
    )


def is_recent(text: str, this_year: int) -> bool:
    """No model's knowledge can be trusted to cover this year or the last."""
    return any(this_year - 1 <= int(year) <= this_year for year in YEAR.findall(text))


def numbered(claims: Iterable[Fact], first: int = 1) -> tuple[Fact, ...]:
    ordered = sorted(claims, key=lambda claim: claim.start)
    return tuple(replace(claim, id=f"F{number:03}") for number, claim in enumerate(ordered, first))


def _category(sentence: Sentence) -> Category:
    if named := next((category for category, sign in _SIGNS if sign.search(sentence.written)), None):
        return named
    text = sentence.prose
    if has_figure(
        YEAR.sub("", re.sub(r"\b\d{1,2} [A-Z][a-z]+ \d{4}|\b[A-Z][a-z]+ \d{1,2}, \d{4}", "", text))
    ):
        return "QUANTITATIVE"
    if YEAR.search(text):
        return "TEMPORAL"
    return "TECHNICAL" if "`" in sentence.written else "NARRATIVE"
