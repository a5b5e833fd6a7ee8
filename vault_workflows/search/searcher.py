"""Searching a vault: sections ranked by their words and their meaning together."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from vault_adapter.errors import CitewatchError
from vault_adapter.vault.vault import Vault
from vault_audit.core.protocols import UnavailableError
from vault_audit.core.text.language import is_english
from vault_audit.core.text.terms import terms
from vault_audit.gates.retrieval import Method, Results, SearchResult, coverage_of
from vault_audit.judges.local.models import Download
from vault_workflows.search.embedder import MODEL, Embedder
from vault_workflows.search.index import SearchIndex, Stored
from vault_workflows.settings.schema import Settings

if TYPE_CHECKING:
    from vault_workflows.search.vectors import Track, Vectors

AT_ONCE = 500
"""The most vectors that a search makes before it answers. That takes a few seconds."""
_CANDIDATES = 100
_MOST_TERMS = 64
# The shares of a section's score. Its page's words count, since a section seldom names its whole subject.
_SECTION_WORDS, _PAGE_WORDS, _MEANING = 0.15, 0.35, 0.5
_REPEAT = 0.85
"""What each further section of a page is worth, so that one page does not fill the list."""
_UNRELATED = 0.25
"""Below this cosine, a section that shares no word with the query is noise."""


def _quietly(items: Sequence[Any], label: str) -> Iterable[Any]:
    return items


class Searcher:
    """Call `refresh` before the first query, and whenever the vault may have changed."""

    def __init__(self, vault: Vault, settings: Settings) -> None:
        self.index = SearchIndex(vault)
        self.notes: tuple[str, ...] = ()
        self._settings = settings.search
        self._download = Download(MODEL, allowed=settings.local.download)
        self._embedder: Embedder | None = None
        self._vectors: Vectors | None = None
        self._page_of: dict[int, int] = {}
        self._version: tuple[int, int] | None = None
        self._why_text_alone = ""

    def refresh(
        self, *, complete: bool = False, download: bool = True, threads: int = 0, track: "Track" = _quietly
    ) -> None:
        """Index what has changed. Unless `complete`, many missing vectors are left for later."""
        outdated = self.index.outdated()
        self.index.update(track(outdated, "Indexing") if len(outdated) > 100 else outdated)
        version = self.index.version()
        if version != self._version:
            self._page_of, self._version, self._vectors = dict(self.index.layout()), version, None
        if self._settings.embeddings and self._vectors is None:
            try:
                self._vectors = self._load_vectors(complete, download, threads, track)
                self._why_text_alone = ""
            except UnavailableError as error:
                self._why_text_alone = f"Searched by words alone: {error.reason}."
        skipped = [f"Not searched: {cause}" for cause in self.index.skipped.values()]
        self.notes = tuple(note for note in (self._why_text_alone, *skipped) if note)

    def __call__(self, query: str, limit: int) -> Results:
        query = " ".join(query.encode(errors="replace").decode().split())
        if not query:
            raise CitewatchError("The query is empty.", "Give some words to search for.")
        wanted = list(dict.fromkeys(terms(query)))[:_MOST_TERMS]
        depth = max(_CANDIDATES, limit)
        by_section = _scaled(self.index.match_sections(wanted, depth))
        by_page = _scaled(self.index.match_pages(wanted, depth))
        cosines = self._cosines(query, depth, by_section)
        scores = {}
        for section in [*by_section, *(key for key, cosine in cosines.items() if cosine >= _UNRELATED)]:
            words = _SECTION_WORDS * by_section.get(section, 0)
            words += _PAGE_WORDS * by_page.get(self._page_of.get(section, 0), 0)
            meaning = max(0, cosines.get(section, 0))
            scores[section] = words + _MEANING * meaning if cosines else words / (1 - _MEANING)
        ranked = self._spread(scores)
        stored = self.index.sections([section for section, _ in ranked])
        ranked = [(section, score) for section, score in ranked if section in stored]
        method: Method = "hybrid" if cosines else "text"
        closeness = list(cosines.values()) or [_share(wanted, stored[section]) for section, _ in ranked]
        return Results(
            query,
            tuple(_hit(stored[section], score) for section, score in ranked[:limit]),
            tuple(dict.fromkeys(stored[section].path for section, _ in ranked)),
            coverage_of(closeness, method, self._settings),
            method,
            self.notes,
        )

    def close(self) -> None:
        self.index.close()

    def _load_vectors(self, complete: bool, download: bool, threads: int, track: "Track") -> "Vectors | None":
        lacking = self.index.count_lacking()
        if lacking > AT_ONCE and not complete:
            raise UnavailableError(
                f"{lacking:,} sections have no vector yet; `citewatch search --index` makes them"
            )
        if not lacking and not self.index.has_vectors():
            return None
        if not self._embedder:
            if not download and not MODEL.folder():
                raise UnavailableError(
                    f"the model {MODEL.name} is absent; `citewatch search --index` gets it"
                )
            self._embedder = Embedder(self._download.folder())
        from vault_workflows.search.vectors import Vectors, embed_lacking

        embed_lacking(self.index, self._embedder, threads or min(os.cpu_count() or 1, 8), track)
        return Vectors(self.index, self._embedder)

    def _cosines(self, query: str, depth: int, by_section: dict[int, float]) -> dict[int, float]:
        """Empty unless the query and its best match are in English: to the model, all Russian is alike."""
        best = next(iter(by_section), None)
        if self._vectors is None or not is_english(query) or (best and best not in self._vectors):
            return {}
        return self._vectors.cosines(query, depth, by_section)

    def _spread(self, scores: dict[int, float]) -> list[tuple[int, float]]:
        seen: Counter[int | None] = Counter()
        spread = []
        for section in sorted(scores, key=lambda section: (-scores[section], section)):
            page = self._page_of.get(section)
            spread.append((section, scores[section] * _REPEAT ** seen[page]))
            seen[page] += 1
        return sorted(spread, key=lambda pair: -pair[1])


def _scaled(matches: list[tuple[int, float]]) -> dict[int, float]:
    """BM25 has no scale of its own, so the best match counts as 1."""
    return {key: score / matches[0][1] for key, score in matches}


def _share(wanted: list[str], section: Stored) -> float:
    held = f" {section.terms} "
    return sum(f" {term}{'' if len(term) == 1 else ' '}" in held for term in wanted) / len(wanted)


def _hit(section: Stored, score: float) -> SearchResult:
    place = section.line_start, section.line_end
    return SearchResult(
        section.path, section.title, section.heading, *place, round(score, 3), section.markdown
    )
