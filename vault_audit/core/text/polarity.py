"""Recognise the words that turn a statement round: negations, and pairs of opposites."""

from vault_audit.core.text.languages import LANGUAGES, clauses, vocabulary_of
from vault_audit.core.text.words import entries, finder, word_set

NEGATIONS = frozenset(
    word for language in LANGUAGES for word in language.get("negations", "").split()
) | frozenset(["no", "nie", "without", "ohne", "sans", "без"])
"""Those that deny in a text of any language, as token keys: in lower case, and without apostrophes."""
NEGATING_PREFIXES = tuple(entries("negating_prefixes"))
HIGH, LOW = word_set("high"), word_set("low")
_BOUND = finder("over", "under")


def negations_in(text: str) -> list[str]:
    """List the words by which a sentence denies something. The "no" of "no more than" is a bound."""
    words = clauses(text)
    return [
        found[0] for found in vocabulary_of(words).negations(words) if not _BOUND.match(words, found.start())
    ]


def are_opposed(one: str, other: str) -> bool:
    """Tell whether two words compare in opposite ways, or one is the other with a negating prefix."""
    short, long = sorted((one, other), key=len)
    if len(short) > 3 and long.endswith(short) and long[: -len(short)] in NEGATING_PREFIXES:
        return True
    return (one in HIGH and other in LOW) or (one in LOW and other in HIGH)
