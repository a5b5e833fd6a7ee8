"""Links that open a file in Obsidian."""

from pathlib import Path
from urllib.parse import quote


def open_link(root: Path, path: str) -> str:
    """By absolute path, since the wiki may be a folder inside Obsidian's vault."""
    return "obsidian://open?path=" + quote(f"{root}/{path}", safe="", errors="replace")
