"""The [web] settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WebSettings:
    pass
