"""Read Obsidian's own settings, and find the Obsidian vault that shows a wiki."""

import json
import os
from pathlib import Path
from typing import Any

from vault_adapter.errors import UnreadableError
from vault_adapter.files.listing import Listing
from vault_adapter.files.read import PAGE_LIMIT, read_bytes
from vault_adapter.vault.layout import find

_BIBLIOGRAPHY_SETTINGS = (
    ("obsidian-citation-plugin", "citationExportPath"),
    ("obsidian-pandoc-reference-list", "pathToBibliography"),
)


def vault_for(root: Path) -> Path | None:
    """Return the folder that Obsidian opens for the vault at `root`: itself, its `wiki/`, or one above."""
    if _settings_folder(root):
        return root
    inside = [root / found for path in ("wiki", "wiki/pages") if (found := find(root, path))]
    for folder in (*inside, *root.parents):
        if os.path.isdir(folder / ".obsidian"):  # noqa: PTH112 - unlike pathlib's, it never raises
            return folder
    return None


def excluded_files(root: Path, files: Listing) -> list[str]:
    """Return Obsidian's "Excluded files" (path prefixes, or `/regex/`), and its template folders."""
    filters = _setting(root, files, "app.json", "userIgnoreFilters")
    folders = (
        _setting(root, files, "templates.json", "folder"),
        _setting(root, files, "plugins/templater-obsidian/data.json", "templates_folder"),
    )
    return [
        *(item for item in (filters if isinstance(filters, list) else []) if isinstance(item, str) and item),
        *(f"{name.strip('/')}/" for name in folders if isinstance(name, str) and name.strip("/")),
    ]


def plugin_bibliographies(root: Path, files: Listing) -> list[str]:
    """Return the bibliographies that citation plugins have been pointed at."""
    values = (
        _setting(root, files, f"plugins/{plugin}/data.json", key) for plugin, key in _BIBLIOGRAPHY_SETTINGS
    )
    return [value for value in values if isinstance(value, str) and value.strip()]


def _settings_folder(root: Path) -> Path | None:
    """Find `.obsidian`, or the dot-folder that the owner has told Obsidian to use instead."""
    if os.path.isdir(root / ".obsidian"):  # noqa: PTH112 - unlike pathlib's, it never raises
        return root / ".obsidian"
    try:
        renamed = (file.parent for file in sorted(root.glob(".*/core-plugins.json")))
        return next(renamed, None)
    except OSError:
        return None


def _setting(root: Path, files: Listing, name: str, key: str) -> Any:
    folder = _settings_folder(root)
    if folder is None or not Path(os.path.realpath(folder / name)).is_relative_to(root):
        return None
    try:
        settings = json.loads(read_bytes(files.stand_in_for(folder / name), PAGE_LIMIT))
    except (UnreadableError, ValueError, RecursionError):
        return None
    return settings.get(key) if isinstance(settings, dict) else None
