"""Find the copy of a URL: one that citewatch has fetched, or that the owner has downloaded or clipped."""

from vault_adapter.citations.target import Resolution
from vault_adapter.sources.fetch_records import PARTIAL_SUFFIX, FetchRecords
from vault_adapter.sources.fuzzy_names import SourceNames
from vault_adapter.sources.url_index import UrlIndex
from vault_adapter.sources.urls import cached_stem, document_id, work_url


class WebCopies:
    """The searches of one look-up."""

    def __init__(self, names: SourceNames, urls: UrlIndex) -> None:
        self._vault = names.vault
        self._names = names
        self._urls = urls
        self.looked_for: dict[str, None] = {}
        self.lasting = True
        """False once an answer rests on more than the names of the vault's files."""

    def of(self, url: str) -> Resolution | None:
        if copies := self.fetched(url):
            return self._names.one_of(copies, url)
        if (identity := document_id(url)) and (found := self.by_id(*identity, wanted=url)):
            return found
        return self._clipped(url) or self._part_of(url)

    def fetched(self, url: str) -> list[str]:
        """Find the whole copy that is named after a URL, in the vault or else in the state folder."""
        self.looked_for[work_url(url)] = None
        if copies := self._names.called(cached_stem(url)) or self._names.called(cached_stem(work_url(url))):
            return copies
        self.lasting = False
        copy = FetchRecords(self._vault).copy_in_state(url)
        return [copy] if copy and not copy.endswith(PARTIAL_SUFFIX) else []

    def by_id(self, kind: str, identifier: str, wanted: str) -> Resolution | None:
        how = f"from the {kind} in its name"
        unpacked = self._names.unpacked(self._names.folders_holding(identifier), how)
        if copies := self._names.holding(identifier):
            found = self._names.one_of(copies, wanted, how)
            if found.paths or not unpacked:
                return found
        return unpacked

    def _clipped(self, url: str) -> Resolution | None:
        named = self._urls.files_from(url)
        copies = [path for path in named if self._vault.is_source(path) or not path.lower().endswith(".md")]
        if not copies:
            return None
        if len(copies) == 1:
            return self._names.one_of(copies, url, "from the URL that it gives as its origin")
        # A page that was clipped twice may have changed between, and either version may have been quoted.
        copies.sort(key=lambda path: (len(path), path))
        return Resolution(tuple(copies), f"{' and '.join(copies)} give this URL as their origin.")

    def _part_of(self, url: str) -> Resolution | None:
        copies = self._vault.files.named(cached_stem(work_url(url)) + PARTIAL_SUFFIX)
        copy = copies[0] if copies else FetchRecords(self._vault).copy_in_state(url)
        return Resolution((copy,), "Only a part of it is at hand.") if copy else None


def how_to_get(url: str) -> str:
    suffix = ".pdf" if url.lower().partition("#")[0].endswith(".pdf") else ".html"
    return f"Run `citewatch fetch`, or save it as assets/{cached_stem(url)}{suffix}."
