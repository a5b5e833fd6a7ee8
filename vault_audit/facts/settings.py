"""The [facts] settings."""

from typing import Annotated

from vault_adapter.files.toml_config import Number, Section, doc


class FactsSettings(Section, frozen=True):
    pages: Annotated[
        tuple[str, ...], doc("Pages (slugs, paths or patterns) that sweeps give a cold review.")
    ] = ()
    every_days: Annotated[Number, doc("Days between scheduled cold reviews of one page.")] = 30.0
    budget: Annotated[
        Number, doc("USD that one scheduled cold review may spend. At 0 Claude is not asked.")
    ] = 0.0
    web: Annotated[bool, doc("Let a scheduled cold review use the web.")] = False
