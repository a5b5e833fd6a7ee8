"""Read the lists in `words.toml`, which hold for a text in any language."""

import re
import tomllib
from pathlib import Path

from vault_adapter.patterns import lazy

LISTS: dict[str, dict[str, str]] = tomllib.loads(
    Path(__file__).with_name("words.toml").read_text(encoding="utf-8")
)


def entries(*names: str) -> list[str]:
    """Return the entries of these lists as they are written, in every language."""
    found = []
    for name in names:
        for language, written in LISTS[name].items():
            if language != "example":
                found += written.split()
    return found


def word_set(*names: str) -> frozenset[str]:
    return frozenset(entry.replace("_", " ") for entry in entries(*names))


def word_values(name: str) -> dict[str, str]:
    """Read a list whose entries have the form `spelling,spelling=value`."""
    values = {}
    for entry in entries(name):
        spellings, _, value = entry.rpartition("=")
        for spelling in spellings.split(","):
            values[spelling] = value
    return values


def any_of(*names: str) -> str:
    """Write a pattern that matches an entry of these lists, as a whole word where the script has spaces."""
    words, others = [], []
    for entry in sorted(entries(*names), key=len, reverse=True):
        pattern = re.escape(entry).replace(r"\*", r"\w*").replace("_", r"\s").replace("'", "['’]")
        if entry[0].isalpha() and entry[0] < "\u0e00":
            words.append(pattern)
        else:
            others.append(pattern)
    if words:
        others.insert(0, rf"(?<![^\W_])(?:{'|'.join(words)})(?![^\W_])")
    return f"(?:{'|'.join(others)})"


def finder(*names: str) -> re.Pattern[str]:
    """Return a pattern for the entries of these lists, in any letter case."""
    return lazy(any_of(*names), re.IGNORECASE)
