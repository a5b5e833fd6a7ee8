"""Find the file that a citation of code means, in the vault or in the repository that holds it."""

import os
import posixpath
from collections.abc import Callable, Sequence
from pathlib import Path

from vault_adapter.citations.target import Resolution
from vault_adapter.formats.registry import suffix_of
from vault_adapter.patterns import lazy
from vault_adapter.sources.fuzzy_names import SourceNames, is_private, missing, relative_path
from vault_adapter.vault.vault import Vault

_PLACEHOLDER = lazy(r"(?:^|/)(?:(?:foo|bar|baz|example|file|filename)\.\w+$|path/to/)")


def code_at(
    names: SourceNames, written: str, folder: str, exists: Callable[[str], bool]
) -> Resolution | None:
    """Find the file at that very path, from the vault, the page's folder or the top of the repository."""
    vault = names.vault
    for place in _within_reach(names, written, folder):
        if not exists(place):
            continue
        file = Path(os.path.realpath(vault.files.absolute(place)))
        if is_private(place) or (not vault.is_source(place) and vault.repository.ignores(file)):
            return _not_read(written)
        return Resolution((place,))
    return None


def code_elsewhere(names: SourceNames, written: str, folder: str) -> Resolution:
    """Find a file by the end of its path, or say why there is none.

    The problem is `not-source` where the path is of nothing in this project, and so is no citation.
    """
    vault, repository = names.vault, names.vault.repository
    places = _within_reach(names, written, folder)
    if absent := absent_submodule(vault, places):
        return absent
    top = repository.top
    if top:
        prefix = relative_path(top, vault.root)
        known = [f"{prefix}/{path}".removeprefix("./") for path in repository.files()]
    else:
        known = list(vault.files)
    name = f"/{posixpath.basename(written)}"
    namesakes = [path for path in known if f"/{path}".endswith(name) and vault.files.signature(path)]
    fitting = [path for path in namesakes if f"/{path}".endswith(f"/{written}") and not is_private(path)]
    if len(fitting) == 1:
        return Resolution((fitting[0],), f"{fitting[0]} was inferred from the end of its path.")
    if fitting:
        return names.one_of(fitting, written)._replace(problem="no-text")
    suffix = suffix_of(written)
    is_of_its_kind = suffix and any(path.lower().endswith(suffix) for path in known)
    if not places or not is_of_its_kind or _PLACEHOLDER.search(written):
        return missing(f"There is no file {written}.", "Correct the path.", problem="not-source")
    if top and repository.ignores(Path(os.path.normpath(top / written))):
        return _not_read(written)
    gone = missing(f"There is no file {written}.", "Cite the file that has this code now.")
    if len(namesakes) != 1:
        return gone
    # It is written as the old path was: from the page, or from the top.
    base = vault.root / folder if written.startswith(".") else top or vault.root
    moved = relative_path(os.path.normpath(vault.root / namesakes[0]), base)
    return gone._replace(note=f"There is no file {written}. Did it move to {moved}?", nearest=moved)


def absent_submodule(vault: Vault, places: Sequence[str]) -> Resolution | None:
    for place in places:
        folder = vault.repository.submodule_of(Path(os.path.normpath(vault.root / place)))
        if folder and not any(folder.glob("*")):
            name = relative_path(folder, vault.repository.top or vault.root)
            return missing(
                f"The submodule {name} is not checked out.",
                "Run `git submodule update --init`.",
                problem="no-submodule",
            )
    return None


def _within_reach(names: SourceNames, written: str, folder: str) -> list[str]:
    vault = names.vault
    roots = (vault.repository.top or vault.root, *vault.source_roots)
    return [
        place
        for place in dict.fromkeys(names.places(written, folder))
        if any(map(Path(os.path.normpath(vault.files.absolute(place))).is_relative_to, roots))
    ]


def _not_read(written: str) -> Resolution:
    return missing(
        f"{written} is hidden, or git ignores it, so it was not read.",
        "Cite another file.",
        problem="no-text",
    )
