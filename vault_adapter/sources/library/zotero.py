"""Follow a `zotero://` link to the file in Zotero's storage folder."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from vault_adapter.files.read import read_head
from vault_adapter.patterns import lazy
from vault_adapter.sources.fuzzy_names import SourceNames, relative_path
from vault_adapter.sources.library.zotero_database import attachments_of

_ITEM = lazy(r"(?:/items/(?:\d+_)?|://[\w-]+/\d+_)([A-Z0-9]{8})(?![\w-])")
_CITEKEY = lazy(r"/items/(?:@|bbt:)([^\s/?#]+)")
_STORED = lazy(r"/storage/([A-Z0-9]{8})/")
_DATA_DIR = lazy(r'user_pref\("extensions\.zotero\.dataDir", "((?:[^"\\]|\\.)*)"\)')
_PROFILES = (
    ".zotero/zotero",
    "Library/Application Support/Zotero/Profiles",
    "AppData/Roaming/Zotero/Zotero/Profiles",
)
_USUAL = ("Zotero", "snap/zotero-snap/common/Zotero", ".var/app/org.zotero.Zotero/data/Zotero")


def item_key(url: str) -> str:
    """Return the key of the item that a link opens, or of the storage folder that a path goes through."""
    return found[1] if (found := _ITEM.search(url) or _STORED.search(f"/{url}")) else ""


def citekey_in(url: str) -> str:
    """Return the citation key in one of Better BibTeX's links."""
    return found[1] if (found := _CITEKEY.search(unquote(url))) else ""


def item_files(names: SourceNames, key: str) -> list[str]:
    """List the files of an attachment, or of the item that it belongs to."""
    if found := stored_files(names, key):
        return found
    vault = names.vault
    for root in vault.source_roots:
        for database in (root / "zotero.sqlite", root / "Zotero" / "zotero.sqlite"):
            for attachment in attachments_of(database, key):
                found += stored_files(names, attachment.key) or _linked_file(names, attachment.path)
    return list(dict.fromkeys(found))


def _linked_file(names: SourceNames, path: str) -> list[str]:
    """Find a file that Zotero only links to, if it is in the vault or under a source root."""
    if not path or path.startswith("storage:"):
        return []
    found = names.find(
        path.removeprefix("attachments:"), "", lambda place: bool(names.vault.files.signature(place))
    )
    return list(found.paths) if found else []


def stored_files(names: SourceNames, key: str) -> list[str]:
    """List the files of an attachment, from a storage folder in the vault or under a source root."""
    if not key:
        return []
    vault = names.vault
    if found := [path for folder in names.folders_called(key) for path in names.files_under(folder)]:
        return found
    for root in vault.source_roots:
        for folder in (root / key, root / "storage" / key, root / "Zotero" / "storage" / key):
            try:
                files = sorted(file for file in folder.iterdir() if file.name[0] != "." and file.is_file())
            except OSError:
                continue
            return [relative_path(file, vault.root) for file in files]
    return []


def storage_folder(home: Path) -> Path | None:
    """Find Zotero's storage folder on this machine, for `doctor` to suggest."""
    folders = (data / "storage" for data in (*_chosen_folders(home), *(home / usual for usual in _USUAL)))
    return next(filter(os.path.isdir, folders), None)


def _chosen_folders(home: Path) -> Iterator[Path]:
    for profiles in _PROFILES:
        for prefs in sorted((home / profiles).glob("*/prefs.js")):
            if chosen := _DATA_DIR.search(read_head(prefs, 1 << 20)):
                yield Path(chosen[1].replace("\\\\", "\\"))
