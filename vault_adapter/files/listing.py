"""Which files a vault holds."""

import os
import re
import stat
import threading
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from vault_adapter.errors import CitewatchError
from vault_adapter.files.read import access_remedy
from vault_adapter.platform import change_time_ns, is_link, long_path

_REPORT = re.compile(r"-\d{4}-\d\d-\d\d(?:-\d+)?\.md$")
_FEW = 100
"""Up to this many changes, keeping the paths in order is quicker than sorting them again."""

_Folder = tuple[str, str, frozenset[Path]]
"""A folder to list: its place on the disk, its prefix in the vault, and the links that led to it."""


def fold_name(name: str) -> str:
    """A name as Obsidian compares it: letter case and the spelling of accents make no difference."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


def is_hidden(path: str) -> bool:
    """In or named as a dot-file, or among a JavaScript project's packages."""
    return "/." in f"/{path}" or "/node_modules/" in f"/{path}/"


def name_on_disk(file: Path) -> str:
    """Return an existing file's name as its folder spells it, which differs where the disk ignores case."""
    if file.name.swapcase() == file.name or not os.path.lexists(file.parent / file.name.swapcase()):
        return file.name
    try:
        names = os.listdir(file.parent)  # noqa: PTH208
    except OSError:
        return file.name
    if file.name in names:
        return file.name
    return next((name for name in names if fold_name(name) == fold_name(file.name)), file.name)


def path_on_disk(path: Path) -> Path:
    """Resolve a path and correct its letter case, so that one folder has one name however it is typed."""
    resolved = path.expanduser().resolve()
    true = Path(resolved.anchor)
    for part in resolved.parts[1:]:
        true /= name_on_disk(true / part)
    return true


class Listing:
    """Paths relative to the root, with forward slashes. It may be read while another thread updates it."""

    def __init__(
        self,
        root: Path,
        source_roots: Sequence[Path] = (),
        stand_ins: Mapping[str, Path] | None = None,
        depth: int | None = None,
    ) -> None:
        self._depth = depth
        self.root, self._root_name = root, str(root)
        self.stand_ins = stand_ins or {}
        """Files that are read in place of these paths, to see the vault as it was. They need not exist."""
        self.generation = 0
        """Goes up whenever a file is added or removed."""
        self.content_generation = 0
        """The same, apart from the reports that an audit itself keeps adding."""
        self.denied: list[str] = []
        """Folders that could not be read. Their files are unknown, which is not the same as absent."""
        self.misnamed: list[str] = []
        """Files that are left out because their names are not UTF-8."""
        self._source_roots = source_roots
        self._lock = threading.RLock()
        self._paths: set[str] = set()
        self._in_order: list[str] | None = None
        self._names: dict[str, tuple[str, ...]] = {}
        self._signatures: dict[str, str] | None = None
        self.rescan()

    def __contains__(self, path: object) -> bool:
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        with self._lock:
            if self._in_order is None:
                self._in_order = sorted(self._paths)
            return iter(self._in_order.copy())

    def __len__(self) -> int:
        return len(self._paths)

    def named(self, name: str) -> tuple[str, ...]:
        """Every file with this name, whatever its folder or letter case, in order."""
        return self._names.get(fold_name(name), ())

    def absolute(self, path: str) -> str:
        """Join a path to the root. On Windows, `../D:/papers/a.pdf` names a file on another drive.

        That form is followed only into a source root: merely looking at a network path sends a login to it.
        """
        if path in self.stand_ins:
            return str(self.stand_ins[path])
        if path.startswith("../") and os.path.splitdrive(path[3:])[0]:
            elsewhere = Path(os.path.normpath(path[3:]))
            if any(map(elsewhere.is_relative_to, self._source_roots)):
                return str(elsewhere)
        return os.path.join(self._root_name, path)  # noqa: PTH118 - pathlib is 5 times slower

    def stand_in_for(self, file: Path) -> Path:
        """Return the file to read in place of one that is named by its absolute path."""
        for path, stand_in in self.stand_ins.items():
            if Path(os.path.normpath(self.root / path)) == file:
                return stand_in
        return file

    @property
    def is_frozen(self) -> bool:
        return self._signatures is not None

    def freeze(self) -> None:
        """Read each signature only once from now on, as a process may that audits one batch and ends.

        A file that changes meanwhile keeps its old signature, so what rests on it is later seen to be stale.
        """
        self._signatures = {}

    def signature(self, path: str) -> str:
        """Return a value that changes whenever the file may have. Empty means absent."""
        if self._signatures is None:
            return self._read_signature(path)
        if path not in self._signatures:
            self._signatures[path] = self._read_signature(path)
        return self._signatures[path]

    def _read_signature(self, path: str) -> str:
        file = long_path(self.absolute(path))
        try:
            status = os.stat(file)  # noqa: PTH116
        except (OSError, ValueError):
            return ""
        return f"{status.st_size}:{status.st_mtime_ns}:{change_time_ns(file, status)}"

    def changed_at(self, path: str) -> float:
        """Return when the file was last written, renamed or replaced, or 0 if it is absent."""
        return int(self.signature(path).rpartition(":")[2] or 0) / 1e9

    def rescan(self) -> set[str]:
        """List the vault again, and return the paths that were added or removed."""
        with self._lock:
            self.denied = []
            self.misnamed = []
            found: set[str] = set()
            folders: list[_Folder] = [(long_path(str(self.root)), "", frozenset())]
            while folders:
                found.update(self._files_in(*folders.pop(), folders))
            for path, file in self.stand_ins.items():
                found.discard(path)
                if file.exists() and not is_hidden(path):
                    found.add(path)
            kept = (
                {path for path in self._paths if path.startswith(tuple(self.denied))} if self.denied else ()
            )
            changed = found.union(kept) ^ self._paths
            if not self._paths:
                self._fill(found)
                return changed
            if len(changed) > _FEW:
                self._in_order = None
            for path in changed:
                self._mark(path, path in found)
            return changed

    def update(self, path: str) -> bool:
        """Look at one path again, and say whether it was added or removed."""
        file = Path(long_path(str(self.root / path)))
        try:
            present = not is_hidden(path) and not stat.S_ISDIR(file.stat().st_mode)
            # After a rename that changes only the case, the old name still opens the file.
            present = present and _nfc(name_on_disk(file)) == _nfc(file.name)
        except (FileNotFoundError, NotADirectoryError):
            present = False
        except OSError:
            return False
        with self._lock:
            changed = present != (path in self._paths)
            if changed:
                self._mark(path, present)
            return changed

    def _fill(self, paths: set[str]) -> None:
        """Take in the first listing. Every command waits for this, so it does not go through `_mark`."""
        in_order, names = sorted(paths), dict[str, tuple[str, ...]]()
        for path in in_order:
            name = fold_name(path.rpartition("/")[2])
            names[name] = (*names[name], path) if name in names else (path,)
        self._paths, self._names, self._in_order = paths, names, in_order
        self.generation += len(paths)
        self.content_generation += len(paths)

    def _mark(self, path: str, present: bool) -> None:
        name = fold_name(path.rpartition("/")[2])
        others = [other for other in self._names[name] if other != path] if name in self._names else []
        if self._in_order is not None:
            at = bisect_left(self._in_order, path)
            self._in_order[at : at + (not present)] = [path] * present
        if present:
            self._paths.add(path)
            self._names[name] = tuple(sorted([*others, path])) if others else (path,)
        else:
            self._paths.discard(path)
            if others:
                self._names[name] = tuple(others)
            else:
                del self._names[name]
        self.generation += 1
        self.content_generation += not (name.startswith("audit-") and _REPORT.search(name))

    def _files_in(
        self, folder: str, prefix: str, followed: frozenset[Path], more: list[_Folder]
    ) -> Iterator[str]:
        """List one folder, and add its own folders to `more`."""
        if self._depth is not None and prefix.count("/") > self._depth:
            return
        try:
            with os.scandir(folder) as scan:
                entries = [entry for entry in scan if entry.name[0] != "." and entry.name != "node_modules"]
        except PermissionError as error:
            if not prefix:
                raise CitewatchError(f"Access to {self.root} was denied.", access_remedy()) from error
            self.denied.append(prefix)
            return
        except OSError as error:
            if not prefix:
                raise CitewatchError(
                    f"The vault at {self.root} cannot be read: {error.strerror}.",
                    "Check the path, and that its drive is mounted.",
                ) from error
            return
        for entry in entries:
            path = prefix + entry.name
            if not is_link(entry):
                if entry.is_dir():
                    more.append((entry.path, path + "/", followed))
                elif path.isascii() or _is_unicode(path):
                    yield path
                else:
                    self.misnamed.append(path)
                continue
            real = Path(os.path.realpath(self.root / path))
            if not os.path.isdir(real):  # noqa: PTH112 - unlike pathlib's, it never raises
                if os.path.exists(real) and _is_unicode(path):  # noqa: PTH110
                    yield path
            elif real not in followed and self._may_follow(real):
                more.append((entry.path, path + "/", followed | {real}))

    def _may_follow(self, folder: Path) -> bool:
        """A linked folder is listed unless it is listed already under its own name, or is out of bounds."""
        if folder.is_relative_to(self.root):
            return False
        return any(folder.is_relative_to(root) for root in self._source_roots)


def _nfc(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _is_unicode(path: str) -> bool:
    """A name in another encoding can be neither linked to nor stored; Obsidian does not list it either."""
    return not any("\ud800" <= letter <= "\udfff" for letter in path)
