"""The [local] settings."""

import zlib
from functools import cache
from pathlib import Path
from typing import Annotated

from vault_adapter.files.toml_config import Number, Section, doc

PROFILES = Path(__file__).with_name("profiles")
DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_METHOD = 3
"""Raise this when a change to the code would change the judge's answers."""


class LocalSettings(Section, frozen=True):
    model: Annotated[
        str,
        doc(
            "A DeBERTa-v3 NLI model: its name on the Hugging Face hub, `name@commit`, or an absolute folder."
        ),
    ] = DEFAULT_MODEL
    thorough: Annotated[
        bool,
        doc("Whether a large model (879 MB, four times slower) decides what the usual one leaves unsure."),
    ] = False
    download: Annotated[bool, doc("Whether a model that is not on this machine may be downloaded.")] = True
    release_after: Annotated[Number, doc("Idle seconds after which the daemon frees the model's memory.")] = (
        120
    )

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise ValueError("`local.model` is empty.")

    @property
    def identity(self) -> str:
        """A name that changes whenever the local judge's answers would."""
        return f"{self.model}{' thorough' * self.thorough} {_METHOD}.{checksum_of('*')}"


@cache
def checksum_of(pattern: str) -> str:
    """Return a checksum of those files in `profiles/` that match."""
    return f"{zlib.crc32(b''.join(file.read_bytes() for file in sorted(PROFILES.glob(pattern)))):08x}"
