"""Look up the small words of a passage's language, such as its negations, in `languages.toml`."""

import math
import re
import tomllib
from collections import Counter
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from vault_adapter.patterns import lazy
from vault_audit.core.text.letters import MARKS, UNSPACED, fold_word
from vault_audit.core.text.markup import without_markup

LANGUAGES: list[dict[str, Any]] = list(
    tomllib.loads(Path(__file__).with_name("languages.toml").read_text(encoding="utf-8")).values()
)
_DENYING = ("negations", "local", "without", "weak")
_TELLING = (*_DENYING, "joiners", "that", "pronouns", "articles", "to", "common")
_IS_UNSPACED = lazy(f"[{UNSPACED}]").match
_PIECE = lazy(
    rf"""(?P<word>\d+(?:[.,:]\d+)+|[\w{UNSPACED}][\w{MARKS}{UNSPACED}]*(?:-\w+)*(?:(?<=[nN])['’ʼ][tT]\b)?)
      | (?P<stop>[.!?…](?!\w)|[。！？।؟۔|]|\n[ \t>]*(?:\n|[-*+•\#]+[ ]))
      | (?P<pause>[,;:()—–、，；：（）،]|[ ]-+[ ]|--) | (?P<line>\n)""",
    re.VERBOSE,
)
_NUMBER_SIGN = lazy(r"\b[Nn]o\.(?= ?\d)")


def clauses(text: str) -> str:
    """Reduce a passage to its words in lower case, with ` , ` between clauses and ` . ` between sentences."""
    text = without_markup(text).replace("\0", "").replace("_", " ").replace("’", "'")
    text = _NUMBER_SIGN.sub("number", text).replace("et al.", "et al")
    pieces = []
    for piece in _PIECE.finditer(text):
        if word := piece["word"]:
            pieces.append(word.lower() if word.isascii() else fold_word(word, accents=True))
        elif not piece["line"] or text[piece.end() : piece.end() + 1].isupper():
            pieces.append("," if piece["pause"] else ".")
    return " ".join(pieces)


def count_words(words: str) -> int:
    """Count the words of what `clauses` gave. In a script without spaces, they are estimated."""
    total = 0
    for word in words.split():
        if _IS_UNSPACED(word):
            # Thai and its neighbours spell a word with about five signs, and Chinese with two.
            total += math.ceil(len(word) / (5 if word < "\u2e80" else 2))
        elif word not in ",.":
            total += 1
    return total


class Vocabulary:
    """The small words of some languages, as patterns for what `clauses` gives."""

    def __init__(self, languages: tuple[int, ...]) -> None:
        self._languages = [LANGUAGES[number] for number in languages]
        self._patterns: dict[tuple[str, ...], re.Pattern[str]] = {}
        self.is_english = 0 in languages
        self.has_decimal_point = any(language.get("point") for language in self._languages)

    def pattern(self, *lists: str) -> re.Pattern[str]:
        """Return a pattern for any word of the named lists."""
        if lists not in self._patterns:
            self._patterns[lists] = _any_of(self._languages, lists)
        return self._patterns[lists]

    def negations(self, words: str) -> list[re.Match[str]]:
        """Find the words that deny, passing over idioms such as "not only"."""
        found = list(self._negation.finditer(words))
        idioms = [idiom.span() for idiom in self.pattern("idioms").finditer(words)] if found else []
        return [one for one in found if not any(start <= one.start() < end for start, end in idioms)]

    def may_trail(self, negation: str) -> bool:
        """Tell whether a negation may stand after what it denies."""
        return bool(self._trailing.fullmatch(negation))

    @cached_property
    def negation_keys(self) -> frozenset[str]:
        """The negations that are one word, as token keys."""
        words = (word for language in self._languages for word in _words(language, _DENYING[:3]))
        return frozenset(map(fold_word, words))

    @cached_property
    def _negation(self) -> re.Pattern[str]:
        anywhere = [{"negations": language["negations"]} for language in LANGUAGES if _is_latin(language)]
        return _any_of([*self._languages, *anywhere], (*_DENYING, "inside"))

    @cached_property
    def _trailing(self) -> re.Pattern[str]:
        trailing = [language for language in LANGUAGES if language.get("trailing")]
        languages = [
            language if language in self._languages else {"negations": language["negations"]}
            for language in trailing
            if language in self._languages or _is_latin(language)
        ]
        return _any_of(languages, ("negations", "local", "inside"))


def vocabulary_of(words: str) -> Vocabulary:
    """Choose the languages of what `clauses` gave: the likeliest in Latin script, and any in another."""
    telling, letters = _signs()
    votes = Counter(number for word in words.split() for number in telling.get(word, ()))
    most = max(votes.values(), default=0)
    chosen = [number for number, count in votes.items() if count == most]
    if not words.isascii():
        chosen += [
            number
            for number, own in letters.items()
            if not own.isdisjoint(words) and not re.search(LANGUAGES[number].get("unless", "(?!)"), words)
        ]
    return _vocabulary(tuple(sorted(chosen)) or (0,))


ANY_LANGUAGE = Vocabulary(tuple(range(len(LANGUAGES))))
_vocabulary = lru_cache(maxsize=64)(Vocabulary)


@cache
def _signs() -> tuple[dict[str, set[int]], dict[int, frozenset[str]]]:
    """Index the languages in Latin script by their words, and list the letters of the others."""
    telling: dict[str, set[int]] = {}
    letters = {}
    for number, language in enumerate(LANGUAGES):
        words = _words(language, (*_TELLING, "inside"))
        if _is_latin(language):
            for word in words:
                telling.setdefault(word, set()).add(number)
        else:
            words += _words(language, ("bounds", "after"))
            letters[number] = frozenset(letter for letter in "".join(words) if not letter.isascii())
    return telling, letters


def _is_latin(language: dict[str, Any]) -> bool:
    return language.get("negations", "")[:1].isascii() and "inside" not in language


def _words(language: dict[str, Any], lists: tuple[str, ...]) -> list[str]:
    written = " ".join(language.get(name, "") for name in lists)
    return fold_word(written, accents=True).split()


def _any_of(languages: list[dict[str, Any]], lists: tuple[str, ...]) -> re.Pattern[str]:
    plain = tuple(name for name in lists if name != "inside")
    words = sorted(
        {word for language in languages for word in _words(language, plain)}, key=len, reverse=True
    )
    spaced = [
        re.sub("nt$", "n'?t", word.replace("_", " ").replace("’", "'"))
        for word in words
        if not _IS_UNSPACED(word)
    ]
    others = [word for word in words if _IS_UNSPACED(word)]
    others += [language["inside"] for language in languages if "inside" in language and "inside" in lists]
    return re.compile("|".join([rf"(?<!\S)(?:{'|'.join(spaced) or '(?!)'})(?!\S)", *others]))
