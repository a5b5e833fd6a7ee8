"""Turns text into search terms: lower case, without accents, endings or the commonest words."""

import unicodedata
from functools import lru_cache
from itertools import chain

from vault_adapter.patterns import lazy
from vault_audit.core.text.letters import UNSPACED
from vault_audit.core.text.words import word_set, word_values

_WORD = lazy(rf"[{UNSPACED}]+|\d+(?:,\d{{3}})*(?:\.\d+)?|[^\W\d_{UNSPACED}]+")
_ASCII_WORD = lazy(r"[a-z]+|[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?")
_RUN = lazy(f"[{UNSPACED}]")
_ENGLISH_ENDING = lazy(r"(?<=...)(?:ings?|ie[sd]|e[sd]|ly|(?<![su])s|e|y)$")
_RUSSIAN_ENDING = lazy(r"(?<=...)(?:[аяиыое]ми|[ое]го|[ое]му|ть|[аяиыоеую][хмвйтяеюл]?|[ьй])(?:ся|сь)?$")
_STEM_LENGTH = 6

COMMON = word_set("common")
MONTHS = {name: int(number) for name, number in word_values("months").items()}
_SAME = {word: value for word, value in word_values("numbers").items() if word.isascii() and int(value) <= 12}
_SAME |= {name: name[:3] for name in MONTHS}


def terms(text: str) -> list[str]:
    """Return the text's terms in order. Scripts written without spaces give pairs of characters."""
    return list(chain.from_iterable(map(_terms_of, words_of(text))))


def words_of(text: str) -> list[str]:
    """Return the text's words in lower case. Where their places matter, use `tokens_of`."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())


@lru_cache(maxsize=20_000)
def _terms_of(word: str) -> tuple[str, ...]:
    if word in COMMON:
        return ()
    if word in _SAME:
        return (_SAME[word],)
    if word[0].isdigit():
        return (word.replace(",", ""),)
    if _RUN.match(word):
        return tuple(word[at : at + 2] for at in range(max(1, len(word) - 1)))
    if "а" <= word[0] <= "ё":
        return (_RUSSIAN_ENDING.sub("", word.replace("ё", "е"))[:_STEM_LENGTH],)
    if not word.isascii():
        word = "".join(c for c in unicodedata.normalize("NFD", word) if not "\u0300" <= c <= "\u036f")
    return (unicodedata.normalize("NFC", _ENGLISH_ENDING.sub("", word))[:_STEM_LENGTH],)
