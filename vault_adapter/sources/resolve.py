"""Follow a citation's target to the files that it means."""

import posixpath
from collections.abc import Iterable, Sequence
from unicodedata import normalize
from urllib.parse import unquote

from vault_adapter.citations.target import Resolution, Target
from vault_adapter.errors import UnreadableError
from vault_adapter.files.listing import fold_name
from vault_adapter.formats.registry import may_hold_text
from vault_adapter.markdown.page import Page
from vault_adapter.patterns import lazy
from vault_adapter.sources.code_files import absent_submodule, code_at, code_elsewhere
from vault_adapter.sources.folders import files_if_meant
from vault_adapter.sources.fuzzy_names import SourceNames, missing
from vault_adapter.sources.library import zotero
from vault_adapter.sources.library.attachments import attachments
from vault_adapter.sources.library.authors import AuthorYear, only_fit
from vault_adapter.sources.library.bib_entries import Entry, attached_files
from vault_adapter.sources.library.bibliographies import Bibliographies, nearest_key
from vault_adapter.sources.other_keys import is_source_file, under_other_keys
from vault_adapter.sources.source_lines import is_file_name
from vault_adapter.sources.source_page import (
    Named,
    is_source_page,
    is_source_path,
    is_synthesis,
    named_sources,
    own_citekey,
)
from vault_adapter.sources.summaries import is_summary, may_be_summary
from vault_adapter.sources.summarised import file_summarised, own_addresses
from vault_adapter.sources.url_index import UrlIndex
from vault_adapter.sources.web_copies import WebCopies, how_to_get

_LONGEST_PATH = 1024
_ARXIV_ID = lazy(r"(?<!\d)(\d{4})[.-](\d{4,5})(?!\d)")


class Lookup:
    """One look-up, made from a page in `folder`. It notes what, besides the listing, its answer rests on."""

    def __init__(
        self, names: SourceNames, urls: UrlIndex, bibliographies: Bibliographies, folder: str
    ) -> None:
        self._vault = names.vault
        self._names = names
        self._urls = urls
        self._bibliographies = bibliographies
        self._folder = folder
        self._followed: set[str] = set()
        self._copies = WebCopies(names, urls)
        self._folders: dict[str, None] = {}
        self.signatures: dict[str, str] = {}
        self.lasting = True
        """False when the answer rests on more files than are worth noting."""

    def locate(self, target: Target) -> Resolution:
        found = self._past_summaries(self._find(target))
        self.lasting = self.lasting and self._copies.lasting
        return found._replace(urls=tuple(self._copies.looked_for), folders=tuple(self._folders))

    def _past_summaries(self, found: Resolution) -> Resolution:
        """Put the sources that a summary names in its place, however the summary was reached."""
        summaries = [path for path in found.paths if self._is_summary(path)]
        if not summaries:
            return found
        paths = [path for path in found.paths if path not in summaries]
        failure = missing(
            f"{summaries[0]} is a summary, and the source that it names is not at hand.",
            "Put that source in raw/.",
            summaries[0],
        )
        for path in summaries:
            if path not in self._followed:
                behind = self._past_summaries(self._through_page(path))
                paths += behind.paths
                if not behind.paths:
                    failure = behind
        if not paths:
            return failure
        return Resolution(tuple(dict.fromkeys(paths)), via=found.via or summaries[0])

    def _is_summary(self, path: str) -> bool:
        if not may_be_summary(self._vault, path):
            return False
        self._exists(path)  # An edit may change the answer.
        return is_summary(self._vault, path)

    def _find(self, target: Target) -> Resolution:
        if target.kind == "citekey":
            return self._in_bounds(self._citekey(normalize("NFC", target.value), target.bibliography))
        if target.kind == "url":
            return self._in_bounds(self._url(target.value))
        if target.kind == "work":
            return self._in_bounds(self._work(target.value, target.bibliography))
        if target.kind == "code":
            return self._as_source(self._code(target.value))
        found = self._link(target.value) if target.kind == "page" else self._path(target.value, self._folder)
        if found is None and target.kind == "page":
            found = self._names.like(target.value)
        if found is None:
            what = "No page or source is called" if target.kind == "page" else "There is no file"
            name = target.value.replace("\\_", "_")
            return missing(f"{what} {name}.", "Correct the name, or put the source in raw/.")._replace(
                absent=name
            )
        return self._as_source(found)

    def _as_source(self, found: Resolution) -> Resolution:
        if len(found.paths) == 1 and self._is_note(found.paths[0]):
            return self._through_page(found.paths[0])
        return self._in_bounds(found)

    def _link(self, target: str) -> Resolution | None:
        """Prefer a page, though a raw file may share its name."""
        path = self._vault.resolve_link(target, posixpath.join(self._folder, ".md"))
        if path is None or (self._vault.is_source(path) and "/" not in target):
            name = posixpath.basename(target).removesuffix(".md") + ".md"
            pages = [page for page in self._vault.files.named(name) if self._is_note(page)]
            if len(pages) == 1 and (path or "pages/" in target):
                return Resolution((pages[0],))
            return self._path(posixpath.basename(path) if path else target, self._folder)
        if self._is_note(path) and "/" not in target:
            # In nested layouts a concept and the summary of its source often have one name.
            namesakes = self._vault.files.named(posixpath.basename(path))
            summaries = [page for page in namesakes if "/sources/" in f"/{fold_name(page)}"]
            if len(summaries) == 1 and "/sources/" not in f"/{fold_name(path)}":
                return Resolution((summaries[0],))
        return self._names.one_of([path], target)

    def _path(self, written: str, folder: str) -> Resolution | None:
        found = self._names.find(written, folder, self._exists)
        if found is None and "%" in written:
            found = self._names.find(unquote(written), folder, self._exists)
        if found is None and "\\_" in written:
            # Google Docs escapes each underscore when it exports Markdown.
            found = self._names.find(written.replace("\\_", "_"), folder, self._exists)
        if found and found.paths:
            return found
        return self._folder_at(written, folder) or found

    def _folder_at(self, written: str, folder: str) -> Resolution | None:
        """Find a folder that is a source as a whole, or the absent submodule that a path leads into."""
        if "\0" in written or len(written) > _LONGEST_PATH or not written.strip("./ "):
            return None
        places = list(dict.fromkeys(self._names.places(written.strip(), folder)))
        if absent := absent_submodule(self._vault, places):
            self.lasting = False
            return absent
        for place in places:
            if files := files_if_meant(self._vault, place, written):
                self._folders[place] = None
                return Resolution((files[0],), f"{place}/ was searched for the files that fit this page.")
        return None

    def _url(self, url: str) -> Resolution:
        if found := self._copy_of(url):
            return found
        notes = [path for path in self._urls.files_from(url) if self._is_note(path)]
        # A note that only names the URL is the owner's summary of it, and no copy.
        leads = {one.paths: one for one in map(self._through_page, notes) if one.paths and one.via}
        if len(leads) > 1:
            return self._names.one_of([found.via for found in leads.values()], url)
        for found in leads.values():
            said = f"{found.via} was inferred to stand for this URL, which it names."
            return found._replace(note=f"{said} {found.note}".strip())
        return missing(f"{url} has no cached copy.", how_to_get(url), problem="uncached")

    def _copy_of(self, url: str) -> Resolution | None:
        if url.startswith("zotero:"):
            return self._zotero(url)
        return self._copies.of(url)

    def _zotero(self, url: str) -> Resolution:
        if key := zotero.citekey_in(url):
            return self._citekey(key, "")
        self.lasting = False
        key = zotero.item_key(url)
        if stored := list(filter(may_hold_text, zotero.item_files(self._names, key))):
            return Resolution(tuple(stored))
        if self._vault.source_roots:
            cause, remedy = (
                f"Zotero's storage has no file for the item {key}.",
                "Put Zotero's whole data folder in `source_roots`, or sync Zotero.",
            )
        else:
            cause = "Zotero keeps its files outside the vault, so they were not read."
            remedy = "`citewatch doctor` gives the line to add to your settings."
        return missing(cause, remedy, problem="no-text")

    def _citekey(self, key: str, named: str) -> Resolution:
        self.lasting = False
        read = [self._bibliographies.read(path) for path in self._bibliographies.paths(named, self._folder)]
        entries = [(one.entries[key], one) for one in read if key in one.entries]
        for entry, bibliography in entries:
            attached = attachments(self._names, entry, bibliography, self._exists)
            if files := _joined(one for one in attached if not any(map(self._is_note, one.paths))):
                return files
        if documents := self._names.documents_called(key) or self._names.documents_called(f"@{key}"):
            return self._names.one_of(documents, f"@{key}", "from the key in its name")
        notes = [path for path in self._vault.files.named(f"@{key}.md") if self._is_note(path)]
        for found in map(self._through_page, notes):
            if found.paths and found.paths[0] not in notes:
                return found
        if found_copies := _joined(self._copy_of(url) for entry, _ in entries for url in entry.urls):
            return found_copies
        if entries or notes:
            return missing(*_why_no_text(key, [entry for entry, _ in entries]), problem="no-text")
        if broken := next((one.error for one in read if one.error), ""):
            return Resolution((), broken)
        if not (read := [one for one in read if one.entries]):
            remedy = "Export one into the vault as BibTeX or CSL-JSON."
            return missing("No bibliography was found.", remedy, problem="no-bibliography")
        nearest, searched = nearest_key(key, read), " or ".join(one.path for one in read[:3])
        remedy = (
            f"Did you mean @{nearest}?" if nearest else "Correct the key, or export the bibliography again."
        )
        return Resolution((), f"@{key} is not in {searched}. {remedy}", "", "unknown-key", nearest)

    def _work(self, written: str, named: str) -> Resolution:
        """Find the one entry, file or source page that has these authors and this year."""
        work = AuthorYear.read(written)
        read = [self._bibliographies.read(path) for path in self._bibliographies.paths(named, self._folder)]
        for bibliography in read:
            self._exists(bibliography.path)
        entries = (entry for one in read for entry in one.entries.values())
        keys = only_fit(work, (entry.key for entry in entries if work.fits_entry(entry)))
        cause = f"No one entry or file is that of {written}."
        unknown = missing(cause, "Cite it by its key or its file.", problem="unknown-work")
        if len(keys) > 1:
            return unknown
        by_entry = self._citekey(keys[0], named) if keys else unknown
        if by_entry.paths:
            return by_entry
        pages = work.among(self._names.summary_words)
        # A wiki has a page for each work, also for one whose file is absent.
        if sum(map(is_source_path, pages)) > 1:
            return by_entry
        if files := work.among(self._names.name_words):
            found = self._names.one_of(files, written, "from the author and year in its name")
            return found if found.paths else by_entry
        if len(pages) == 1 and self._is_note(pages[0]):
            found = self._through_page(pages[0])
            if found.paths != (pages[0],) and (found.paths or found.problem == "uncached"):
                return found
        return by_entry

    def _code(self, written: str) -> Resolution:
        if found := code_at(self._names, written, self._folder, self._exists):
            return found
        self.lasting = False
        return code_elsewhere(self._names, written, self._folder)

    def _through_page(self, path: str) -> Resolution:
        if path in self._followed:
            return missing(f"{path} names itself as its source.", "Name the source's file.", path)
        self._followed.add(path)
        self._exists(path)
        try:
            page = self._vault.read_page(path)
        except UnreadableError as error:
            self.lasting = False
            return missing(error.cause, error.remedy, path)
        named = named_sources(page)
        found = self._named_files(page, named)
        if not (found and found.paths) and (named.declared or not is_synthesis(page)):
            found = self._inferred_copy(page, named, absent=found) or found
        return self._in_bounds(found)._replace(via=path) if found else self._without_a_file(page, named)

    def _without_a_file(self, page: Page, named: Named) -> Resolution:
        path = page.path
        if self._vault.layout == "plain" and not self._vault.is_wiki and not self._is_summary(path):
            # A plain vault keeps its sources among its notes.
            return Resolution((path,))
        if urls := named.urls or (own_addresses(page) if is_source_page(page) else ()):
            cause = f"{path} gives only {urls[0]}, which has no cached copy."
            return missing(cause, how_to_get(urls[0]), path, "uncached")
        if named.declared:
            cause = f"The Source line of {path} names no file."
            return missing(cause, "Put the source in raw/, and name it there.", path)
        return missing(
            f"{path} is not a source: it has no **Source:** line.",
            "Cite the source that it draws on, or give it that line.",
            path,
            "missing" if is_source_page(page) else "not-source",
        )

    def _named_files(self, page: Page, named: Named) -> Resolution | None:
        """Return the files that the page names and that are there, or else why the first is not."""
        folder = posixpath.dirname(page.path)
        paths: dict[str, None] = {}
        notes: dict[str, None] = {}
        failure = None
        for readings in named.files:
            found = next(filter(None, (self._path(reading, folder) for reading in readings)), None)
            if found and found.paths:
                paths |= dict.fromkeys(path for path in found.paths if self._may_be_behind(page, path))
                notes[found.note] = None
            elif found or "/" in readings[0] or is_file_name(readings[-1]):
                name = readings[0] if "/" in readings[0] else readings[-1]
                absent = missing(
                    f"{name}, which {page.path} names, does not exist.", "Put it there, or correct that line."
                )
                failure = failure or found or absent._replace(absent=name)
        if not paths:
            return failure
        if failure:
            notes[failure.note] = None
        written = " ".join(reading for readings in named.files for reading in readings)
        if all(posixpath.basename(path) in written for path in paths) and not failure:
            return Resolution(tuple(paths))
        return Resolution(tuple(paths), " ".join(filter(None, notes)))

    def _inferred_copy(self, page: Page, named: Named, absent: Resolution | None) -> Resolution | None:
        """Infer a source page's file. If it names one that is absent, only a fetched copy may stand in,
        because the named file is what its line numbers mean."""
        if absent:
            copies = [path for url in named.urls for path in self._copies.fetched(url)]
            how = "to stand in for the absent file, as the cached copy of its URL"
            return self._names.one_of(copies, page.path, how) if copies else None
        if copies := self._names.called(page.slug):
            return self._names.one_of(copies, f"The source of {page.path}", "from the source page's name")
        found = [copy for url in named.urls if (copy := self._copy_of(url))]
        if found_copies := _joined(found):
            return found_copies
        for declared in under_other_keys(page):
            behind = self._path(declared.target.value, posixpath.dirname(page.path))
            if behind and is_source_file(self._vault, behind):
                found.append(behind)
        if found_files := _joined(found):
            return found_files
        if key := own_citekey(page):
            found.append(self._citekey(key, ""))
            if found[-1].paths:
                return found[-1]
            # A literature note is about the work, and is not its text.
            found[-1] = missing(*_why_no_text(key, []), problem="no-text")
        return self._named_alike(page) or next(iter(found), None)

    def _named_alike(self, page: Page) -> Resolution | None:
        if self._vault.layout == "plain" and not self._vault.is_wiki and not is_source_page(page):
            return None
        if (paper := _ARXIV_ID.search(page.slug)) and (
            found := self._copies.by_id("arXiv id", f"{paper[1]}.{paper[2]}", page.path)
        ):
            return found
        if found := self._names.like(page.slug) or self._names.like(page.title):
            return found
        if not is_source_page(page):
            return None
        if found := file_summarised(page, self._names):
            return found
        return _joined(map(self._copy_of, own_addresses(page)))

    def _in_bounds(self, found: Resolution) -> Resolution:
        """Refuse a listed file that is a symbolic link to somewhere else."""
        try:
            for path in found.paths:
                self._vault.file(path)
        except UnreadableError as error:
            self._exists(path)
            return missing(error.cause, error.remedy)
        return found

    def _is_note(self, path: str) -> bool:
        """Tell a page, which speaks of sources, from Markdown outside the wiki, such as a project's docs."""
        vault = self._vault
        if not path.lower().endswith(".md") or path not in vault.files:
            return False
        if vault.layout == "plain":
            self._exists(path)  # An edit may make it a clipping.
        return not vault.is_source(path) and (vault.in_wiki(path) or vault.is_report(path))

    def _may_be_behind(self, page: Page, path: str) -> bool:
        """Say whether a file that `page` names may be its source. A plain vault has those among its notes."""
        if not self._is_note(path):
            return True
        return self._vault.layout == "plain" and path != page.path and self._is_summary(page.path)

    def _exists(self, path: str) -> bool:
        self.signatures[path] = self._vault.files.signature(path)
        return bool(self.signatures[path]) and not (self._vault.root / path).is_dir()


def _joined(copies: Iterable[Resolution | None]) -> Resolution | None:
    found = [copy for copy in copies if copy and copy.paths]
    if not found:
        return None
    paths = dict.fromkeys(path for copy in found for path in copy.paths)
    return Resolution(tuple(paths), " ".join(dict.fromkeys(copy.note for copy in found)).strip())


def _why_no_text(key: str, entries: Sequence[Entry]) -> tuple[str, str]:
    files = [path for entry in entries for path in attached_files(entry.files)]
    if not files and any(entry.urls for entry in entries):
        return (
            f"The text of @{key} is not at hand.",
            f"Run `citewatch fetch`, or put it in the vault as {key}.pdf.",
        )
    if not files:
        return (
            f"The text of @{key} is not at hand.",
            f"Put it in the vault as {key}.pdf, or name it in `file`.",
        )
    return (
        f"{files[0]}, the file of @{key}, is not in the vault or under a source root.",
        "Copy it in, or add its folder to `source_roots` in your config.toml.",
    )
