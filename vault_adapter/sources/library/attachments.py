"""Find the files of a bibliography's entry. Their paths are often another machine's."""

import posixpath
import re
from collections.abc import Callable, Iterator

from vault_adapter.citations.target import Resolution
from vault_adapter.files.listing import fold_name
from vault_adapter.formats.registry import may_hold_text
from vault_adapter.sources.fuzzy_names import SourceNames, words_of
from vault_adapter.sources.library import zotero
from vault_adapter.sources.library.bib_entries import Entry, attached_files
from vault_adapter.sources.library.bibliographies import Bibliography

_ANY_WORK_S = {"full", "text", "fulltext", "pdf", "main", "paper", "article", "document", "final", "the"}
_TELLING_WORDS = 3


def attachments(
    names: SourceNames, entry: Entry, bibliography: Bibliography, exists: Callable[[str], bool]
) -> Iterator[Resolution]:
    folder = posixpath.dirname(bibliography.path)
    for written in filter(may_hold_text, attached_files(entry.files)):
        # Mendeley leaves out the first slash.
        paths = [f"/{posixpath.join(folder, written)}", f"/{written}"]
        if "/" in written:
            paths.insert(1, written)
        exact = (names.find(path, folder, exists) for path in dict.fromkeys(paths))
        if found := next((one for one in exact if one and one.paths), None):
            yield found
        elif stored := list(filter(may_hold_text, zotero.stored_files(names, zotero.item_key(written)))):
            yield Resolution(tuple(stored))
        elif len(namesakes := _namesakes(names, written, entry, bibliography)) == 1:
            yield names.one_of(namesakes, written, f"from its name to be the file of @{entry.key}")


def _namesakes(names: SourceNames, written: str, entry: Entry, bibliography: Bibliography) -> list[str]:
    """List the files of that name which may be the same. Many works are `main.tex` or `Full Text.pdf`."""
    name = fold_name(posixpath.basename(written))
    named = names.vault.files.named(name)
    if in_its_folder := [path for path in named if _folder(path) and _folder(path) == _folder(written)]:
        return in_its_folder
    others = (other for other in bibliography.entries.values() if other.key != entry.key and other.files)
    if not named or any(
        fold_name(path).endswith(name) for one in others for path in attached_files(one.files)
    ):
        return []
    own = set(words_of(f"{entry.key} {entry.author} {entry.title}")) - _ANY_WORK_S
    stem = posixpath.splitext(name)[0]
    words = set(words_of(stem)) - _ANY_WORK_S
    is_particular = len(words) >= _TELLING_WORDS or re.search(r"\d{5}", stem)
    return [
        path
        for path in named
        if is_particular or any(word.isalpha() for word in own & (words | set(words_of(_folder(path)))))
    ]


def _folder(path: str) -> str:
    return fold_name(posixpath.basename(posixpath.dirname(path)))
