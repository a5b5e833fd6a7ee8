"""The [coherence] section of the settings."""

from typing import Annotated

from vault_adapter.files.toml_config import Count, Section, doc


class CoherenceSettings(Section, frozen=True):
    max_candidates: Annotated[
        Count,
        doc("The most pairs of statements that one audit puts to the judge. Any beyond that block PASS."),
    ] = 1000
