"""Find where two like sentences differ by a figure, a negation, an opposite, or who owns something."""

from typing import Literal, NamedTuple

from vault_adapter.markdown.prose import blank
from vault_adapter.patterns import lazy
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.text.amounts import backs
from vault_audit.core.text.figures import Figure
from vault_audit.core.text.polarity import NEGATIONS, are_opposed
from vault_audit.core.text.terms import MONTHS, terms
from vault_audit.core.text.words import finder, word_set

_OWNING = lazy(
    r"(?P<owner>.{2,60}?) (?:owns|is the (?:sole |only )?owner of|is solely responsible for) "
    r"(?P<thing>[^,;:(]+)"
)
_OWNED = lazy(r"(?P<thing>.{2,80}?) (?:is|are) (?:solely )?owned by (?P<owner>[^,;:(]+)")
_SHARING = finder("sharing")
_WEEKDAYS = word_set("weekdays")
_NEGATING_TERMS = frozenset(terms(" ".join(NEGATIONS)))


class Amount(NamedTuple):
    """A figure, or the name of a month or a day."""

    written: str
    figure: Figure | None = None

    def is_same_as(self, other: "Amount") -> bool:
        if self.figure and other.figure:
            return backs(other.figure, self.figure) or backs(self.figure, other.figure)
        return self.written[:3] == other.written[:3] and self.figure is other.figure

    def is_rival_of(self, other: "Amount") -> bool:
        """Tell whether the two could answer one question."""
        mine, theirs = self.figure, other.figure
        if mine is None or theirs is None:
            return mine is theirs
        if mine.units or theirs.units:
            return any(unit.kind == each.kind for unit in mine.units for each in theirs.units)
        return mine.is_year == theirs.is_year and terms(mine.counts) == terms(theirs.counts)


class Gist(NamedTuple):
    words: frozenset[str]
    """Its terms, less amounts and negations."""
    amounts: tuple[Amount, ...]
    negations: int
    owner: frozenset[str]
    owned: frozenset[str]


class Clash(NamedTuple):
    kind: Literal["figure", "negation", "owner", "opposite"]
    detail: str
    swap: tuple[str, str] | None = None
    """The claim's amount and the source's."""


def gist_of(sentence: Sentence) -> Gist:
    figures = [one for one in sentence.figures if not one.is_label]
    amounts = [Amount(one.written if one.in_range else _with_unit(sentence, one), one) for one in figures]
    taken = [(one.amount[0], one.quantity[1]) for one in figures]
    tokens = sentence.tokens
    for at, token in enumerate(tokens):
        written = sentence.visible[token.start : token.end]
        is_dated = any(near.is_figure for near in tokens[max(at - 1, 0) : at + 2])
        is_month = token.key in MONTHS and (token.key != "may" or is_dated)
        if written[:1].isupper() and (is_month or token.key.removesuffix("s") in _WEEKDAYS):
            amounts.append(Amount(written))
            taken.append((token.start, token.end))
    words = frozenset(terms(blank(sentence.visible, sorted(set(taken))))) - _NEGATING_TERMS

    owner = owned = frozenset[str]()
    holding = _OWNING.match(sentence.text) or _OWNED.match(sentence.text)
    if holding and not _SHARING.search(sentence.text):
        owner, owned = frozenset(terms(holding["owner"])), frozenset(terms(holding["thing"]))
    return Gist(words, tuple(amounts), len(sentence.negations), owner, owned)


def clash_between(one: Gist, other: Gist) -> Clash | None:
    """Return how two sentences disagree. If each has words of its own, they may be different cases."""
    mine, theirs = _unpaired(one, other)
    if one.owned and one.owned == other.owned and not (mine or theirs or one.negations or other.negations):
        are_rivals = one.owner - other.owner and other.owner - one.owner
        if are_rivals:
            return Clash("owner", "They name different owners of the same thing.")
    fewer, more = sorted((one.words, other.words), key=len)
    if not fewer <= more or len(fewer) < 0.75 * len(more) or len(one.amounts) != len(other.amounts):
        return None
    if one.negations != other.negations:
        return None if mine or theirs else Clash("negation", "One denies what the other says.")
    # With two figures apart, one is most often the circumstance of the other: a year, a size, a plan.
    if len(mine) == len(theirs) == 1 and mine[0].is_rival_of(theirs[0]):
        return Clash("figure", f"One says {mine[0].written}, and the other {theirs[0].written}.")
    return None


def clash_with_source(claim: str, passage: str) -> Clash | None:
    """Return how a claim disagrees with a passage that has nearly all of its words, and perhaps more."""
    said, given = Document.sentence_of(claim), Document.sentence_of(passage)
    mine, theirs = gist_of(said), gist_of(given)
    shared = len(mine.words & theirs.words)
    if shared < 2 or shared < 0.75 * len(mine.words):
        return None
    if bool(mine.negations) != bool(theirs.negations):
        # A heading or an identifier names a thing, and neither says nor denies it.
        asserts = passage.count(" ") > 2 and passage.rstrip("\"'”’)*_ ").endswith((".", "!", ";"))
        alike = asserts and shared >= 0.75 * len(theirs.words) and not _unmatched(mine, theirs)
        return Clash("negation", "One denies what the other says.") if alike else None
    for amount in _unmatched(mine, theirs):
        for rival in _unmatched(theirs, mine):
            if amount.is_rival_of(rival):
                detail = f"The source says {rival.written}, not {amount.written}."
                return Clash("figure", detail, (amount.written, rival.written))
    my_words, their_words = ({token.key for token in one.tokens} for one in (said, given))
    for word in sorted(my_words - their_words):
        for other in sorted(their_words - my_words):
            if are_opposed(word, other):
                return Clash("opposite", f"The source says “{other}”, where the claim says “{word}”.")
    return None


def _with_unit(sentence: Sentence, figure: Figure) -> str:
    return sentence.words_at((figure.amount[0], figure.quantity[1]))


def _unmatched(one: Gist, other: Gist) -> list[Amount]:
    return [mine for mine in one.amounts if not any(map(mine.is_same_as, other.amounts))]


def _unpaired(one: Gist, other: Gist) -> tuple[list[Amount], list[Amount]]:
    """Pair off equal amounts, each once, and return what is left on each side."""
    mine, theirs = [], list(other.amounts)
    for amount in one.amounts:
        if same := next(filter(amount.is_same_as, theirs), None):
            theirs.remove(same)
        else:
            mine.append(amount)
    return mine, theirs
