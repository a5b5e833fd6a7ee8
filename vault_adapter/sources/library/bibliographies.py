"""Find a vault's bibliographies, read each once, and look a citation key up in them."""

import hashlib
import os
import posixpath
import re
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from vault_adapter.errors import UnreadableError
from vault_adapter.files.disk_cache import DiskCache
from vault_adapter.files.listing import is_hidden
from vault_adapter.files.read import SOURCE_LIMIT, read_bytes
from vault_adapter.patterns import lazy
from vault_adapter.sources.fuzzy_names import is_private, relative_path
from vault_adapter.sources.library.bib_entries import BIBLIOGRAPHY_SUFFIXES, Entry, parse_bibliography
from vault_adapter.vault.obsidian import plugin_bibliographies
from vault_adapter.vault.vault import Vault

_CSL_KEY = lazy(r'"(?:citation-key|citationKey|container-title|date-parts|DOI)"\s*:|"family"\s*:')
_CSL_TYPE = lazy(
    r'"type"\s*:\s*"(?:article[\w-]*|book|chapter|report|thesis|webpage|paper-conference|post-weblog|manuscript)"'
)
_NEAR = 70
"""How alike, of 100, a key must be to be offered as the one that was meant."""


class Bibliography(NamedTuple):
    path: str
    entries: dict[str, Entry]
    error: str = ""


class Bibliographies:
    """Threads may share one."""

    def __init__(self, vault: Vault, cache: DiskCache, from_settings: Sequence[str] = ()) -> None:
        self._vault, self._cache = vault, cache
        self._from_settings = [
            relative_path(vault.root / Path(name).expanduser(), vault.root) for name in from_settings
        ]
        self._lock = threading.Lock()
        self._read: dict[str, tuple[str, Bibliography]] = {}
        self._found: tuple[int, list[str], list[str]] = (-1, [], [])
        self._sniffed: dict[str, tuple[str, bool]] = {}

    def paths(self, named: str, folder: str) -> list[str]:
        """List the files to look in: those that a page in `folder` has `named`, and then the vault's own."""
        own = [self._find(name, folder) for name in named.split("\n") if name.strip()]
        chosen = [self._find(name, "") for name in self._vault.conventions.bibliography]
        return list(dict.fromkeys([*own, *(chosen or self._in_vault()), *self._from_settings]))

    def read(self, path: str) -> Bibliography:
        signature = self._vault.files.signature(path)
        with self._lock:
            if path not in self._read or self._read[path][0] != signature:
                self._read[path] = signature, self._load(path)
            return self._read[path][1]

    def release(self) -> None:
        with self._lock:
            self._read.clear()

    def _load(self, path: str) -> Bibliography:
        try:
            trusted = path in self._from_settings
            if is_private(path) and not trusted:
                raise UnreadableError(f"{path} is a hidden file, which is never read.", "Move it.")
            data = read_bytes(
                Path(self._vault.files.absolute(path)) if trusted else self._vault.file(path),
                SOURCE_LIMIT,
                path,
            )
            key = f"{hashlib.sha256(data).hexdigest()}{posixpath.splitext(path)[1][:9]}"
            entries = self._cache.get(key, list[Entry], lambda: parse_bibliography(path, data))
        except UnreadableError as error:
            return Bibliography(path, {}, f"The bibliography {error}")
        aliases = {alias: entry for entry in entries for alias in entry.aliases}
        return Bibliography(path, aliases | {entry.key: entry for entry in reversed(entries)})

    def _find(self, name: str, folder: str) -> str:
        name = name.strip().replace("\\", "/")
        if name.startswith(("/", "~/")) or name[1:3] == ":/":
            place = relative_path(os.path.expanduser(name), self._vault.root)  # noqa: PTH111 - never raises
        else:
            place = posixpath.normpath(posixpath.join(folder, name))
        if self._vault.files.signature(place):
            return place
        # The path may be from the vault's root, or that of another machine.
        linked = self._vault.resolve_link(name, posixpath.join(folder, ".md"))
        return linked or next(iter(self._vault.files.named(posixpath.basename(name))), place)

    def _in_vault(self) -> list[str]:
        vault, files = self._vault, self._vault.files
        if self._found[0] != files.content_generation:
            generation = files.content_generation
            wanted = [
                path for path in files if path.lower().endswith((*BIBLIOGRAPHY_SUFFIXES, ".json", ".tex"))
            ]
            # The .bib of an unpacked paper lists that paper's references, and not the owner's.
            papers = {posixpath.dirname(p) for p in wanted if p.endswith(".tex") and vault.is_source(p)}
            papers -= set(vault.source_dirs)
            own = [path for path in wanted if posixpath.dirname(path) not in papers]
            bibtex = [path for path in own if path.lower().endswith(BIBLIOGRAPHY_SUFFIXES)]
            self._found = (generation, bibtex, [path for path in own if path.lower().endswith(".json")])
        plugins = [
            self._find(name, vault.opened_dir) for name in plugin_bibliographies(vault.obsidian_root, files)
        ]
        usable = [path for path in plugins if files.signature(path) and (is_hidden(path) or path in files)]
        return [*usable, *self._found[1], *filter(self._is_csl, self._found[2])]

    def _is_csl(self, path: str) -> bool:
        signature = self._vault.files.signature(path)
        if path not in self._sniffed or self._sniffed[path][0] != signature:
            head = self._vault.head(path).lstrip("\ufeff \t\r\n")
            listed = head.startswith("[") and re.search(r'"id"\s*:', head)
            is_csl = listed and (_CSL_TYPE.search(head) or (_CSL_KEY.search(head) and '"title"' in head))
            self._sniffed[path] = signature, bool(is_csl or '"BetterBibTeX JSON"' in head)
        return self._sniffed[path][1]


def nearest_key(key: str, bibliographies: Iterable[Bibliography]) -> str:
    """Return the key that is most like `key`, or an empty string if none is much like it."""
    from rapidfuzz import fuzz, process

    keys = [known for bibliography in bibliographies for known in bibliography.entries]
    alike = process.extract(key, keys, scorer=fuzz.ratio, processor=str.lower, score_cutoff=_NEAR, limit=20)
    # Among equals, swapped characters are the likeliest slip.
    best = max(alike, key=lambda one: (sorted(one[0].lower()) == sorted(key.lower()), one[1]), default=None)
    return best[0] if best else ""
