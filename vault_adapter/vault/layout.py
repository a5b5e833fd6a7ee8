"""Work out from their names which folders hold pages, sources and reports."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from vault_adapter.files.listing import fold_name
from vault_adapter.vault.conventions import CONVENTIONS_FILE, Conventions

LayoutName = Literal["convention", "other", "plain"]


@dataclass(frozen=True)
class Layout:
    """Folders are relative to the root, and spelled as on the disk."""

    name: LayoutName
    is_wiki: bool
    pages_dir: str
    wiki_dir: str
    """What holds the wiki's pages, overview and log. Empty is the whole vault."""
    source_dirs: tuple[str, ...]
    reports_dir: str
    schema_path: str
    """Where SCHEMA.md is, or would be."""


def find(root: Path, path: str) -> str | None:
    """Find `path` in any letter case, and return it as it is spelled on the disk."""
    return _find(root, path, _spellings)


def _spellings(folder: Path) -> dict[str, list[str]]:
    """Return the names in a folder, under the form in which they are compared."""
    names: dict[str, list[str]] = {}
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208 - names alone are wanted
            names.setdefault(fold_name(name), []).append(name)
    return names


def _find(root: Path, path: str, spellings: Callable[[Path], dict[str, list[str]]]) -> str | None:
    found: list[str] = []
    for part in path.replace("\\", "/").strip("/").split("/"):
        names = spellings(root.joinpath(*found)).get(fold_name(part))
        if not names:
            return None
        found.append(part if part in names else min(names))
    return "/".join(found)


def detect_layout(root: Path, conventions: Conventions) -> Layout:
    spellings = cache(_spellings)

    def folders(*paths: str) -> list[str]:
        found = [_find(root, path, spellings) for path in paths if path]
        return [path for path in found if path and os.path.isdir(root / path)]  # noqa: PTH112

    declared = os.path.exists(root / CONVENTIONS_FILE)  # noqa: PTH110 - unlike pathlib's, these never raise
    pages = folders(conventions.pages, "wiki/pages", "pages")
    schema = _find(root, "SCHEMA.md", spellings)
    if schema is None and folders("raw") and folders("wiki/pages"):
        schema = _find(root, "wiki/SCHEMA.md", spellings)
    schema_path = schema or "SCHEMA.md"
    sources = folders("raw", "assets", "wiki/raw", "wiki/assets", *conventions.sources)
    reports = conventions.reports.replace("\\", "/").strip("/")
    if pages and (schema or (declared and (conventions.pages or "/" in pages[0]))):
        wiki_dir = pages[0].rpartition("/")[0] or pages[0]
        return Layout(
            "convention", True, pages[0], wiki_dir, tuple(sources), reports or pages[0], schema_path
        )
    # Beside raw/, a sources/ folder holds pages about the sources. Without it, it holds the sources.
    collections = [] if folders("raw", "wiki/raw") else folders("sources", "references")
    has_sources = collections or folders("raw", "wiki/raw", *conventions.sources)
    if has_sources and folders("wiki", "concepts", "entities"):
        wiki_dir = "" if folders("concepts", "entities") else folders("wiki")[0]
        sources += collections
        return Layout("other", declared, wiki_dir, wiki_dir, tuple(sources), reports or "audits", schema_path)
    return Layout("plain", declared, "", "", tuple(sources), reports or "audits", schema_path)
