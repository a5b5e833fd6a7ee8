"""Reads the model profiles in `profiles/`: each names a model's files, its languages and its bands."""

import json
import zlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

from vault_audit.judges.local.models import ModelFiles
from vault_audit.judges.local.settings import PROFILES, LocalSettings, checksum_of

Role = Literal["default", "languages", "thorough", "optional"]

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_FINGERPRINTED = 2**20


@dataclass(frozen=True)
class Profile:
    name: str
    """The model's name on the hub, or an absolute folder."""
    revision: str
    megabytes: int = 0
    role: Role = "optional"
    """`languages` takes what the chosen model cannot read. `optional` runs only if `local.model` names it."""
    languages: tuple[str, ...] = ("en",)
    pass_from: float = 0.98
    """The least `Scores.backing` with which a claim passes."""
    flag_from: float = 0.995
    """The least `Scores.doubt` with which it is flagged."""
    adapter: str = ""
    """A file in `profiles/` that was trained for this very revision."""
    fingerprint: int = 0
    """The CRC-32 of the first mebibyte of its weights, by which a copy in a folder is known."""

    @property
    def model_files(self) -> ModelFiles:
        return ModelFiles(self.name, self.revision, _FILES, self.megabytes)

    @property
    def adapter_file(self) -> Path | None:
        return PROFILES / self.adapter if self.adapter else None

    @property
    def identity(self) -> str:
        """What the model's answers depend on, for cache keys."""
        return f"{self.name}@{self.revision}+{checksum_of(self.adapter) if self.adapter else ''}"


@cache
def profiles() -> tuple[Profile, ...]:
    tables = [json.loads(file.read_text(encoding="utf-8")) for file in sorted(PROFILES.glob("*.json"))]
    return tuple(Profile(**table | {"languages": tuple(table["languages"])}) for table in tables)


def profile_for(role: Role, languages: Collection[str] = ()) -> Profile | None:
    """Return the first profile in this role that reads all of `languages`."""
    return next(
        (one for one in profiles() if one.role == role and set(languages) <= set(one.languages)), None
    )


def profile_named(setting: str) -> Profile:
    """Return the profile for a value of `local.model`. An unknown model is taken to read English."""
    files = ModelFiles(setting, "", _FILES)
    if files.is_folder:
        fingerprint = _fingerprint_of(files)
        known = next((one for one in profiles() if one.fingerprint == fingerprint), Profile("", ""))
        return replace(known, name=setting, revision="", megabytes=0)
    name, _, revision = setting.partition("@")
    for known in profiles():
        if known.name == name and revision in ("", known.revision):
            return known
        if known.name == name:
            return Profile(name, revision, known.megabytes, known.role, known.languages)
    return Profile(name, revision or "main")


def unused_downloads(settings: LocalSettings) -> list[ModelFiles]:
    """Return the models that are on this machine although these settings would never load them."""
    roles = ("languages", "thorough") if settings.thorough else ("languages",)
    chosen = profile_named(settings.model).name
    unused = [one.model_files for one in profiles() if one.role not in roles and one.name != chosen]
    return [files for files in unused if files.folder()]


def _fingerprint_of(files: ModelFiles) -> int | None:
    try:
        with Path(files.name, "model.safetensors").expanduser().open("rb") as weights:
            return zlib.crc32(weights.read(_FINGERPRINTED))
    except OSError:
        return None
