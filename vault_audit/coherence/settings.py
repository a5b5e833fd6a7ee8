"""The [coherence] settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CoherenceSettings:
    pass
