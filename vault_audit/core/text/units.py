"""Look up a unit in `units.toml`, and convert between units."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Unit(NamedTuple):
    kind: str
    """What it measures, such as `mass`. Each currency is a kind, named by its sign."""
    size: float = 1
    zero: float = 0
    """Of a temperature, the reading at which water freezes."""

    @property
    def is_money(self) -> bool:
        return len(self.kind) == 1

    def convert(self, value: float, other: "Unit") -> float:
        return (value - self.zero) * self.size / other.size + other.zero


PERCENT = Unit("percent")


def units_called(word: str) -> tuple[Unit, ...]:
    """Return each unit that a word may mean. A pound, for one, is a mass or money."""
    known = _units()
    if word in known or len(word) == 1:
        return known.get(word, ())
    lower = word.lower()
    # The `s` of `ms` or `Gs` is no plural.
    if lower in known or len(word) == 2:
        return known.get(lower, ())
    return known.get(lower.removesuffix("s"), ())


@cache
def _units() -> dict[str, tuple[Unit, ...]]:
    known: dict[str, tuple[Unit, ...]] = {}
    for kind, entries in tomllib.loads(Path(__file__).with_name("units.toml").read_text("utf-8")).items():
        for entry in entries.split():
            spellings, _, value = entry.partition("=")
            size, _, zero = value.partition("@")
            for spelling in spellings.split(","):
                known[spelling] = (*known.get(spelling, ()), Unit(kind, float(size), float(zero or 0)))
    return known
