"""Recognise the words that turn a statement round: negations, and pairs of opposites."""

import re
from functools import cache

from vault_audit.core.text.languages import LANGUAGES, clauses, vocabulary_of
from vault_audit.core.text.words import entries, finder, word_set, word_values

NEGATIONS = frozenset(
    word for language in LANGUAGES for word in language.get("negations", "").split()
) | frozenset(["no", "nie", "without", "ohne", "sans", "без"])
"""Those that deny in a text of any language, as token keys: in lower case, and without apostrophes."""
NEGATING_PREFIXES = tuple(entries("negating_prefixes"))
HIGH, LOW = word_set("high"), word_set("low")
_BOUND = finder("over", "under")


def negations_in(text: str, sentence: str = "") -> list[str]:
    """List the words by which a text denies. A few words take their language from their `sentence`.

    The "no" of "no more than" is a bound.
    """
    words = clauses(text)
    vocabulary = vocabulary_of(clauses(sentence) if sentence else words)
    # A short English sentence ties with many languages, and "be" is "without" in one of them.
    if vocabulary.is_english and words.isascii():
        vocabulary = vocabulary_of("")
    return [found[0] for found in vocabulary.negations(words) if not _BOUND.match(words, found.start())]


def are_opposed(one: str, other: str) -> bool:
    """Tell whether two words compare in opposite ways, or one is the other with a negating prefix."""
    short, long = sorted((one, other), key=len)
    if len(short) > 3 and long.endswith(short) and long[: -len(short)] in NEGATING_PREFIXES:
        return True
    return (one in HIGH and other in LOW) or (one in LOW and other in HIGH)


def are_antonyms(one: str, other: str) -> bool:
    """Also take in such pairs as "start" and "stop", which are opposites in most senses."""
    return are_opposed(one, other) or (_bare(one), _bare(other)) in _opposites()


def _bare(word: str) -> str:
    return re.sub(r"(?<=...)(?:e?d|e?s|ing|e)\Z", "", word)


@cache
def _opposites() -> set[tuple[str, str]]:
    pairs = set()
    for word, others in word_values("opposites").items():
        for other in others.split(","):
            pairs |= {(_bare(word), _bare(other)), (_bare(other), _bare(word))}
    return pairs
