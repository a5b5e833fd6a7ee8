"""Find the vault that a page belongs to. Every way in asks here, so that a page has one vault."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from vault_adapter.errors import CitewatchError
from vault_adapter.files.git import repository_root
from vault_adapter.files.listing import path_on_disk
from vault_adapter.files.toml_config import load_toml
from vault_adapter.vault.conventions import CONVENTIONS_FILE, Conventions
from vault_adapter.vault.layout import Layout, detect_layout, find


class NoVaultError(CitewatchError):
    """Nothing was named, and the search found none."""


def find_root(given: Path | None = None, page: str | None = None) -> Path:
    """The vault `given`; else that of `page` or of the working folder; else the one in ~/wikis."""
    if given is not None:
        root = path_on_disk(given)
        if not root.is_dir():
            raise CitewatchError(
                f"There is no folder at {root}.",
                "Name your vault's folder, or make one with `citewatch init`.",
            )
        return _whole_vault(root)
    starts = [Path.cwd()]
    if page and os.path.exists(Path(page).expanduser()):  # noqa: PTH110 - unlike pathlib's, it never raises
        starts.insert(0, Path(page).expanduser().absolute().parent)
    for start in starts:
        if above := root_above(path_on_disk(start)):
            return above
    return _vault_at_home()


def folder_of_loose(page: str | None) -> Path | None:
    """Return the folder of `page`, if that is the path of a file which lies in no vault."""
    if not page or not os.path.isfile(Path(page).expanduser()):  # noqa: PTH113 - it never raises
        return None
    folder = path_on_disk(Path(page).expanduser().absolute().parent)
    return None if root_above(folder) else folder


def root_above(start: Path) -> Path | None:
    """Return the vault that holds a folder. One that is marked comes before one that only looks like it."""
    folders = [start, *start.parents]
    for folder in folders:
        if _is_marked(folder):
            return _whole_vault(folder)
    for folder in folders:
        if folder != Path.home() and _layout(folder).name == "other":
            return _whole_vault(folder)
    return None


def vaults_below(folder: Path, depth: int = 2) -> list[Path]:
    """List the vaults a little below a folder, where a project keeps its wiki."""
    found = []
    for child in sorted(folder.glob("[!.]*/")):
        if child.name == "node_modules" or child.is_symlink():
            continue
        if _is_marked(child) or _layout(child).name == "other":
            found.append(child)
        elif depth > 1:
            found += vaults_below(child, depth - 1)
    return found


def project_root(given: Path | None) -> Path:
    """The vault `given`; else that of the project in the working folder, which may lie above it.

    A project that has none is not given the one in ~/wikis, since those notes have nothing to do with it.
    """
    here = path_on_disk(Path.cwd())
    # A desktop app starts its servers in the home folder, or at the top of the disk.
    if given or root_above(here) or here in (path_on_disk(Path.home()), here.parent):
        return find_root(given)
    return _only_one(vaults_below(here), here, f"in, above or just below {here}")


def files_by_vault(names: Iterable[str], given: Path | None = None) -> dict[Path, list[str]]:
    """Sort file names into the vaults that hold them, as paths within each. Other files are left out.

    If none lies in a vault, the result has one entry without files, so that the run can say so.
    """
    only = given and find_root(given)
    vault_of = cache(lambda folder: only or root_above(folder))
    vaults: dict[Path, list[str]] = {}
    for name in names:
        file = path_on_disk(Path(name).parent) / Path(name).name
        if given and not os.path.lexists(file) and os.path.lexists(given / name):
            file = path_on_disk(given) / name
        root = vault_of(file.parent)
        if root and file.is_relative_to(root):
            vaults.setdefault(root, []).append(file.relative_to(root).as_posix())
    return vaults or {vault_of(path_on_disk(Path.cwd())) or Path.cwd(): []}


def code_by_vault(names: Iterable[str], given: Path | None = None) -> dict[Path, list[str]]:
    """Give each vault the files that lie in its repository and in no vault, since it may cite them."""
    top = repository_root(path_on_disk(given or Path.cwd()))
    if top is None:
        return {}
    here = find_root(given) if given else root_above(path_on_disk(Path.cwd()))
    roots = [here] if here else vaults_below(top)
    files = [path_on_disk(Path(name).parent) / Path(name).name for name in names]
    in_a_vault = cache(lambda folder: any(map(folder.is_relative_to, roots)))
    code = [file for file in files if file.is_relative_to(top) and not in_a_vault(file.parent)]
    return {root: [Path(os.path.relpath(file, root)).as_posix() for file in code] for root in roots if code}


def _whole_vault(folder: Path) -> Path:
    """Return the vault of which `folder` is only the pages, or else `folder`.

    People often open just `wiki/` in Obsidian, and keep `raw/` beside it.
    """
    # The paths in citewatch's own files, such as a baseline, start at the folder that holds them.
    if any(folder.glob(CONVENTIONS_FILE)) or any(folder.glob(".citewatch-*.jsonl")):
        return folder
    for above in folder.parents[:2]:
        if above == Path.home():
            break
        layout = _layout(above)
        inside = folder.relative_to(above).as_posix()
        holds_pages = inside.lower() == "wiki" or inside in (layout.wiki_dir, layout.pages_dir)
        if layout.name == "plain" or not holds_pages:
            continue
        if layout.is_wiki or _rank_of_sources(above) > _rank_of_sources(folder):
            return above
    return folder


def _rank_of_sources(folder: Path) -> int:
    """`raw/` outranks `sources/`, which beside it holds only summaries."""
    if find(folder, "raw"):
        return 2
    if find(folder, "sources") or find(folder, "references"):
        return 1
    return 0


def _vault_at_home() -> Path:
    home = Path.home() / "wikis"
    found = sorted(path_on_disk(folder) for folder in [home, *home.glob("*/")] if _is_marked(folder))
    return _only_one(found, home, f"in or above {Path.cwd()}, or in {home}")


def _only_one(found: list[Path], folder: Path, searched: str) -> Path:
    if len(found) == 1:
        return found[0]
    if found:
        names = ", ".join(root.name for root in found)
        raise CitewatchError(f"{folder} holds several vaults: {names}.", "Choose one with --vault DIR.")
    raise NoVaultError(
        f"No vault was found {searched}.", "Name one with --vault DIR, or make one with `citewatch init`."
    )


def _is_marked(folder: Path) -> bool:
    # Unlike pathlib's, this `exists` never raises.
    if any(os.path.exists(folder / name) for name in (CONVENTIONS_FILE, ".obsidian")):  # noqa: PTH110
        return True
    return _layout(folder).name == "convention"


def _layout(folder: Path) -> Layout:
    try:
        conventions = load_toml(Conventions, folder / CONVENTIONS_FILE)
    except (CitewatchError, OSError):
        # The error is told when that vault is opened.
        conventions = Conventions()
    return detect_layout(folder, conventions)
