"""A vault: its conventions, its files, and which of them are pages."""

import difflib
import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from link_styles.rules import load_style
from vault_adapter.errors import CitewatchError, UnreadableError
from vault_adapter.files.listing import Listing, fold_name, is_hidden, path_on_disk
from vault_adapter.files.read import PAGE_LIMIT, decode, read_bytes, read_head, read_text
from vault_adapter.files.repository import Repository
from vault_adapter.files.toml_config import load_toml
from vault_adapter.formats.clippings import HEAD, copy_kind, in_clippings_folder
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.parse import parse_page
from vault_adapter.platform import is_link
from vault_adapter.vault import exclusions, obsidian
from vault_adapter.vault.conventions import (
    CONVENTIONS_FILE,
    Conventions,
    citations_section,
    declared_style,
)
from vault_adapter.vault.layout import detect_layout, find
from vault_adapter.vault.links import OuterVault, resolve_link

_SYSTEM_NAMES = {"schema.md", "index.md", "log.md", "readme.md", "agents.md", "claude.md", "gemini.md"}
_CITES_INLINE = re.compile(r"\^\[[^\]\n]{1,300}\.\w{2,4}\b|^\[\^[^\]\n]+\]:|\(source: ", re.M | re.I)
_LOOSE_DEPTH = 1
_PAGES_SAMPLED = 200
_SHORTEST_COPY = 200


class Vault:
    """Conventions are read once; open the vault again when they change. `files` can be kept current."""

    def __init__(
        self,
        root: Path,
        *,
        source_roots: Sequence[str] = (),
        exclude: Sequence[str] = (),
        stand_ins: Mapping[str, Path] | None = None,
        fetched_dir: Path | None = None,
        loose: bool = False,
    ) -> None:
        """A `loose` one is only the folder around some file, so no more than its top is listed."""
        self.root = path_on_disk(root)
        self.source_roots = tuple(Path(folder).expanduser().resolve() for folder in source_roots)
        self.fetched_dir = fetched_dir and fetched_dir.resolve()
        """Where, in the state folder, what was fetched for this vault is kept."""
        self._outside = (*self.source_roots, *filter(None, [self.fetched_dir]))
        self.files = Listing(self.root, self._outside, stand_ins, depth=_LOOSE_DEPTH if loose else None)
        self.repository = Repository(self.root)
        self._warnings: list[str] = []
        self._reports: dict[str, tuple[str, bool]] = {}
        self.conventions = load_toml(Conventions, self.file(CONVENTIONS_FILE))
        self.stamp_key = self.conventions.stamp_key
        layout = detect_layout(self.root, self.conventions)
        self.layout = layout.name
        self.is_wiki = layout.is_wiki
        self.pages_dir = layout.pages_dir
        self.wiki_dir = layout.wiki_dir
        self.source_dirs = layout.source_dirs
        self.reports_dir = layout.reports_dir
        self.schema_path = layout.schema_path
        self.schema_text = self._optional_text(self.schema_path) or ""
        self.citation_rules = citations_section(self.schema_text)
        self.link_rules_path = (PurePosixPath(self.schema_path).parent / "config/link-style.md").as_posix()
        self.link_rules = self._optional_text(self.link_rules_path)
        self.link_style, style_warnings = load_style(declared_style(self.schema_text), self.link_rules)
        self._warnings += style_warnings
        home = "" if self.wiki_dir == self.pages_dir and self.layout == "convention" else self.wiki_dir
        log = f"{home}/log.md".lstrip("/")
        self.log_path = find(self.root, log) or log
        self._system_dirs = {"", fold_name(self.wiki_dir), fold_name(home)}
        self._source_prefixes = tuple(f"{folder}/" for folder in self.source_dirs)
        patterns = [*exclude, *self.conventions.exclude]
        self.obsidian_root = obsidian.vault_for(self.root) or self.root
        self.opened_dir = _prefix(self.obsidian_root, self.root)
        """The folder that Obsidian opens, with its closing slash, if that is only a part of this vault."""
        self._outer: OuterVault | None = None
        if not self.obsidian_root.is_relative_to(self.root):
            self._outer = OuterVault(self.obsidian_root, self.root)
        self._excluded = exclusions.Exclusions(
            patterns,
            obsidian.excluded_files(self.obsidian_root, self.files),
            within=_prefix(self.root, self.obsidian_root),
            opened=self.opened_dir,
        )
        self._in_icloud = "Mobile Documents" in self.root.parts or "iCloudDrive" in self.root.parts
        self._clippings: dict[str, tuple[str, bool]] = {}
        self._links: tuple[int, dict[tuple[str, str], str | None]] = (-1, {})

    @property
    def warnings(self) -> list[str]:
        """What the owner should hear once about the vault as a whole."""
        found = [*self._warnings, *self.link_style.warnings, *self._excluded.warnings]
        found += [f"Access to {folder} was denied, so it was not audited." for folder in self.files.denied]
        if copies := [path for path in self.files if self.is_conflict_copy(path)]:
            more = f" and {len(copies) - 3} more" if len(copies) > 3 else ""
            found.append(
                f"Sync conflict copies were skipped: {', '.join(copies[:3])}{more}. Merge or delete them."
            )
        if names := [os.fsencode(path).decode(errors="backslashreplace") for path in self.files.misnamed]:
            more = f" and {len(names) - 3} more" if len(names) > 3 else ""
            found.append(f"Names that are not UTF-8 were skipped: {', '.join(names[:3])}{more}. Rename them.")
        return found

    @cached_property
    def wants_citations(self) -> bool:
        """Whether a claim with no citation is a fault here."""
        if self.conventions.require_citations is not None:
            return self.conventions.require_citations
        if self.layout != "other":
            return self.layout == "convention" or (self.is_wiki and bool(self.citation_rules))
        paths = islice(filter(self.is_page, self.files), _PAGES_SAMPLED)
        sample = (self._optional_text(path, warn=False) or "" for path in paths)
        return bool(self.citation_rules) or any(map(_CITES_INLINE.search, sample))

    def file(self, path: str) -> Path:
        """Return the real place of `path`, which must be in the vault, its repository or a source root."""
        if path in self.files.stand_ins:
            return self.files.stand_ins[path]
        if path in self.files and not self._is_linked(path):
            return self.root / path
        try:
            real = os.path.realpath(self.files.absolute(path))
        except ValueError as error:
            raise UnreadableError(f"{path!r} is not a file name.", "Correct the path.") from error
        if any(f"{real}{os.sep}".startswith(f"{root}{os.sep}") for root in (self.root, *self._outside)):
            return Path(real)
        # Cited code may be read, but a link in the vault does not open the repository to all else.
        if not (path.startswith("../") and self.repository.shares(Path(real))):
            raise UnreadableError(
                f"{path} leads outside the vault.", "Copy the file in, or add its folder to `source_roots`."
            )
        return Path(real)

    def pages(self) -> list[str]:
        return [path for path in self.files if self.is_page(path)]

    def pages_matching(self, patterns: Sequence[str]) -> list[str]:
        """Return the pages that any of these slugs, paths or shell patterns names."""
        folded = [fold_name(pattern).removesuffix(".md") for pattern in patterns]

        def matches(path: str) -> bool:
            name = fold_name(path)[: -len(".md")]
            return any(fnmatchcase(part, each) for each in folded for part in (name, name.rpartition("/")[2]))

        return [path for path in self.files if matches(path) and self.is_page(path)] if folded else []

    def source_paths(self) -> list[str]:
        return [path for path in self.files if self.is_source(path)]

    def is_source(self, path: str) -> bool:
        """Say whether a file lies in a source folder, or is a web clipping or highlights in any other."""
        if path.startswith(self._source_prefixes):
            return True
        if self.layout != "plain" and self.in_wiki(path):
            # A wiki's summary of a web page has much the same frontmatter as a clipping of it.
            return not self.wiki_dir and "/" in path and in_clippings_folder(path.partition("/")[0] + "/")
        return in_clippings_folder(path) or self._is_clipping(path)

    def head(self, path: str) -> str:
        """Return the start of a file, or an empty string if it cannot be read."""
        try:
            return read_head(self.file(path), HEAD)
        except UnreadableError:
            return ""

    def is_conflict_copy(self, path: str) -> bool:
        if not self._in_icloud or (original := exclusions.original_of(path)) not in self.files:
            return exclusions.is_conflict_copy(path)
        from rapidfuzz.fuzz import ratio

        # `Chapter 2.md` may also be a note of its own beside `Chapter.md`.
        head = self.head(path)
        return len(head) > _SHORTEST_COPY and ratio(head, self.head(original or "")) >= 90

    def is_page(self, path: str) -> bool:
        """Say whether a file at `path` is audited. It need not exist."""
        return (
            path[-3:].lower() == ".md"
            and not (self.is_source(path) or is_hidden(path) or self.is_conflict_copy(path))
            and not (path in self._excluded or self.is_system(path))
        )

    def in_wiki(self, path: str) -> bool:
        """Say whether a page is part of the wiki proper, and not one of the owner's notes beside it."""
        return not self.wiki_dir or path.startswith(f"{self.wiki_dir}/")

    def is_system(self, path: str) -> bool:
        """Recognise the schema, link rules, index, log, instructions to assistants, and reports."""
        folder, _, name = fold_name(path).rpartition("/")
        if self.layout == "plain" and not self.is_wiki:
            return (folder, name) == ("", "schema.md") or self.is_report(path)
        return (
            (name in _SYSTEM_NAMES and folder in self._system_dirs)
            or (name == "index.md" and self.layout == "other")
            or fold_name(path) == fold_name(self.link_rules_path)
            or self.is_report(path)
        )

    def is_report(self, path: str) -> bool:
        if not exclusions.is_named_as_report(path):
            return False
        # Each new report has all the others looked at, to keep .gitignore right.
        signature = self.files.signature(path)
        if path not in self._reports or self._reports[path][0] != signature:
            self._reports[path] = (
                signature,
                exclusions.reads_as_report(self._optional_text(path, warn=False) or ""),
            )
        return self._reports[path][1]

    def read_page(self, path: str) -> Page:
        text, encoding = decode(read_bytes(self.file(path), PAGE_LIMIT, path), path)
        if "\n" not in text and "\r" in text:
            raise UnreadableError(
                f"{path} ends its lines with CR alone.", "Save it with LF or CRLF line ends."
            )
        return parse_page(path, text, encoding, self.link_style)

    def sha_of(self, path: str) -> str | None:
        """Return what `Page.sha` would be, without parsing the page."""
        try:
            return hashlib.sha256(read_bytes(self.file(path), PAGE_LIMIT)).hexdigest()
        except UnreadableError:
            return None

    def mentions(self, path: str, name: str) -> bool:
        """Say whether a file's name stands anywhere in a page."""
        return fold_name(name) in fold_name(unquote(self._optional_text(path, warn=False) or ""))

    def resolve_link(self, target: str, from_path: str) -> str | None:
        """Return the file that a link on the page `from_path` leads to."""
        if not target:
            return from_path
        if self._links[0] != self.files.generation:
            self._links = (self.files.generation, {})
        known, key = self._links[1], (target, from_path.rpartition("/")[0])
        if key not in known:
            known[key] = resolve_link(self.files, *key)
        return known[key] or (self._outer.resolve_link(*key) if self._outer else None)

    def linked_pages(self, page: Page) -> list[str]:
        """Return the other pages that `page` links to or embeds, in the order of their first links."""
        found = (self.resolve_link(link.target, page.path) for link in page.links if not link.external)
        return [path for path in dict.fromkeys(found) if path and path != page.path and self.is_page(path)]

    def link_to(self, path: str) -> str:
        """Write a link to a page in the vault's style. A name that no link can hold is given as code."""
        if re.search(r"[\[\]|#^`<>]", path) or not path.isprintable():
            return "`" + re.sub(r"[`|<]", "?", repr(path)[1:-1]) + "`"
        file = PurePosixPath(path)
        shared = len(self.files.named(file.name)) > 1 and str(file.parent) != self.pages_dir
        return self.link_style.emit(str(file.with_suffix("")) if shared else file.stem)

    def find_page(self, name: str) -> str:
        """Find the page that the user means by a slug, a file name or a path."""
        matches = self._files_called(name)
        pages = [path for path in matches if self.is_page(path)]
        if len(pages) == 1:
            return pages[0]
        if pages:
            raise CitewatchError(
                f"Several pages are called {name}: {', '.join(pages)}.", "Give the path of one."
            )
        if matches:
            raise CitewatchError(
                f"{matches[0]} is not a page.",
                "Sources, system files, reports, templates and excluded files are not audited; name a page.",
            )
        slugs = {fold_name(PurePosixPath(path).stem): PurePosixPath(path).stem for path in self.pages()}
        wanted = fold_name(PurePosixPath(name).name).removesuffix(".md")
        nearest = difflib.get_close_matches(wanted, slugs, n=1, cutoff=0.5)
        raise CitewatchError(
            f"{self.root} has no page called {name}.",
            f"Did you mean {slugs[nearest[0]]}?" if nearest else "Give a page's slug, file name or path.",
        )

    def _is_clipping(self, path: str) -> bool:
        if path[-3:].lower() != ".md" or path not in self.files:
            return False
        signature, known = self.files.signature(path), self._clippings.get(path)
        if known is None or known[0] != signature:
            head = self.head(path)
            known = self._clippings[path] = signature, "://" in head and bool(copy_kind(path, head))
        return known[1]

    def _is_linked(self, path: str) -> bool:
        """Say whether a path goes through a symbolic link or a junction. The root is resolved already."""
        while path:
            if is_link(f"{self.root}/{path}"):
                return True
            path = path.rpartition("/")[0]
        return False

    def _files_called(self, name: str) -> list[str]:
        if "\0" not in name:
            given = Path(name).expanduser()
            inside = given.parent.resolve() / given.name
            if inside.is_relative_to(self.root) and inside.relative_to(self.root).as_posix() in self.files:
                return [inside.relative_to(self.root).as_posix()]
        wanted = fold_name(name.replace("\\", "/").removeprefix("./").strip("[]"))
        for ending in (f"{wanted}.md", wanted):
            named = self.files.named(ending.rpartition("/")[2])
            exact = [path for path in named if "/" in ending and fold_name(path) == ending]
            if found := exact or [path for path in named if f"/{fold_name(path)}".endswith(f"/{ending}")]:
                return found
        return []

    def _optional_text(self, path: str, warn: bool = True) -> str | None:
        found = path if path in self.files else find(self.root, path)
        try:
            return read_text(self.file(found), name=found) if found else None
        except UnreadableError as error:
            if warn:
                self._warnings.append(str(error))
            return None


def _prefix(inner: Path, outer: Path) -> str:
    """Return the path from `outer` down to `inner` with a closing slash, or "" if `inner` is not below it."""
    if outer not in inner.parents:
        return ""
    return f"{inner.relative_to(outer).as_posix()}/"
