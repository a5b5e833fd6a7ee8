"""Reduce a sentence's tokens to the words by which it is compared with another."""

import sys
from collections.abc import Iterable

import msgspec

from vault_audit.core.text.tokens import Token
from vault_audit.core.text.words import word_set

_FILLERS = word_set("fillers")
_SAME = {"are": "is", "has": "have", "does": "do", "were": "was", "these": "this"}
"""Forms that only agree with their subject."""
_BREAKS = ("-\n", "\u00ad\n")


class Word(msgspec.Struct, frozen=True, gc=False):
    key: str
    """What is compared: a token's key, without the s of a plural or a verb."""
    start: int
    end: int
    """Offsets count from the start of its sentence."""
    is_figure: bool


def telling_words(tokens: Iterable[Token], text: str) -> list[Word]:
    """Leave out the words that never change the sense. `text` is what the tokens were read from."""
    words = []
    for token in _unbroken(tokens, text) if "\n" in text else tokens:
        key = _SAME.get(token.key, token.key)
        if key in _FILLERS:
            # The A of "plan A" is no article.
            is_letter = key == "a" and token.start > 2 and text[token.start] == "A"
            if not is_letter:
                continue
        if key[-1] == "s" and len(key) > 3 and key[-2] != "s":
            key = key[:-1]
        words.append(Word(sys.intern(key), token.start, token.end, token.is_figure))
    return words


def _unbroken(tokens: Iterable[Token], text: str) -> list[Token]:
    """Join the halves of each word that a line's end has broken, as it often has in a PDF."""
    whole: list[Token] = []
    for token in tokens:
        if whole and text[whole[-1].end : token.start] in _BREAKS and text[token.start].islower():
            first = whole.pop()
            token = Token(first.key + token.key, first.start, token.end, "word", first.glued)
        whole.append(token)
    return whole
