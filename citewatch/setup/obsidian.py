"""Copy the built Obsidian plugin into a vault. Switching it on is left to the owner."""

import contextlib
import json
import shutil
import sysconfig
from pathlib import Path

from vault_adapter.errors import CitewatchError
from vault_adapter.vault.obsidian import vault_for
from vault_adapter.writing.safe_write import put

_ID = "citewatch"
# The manifest goes first, since it is what marks the folder as citewatch's own.
_FILES = ("manifest.json", "main.js", "styles.css")


def install(root: Path) -> list[str]:
    folder = _own_folder(root)
    is_new = not (folder / _FILES[0]).exists()
    outdated = {name: data for name, data in _bundle().items() if _read(folder / name) != data}
    for name, data in outdated.items():
        put(folder / name, data, replace=True)
    if not outdated:
        return []
    if not is_new:
        return [f"Updated the plugin in {folder}. Restart Obsidian to use it."]
    return [
        f"Copied the plugin to {folder}.",
        "In Obsidian, open Settings > Community plugins, turn them on, and switch on Citewatch.",
        _program_hint(),
    ]


def remove(root: Path) -> list[str]:
    folder = _own_folder(root)
    present = [folder / name for name in reversed(_FILES) if (folder / name).exists()]
    for file in present:
        file.unlink()
    with contextlib.suppress(OSError):
        folder.rmdir()
    return [f"Removed the plugin from {folder}."] if present else []


def preview(root: Path) -> str:
    folder = _own_folder(root)
    listed = [f"{folder / name} ({len(data):,} bytes)" for name, data in _bundle().items()]
    return "\n".join([*listed, _program_hint()])


def is_installed(root: Path) -> bool:
    return (_obsidian_folder(root) / "plugins" / _ID / _FILES[0]).exists()


def is_in_use(root: Path) -> bool:
    return _obsidian_folder(root).is_dir()


def _obsidian_folder(root: Path) -> Path:
    return (vault_for(root) or root) / ".obsidian"


def _own_folder(root: Path) -> Path:
    """Return the plugin's folder, unless it holds another plugin."""
    folder = _obsidian_folder(root) / "plugins" / _ID
    with contextlib.suppress(ValueError, TypeError, KeyError):
        if (
            not any((folder / name).exists() for name in _FILES)
            or json.loads(_read(folder / _FILES[0]))["id"] == _ID
        ):
            return folder
    raise CitewatchError(
        f"{folder} holds files that citewatch did not write, so it is left alone.", "Move that folder away."
    )


def _bundle() -> dict[str, bytes]:
    """Read the built plugin from the wheel or, in a checkout, from where it is built."""
    packaged = Path(__file__).with_name("obsidian-plugin")
    folder = packaged if packaged.is_dir() else Path(__file__).parents[2] / "obsidian-plugin"
    return {name: (folder / name).read_bytes() for name in _FILES}


def _program_hint() -> str:
    program = shutil.which("citewatch", path=sysconfig.get_path("scripts")) or shutil.which("citewatch")
    return f"If the plugin does not find the program, give it this path: {program or 'that of `citewatch`'}"


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""
