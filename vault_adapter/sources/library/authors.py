"""Find the one entry or file that an author and a year, such as "Stone et al. 2029", can mean."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from vault_adapter.sources.fuzzy_names import words_of
from vault_adapter.sources.library.bib_entries import Entry

_PARTICLES = ("van", "von", "de", "der", "den")


class AuthorYear(NamedTuple):
    authors: tuple[str, ...]
    """Their family names, folded."""
    others: bool
    year: str
    letter: str

    @classmethod
    def read(cls, written: str) -> "AuthorYear":
        names, _, year = written.rpartition(" ")
        named = re.split(r",? (?:and|&) |, ", re.sub(r" et al\.?", "", names))
        return cls(tuple(map(family_name, named)), " et al" in names, year[:4], year[4:])

    def fits_entry(self, entry: Entry) -> bool:
        if entry.year != self.year:
            return False
        authors = [family_name(name) for name in entry.author.split(" and ")]
        if self.others:
            return len(authors) > 1 and tuple(authors[: len(self.authors)]) == self.authors
        return tuple(authors) == self.authors

    def fits_name(self, words: list[str]) -> bool:
        """Say whether the words of a file's name begin with the first author, and hold the year."""
        names = [word for word in words if not word.isdecimal() and word not in _PARTICLES]
        if self.year not in words or not names:
            return False
        first = self.authors[0]
        return first in (names[0], "".join(names[:2]), *(names[0].removeprefix(one) for one in _PARTICLES))

    def among(self, named: Mapping[str, list[str]]) -> list[str]:
        """Return the files that fit, given the words of each one's name."""
        return only_fit(self, (path for path, words in named.items() if self.fits_name(words)))

    def has_letter(self, name: str) -> bool:
        return bool(re.search(rf"{self.year}{self.letter}(?![a-z])", name.lower()))


def family_name(name: str) -> str:
    """Fold the family name in "van Reed, Ann" or "Ann van Reed" to "reed"."""
    family = name.partition(",")[0].split()
    return "".join(words_of(family[-1])) if family else ""


def only_fit(work: AuthorYear, names: Iterable[str]) -> list[str]:
    """Of several works of one author and year, `2029b` means the one whose key or name says so."""
    names = list(dict.fromkeys(names))
    if work.letter and (lettered := [name for name in names if work.has_letter(name)]):
        return lettered
    if work.letter > "a":
        return []
    return names
