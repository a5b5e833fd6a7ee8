"""The [facts] settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FactsSettings:
    pass
