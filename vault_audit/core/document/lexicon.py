"""Tell whether a text has a name, in any of the forms in which people write one."""

import re
import sys
from functools import cached_property

from vault_adapter.formats.source import Source
from vault_adapter.patterns import lazy
from vault_audit.core.text.letters import fold_word
from vault_audit.core.text.names import Name
from vault_audit.core.text.terms import COMMON, terms

_NOT_LETTERS = lazy(r"[\W_]+")
_WORD = lazy(r"[^\W\d_]+")
_CAPITALS = lazy(r"[A-ZА-Я][\w]*(?:[ -](?:[a-z]{1,3}[ -])?[A-ZА-Я]\w*)+")
_NUMERONYM = lazy(r"([a-z])(\d\d?)([a-z])")
_PREFIX = lazy(r"\A(?:mis|un|re|non|pre|sub)(?=...)")
_NUMBERED = lazy(r"[a-z](\d\d)")
_SHORT = 4
"""A name of up to so many letters may stand inside another word by chance."""


class Lexicon:
    """It reads addresses and frontmatter too, since it serves only to withhold an accusation."""

    def __init__(self, text: str) -> None:
        self._text = text.lower() if text.isascii() else fold_word(text)

    def has(self, name: Name, sentence: str = "") -> bool:
        """`sentence` is the one that has the name, which may be part of a longer one there."""
        word = fold_word(name.written)
        if word in self._words:
            return True
        if name.kind == "version":
            return bool(re.search(rf"(?<![\d.]){re.escape(word.removesuffix('.0'))}(?!\d)", self._text))
        if word in self._text and (len(word) > _SHORT or self._has_word(word)):
            return True
        # The 95th percentile is written as P95.
        numbered = _NUMBERED.fullmatch(word)
        if numbered and re.search(rf"(?<![\w.]){numbered[1]}(?!\.?\d)", self._text):
            return True
        squeezed = _NOT_LETTERS.sub("", word).removesuffix("s")
        if len(squeezed) > _SHORT and squeezed in self._squeezed:
            return True
        if name.kind == "identifier" and not _NUMERONYM.fullmatch(word):
            return self._has_identifier(word) or self._has_word(squeezed)
        if self._has_word(squeezed) or self._abbreviates(squeezed, name):
            return True
        stems = terms(word)
        if name.kind == "proper" and stems and any(one.startswith(stems[0][:5]) for one in self._words):
            return True
        return self._has_in_short(name, sentence)

    def has_part_of(self, term: str) -> bool:
        """Tell whether a word of the text begins as a search term does, or as it does after its prefix."""
        if term.isalpha() and len(term) > 2:
            return term[:_SHORT] in self._beginnings or _PREFIX.sub("", term)[:_SHORT] in self._beginnings
        return term in self._text

    def _has_identifier(self, word: str) -> bool:
        """`client.run` may be written as `run`, and `LIB_OPEN_DOOR_LATCH` without its family's prefix."""
        if "." in word:
            return all(part in self._text for part in word.split("."))
        if word.count("_") > 2 and word.partition("_")[2] in self._text:
            return True
        return word.endswith("y") and f"{word[:-1]}ies" in self._text

    def _has_word(self, word: str) -> bool:
        if word.isalpha():
            return not self._words.isdisjoint((word, f"{word}s", f"{word}es"))
        spaced = re.sub(r"(?<=[a-z])(?=\d)", r"[ -]?", re.escape(word))
        return bool(re.search(rf"{spaced}(?![^\W\d_])", self._text))

    def _abbreviates(self, short: str, name: Name) -> bool:
        """Tell whether the text spells out `SOTA` or `K8s`."""
        if numeronym := _NUMERONYM.fullmatch(name.written.lower()):
            first, count, last = numeronym.groups()
            return bool(re.search(rf"\b{first}[a-z]{{{count}}}{last}\b", self._text))
        if name.kind != "acronym":
            return False
        # The m of `mTLS` and the i of `SQLi` stand for words beside an acronym.
        inner = re.sub(r"\A[a-z]|[a-z]+\Z", "", name.written).lower()
        return any(short in initials for initials in self._initials) or self._has_word(inner)

    def _has_in_short(self, name: Name, sentence: str) -> bool:
        """Tell whether it is one word of a name that the text has as an acronym, or by its other word."""
        for run in _CAPITALS.finditer(sentence):
            if run.start() <= name.start < run.end():
                words = [word.lower() for word in re.findall(r"\w+", run[0]) if word[0].isupper()]
                initials = "".join(word[0] for word in words)
                shorter = [
                    initials[first:last] for last in range(len(words) + 1) for first in range(last - 1)
                ]
                if name.kind == "proper":
                    # The first word of a sentence has its capital anyway.
                    shorter += words if run.start() else words[1:]
                return any(self._has_word(one) for one in shorter if one not in COMMON)
        return False

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(map(sys.intern, _WORD.findall(self._text)))

    @cached_property
    def _beginnings(self) -> frozenset[str]:
        return frozenset(sys.intern(word[:size]) for word in self._words for size in (_SHORT - 1, _SHORT))

    @cached_property
    def _squeezed(self) -> str:
        return _NOT_LETTERS.sub("", self._text)

    @cached_property
    def _initials(self) -> tuple[str, str]:
        words = _WORD.findall(self._text)
        return "".join(word[0] for word in words), "".join(word[0] for word in words if word not in COMMON)


def lexicon_of(source: Source) -> Lexicon:
    return source.derived(_read)


def _read(source: Source) -> Lexicon:
    return Lexicon(f"{source.path}\n{source.text}\n{source.unseen}")
