"""Finds where two like sentences differ by a figure, a negation, an opposite, or who owns something."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from vault_adapter.patterns import lazy
from vault_audit.core.text.numbers import readings
from vault_audit.core.text.polarity import NEGATIONS, are_opposed, negations_in
from vault_audit.core.text.terms import terms
from vault_audit.core.text.tokens import tokens_of

_OWNING = lazy(
    r"(?P<owner>.{2,60}?) (?:owns|is the (?:sole |only )?owner of|is solely responsible for) "
    r"(?P<thing>[^,;:(]+)"
)
_OWNED = lazy(r"(?P<thing>.{2,80}?) (?:is|are) (?:solely )?owned by (?P<owner>[^,;:(]+)")
_SHARED = lazy(r"\b(?:also|too|jointly|together|both|each|part|partly|co-owns?)\b", re.I)
_LABEL = lazy(
    r"(?:\b(?i:step|table|figure|section|chapter|part|phase|option|example|level|tier|v)\.? ?|[A-Za-z#-])\Z"
)
_MONTHS = frozenset(["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"])
_WEEKDAYS = frozenset(terms("Monday Tuesday Wednesday Thursday Friday Saturday Sunday"))
_SCALES_OF_UNITS = [
    frozenset(terms(units))
    for units in (
        "ms milliseconds seconds minutes hours days weeks months years",
        "bytes kb mb gb tb",
        "mm cm metres km inches feet miles",
        "mg grams kg tonnes ounces pounds",
    )
]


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
    kind: Literal["figure", "negation", "owner", "opposite"]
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
        # "May" is too common a word to be a term, and is a month only beside a figure.
        in_date = written == "May" and any(near.is_figure for near in tokens[max(at - 1, 0) : at + 2])
        own = ["may"] if in_date else terms(written)
        is_figure = token.is_figure and not _LABEL.search(sentence, max(0, token.start - 10), token.start)
        if is_figure or (written[:1].isupper() and own and (own[0] in _MONTHS or own[0] in _WEEKDAYS)):
            following = terms(" ".join(later.key for later in tokens[at + 1 : at + 2] if not later.is_figure))
            amounts.append(Amount(token.key if is_figure else own[0], written, "".join(following[:1])))
        elif token.key not in NEGATIONS:
            words.update(own)
    holding = None if _SHARED.search(sentence) else _OWNING.match(sentence) or _OWNED.match(sentence)
    owner, owned = (frozenset(terms(holding[part]) if holding else ()) for part in ("owner", "thing"))
    return Gist(frozenset(words), tuple(amounts), bool(negations_in(sentence)), owner, owned)


def clash_between(one: Gist, other: Gist) -> Clash | None:
    """Return how two sentences disagree. If each has words of its own, they may be different cases."""
    if one.owned and one.owned == other.owned and one.owner and other.owner:
        rivals = one.owner - other.owner and other.owner - one.owner and not (one.negated or other.negated)
        if rivals and one.amounts == other.amounts:
            return Clash("owner", "They name different owners of the same thing.")
    if (units := _other_unit(one, other)) and one.words ^ other.words == {each.unit for each in units}:
        return Clash("figure", f"They give {units[0].written} in different units.")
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
    """Return how a claim disagrees with a passage that has nearly all of its words, and perhaps more."""
    mine, theirs = gist_of(claim), gist_of(passage)
    shared = len(mine.words & theirs.words)
    units = {amount.unit for amount in mine.amounts if _scale_of(amount.unit)} - theirs.words
    if shared < 2 or shared < 0.75 * len(mine.words - units):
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
    for amount in mine.amounts:
        if amount.unit in units and any(_is_in_other_unit(amount, rival) for rival in theirs.amounts):
            return Clash("figure", f"The source gives {amount.written} in another unit.")
    return _opposite(claim, passage)


def _opposite(claim: str, passage: str) -> Clash | None:
    mine, theirs = ({token.key for token in tokens_of(text)} for text in (claim, passage))
    for word in sorted(mine - theirs):
        for rival in sorted(theirs - mine):
            if are_opposed(word, rival):
                return Clash("opposite", f"The source says “{rival}”, where the claim says “{word}”.")
    return None


def _other_unit(one: Gist, other: Gist) -> tuple[Amount, Amount] | None:
    """Return the one amount in which they differ, if it is the same figure in two units of one kind."""
    if one.negated != other.negated or len(one.amounts) != len(other.amounts):
        return None
    differing = [(a, b) for a, b in zip(one.amounts, other.amounts, strict=True) if a != b]
    return differing[0] if len(differing) == 1 and _is_in_other_unit(*differing[0]) else None


def _is_in_other_unit(one: Amount, other: Amount) -> bool:
    return one.value == other.value and one.unit != other.unit and other.unit in _scale_of(one.unit)


def _scale_of(unit: str) -> frozenset[str]:
    return next((units for units in _SCALES_OF_UNITS if unit in units), frozenset())


def _unmatched(one: Gist, other: Gist) -> list[Amount]:
    known = {value for amount in other.amounts for value in readings(amount.value)}
    return [amount for amount in one.amounts if known.isdisjoint(readings(amount.value))]


def _shape(value: str) -> str:
    """Return the kind of an amount: a year, a name, or a figure with its percent or currency sign."""
    if re.fullmatch(r"(?:1\d|20)\d\d", value):
        return "year"
    return "name" if value.isalpha() else re.sub(r"[-\d.]", "", value)
