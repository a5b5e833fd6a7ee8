"""Find and read sources, and remember both for as long as the files stay the same."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from vault_adapter.citations.target import Resolution, Target
from vault_adapter.errors import UnreadableError
from vault_adapter.files.disk_cache import DiskCache
from vault_adapter.files.read import MB, SOURCE_LIMIT, read_bytes
from vault_adapter.formats.registry import format_of, read_source
from vault_adapter.formats.source import LineMark, PdfPage, Section, Source
from vault_adapter.markdown.page import Page
from vault_adapter.sources.fetch_records import PARTIAL_SUFFIX, FetchRecords
from vault_adapter.sources.folders import Folders
from vault_adapter.sources.fuzzy_names import SourceNames, is_private
from vault_adapter.sources.library.bib_entries import Entry
from vault_adapter.sources.library.bibliographies import Bibliographies
from vault_adapter.sources.resolve import Lookup
from vault_adapter.sources.source_page import named_bibliographies
from vault_adapter.sources.url_index import UrlIndex
from vault_adapter.vault.vault import Vault

_CHARACTERS_KEPT = 16 * MB
_CITED_EARLIER = MB // 8
_OVERHEAD = 2048
"""What an entry counts for beyond its text, so that empty files and errors are bounded too."""
_TARGETS_KEPT = 20_000


class _Read(NamedTuple):
    signatures: dict[str, str]
    """Of the file, and of each that it includes."""
    result: Source | UnreadableError
    size: int


class _Extracted(NamedTuple):
    """The fields of a `Source` that are kept on the disk."""

    text: str
    pages: tuple[PdfPage, ...]
    outline: tuple[Section, ...]
    unread_pages: tuple[int, ...]
    notes: tuple[tuple[int, int], ...]
    guesses: tuple[tuple[int, int], ...]
    unseen: str
    line_marks: tuple[LineMark, ...]
    includes: tuple[str, ...]
    partial: bool
    guessed_encoding: str


class Sources:
    """Threads may share one. The sources used least recently are dropped past `keep` characters."""

    def __init__(
        self,
        vault: Vault,
        keep: int = _CHARACTERS_KEPT,
        *,
        state_dir: Path | None = None,
        bibliographies: Sequence[str] = (),
    ) -> None:
        self._disk = DiskCache(state_dir and state_dir / "extracted")
        self.page_names = DiskCache(state_dir and state_dir / "page-names", kept=8 * MB)
        self.bibliographies = Bibliographies(vault, self._disk, bibliographies)
        self.vault = vault
        self._keep = keep
        self._lock = threading.Lock()
        self._read: OrderedDict[str, _Read] = OrderedDict()
        self._size = 0
        self._cited: list[str] = []
        self._paths: tuple[int, list[str]] | None = None
        self.urls = UrlIndex(vault)
        self.folders = Folders(vault, state_dir and state_dir / "folders")
        self.fetched = FetchRecords(vault)
        self._index: (
            tuple[int, SourceNames, dict[tuple[Target, str], tuple[Resolution, dict[str, str]]]] | None
        ) = None

    def locate(self, target: Target, from_path: str) -> Resolution:
        """Find the files that a citation on the page `from_path` means. It never touches the network."""
        files, index = self.vault.files, self._index
        if index is None or index[0] != files.content_generation:
            index = self._index = (files.content_generation, SourceNames(self.vault), {})
        _, names, known = index
        key = (target, from_path.rpartition("/")[0])
        answer = known.get(key)
        if answer and all(files.signature(path) == signature for path, signature in answer[1].items()):
            return answer[0]
        lookup = Lookup(names, self.urls, self.bibliographies, key[1])
        found = lookup.locate(target)
        if len(known) >= _TARGETS_KEPT:
            known.clear()
        if lookup.lasting:
            known[key] = (found, lookup.signatures)
        return found

    def paths(self) -> list[str]:
        """List the vault's sources, anew whenever a file has come or gone."""
        generation = self.vault.files.content_generation
        if self._paths is None or self._paths[0] != generation:
            self._paths = generation, self.vault.source_paths()
        return self._paths[1]

    def read(self, path: str) -> Source:
        """Read a source, as the same object while it is unchanged and kept. Raises UnreadableError."""
        signature = self.vault.files.signature
        with self._lock:
            entry = self._read.get(path)
            if entry:
                self._read.move_to_end(path)
        if entry is None or any(signature(one) != known for one, known in entry.signatures.items()):
            entry = self._load(path)
        if isinstance(entry.result, UnreadableError):
            raise type(entry.result)(entry.result.cause, entry.result.remedy)
        return entry.result

    def citekeys(self, page: Page | None = None) -> Mapping[str, Entry]:
        """Return every key that `page` could cite, with its entry."""
        named, folder = (named_bibliographies(page), page.path.rpartition("/")[0]) if page else ("", "")
        read = map(self.bibliographies.read, reversed(self.bibliographies.paths(named, folder)))
        return {key: entry for bibliography in read for key, entry in bibliography.entries.items()}

    def move_on(self, cited: Collection[str]) -> None:
        """Note the sources that the latest pages cited, and let go of most that only earlier ones did.

        What an audit derives from a source takes many times the memory of its text.
        """
        with self._lock:
            earlier = [path for path in self._cited if path not in cited and path in self._read]
            size = sum(self._read[path].size for path in earlier)
            while size > _CITED_EARLIER:
                dropped = self._read.pop(earlier.pop(0))
                size -= dropped.size
                self._size -= dropped.size
            self._cited = [*earlier, *cited]

    def release(self) -> None:
        """Give back the memory that texts take, as a daemon should when it is idle."""
        self.bibliographies.release()
        with self._lock:
            self._read.clear()
            self._size = 0

    def _bytes_of(self, path: str) -> bytes:
        file = self.vault.file(path)
        real = file.relative_to(self.vault.root).as_posix() if file.is_relative_to(self.vault.root) else path
        if file.parent != self.vault.fetched_dir and (is_private(path) or is_private(real)):
            raise UnreadableError(f"{path} is a hidden file, which is never read.", "Cite a copy under raw/.")
        return read_bytes(file, SOURCE_LIMIT, path)

    def _load(self, path: str) -> _Read:
        signatures = {path: self.vault.files.signature(path)}

        def read_other(other: str) -> bytes | None:
            signatures[other] = self.vault.files.signature(other)
            try:
                return self._bytes_of(other)
            except UnreadableError:
                return None

        data = self._bytes_of(path)
        try:
            source = self._extract(path, data, read_other)
            if path.endswith(PARTIAL_SUFFIX):
                source = replace(source, partial=True)
            marks = len(source.cues) + len(source.line_marks)
            entry = _Read(signatures, source, len(source.text) + len(source.unseen) + 64 * marks + _OVERHEAD)
        except UnreadableError as error:
            # A new error, since the traceback of this one holds the file's bytes.
            entry = _Read(signatures, type(error)(error.cause, error.remedy), _OVERHEAD)
        with self._lock:
            if old := self._read.pop(path, None):
                self._size -= old.size
            self._read[path] = entry
            self._size += entry.size
            while self._size > self._keep and len(self._read) > 1:
                self._size -= self._read.popitem(last=False)[1].size
        return entry

    def _extract(self, path: str, data: bytes, read_other: Callable[[str], bytes | None]) -> Source:
        format = format_of(path, data)
        if not format.slow:
            return read_source(path, data, read_other)

        # The files are read once, so that the digest is that of the very bytes that went into the text.
        read_other = cache(read_other)

        def digest_of(others: Sequence[str]) -> str:
            # What a name leads to depends on the folder of the file that has it.
            found = [(path, other, read_other(other)) for other in others]
            return hashlib.sha256(ascii(found).encode()).hexdigest()

        def extract() -> tuple[_Extracted, str]:
            source = read_source(path, data, read_other)
            fields = _Extracted._make(getattr(source, name) for name in _Extracted._fields)
            return fields, digest_of(source.includes)

        key = sha = hashlib.sha256(data).hexdigest()
        while True:
            stored, included = self._disk.get(f"{key}.{format.name}", tuple[_Extracted, str], extract)
            now = digest_of(stored.includes)
            if now == included:
                return replace(Source(path, format, sha, ""), **stored._asdict())
            # A file that it includes has changed, so the text is another.
            key = hashlib.sha256((key + now).encode()).hexdigest()
