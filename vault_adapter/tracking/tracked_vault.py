"""Give an audit access to the vault, and record what its result depends on."""

import contextlib
import hashlib

from vault_adapter.citations.target import Resolution, Target
from vault_adapter.errors import UnreadableError
from vault_adapter.files.history import PageHistory
from vault_adapter.formats.source import Source
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.stamps import page_digest
from vault_adapter.sources.cache import Sources
from vault_adapter.sources.fetch_records import FetchRecord
from vault_adapter.sources.source_page import named_bibliographies
from vault_adapter.tracking.dependencies import dependency
from vault_adapter.vault.vault import Vault


class TrackedVault:
    """Each look-up records a dependency: the question and its answer, as one string.

    A stored result is valid while each of its dependencies holds, which `holds` finds out by asking again.
    """

    def __init__(self, vault: Vault, sources: Sources, *, may_search: bool = True) -> None:
        self.vault = vault
        self.may_search = may_search
        """Whether all pages or all sources may be read just to suggest a repair."""
        self.sources = sources
        self.dependencies: set[str] = set()
        self._located: dict[tuple[Target, str], Resolution] = {}
        self._histories: dict[str, PageHistory] = {}
        self._read: dict[str, Source] = {}

    def link(self, target: str, from_path: str) -> str | None:
        found = self.vault.resolve_link(target, from_path)
        if target:
            self._note("link", from_path.rpartition("/")[0], target, found or "")
        return found

    def page(self, path: str) -> Page:
        try:
            page = self.vault.read_page(path)
        except UnreadableError:
            self._note("text", path, "")
            raise
        # Not the signature: a stamp on that page changes nothing here.
        self._note("text", path, page_digest(page, self.vault.stamp_key))
        return page

    def locate(self, target: Target, from_path: str) -> Resolution:
        if (target, from_path) not in self._located:
            found = self._located[target, from_path] = self.sources.locate(target, from_path)
            answer = "\n".join((*found.paths, found.note, found.via))
            self._note("source", from_path.rpartition("/")[0], *target[: 3 if target[2] else 2], answer)
        return self._located[target, from_path]

    def locate_key(self, key: str, page: Page) -> Resolution:
        return self.locate(Target("citekey", key, named_bibliographies(page)), page.path)

    def has_citekey(self, key: str, page: Page) -> bool | None:
        """Say whether `key` names a known work. None means that there is no bibliography to look in."""
        found = self.locate_key(key, page)
        return bool(found.paths) or {"no-bibliography": None, "unknown-key": False}.get(found.problem, True)

    def source(self, path: str) -> Source:
        if path not in self._read:
            self._note("file", path, self.vault.files.signature(path))
            # Only the last is kept, since `Sources` bounds the memory that sources take.
            self._read = {path: self.sources.read(path)}
            for included in self._read[path].includes:
                self._note("file", included, self.vault.files.signature(included))
        return self._read[path]

    def files_of(self, found: Resolution, page: Page) -> tuple[str, ...]:
        """Return the files to read. Of a large folder, they are those that fit the page."""
        if not found.folders or not found.paths:
            return found.paths
        chosen = []
        for folder in found.folders:
            self._note("folder", folder, self.sources.folders.stamp(folder))
            chosen += self.sources.folders.best_for(folder, page.text[page.frontmatter.body_start :])
        return tuple(dict.fromkeys([*chosen, *found.paths]))

    def history(self, path: str) -> PageHistory | None:
        """Return what git knows of a page. It is no dependency, since a commit does not change the past."""
        top = self.vault.repository.top
        if top and path not in self._histories:
            self._histories[path] = PageHistory(top, self.vault.root / path)
        return self._histories.get(path)

    def fetch_record(self, url: str) -> FetchRecord | None:
        """Return what the last attempt to fetch a URL gave."""
        record = self.sources.fetched.of_url(url)
        self._note("fetched", url, hashlib.sha256(repr(record).encode()).hexdigest()[:16] if record else "")
        return record

    def source_paths(self) -> list[str]:
        """List every source. The caller is taken to depend on the text of them all."""
        paths = self.vault.source_paths()
        listing = "\n".join(f"{path} {self.vault.files.signature(path)}" for path in paths)
        self._note("sources", hashlib.sha256(listing.encode()).hexdigest()[:16])
        return paths

    def source_names(self) -> list[str]:
        """List every source, for a caller that depends only on their names. That is much quicker."""
        paths = self.sources.paths()
        self._note("names", hashlib.sha256("\n".join(paths).encode(errors="replace")).hexdigest()[:16])
        return paths

    def holds(self, noted: str) -> bool:
        """Say whether a recorded look-up still gives the same answer."""
        return self.ask_again(noted) == noted

    def ask_again(self, noted: str) -> str:
        """Make a recorded look-up in this vault, and return what would be recorded of it now."""
        kind, *parts = noted.split("\0")
        if kind == "lines":
            return noted
        if kind == "file":
            return dependency(kind, parts[0], self.vault.files.signature(parts[0]))
        if kind == "folder":
            return dependency(kind, parts[0], self.sources.folders.stamp(parts[0]))
        again = TrackedVault(self.vault, self.sources)
        with contextlib.suppress(UnreadableError):
            if kind == "link":
                again.link(parts[1], _page_in(parts[0]))
            elif kind == "text":
                again.page(parts[0])
            elif kind == "source":
                again.locate(Target._make((*parts[1:-1], "")[:3]), _page_in(parts[0]))
            elif kind == "fetched":
                again.fetch_record(parts[0])
            elif kind == "sources":
                again.source_paths()
            elif kind == "names":
                again.source_names()
        return next(iter(again.dependencies), "")

    def _note(self, kind: str, *parts: str) -> None:
        self.dependencies.add(dependency(kind, *parts))


def _page_in(folder: str) -> str:
    """Name some page in `folder`. A look-up depends only on the folder, so that pages can share it."""
    return f"{folder}/.md".lstrip("/")
