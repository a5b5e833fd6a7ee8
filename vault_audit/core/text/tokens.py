"""Split a text into the words, figures and operators by which quotes are compared."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import Literal

import msgspec

from vault_adapter.patterns import lazy
from vault_audit.core.text.letters import LOOSE_ACCENT, MARKS, UNSPACED, fold_word
from vault_audit.core.text.markup import without_markup
from vault_audit.core.text.numbers import (
    CHINESE,
    DIGITS,
    ORDINALS,
    SCALES,
    SPELLED,
    canonical,
    read_chinese,
    read_words,
    spell,
)

Kind = Literal["word", "digits", "spelled", "operator"]

CURRENCIES = "$€£¥₽¢₹₩₴₪₺₦₱₫฿₿"
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉"
FRACTIONS = "¼½¾⅓⅔⅛"
_LETTER = rf"[^\W\d_{UNSPACED}{_RAISED}{FRACTIONS}ˆˇ]"
_DASHES = "-−–‐‑‒－﹣"
_TOKEN = lazy(
    r"(?P<plain>[A-Za-z]++)(?![^\0-&(-~\n])"  # Most tokens are such words, and need no other rule.
    r"|(?P<degree>[º˚](?:(?<=\d.)|(?= ?[CF]\b)))"
    rf"|(?P<word>{_LETTER}+(?:[{MARKS}]+{_LETTER}*)*(?:(?<=[nN])['’ʼ][tT]\b)?)"
    rf"|(?P<sign>[{_DASHES}](?=[\0*\\]*+[{CURRENCIES}]?\.?\d)|(?<=\w)⁻"
    rf"|(?P<spaced>−)(?=[ \u00a0\u2009\u202f]\0*[{CURRENCIES}]?\.?\d))"
    rf"|(?P<digits>{DIGITS})|(?P<raised>[{_RAISED}]+)|(?P<chinese>{CHINESE}+)|(?P<letter>(?!・)[{UNSPACED}][\u3099\u309a]?)"
    rf"|(?P<fraction>[{FRACTIONS}])"
    rf"|(?P<operator>[<>!=]=|\+/-|&&|(?<![-=])>|<(?!-)|=(?!>)|[≤≥⩽⩾≠≈∼~±+×÷√%％‰{CURRENCIES}°℃℉&＜＞]"
    r"|(?<=\d)[/*](?=\d)|(?<=\d )[/*](?= \d)|(?<=\d\\)\*(?=\d)|(?<=\d \\)\*(?= \d)"
    r"|(?<=\()!(?=[\w(])|[#♯](?:(?<=\b[A-G].)|(?<=\b[A-G]\\.))(?!\w))"
)
_BEFORE_SIGN = lazy(rf"(?:\A|[\s\0(\[{{=<>:;~≈,|^/{CURRENCIES}{UNSPACED}]|(?<!\d)×|\d[eE])[*_`\\'‘\"“«„]*\Z")
"""After anything else, as in `10-20` or `**B**-52`, a dash is no sign."""
_SAME_OPERATOR = {
    **{"<=": "≤", "⩽": "≤", ">=": "≥", "⩾": "≥", "!=": "≠", "+/-": "±", "≈": "~", "∼": "~", "*": "×"},
    **{"％": "%", "＜": "<", "＞": ">", "℃": "°", "℉": "°", "º": "°", "˚": "°", "♯": "#"},
}
_DEGREES = {"℃": "c", "℉": "f"}
_SHORT_SCALES = {"k": "thousand", "m": "million", "b": "billion"}
_UNIT_WORDS = {
    word: sign
    for words, sign in (
        ("percent процент процента процентов", "%"),
        ("dollar dollars доллар доллара долларов", "$"),
        ("euro euros евро", "€"),
        ("руб рубль рубля рублей", "₽"),
    )
    for word in words.split()
}
_BROKEN_WORD = lazy(r"[-‐‑\u00ad]\s+\0*|(?<=\u00ad)\s+")
_PLAIN_GAPS = frozenset([" ", ", ", ". ", ": "])
_SPACE = lazy(r"\s")
_IN_NUMBER = lazy(r"[ \t\u00a0\u202f*_\\\0]*\n?[ \t\0]*|-")
_IS_UNSPACED = lazy(f"[{UNSPACED}]").match


class Token(msgspec.Struct, frozen=True, gc=False):
    """An audit makes millions, and a named tuple takes four times as long to make."""

    key: str
    """What is compared. A figure's is its value, with its sign and any percent or currency sign."""
    start: int
    end: int
    kind: Kind
    glued: bool
    """No space need stand between it and the token before."""

    @property
    def is_figure(self) -> bool:
        return self.kind in ("digits", "spelled")


def tokens_of(text: str, *, raw: bool = False) -> list[Token]:
    """Split `text`. `raw` reads markup as text and joins no figures, so that context never matters."""
    return _scan(text, True) if raw else tokens_of_visible(without_markup(text))


def tokens_of_visible(text: str) -> list[Token]:
    """Read a text that `without_markup` has been over already."""
    return _joined(_scan(text, False), text)


def is_unspaced(token: Token) -> bool:
    return bool(_IS_UNSPACED(token.key))


def _scan(text: str, raw: bool) -> list[Token]:
    tokens: list[Token] = []
    done, unspaced = 0, False
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        if match.lastgroup == "plain":
            gap = text[done:start]
            glued = unspaced or (gap not in _PLAIN_GAPS and _is_glue(text, done, start))
            tokens.append(Token(match[0].lower(), start, end, "word", glued))
            done, unspaced = end, False
            continue
        if match[0] in _DASHES and not _BEFORE_SIGN.search(text, max(start - 6, 0), start):
            continue
        # Between two figures, a spaced minus subtracts.
        if match["spaced"] and (raw or (tokens and tokens[-1].kind == "digits" and start - done < 2)):
            continue
        group, written, gap = match.lastgroup, match[0], text[done:start]
        after_unspaced, unspaced = unspaced, group in ("letter", "chinese")
        glued = unspaced or after_unspaced or (gap != " " and _is_glue(text, done, start))
        done = end
        if group == "word":
            tokens.append(Token(_folded(written), start, end, "word", glued))
        elif group == "digits" and raw:
            for part in re.finditer(r"\S+", written):
                span = start + part.start(), start + part.end()
                tokens.append(Token(canonical(part[0]), *span, "digits", glued and not part.start()))
        elif group in ("digits", "raised"):
            tokens.append(
                Token(canonical(unicodedata.normalize("NFKC", written)), start, end, "digits", glued)
            )
        elif group == "fraction":
            above, below = unicodedata.normalize("NFKC", written).split("⁄")
            parts: tuple[tuple[str, Kind], ...] = ((above, "digits"), ("/", "operator"), (below, "digits"))
            tokens += [Token(key, start, end, kind, True) for key, kind in parts]
        elif group == "chinese" and not raw:
            tokens.append(Token(read_chinese(written), start, end, "spelled", True))
        elif group == "letter":
            tokens.append(Token(unicodedata.normalize("NFC", written), start, end, "word", True))
        elif unspaced:
            tokens += [Token(letter, at, at + 1, "word", True) for at, letter in enumerate(written, start)]
        elif written == "&":
            tokens.append(Token("and", start, end, "word", True))
        else:
            key = "-" if group == "sign" else _SAME_OPERATOR.get(written, written)
            tokens.append(Token(key, start, end, "operator", glued))
            if written in _DEGREES:
                tokens.append(Token(_DEGREES[written], start, end, "word", True))
    return tokens


def _is_glue(text: str, start: int, end: int) -> bool:
    if not _SPACE.search(text, start, end):
        return True
    return bool(_BROKEN_WORD.fullmatch(text, start, end) or LOOSE_ACCENT.search(text, start, end))


@lru_cache(maxsize=8192)
def _folded(word: str) -> str:
    return fold_word(word) or "'"


def _joined(tokens: list[Token], text: str) -> list[Token]:
    """Make one token of a figure with its sign, scale and unit, as in `-$1.5 million`."""
    joined: list[Token] = []
    at = 0
    while at < len(tokens):
        token = tokens[at]
        if token.kind == "digits" or token.key in SPELLED:
            token, at = _figure(tokens, at, text)
            while (
                joined
                and joined[-1].kind == "operator"
                and not text[joined[-1].end : token.start].strip(" \u00a0\u2009\u202f\0*\\")
            ):
                mark = joined[-1]
                if mark.key not in f"-{CURRENCIES}":
                    break
                key = f"-{token.key}" if mark.key == "-" else token.key + mark.key
                token = Token(key, mark.start, token.end, token.kind, joined.pop().glued)
        else:
            at += 1
        joined.append(token)
    return joined


def _figure(tokens: list[Token], at: int, text: str) -> tuple[Token, int]:
    first = tokens[at]
    words = [first.key]
    for before, token in zip(tokens[at : at + 12], tokens[at + 1 : at + 13], strict=False):
        if token.kind == "digits" or not _IN_NUMBER.fullmatch(text, before.end, token.start):
            break
        words.append(token.key)
    # Only after a currency sign is `m` surely not metres, nor `K` kelvins.
    is_money = first.start > 0 and text[first.start - 1] in CURRENCIES
    if is_money and len(words) > 1 and tokens[at + 1].start == first.end:
        words[1] = _SHORT_SCALES.get(words[1], words[1])
    key, taken = first.key, 1
    if first.kind != "digits":
        value, taken = read_words(words)
        key = spell(value) + ("th" if words[taken - 1] in ORDINALS else "")
    elif len(words) > 1 and words[1] in SCALES and key.count(".") < 2 and len(key) < 16:
        value, more = read_words(words[1:], Decimal(key))
        key, taken = spell(value), 1 + more
    unit = words[taken : taken + 2]
    touches = bool(unit) and tokens[at + taken].start == tokens[at + taken - 1].end
    if unit == ["per", "cent"]:
        key, taken = key + "%", taken + 2
    elif unit and (unit[0] in _UNIT_WORDS or unit[0] in "%‰" or (unit[0] in CURRENCIES and touches)):
        key, taken = key + _UNIT_WORDS.get(unit[0], unit[0]), taken + 1
    elif touches and unit[0] in ("st", "nd", "rd", "th"):
        key, taken = key + "th", taken + 1
    kind: Kind = "digits" if first.kind == "digits" else "spelled"
    return Token(key, first.start, tokens[at + taken - 1].end, kind, first.glued), at + taken
