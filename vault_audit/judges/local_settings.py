"""The [local] settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LocalSettings:
    pass
