"""Compare what tokens do not show: accents, letter case, and the signs between the words.

Two runs with equal tokens are the same quote only if a rule here shows each difference to be harmless.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.text.languages import clauses, vocabulary_of
from vault_audit.core.text.letters import LOOSE_ACCENT, diacritics
from vault_audit.core.text.tokens import CURRENCIES, Token
from vault_audit.core.text.words import any_of, finder

UNITS = lazy(rf"[kmµμnc]?(?:g|m|l)|[kmgt]?(?:wh?|hz|b|j|v|pa)|m?s|[cf]|{any_of('units_in_quotes')}")
_CASED_UNIT = lazy(
    r"[mMpP](?:W|Wh|J|V|A|Ah|Hz|Pa|Sv|Gy|Bq|Ci|N|Ω|eV|T|F|mol|bar)|[kKmMGT][bB](?:ps)?|[KMGT]i[bB]|m[mMgsS]|M[mgs]"
)
_NAMED_VERSION = lazy(r"(?:\b[A-Z][\w.+]* |\bv|\bversion )\Z")
_THREE_PLACES = lazy(r"(?<![\d.,])[1-9]\d{0,2}([.,])\d{3}(?![.,]?\d)")
_MEASURES = finder("measures")
_COUNTED = lazy(rf"\s+({any_of('irregular_plurals')}|[a-z]{{3,}}s)\b")
_ACCENTED = lazy("[À-ÖØ-öø-žẠ-ỹ]|[a-z][\u0300-\u036f]")
_YEAR = lazy(r"(?:1[5-9]|20)\d\d")
_OPENED = lazy(rf"[(（][\0*{CURRENCIES}]*\Z")
_CLOSED = lazy(r"(?: ?(?:[mb]illion|thousand|[kKmMbB]n?))?[\0*%]*[)）]")
_PRIME = lazy(r"(?P<inches>''|′′|[\"”″])|(?P<feet>['’′])(?![^\W\d])")
_OPEN_QUOTE = lazy(r"(?<![^\s(\[\0*_])[\"'“‘„](?=\S)[^\"“”]*\Z")

_SAME_SYMBOL = {
    symbol: group[0] for group in ("✓✔✅☑", "✗✘❌✖☒🚫⛔", "↑▲⬆", "↓▼⬇", "→⇒⟶➡➔➜⟹", "←⇐⟵⬅") for symbol in group
}
_TYPOGRAPHY = frozenset("™®©℠−∙⋅∗∶∕⁄│┃─━●○■□▪▫◦◆◇►▶▸�～｜")
_MEANINGFUL = frozenset("✓✗↑↓♀♂👍👎")
"""Pictures that a quote may not leave out. Other pictures, and arrows that lead on, are decoration."""
_LINKS = {"^": "^", ":": ":", "∶": ":", "：": ":", ",": ",", ";": ",", "，": ",", "、": ","} | dict.fromkeys(
    "-‐‑‒–—−〜～", "-"
)
"""What may stand between two figures, and makes of them a power, a ratio, a list or a range."""
_RAISED = frozenset("⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LEADING, _TRAILING = lazy(r"[^\w\n]{0,12}\Z"), lazy(r"[^\w\n]{0,12}")


class Words(NamedTuple):
    """A run of tokens, and the text that their offsets count in."""

    text: str
    tokens: Sequence[Token]

    def written(self, at: int) -> str:
        return self.text[self.tokens[at].start : self.tokens[at].end]

    def before(self, at: int) -> str:
        return self.text[self.tokens[at - 1].end : self.tokens[at].start]


class Difference(NamedTuple):
    quoted: Span
    original: Span
    alters: bool
    """It makes another figure or unit."""


def differences(quote: Words, source: Words) -> Iterator[Difference]:
    """Yield each difference that may matter between two runs whose tokens are the same, one for one."""
    for at, (own, token) in enumerate(zip(quote.tokens, source.tokens, strict=True)):
        spans = (own.start, own.end), (token.start, token.end)
        mine, theirs = quote.written(at), source.written(at)
        if at and not _same_gap(quote, source, at):
            pair = ((side.tokens[at - 1].start, side.tokens[at].end) for side in (quote, source))
            yield Difference(next(pair), next(pair), False)
        if token.kind == "digits" and (marked := _other_marks(quote, source, at)):
            yield marked
        elif mine == theirs:
            continue
        elif token.is_figure:
            if _is_other_version(mine, theirs, source.text, token.start):
                yield Difference(*spans, True)
            elif not _same_separators(mine, theirs, source.text, token):
                yield Difference(*spans, False)
        elif at and source.tokens[at - 1].is_figure and all(map(_CASED_UNIT.fullmatch, (mine, theirs))):
            if mine.replace("k", "K") != theirs.replace("k", "K"):
                yield Difference(*spans, True)
        elif own.key == token.key and not _same_accents(mine, theirs) and _accents_count(quote, source):
            yield Difference(*spans, False)
    yield from _at_the_ends(quote, source)


def _same_accents(mine: str, theirs: str) -> bool:
    """Compare the marks of a word."""
    own, other = diacritics(mine), diacritics(theirs)
    if "\u0590" <= mine[0] <= "\u06ff":
        # Vowel points are given in full, in part or not at all.
        return own <= other or other <= own
    # Capitals often go without their accents.
    return all(
        word[at : at + 1].isupper()
        for word, lost in ((mine, other - own), (theirs, own - other))
        for at, _ in lost
    )


def _accents_count(quote: Words, source: Words) -> bool:
    """Tell whether other accents make another word. They do not where one side was typed without any."""
    own, other = (
        sum(bool(diacritics(side.written(at))) for at in range(len(side.tokens))) for side in (quote, source)
    )
    if own and other:
        return True
    around = source.text[max(source.tokens[0].start - 150, 0) : source.tokens[-1].end + 150]
    if own + other > 1 or LOOSE_ACCENT.search(around) or not _ACCENTED.search(around):
        return False
    # A single accent shows no habit. English does without those of "café", but "año" is not "ano".
    return not vocabulary_of(clauses(around)).is_english


def _same_gap(quote: Words, source: Words, at: int) -> bool:
    mine, theirs = quote.before(at), source.before(at)
    if source.tokens[at - 1].kind == source.tokens[at].kind == "digits" == quote.tokens[at].kind:
        own, other = _link(quote, at), _link(source, at)
        # Captions and PDFs lose what stood between two figures, and a list needs no commas.
        if own != other and other and (own or other != ","):
            return False
    if mine == theirs:
        return True
    if ("−" in theirs and "-" not in map(_LINKS.get, mine)) or ("?" in theirs and mine.strip() in (".", "!")):
        return False
    own_symbols, symbols = _symbols(mine), _symbols(theirs)
    return own_symbols == symbols or (not own_symbols and all(map(_is_decoration, symbols)))


def _link(words: Words, at: int) -> str:
    if words.written(at)[0] in _RAISED:
        return "^"
    return next((_LINKS[sign] for sign in words.before(at) if sign in _LINKS), "")


def _symbols(gap: str) -> list[str]:
    gap = gap.replace("->", "→").replace("=>", "→").replace("<-", "←").replace("¬\n", "")
    return [
        _SAME_SYMBOL.get(sign, sign)
        for sign in gap
        if not sign.isascii() and sign not in _TYPOGRAPHY and unicodedata.category(sign) in ("Sm", "Sc", "So")
    ]


def _is_decoration(symbol: str) -> bool:
    return symbol in "→←" or (unicodedata.category(symbol) == "So" and symbol not in _MEANINGFUL)


def _at_the_ends(quote: Words, source: Words) -> Iterator[Difference]:
    """Yield a symbol just outside the quote's words that is another in the source."""
    if quote.tokens:
        for at in (0, -1):
            gaps = [
                _TRAILING.match(side.text, side.tokens[at].end)
                if at
                else _LEADING.search(side.text, max(side.tokens[0].start - 12, 0), side.tokens[0].start)
                for side in (quote, source)
            ]
            if gaps[0] and gaps[1] and (own := set(_symbols(gaps[0][0]))):
                other = set(_symbols(gaps[1][0]))
                if other and own.isdisjoint(other):
                    yield Difference(gaps[0].span(), gaps[1].span(), False)


def _other_marks(quote: Words, source: Words, at: int) -> Difference | None:
    """Compare the parentheses that make an amount negative in accounts, and the marks of feet and inches."""
    sides = [(side.text, side.tokens[at]) for side in (quote, source)]
    opened = [bool(_OPENED.search(text, max(token.start - 4, 0), token.start)) for text, token in sides]
    closed = [bool(_CLOSED.match(text, token.end)) for text, token in sides]
    if not _YEAR.fullmatch(source.written(at)):
        for one, other in ((0, 1), (1, 0)):
            # A figure that the other side sets off with commas or dashes is an aside.
            aside = 0 < at < len(quote.tokens) - 1 and _link((quote, source)[other], at)
            if opened[one] and closed[one] and not (opened[other] or closed[other] or aside):
                spans = [
                    (token.start - opened[n], token.end + closed[n]) for n, (_, token) in enumerate(sides)
                ]
                return Difference(spans[0], spans[1], True)
    primes = [_PRIME.match(text, token.end) for text, token in sides]
    for n, (prime, (text, token)) in enumerate(zip(primes, sides, strict=True)):
        if (
            prime
            and prime[0] not in "′′″"
            and _OPEN_QUOTE.search(text, max(token.start - 300, 0), token.start)
        ):
            primes[n] = None
    kinds = [prime.lastgroup if prime else None for prime in primes]
    if kinds[1] and kinds[0] != kinds[1]:
        spans = [(token.start, token.end + bool(kinds[n])) for n, (_, token) in enumerate(sides)]
        return Difference(spans[0], spans[1], bool(kinds[0]))
    return None


def _is_other_version(mine: str, theirs: str, text: str, at: int) -> bool:
    """Tell whether trailing zeros matter, as they do between Python 3.1 and 3.10."""
    zeros_differ = "." in mine and "." in theirs and mine.rstrip("0") == theirs.rstrip("0")
    return zeros_differ and bool(_NAMED_VERSION.search(text, max(0, at - 30), at))


def _same_separators(mine: str, theirs: str, text: str, token: Token) -> bool:
    """Tell whether each `1.200` or `1,200` is a thousands separator in the source's language, or both are."""
    separators = [found[1] if (found := _THREE_PLACES.search(written)) else "" for written in (mine, theirs)]
    if separators[0] == separators[1]:
        return True
    # Things that are counted come in whole numbers.
    counted = _COUNTED.match(text, token.end)
    if counted and not UNITS.fullmatch(counted[1]) and not _MEASURES.match(counted[1]):
        return True
    around = clauses(text[max(token.start - 150, 0) : token.end + 150])
    return "." not in separators if vocabulary_of(around).has_decimal_point else separators[1] != ","
