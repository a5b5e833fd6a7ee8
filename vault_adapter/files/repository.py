"""The git repository that holds a vault, as far as a citation may read it."""

import os
import re
import time
from functools import cached_property
from pathlib import Path

from vault_adapter.errors import CitewatchError
from vault_adapter.files.git import repository_root
from vault_adapter.files.git_process import ask_git, run_git
from vault_adapter.files.read import MB, read_head

_SUBMODULE = re.compile(r"^\s*path\s*=\s*\"?([^\"\r\n]+?)/?\"?\s*$", re.M)
_LIST_LASTS = 2.0
_IGNORED, _NOT_IGNORED = 0, 1


class Repository:
    """Nothing is asked of git until a page cites code."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._answers: dict[Path, tuple[list[int], int]] = {}
        self._listed: tuple[float, list[str]] = (float("-inf"), [])

    @cached_property
    def top(self) -> Path | None:
        """One that ignores the vault does not hold it, and one of a whole home folder is no project."""
        top = repository_root(self._root)
        if top is None or top == self._root:
            return top
        if Path.home().is_relative_to(top) or self._ask_ignored(self._root, top) != _NOT_IGNORED:
            return None
        return top

    def holds(self, path: str) -> bool:
        """Say whether a path from the vault's root stays within the repository."""
        return self.top is not None and Path(os.path.normpath(self._root / path)).is_relative_to(self.top)

    def ignores(self, file: Path) -> bool:
        return self._status(file) == _IGNORED

    def shares(self, file: Path) -> bool:
        """Say whether a file, given by its real path, is in the repository and surely not ignored."""
        return self._status(file) == _NOT_IGNORED

    def files(self) -> list[str]:
        """List what git does not ignore, with what its submodules hold, by paths from the top."""
        if self.top and time.monotonic() - self._listed[0] > _LIST_LASTS:
            try:
                tracked = ask_git(self.top, "ls-files", "-z", "--recurse-submodules") or ""
                new = ask_git(self.top, "ls-files", "-z", "--others", "--exclude-standard") or ""
            except CitewatchError:
                tracked = new = ""
            self._listed = time.monotonic(), sorted(set(f"{tracked}{new}".split("\0")) - {""})
        return self._listed[1]

    def submodule_of(self, file: Path) -> Path | None:
        """Return the folder of the submodule that `file` is, or would lie in."""
        top = repository_root(self._root)
        if top is None or (top / ".gitmodules").is_symlink():
            return None
        folders = (top / path for path in _SUBMODULE.findall(read_head(top / ".gitmodules", MB)))
        return next((one for one in folders if file.is_relative_to(one) and one != top), None)

    def _status(self, file: Path) -> int | None:
        top = self.top
        if top is None or top not in file.parents or ".git" in file.relative_to(top).parts:
            return None
        folders = [folder for folder in file.parents if folder.is_relative_to(top)]
        rules = [_changed(folder / ".gitignore") for folder in folders]
        rules += [_changed(top / ".git/info/exclude"), _changed(top / ".git/index")]
        if file not in self._answers or self._answers[file][0] != rules:
            self._answers[file] = rules, self._ask_ignored(file, top)
        return self._answers[file][1]

    def _ask_ignored(self, file: Path, top: Path) -> int:
        """Ask each repository from the innermost out, since one does not answer for its submodules."""
        while file != top:
            owner = repository_root(file.parent) or top
            name = os.fsencode(f"./{file.relative_to(owner).as_posix()}")
            try:
                status = run_git(owner, "check-ignore", "-z", "--stdin", stdin=name + b"\0").returncode
            except CitewatchError:
                return -1
            if status != _NOT_IGNORED:
                return status
            file = owner
        return _NOT_IGNORED


def _changed(file: Path) -> int:
    try:
        return file.stat().st_mtime_ns
    except (OSError, ValueError):
        return 0
