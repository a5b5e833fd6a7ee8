"""The [claude], [budget] and [review] settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ClaudeSettings:
    pass


@dataclass(frozen=True)
class BudgetSettings:
    pass


@dataclass(frozen=True)
class ReviewSettings:
    pass
