"""Where settings and state live: outside the vault, and for the owner's eyes only."""

import hashlib
import os
import re
from pathlib import Path


def config_file() -> Path:
    if home := os.environ.get("CITEWATCH_HOME"):
        return Path(home).expanduser().absolute() / "config.toml"
    import platformdirs

    return platformdirs.user_config_path("citewatch") / "config.toml"


def state_path() -> Path:
    """Name the folder for what all of a user's vaults share, which may not exist yet."""
    if home := os.environ.get("CITEWATCH_HOME"):
        return Path(home).expanduser().absolute() / "state"
    import platformdirs

    return platformdirs.user_state_path("citewatch")


def state_dir() -> Path:
    """Make that folder if need be, and return it."""
    return _private(state_path())


def vault_id(root: Path) -> str:
    """A name for a vault that is readable, unique, and safe in a file or service name."""
    readable = re.sub(r"[^a-z0-9]+", "-", root.name.lower()).strip("-")[:24] or "vault"
    return f"{readable}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:8]}"


def vault_dir(root: Path) -> Path:
    """The folder for one vault's state."""
    return _private(state_dir() / vault_id(root))


def fetched_dir(root: Path) -> Path:
    """Name the folder for what was fetched for one vault, which may not exist yet."""
    return state_path() / vault_id(root) / "fetched"


def _private(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
