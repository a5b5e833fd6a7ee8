"""The [gates], [confidence], [search] and [mcp] settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GateSettings:
    pass


@dataclass(frozen=True)
class ConfidenceSettings:
    pass


@dataclass(frozen=True)
class SearchSettings:
    pass


@dataclass(frozen=True)
class McpSettings:
    pass
