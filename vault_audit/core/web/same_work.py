"""Tell whether a reference describes the work that its DOI or id is registered for."""

import re
import unicodedata

_FEWEST_WORDS = 4
_SHARE_OF_TITLE = 0.4


def is_another_work(described: str, title: str, authors: str) -> bool:
    """Say so only if the reference has none of the work's authors, and little of its title."""
    said, in_title = _words(described), _long(_words(title))
    if len(_long(said)) < _FEWEST_WORDS or not in_title:
        return False
    # A title may be cited in translation, with its authors in another script.
    if any(word.isascii() for word in in_title) != all(word.isascii() for word in _long(said)):
        return False
    if said & _words(authors):
        return False
    return len(said & in_title) < _SHARE_OF_TITLE * min(len(in_title), len(_long(said)))


def _words(text: str) -> set[str]:
    unaccented = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return set(re.findall(r"[^\W\d_]{2,}", unaccented)) - {"and", "the", "of", "for", "et", "al"}


def _long(words: set[str]) -> set[str]:
    return {word for word in words if len(word) > 3}
