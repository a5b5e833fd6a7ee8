"""Tells which language a text is in."""

from functools import cache
from typing import Any, NamedTuple

from vault_adapter.patterns import lazy
from vault_audit.core.text.words import word_set

_WORD = lazy(r"[^\W\d_]+")
_LATIN_END = "\u024f"
_ENGLISH_WORDS, _FOREIGN_WORDS = word_set("english"), word_set("not_english")


class _Signs(NamedTuple):
    words: int
    english: int
    foreign: int


def is_english(text: str) -> bool:
    """Tell quickly whether an English-only model may read a text. One with no sign either way is English."""
    signs = _signs(text)
    return signs.foreign < 2 or signs.foreign <= signs.english


def language_of(text: str, likely: str = "en") -> str:
    """Return a text's ISO 639-1 code. A short text is hard to tell, so a close call goes to `likely`."""
    # The identifier takes a second and 80 MB to load, which an English vault need never spend.
    words, english, foreign = _signs(text)
    if english > max(3 * foreign, words / 20):
        return "en"
    if likely == "en" and foreign <= english and (words < 25 or (english > 1 and not foreign)):
        return "en"
    closest = [language for language, _ in _identifier().rank(text[:4000])[:3]]
    return likely if likely in closest else str(closest[0])


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    # The longer codes are dialects, which would take short texts away from their standard languages.
    identifier.set_languages([code for code in identifier.labels if len(code) == 2])
    return identifier


def _signs(text: str) -> _Signs:
    """Count the words that mark a text as English or as foreign. Foreign names count for neither."""
    words = _WORD.findall(text[:4000])
    other_script = sum(len(word) for word in words if word[0] > _LATIN_END)
    if other_script > 0.25 * sum(map(len, words)):
        return _Signs(len(words), 0, max(other_script, 2))
    plain = [word.lower() for at, word in enumerate(words) if at == 0 or word.islower()]
    english = sum(word in _ENGLISH_WORDS for word in plain)
    return _Signs(len(words), english, sum(word in _FOREIGN_WORDS or not word.isascii() for word in plain))
