"""Find a source by a path or a name that is not quite its own. The result says when it was inferred."""

import os
import posixpath
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from vault_adapter.citations.target import Problem, Resolution
from vault_adapter.files.git import repository_root
from vault_adapter.files.listing import fold_name, is_hidden
from vault_adapter.formats.registry import may_hold_text, suffix_of
from vault_adapter.patterns import lazy
from vault_adapter.sources.openings import opening
from vault_adapter.sources.urls import name_pattern
from vault_adapter.vault.vault import Vault

_HASH = lazy(r"[-_.][0-9a-f]{6,64}$")
_LANGUAGE = lazy(r"\.[a-z]{2,3}(?:-[a-z0-9]{2,8})*$")
_AFFIXES = lazy(
    r"^(?:(?:sources?|src|summary|raw|paper|article)-|\d{4}-\d\d-\d\d-)+|-(?:summary|source|notes?)$"
)
_DOCUMENTS = (".tex", ".pdf", ".epub", ".docx", ".html", ".htm", ".md", ".txt", ".vtt", ".srt")
_MOST_IN_A_FOLDER = 100
_PACKED = (".pdf", ".epub", ".docx")
PROGRAM_SUFFIXES = (
    *(".py", ".js", ".jsx", ".mjs", ".ts", ".tsx", ".rs", ".go", ".rb", ".java", ".kt", ".swift", ".scala"),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".php", ".sh", ".sql", ".lua"),
)
"""A footnote may name such a file anywhere in the repository, as a code span may name any."""
_TWINS = (".txt", ".md")


def missing(cause: str, remedy: str, via: str = "", problem: Problem = "missing") -> Resolution:
    return Resolution((), f"{cause} {remedy}", via, problem)


def stem_of(path: str) -> str:
    """Return the folded name without its extension, or the language that captions put before that."""
    stem, suffix = posixpath.splitext(fold_name(posixpath.basename(path)))
    return _LANGUAGE.sub("", stem) if suffix in (".vtt", ".srt") else stem.removesuffix(".pdf")


def slug_of(name: str) -> str:
    """Reduce a name to its words, without a date or a word such as `source` before or after them."""
    return _AFFIXES.sub("", "-".join(re.findall(r"[^\W_]+", fold_name(name))))


def words_of(text: str) -> list[str]:
    """Split a name or a title into words and numbers, in lower case and without accents."""
    plain = re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text))
    return re.findall(r"[^\W\d_]+|\d+", plain.casefold())


def is_private(path: str) -> bool:
    """Recognise dot-files and tools' folders, which hold keys, as a cited file may be sent to a judge."""
    *folders, name = path.lower().split("/")
    return name.startswith(".") or any(
        folder in (".git", ".obsidian", ".ssh", ".aws", ".gnupg", ".config") for folder in folders
    )


class SourceNames:
    """An index of one generation of the vault's listing."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.paths = vault.source_paths()
        self._repository = repository_root(vault.root)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._by_unhashed: dict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            stem = stem_of(path)
            self._by_stem[stem].append(path)
            if (unhashed := _HASH.sub("", stem)) != stem:
                self._by_unhashed[unhashed].append(path)

    def find(self, written: str, folder: str, exists: Callable[[str], bool]) -> Resolution | None:
        """Find the file that a page in `folder` means by `written`, or None if nothing is like it.

        `exists` is asked of paths that the listing cannot answer for.
        """
        name = written.strip().replace("\\", "/").removeprefix("file://")
        if not name or "\0" in name or len(name) > 1024:
            return None
        places = list(dict.fromkeys(self.places(name, folder)))
        named = self.vault.files.named(posixpath.basename(name))
        if "/" not in name and (sources := [path for path in named if self.vault.is_source(path)]):
            return self.one_of(sources, written)
        for place in places:
            same = [path for path in named if fold_name(path) == fold_name(place)]
            # A page must not hide the source that it is named after.
            if same and ("/" in name or not self.vault.is_page(same[0])):
                return self.one_of([place] if place in same else same, written)
        if inferred := self._infer(name, places):
            return inferred
        ending = "/" + fold_name(posixpath.normpath(name))
        if ends_so := [path for path in named if f"/{fold_name(path)}".endswith(ending)]:
            return self.one_of(ends_so, written)
        for place in places:
            if documents := self.vault.is_source(f"{place}/") and self.documents_in(place):
                return Resolution(tuple(documents)) if place not in self.vault.source_dirs else None
        return self._unlisted(written, places, exists)

    def like(self, name: str) -> Resolution | None:
        """Find the source file or folder that `name` stands for, as `source-x` does for `raw/x.md`."""
        slug, how = slug_of(name), "from its name"
        if found := [path for path in self._by_slug.get(slug, ()) if may_hold_text(path)]:
            return self.one_of(found, name, how)
        return self.unpacked(
            [f for f in self._folders if self._is_unpacked(f) and slug_of(posixpath.basename(f)) == slug], how
        )

    def unpacked(self, folders: Sequence[str], how: str) -> Resolution | None:
        """Return the documents of the one folder that holds an unpacked source."""
        if len(folders) != 1 or not (documents := self.documents_in(folders[0])):
            return None
        return Resolution(tuple(documents), f"{folders[0]}/ was inferred {how}.")

    def folders_holding(self, identifier: str) -> list[str]:
        return [f for f in self._folders if _has_id(posixpath.basename(f), identifier)]

    def folders_called(self, name: str) -> list[str]:
        return self._folders_by_name.get(name, [])

    def files_under(self, folder: str) -> list[str]:
        # "0" is the character after "/".
        return self._all[bisect_left(self._all, f"{folder}/") : bisect_left(self._all, f"{folder}0")]

    def documents_in(self, folder: str) -> list[str]:
        """List the text of an unpacked source, the main file first. Beside LaTeX, a PDF is only a figure."""
        files = [path for path in self.files_under(folder) if not self.vault.is_page(path)]
        found = [path for path in files if suffix_of(path) in _DOCUMENTS]
        found = [path for path in found if suffix_of(path) == ".tex"] or found
        found.sort(key=lambda path: (stem_of(path) not in ("main", "paper", "ms", "index"), path.count("/")))
        return found if len(found) <= _MOST_IN_A_FOLDER else []

    def _is_unpacked(self, folder: str) -> bool:
        return self.vault.is_source(f"{folder}/") and folder not in self.vault.source_dirs

    @cached_property
    def _all(self) -> list[str]:
        return list(self.vault.files)

    @cached_property
    def _folders(self) -> list[str]:
        return sorted({posixpath.dirname(path) for path in self._all} - {""})

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        return _grouped(self._folders, posixpath.basename)

    @cached_property
    def _by_slug(self) -> dict[str, list[str]]:
        return _grouped(self.paths, lambda path: slug_of(_HASH.sub("", stem_of(path))))

    @cached_property
    def _documents(self) -> list[str]:
        """The sources, and the books and papers that a plain vault keeps among its notes."""
        return sorted({*self.paths, *(p for p in self._all if p.lower().endswith(_PACKED))})

    @cached_property
    def _documents_by_stem(self) -> dict[str, list[str]]:
        return _grouped(self._documents, stem_of)

    @cached_property
    def name_words(self) -> dict[str, list[str]]:
        """The words of each document's name. `StoneEtAl2029` has four."""
        names = {path: posixpath.splitext(posixpath.basename(path))[0] for path in self._readable}
        return {
            path: words_of(slug_of(_HASH.sub("", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name))))
            for path, name in names.items()
        }

    @cached_property
    def summary_words(self) -> dict[str, list[str]]:
        """The same for the notes that have a year in their name."""
        notes = (path for path in self._all if path.endswith(".md") and re.search(r"\d{4}[^/]*$", path))
        return {path: words_of(slug_of(stem_of(path))) for path in notes if path not in self.name_words}

    @cached_property
    def openings(self) -> dict[str, str]:
        """The first page of each document."""
        return {path: opening(self.vault, path) for path in self._readable}

    @cached_property
    def opening_letters(self) -> dict[str, str]:
        return {path: "".join(words_of(text)) for path, text in self.openings.items()}

    @cached_property
    def _readable(self) -> list[str]:
        return [path for path in self._documents if suffix_of(path) in _DOCUMENTS]

    def documents_called(self, stem: str) -> list[str]:
        return [path for path in self._documents_by_stem.get(fold_name(stem), []) if may_hold_text(path)]

    def called(self, stem: str) -> list[str]:
        """List the readable sources with this name, whatever their extension or hash suffix."""
        stem = fold_name(stem)
        return [
            path for path in self._by_stem.get(stem) or self._by_unhashed.get(stem, []) if may_hold_text(path)
        ]

    def holding(self, identifier: str) -> list[str]:
        """List the readable sources with an id in their name. Letter case matters in a video's id."""
        found = [path for path in self._documents if _has_id(posixpath.basename(path), identifier)]
        # A downloader leaves these beside the captions.
        return [
            path
            for path in found
            if may_hold_text(path) and not path.endswith((".info.json", ".description"))
        ]

    def one_of(self, paths: Sequence[str], wanted: str, how: str = "") -> Resolution:
        """Return the one candidate with its text twin, or say that there are several."""
        pdfs = [path for path in paths if suffix_of(path) in _PACKED]
        if len(pdfs) == 1 and set(paths) <= {pdfs[0], *self._twins(pdfs[0])}:
            paths = pdfs
        if len(paths) > 1:
            more = f" and {len(paths) - 4} more" if len(paths) > 4 else ""
            return missing(
                f"{wanted} could be any of {', '.join(paths[:4])}{more}.", "Name the one that is meant."
            )
        path, twins = paths[0], self._twins(paths[0])
        notes = [f"{path} was inferred {how}."] if how else []
        if len(twins) != 1:
            return Resolution((path,), " ".join(notes))
        notes.append(f"{twins[0]} was inferred to be the text twin of {path}.")
        return Resolution((path, twins[0]) if may_hold_text(path) else (twins[0],), " ".join(notes))

    def _twins(self, path: str) -> list[str]:
        """Find the text that was extracted from a document or a recording, and kept under the same name."""
        if suffix_of(path) not in _PACKED and may_hold_text(path):
            return []
        stem = posixpath.splitext(path)[0]
        for suffix in (*_TWINS, ".vtt", ".srt"):
            named = (
                twin
                for base in (stem, path)
                for twin in self.vault.files.named(posixpath.basename(base) + suffix)
            )
            # A note about a paper is not its text, so outside the source folders only .txt counts.
            twins = [
                twin
                for twin in named
                if posixpath.dirname(twin) == posixpath.dirname(path)
                and (suffix != ".md" or self.vault.is_source(twin))
            ]
            if twins:
                return twins
        return []

    def _infer(self, name: str, places: list[str]) -> Resolution | None:
        def in_place(paths: Sequence[str]) -> list[str]:
            folders = {fold_name(posixpath.dirname(place)) for place in places}
            return [
                path for path in paths if "/" not in name or fold_name(posixpath.dirname(path)) in folders
            ]

        suffix = suffix_of(name)
        if found := [
            path for path in in_place(self._by_unhashed.get(stem_of(name), ())) if suffix_of(path) == suffix
        ]:
            return self.one_of(found, name, "from its name, which adds a hash suffix")
        if found := in_place(self.called(posixpath.basename(name))):
            return self.one_of(found, name, "from its name")
        if found := next(filter(None, map(self._twins, places)), []):
            return self.one_of(found, name, f"to be the text twin of {name}, which is absent")
        return None

    def places(self, name: str, folder: str) -> Iterator[str]:
        """Try a path from the root, from the page's folder and those above it, and from the repository."""
        root = self.vault.root
        if name.startswith(("/", "~/")) or name[1:3] == ":/":
            yield relative_path(os.path.expanduser(name), root)  # noqa: PTH111 - pathlib's raises without a home
            yield posixpath.normpath(name.lstrip("/"))
            return
        if not name.startswith(("./", "../")):
            yield posixpath.normpath(name)
        while True:
            yield posixpath.normpath(posixpath.join(folder, name))
            if not folder:
                break
            folder = posixpath.dirname(folder)
        top = self._repository
        above = [parent for parent in root.parents if top and parent.is_relative_to(top)]
        for base in (*above, *self.vault.source_roots):
            yield relative_path(str(base / name), root)

    def _unlisted(self, written: str, places: list[str], exists: Callable[[str], bool]) -> Resolution | None:
        """Look for a file in a hidden folder, or outside the vault."""
        root, top = self.vault.root, self._repository
        allowed, barred = [], []
        is_code = suffix_of(written) in PROGRAM_SUFFIXES
        for place in filter(is_hidden, places):
            file = Path(os.path.normpath(self.vault.files.absolute(place)))
            if any(file.is_relative_to(base) for base in (root, *self.vault.source_roots)):
                allowed += [place] if exists(place) else []
            elif top and file.is_relative_to(top) and exists(place):
                if is_code and self.vault.repository.shares(file):
                    allowed.append(place)
                else:
                    barred.append(place)
        if allowed and is_private(allowed[0]):
            return missing(f"{written} is a hidden file, which is never read.", "Cite a copy under raw/.")
        if allowed:
            return self.one_of(allowed, written)
        if barred:
            return missing(
                f"{written} is in the repository but outside the vault, so it was not read.",
                f'To allow that, put `source_roots = ["{top}"]` in your config.toml.',
            )
        if places[0].startswith("../"):
            return missing(
                f"{written} leads outside the vault.",
                "Copy the file into raw/, or add its folder to `source_roots` in your config.toml.",
            )
        return None


def _has_id(name: str, identifier: str) -> bool:
    # A fetched copy is of one version, which its name does not give. It is found by its URL.
    return not name.startswith("arxiv-org-") and name_pattern(identifier).search(name) is not None


def _grouped(paths: Sequence[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return dict(groups)


def relative_path(file: str | Path, root: Path) -> str:
    try:
        return os.path.relpath(file, root).replace(os.sep, "/")
    except ValueError:  # On another drive.
        return f"../{Path(file).as_posix()}"
