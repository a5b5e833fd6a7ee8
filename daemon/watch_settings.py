"""The [watch] and [sweep] settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WatchSettings:
    pass


@dataclass(frozen=True)
class SweepSettings:
    pass
