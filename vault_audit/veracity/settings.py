"""The [veracity] settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class VeracitySettings:
    pass
