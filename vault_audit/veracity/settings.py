"""The [veracity] settings."""

from typing import Annotated

from vault_adapter.files.toml_config import Number, Section, doc


class VeracitySettings(Section, frozen=True):
    pages: Annotated[
        tuple[str, ...], doc("Pages (slugs, paths or patterns) that sweeps put to the panel.")
    ] = ()
    every_days: Annotated[Number, doc("Days between scheduled panels on one page.")] = 90.0
    budget: Annotated[Number, doc("USD that one scheduled panel may spend. At 0 Claude is not asked.")] = 0.0
    web: Annotated[bool, doc("Let a scheduled panel use the web.")] = False
