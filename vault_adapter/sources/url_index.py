"""An index from URLs to the files that say they came from them: clippings, saved pages and source pages."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable

from vault_adapter.patterns import lazy
from vault_adapter.sources.fetch_records import PARTIAL_SUFFIX
from vault_adapter.sources.source_lines import urls_in
from vault_adapter.sources.source_page import SOURCE_KEYS
from vault_adapter.sources.urls import arxiv_id, canonical, identity
from vault_adapter.vault.exclusions import is_named_as_report
from vault_adapter.vault.vault import Vault

_LABELLED = lazy(
    rf"^[>*_ \t-]{{0,6}}(?:{'|'.join(SOURCE_KEYS)}|source url|url source|original_url|link|permalink)"
    r"[*_]*:.*",
    re.IGNORECASE | re.MULTILINE,
)
_LONGEST_LABEL = 24
_IN_HTML = lazy(r"<(?i:link[^<>]{0,300}rel=[\"']?canonical[^<>]*>|!-- saved from url=.*)")
_OWN_FOLDER = lazy(r"^(?:wiki/)?(?:concepts|entities)/")
_SMALL_VAULT = 300
_LARGE_VAULT_SECONDS = 2.0


class UrlIndex:
    """Only each file's head is read, and only when a URL is cited that has no copy under its own name."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._heads: dict[str, tuple[str, frozenset[str]]] = {}
        self._files: dict[str, list[str]] = {}
        self._generation = -1
        self._checked = 0.0

    def files_from(self, url: str) -> list[str]:
        files = self._vault.files
        # Looking at thousands of files again for each citation of a batch would cost more than the audit.
        recent = len(files) > _SMALL_VAULT and time.monotonic() - self._checked < _LARGE_VAULT_SECONDS
        if self._generation != files.content_generation or not recent:
            self._refresh()
        return self._files.get(canonical(url)) or self._files.get(identity(url)) or self._any_version(url)

    def _any_version(self, url: str) -> list[str]:
        """An arXiv id without a version fits one with, and the other way round."""
        paper, version = arxiv_id(url)
        if not paper:
            return []
        bare = identity(f"arxiv.org/abs/{paper}")
        if version:
            return self._files.get(bare, [])
        return [path for name, paths in self._files.items() if name.startswith(f"{bare}v") for path in paths]

    def any_names_an_origin(self, paths: Iterable[str]) -> bool:
        """Say whether any of these changed files gives a URL as its origin, or did when last read."""
        found = any(self._heads.get(path, ("", ()))[1] or self._origins(path) for path in paths)
        self._checked *= not found
        return found

    def _refresh(self) -> None:
        files = self._vault.files
        self._generation = files.content_generation
        heads, by_url = {}, defaultdict(list)
        for path in files:
            if path.lower().endswith((".md", ".txt", ".html", ".htm")) and not self._is_own_work(path):
                signature, known = files.signature(path), self._heads.get(path)
                heads[path] = known if known and known[0] == signature else (signature, self._origins(path))
                for url in heads[path][1]:
                    by_url[url].append(path)
        self._heads, self._files, self._checked = heads, by_url, time.monotonic()

    def _is_own_work(self, path: str) -> bool:
        """Recognise reports, and a wiki's concepts and entities, which are most of a large vault."""
        in_a_wiki = (
            self._vault.layout != "plain" and _OWN_FOLDER.search(path) and not self._vault.is_source(path)
        )
        return bool(in_a_wiki) or is_named_as_report(path)

    def _origins(self, path: str) -> frozenset[str]:
        # A part that was fetched must not pass for a whole copy by the address that it gives itself.
        head = "" if path.endswith(PARTIAL_SUFFIX) else self._vault.head(path)
        if "://" not in head:
            return frozenset()
        # The pattern is slow, so it gets only the lines that could match.
        likely = "\n".join(line for line in head.split("\n") if ":" in line[:_LONGEST_LABEL])
        lines = [*_LABELLED.findall(likely), *_IN_HTML.findall(head)]
        return frozenset(
            form(url) for line in lines for url in urls_in(line) for form in (canonical, identity)
        )
