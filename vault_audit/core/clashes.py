"""Whether two sentences say the same thing but for one figure, a negation, or who owns something."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from vault_audit.core.numbers import readings
from vault_audit.core.polarity import NEGATIONS, is_negated
from vault_audit.core.terms import terms
from vault_audit.core.tokens import tokens_of

_OWNING = re.compile(
    r"(?P<owner>.{2,60}?) (?:owns|is the (?:sole |only )?owner of|is solely responsible for) "
    r"(?P<thing>[^,;:(]+)"
)
_OWNED = re.compile(r"(?P<thing>.{2,80}?) (?:is|are) (?:solely )?owned by (?P<owner>[^,;:(]+)")
_SHARED = re.compile(r"\b(?:also|too|jointly|together|both|each|part|partly|co-owns?)\b", re.I)
_LABEL = re.compile(
    r"(?:\b(?i:step|table|figure|section|chapter|part|phase|option|example|level|tier|v)\.? ?|[A-Za-z#-])\Z"
)
_MONTHS = frozenset(["jan", "feb", "mar", "apr", "jun", "jul", "aug", "sep", "oct", "nov", "dec"])
_WEEKDAYS = frozenset(terms("Monday Tuesday Wednesday Thursday Friday Saturday Sunday"))


class Amount(NamedTuple):
    value: str
    written: str
    unit: str
    """The term that follows it."""


class Gist(NamedTuple):
    words: frozenset[str]
    """Its terms, less amounts and negations."""
    amounts: tuple[Amount, ...]
    """Figures, and the names of months and days."""
    negated: bool
    owner: frozenset[str]
    owned: frozenset[str]


class Clash(NamedTuple):
    kind: Literal["figure", "negation", "owner"]
    detail: str
    swap: tuple[str, str] | None = None
    """The claim's figure and the source's."""


@lru_cache(maxsize=4096)
def gist_of(sentence: str) -> Gist:
    words: set[str] = set()
    amounts = []
    tokens = tokens_of(sentence)
    for at, token in enumerate(tokens):
        written = sentence[token.start : token.end]
        own = terms(written)
        is_figure = token.is_figure and not _LABEL.search(sentence, max(0, token.start - 10), token.start)
        if is_figure or (written[:1].isupper() and own and (own[0] in _MONTHS or own[0] in _WEEKDAYS)):
            following = terms(" ".join(later.key for later in tokens[at + 1 : at + 2] if not later.is_figure))
            amounts.append(Amount(token.key if is_figure else own[0], written, "".join(following[:1])))
        elif token.key not in NEGATIONS:
            words.update(own)
    holding = None if _SHARED.search(sentence) else _OWNING.match(sentence) or _OWNED.match(sentence)
    owner, owned = (frozenset(terms(holding[part]) if holding else ()) for part in ("owner", "thing"))
    return Gist(frozenset(words), tuple(amounts), is_negated(sentence), owner, owned)


def clash_between(one: Gist, other: Gist) -> Clash | None:
    """Sentences that each have words of their own may speak of different cases, and never clash."""
    if one.owned and one.owned == other.owned and one.owner and other.owner:
        rivals = one.owner - other.owner and other.owner - one.owner and not (one.negated or other.negated)
        if rivals and one.amounts == other.amounts:
            return Clash("owner", "They name different owners of the same thing.")
    fewer, more = sorted((one.words, other.words), key=len)
    if not fewer <= more or len(fewer) < 0.75 * len(more) or len(one.amounts) != len(other.amounts):
        return None
    mine, theirs = _unmatched(one, other), _unmatched(other, one)
    if one.negated != other.negated:
        return None if mine or theirs else Clash("negation", "One denies what the other says.")
    # With two figures apart, one is most often the circumstance of the other: a year, a size, a plan.
    if len(mine) == len(theirs) == 1:
        return Clash("figure", f"One says {mine[0].written}, and the other {theirs[0].written}.")
    return None


def clash_with_source(claim: str, passage: str) -> Clash | None:
    """A source may say more than the claim, but must speak of the same thing in nearly the same words."""
    mine, theirs = gist_of(claim), gist_of(passage)
    shared = len(mine.words & theirs.words)
    if shared < 2 or shared < 0.75 * len(mine.words):
        return None
    if mine.negated != theirs.negated:
        # A heading or an identifier names a thing, and neither says nor denies it.
        asserts = passage.count(" ") > 2 and passage.rstrip("\"'”’)*_ ").endswith((".", "!", ";"))
        alike = asserts and shared >= 0.75 * len(theirs.words) and not _unmatched(mine, theirs)
        return Clash("negation", "One denies what the other says.") if alike else None
    for amount in _unmatched(mine, theirs):
        for rival in _unmatched(theirs, mine):
            if amount.unit == rival.unit and _shape(amount.value) == _shape(rival.value):
                return Clash(
                    "figure",
                    f"The source says {rival.written}, not {amount.written}.",
                    (amount.written, rival.written),
                )
    return None


def _unmatched(one: Gist, other: Gist) -> list[Amount]:
    known = {value for amount in other.amounts for value in readings(amount.value)}
    return [amount for amount in one.amounts if known.isdisjoint(readings(amount.value))]


def _shape(value: str) -> str:
    """What kind of amount it is: a year, a name, or a figure with its percent or currency sign."""
    if re.fullmatch(r"(?:1\d|20)\d\d", value):
        return "year"
    return "name" if value.isalpha() else re.sub(r"[-\d.]", "", value)
