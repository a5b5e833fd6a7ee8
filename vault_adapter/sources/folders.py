"""A folder as a source, however large: for each page, the files that share most with its sentences."""

import hashlib
import os
import re
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from vault_adapter.errors import UnreadableError
from vault_adapter.files.read import MB, read_bytes
from vault_adapter.formats.registry import may_hold_text, read_source
from vault_adapter.patterns import lazy
from vault_adapter.sources.fuzzy_names import is_private, relative_path
from vault_adapter.vault.vault import Vault

_WORD = lazy(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_SENTENCE_END = lazy(r"(?<=[.!?。])\s|\n\s*(?:\n|[-*|#]|\[\^)")
_FILES_A_SENTENCE = 3
_WORDS_A_SENTENCE = 60
_SENTENCES = 1000
_LARGEST = 20 * MB
_STAMP_LASTS = 2.0
_SMALL = 300
_BUILD_WAIT = 600
_TABLES = """
    CREATE TABLE IF NOT EXISTS files (
        number INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE NOT NULL, signature TEXT NOT NULL
    );
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(text, content='');
"""


def files_if_meant(vault: Vault, place: str, written: str) -> list[str]:
    """List a folder that a page names. A bare word means one only among the sources, or as a submodule."""
    on_disk = Path(os.path.normpath(vault.root / place))
    if place in vault.source_dirs or not os.path.isdir(on_disk):  # noqa: PTH112 - it never raises
        return []
    if "/" in written or vault.is_source(f"{place}/") or vault.repository.submodule_of(on_disk) == on_disk:
        return files_in_folder(vault, place)
    return []


def files_in_folder(vault: Vault, folder: str) -> list[str]:
    """List what may be read of a folder in the vault, or in the repository around it."""
    if folder.startswith("../"):
        top = vault.repository.top
        prefix = relative_path(top, vault.root) if top else ""
        paths = [f"{prefix}/{path}" for path in vault.repository.files()]
    else:
        paths = list(vault.files)
    inside = [path for path in paths if path.startswith(f"{folder}/")]
    if inside and vault.repository.top and not vault.is_source(f"{folder}/") and not folder.startswith("../"):
        prefix = relative_path(vault.root, vault.repository.top)
        shared = set(vault.repository.files())
        inside = [path for path in inside if f"{prefix}/{path}".removeprefix("./") in shared]
    return [
        path for path in inside if may_hold_text(path) and not is_private(path) and not vault.is_page(path)
    ]


class Folders:
    """Each folder has an index of its words in the state folder, which processes share."""

    def __init__(self, vault: Vault, indexes: Path | None) -> None:
        self._vault = vault
        self._indexes = indexes
        self._lock = threading.Lock()
        self._seen: dict[str, tuple[float, int, dict[str, str]]] = {}

    def stamp(self, folder: str) -> str:
        """Return a value that changes when any file of the folder does."""
        return hashlib.sha256(os.fsencode(repr(self._signatures(folder)))).hexdigest()[:16]

    def best_for(self, folder: str, text: str) -> list[str]:
        """Return the files that are most like some sentence of `text`, the most often chosen first."""
        try:
            return self._search(folder, text)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            # The index is only a cache.
            Path(self._file(folder)).unlink(missing_ok=True)
            return self._search(folder, text)

    def _search(self, folder: str, text: str) -> list[str]:
        votes: Counter[str] = Counter()
        with closing(sqlite3.connect(self._file(folder), timeout=_BUILD_WAIT)) as database:
            database.executescript(_TABLES)
            self._update(database, folder)
            for sentence in list(dict.fromkeys(_SENTENCE_END.split(text)))[:_SENTENCES]:
                words = list(dict.fromkeys(_WORD.findall(sentence.lower())))[:_WORDS_A_SENTENCE]
                if len(words) < 2:
                    continue
                rows = database.execute(
                    "SELECT path FROM words JOIN files ON number = words.rowid WHERE words MATCH ? "
                    "ORDER BY rank LIMIT ?",
                    (" OR ".join(f'"{word}"' for word in words), _FILES_A_SENTENCE),
                )
                for place, (path,) in enumerate(rows):
                    votes[path] += _FILES_A_SENTENCE - place
        return [path for path, _ in votes.most_common()]

    def _update(self, database: sqlite3.Connection, folder: str) -> None:
        """The words of a file that changed stay in the index, under a number that no file has any more."""
        now = self._signatures(folder)
        with database:
            database.execute("BEGIN IMMEDIATE")
            indexed = dict(database.execute("SELECT path, signature FROM files"))
            stale = [(path,) for path, signature in indexed.items() if now.get(path) != signature]
            database.executemany("DELETE FROM files WHERE path = ?", stale)
            for path, signature in now.items():
                if indexed.get(path) != signature:
                    added = database.execute("INSERT INTO files VALUES (NULL, ?, ?)", (path, signature))
                    database.execute(
                        "INSERT INTO words (rowid, text) VALUES (?, ?)", (added.lastrowid, self._words(path))
                    )

    def _words(self, path: str) -> str:
        try:
            text = read_source(path, read_bytes(self._vault.file(path), _LARGEST, path)).text
        except UnreadableError:
            return ""
        return re.sub(r"[\u3040-\u9fff]", r" \g<0> ", text).encode(errors="replace").decode()

    def _signatures(self, folder: str) -> dict[str, str]:
        """Looking at thousands of files again for each page of a batch would cost more than the audit."""
        files = self._vault.files
        with self._lock:
            at, generation, signatures = self._seen.get(folder, (0.0, -1, {}))
            is_recent = len(signatures) > _SMALL and time.monotonic() - at < _STAMP_LASTS
            if generation != files.content_generation or not is_recent:
                signatures = {path: files.signature(path) for path in files_in_folder(self._vault, folder)}
                self._seen[folder] = time.monotonic(), files.content_generation, signatures
            return signatures

    def _file(self, folder: str) -> str:
        if self._indexes is None:
            return ":memory:"
        self._indexes.mkdir(mode=0o700, parents=True, exist_ok=True)
        return str(self._indexes / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}.sqlite")
