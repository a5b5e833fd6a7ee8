"""Ask git what has changed in a vault, and what its files held before."""

import io
import math
import os
import posixpath
from collections.abc import Iterable
from pathlib import Path

from vault_adapter.errors import CitewatchError
from vault_adapter.files.git_process import ask_git, git, run_git
from vault_adapter.files.read import PAGE_LIMIT, SOURCE_LIMIT, read_bytes

_REFLOG_READ = 2000
# To look inside a submodule, git would run with that repository's own settings.
_PLAIN_DIFF = ("-z", "--no-renames", "--no-textconv", "--no-ext-diff", "--ignore-submodules=dirty")
_OPERATIONS = {
    "MERGE_HEAD": "a merge",
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "BISECT_LOG": "a bisection",
    "index.lock": "another git command",
}


def repository_root(root: Path) -> Path | None:
    """Return the top of the work tree that holds `root`. This needs no git program."""
    for folder in (root, *root.parents):
        if os.path.isfile(folder / ".git") or os.path.isdir(folder / ".git"):  # noqa: PTH112, PTH113 (they never raise)
            return folder
    return None


def in_git(root: Path) -> bool:
    return repository_root(root) is not None


def busy(root: Path) -> str:
    """Name what git is in the middle of, such as "a merge". Empty when nothing, or outside git."""
    top = repository_root(root)
    if top is None:
        return ""
    folder = top / ".git"
    try:
        if folder.is_file():
            # In a linked work tree or a submodule, this file says where the folder is.
            folder = top / os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip()
        return next((what for name, what in _OPERATIONS.items() if (folder / name).exists()), "")
    except (OSError, ValueError):
        return ""


def base_of(root: Path, rev: str) -> str | None:
    """Return the commit to compare with: `rev`, or where this branch left it. None if there is none yet."""
    if not in_git(root):
        raise CitewatchError(f"{root} is not in a git repository.", "Name the pages, or use --all.")
    commit = ask_git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{rev}^{{commit}}")
    if commit is None and rev != "HEAD":
        raise CitewatchError(
            f"git does not know the revision `{rev}`.", "Check its name. A shallow clone must fetch it first."
        )
    return commit and (ask_git(root, "merge-base", commit.strip(), "HEAD") or commit).strip()


def changed_since(root: Path, rev: str = "HEAD") -> list[str]:
    """Return the files that differ from `base_of(rev)`: edited, new, untracked or deleted.

    Paths start at the vault. Those of the repository's other files begin with `../`.
    """
    base = base_of(root, rev)
    paths = _paths(git(root, "ls-files", "-z", "--others", "--exclude-standard", ":/"))
    if base is None:
        return sorted(paths | _paths(git(root, "ls-files", "-z", ":/")))
    # `git diff` would refresh the index under its lock. `--numstat` drops files that were only touched.
    counts = git(root, "diff-index", "--numstat", *_PLAIN_DIFF, base, "--")
    return sorted(paths | _from_vault(root, (entry.split("\t", 2)[2] for entry in _paths(counts))))


def staged_deletions(folder: Path) -> list[Path]:
    """Return the files that the next commit deletes, in all of the repository that holds `folder`."""
    top = repository_root(folder)
    if top is None:
        return []
    deleted = ask_git(
        top, "diff-index", "--cached", "--name-only", "--diff-filter=D", *_PLAIN_DIFF, "HEAD", "--"
    )
    return [top / name for name in sorted(_paths(deleted or ""))]


def changed_between(root: Path, one: str, other: str) -> set[str]:
    """Return the files that differ between two commits, named as by `changed_since`."""
    return _from_vault(root, _paths(git(root, "diff-tree", "-r", "--name-only", *_PLAIN_DIFF, one, other)))


def files_at(root: Path, commit: str, paths: Iterable[str]) -> dict[str, bytes | None]:
    """Return what each file held in a commit, or None where the commit has no such file."""
    found: dict[str, bytes | None] = dict.fromkeys(paths)
    prefix = _prefix(root)
    blobs = {}
    for entry in _paths(git(root, "ls-tree", "-r", "-z", "--long", "--full-tree", commit)):
        about, _, name = entry.partition("\t")
        _, kind, blob, size = about.split()
        path = _relative(name, prefix)
        if path in found and kind == "blob":
            found[path] = b""
            # A large file is not read: that it was there, and is not as it is now, is enough.
            if size.isdecimal() and int(size) <= PAGE_LIMIT:
                blobs[path] = blob
    answer = io.BytesIO(run_git(root, "cat-file", "--batch", stdin="\n".join(blobs.values()).encode()).stdout)
    for path in blobs:
        header = answer.readline().split()
        if header[1:2] == [b"blob"]:
            found[path] = answer.read(int(header[2]) + 1)[:-1]
    return found


def _from_vault(root: Path, names: Iterable[str]) -> set[str]:
    prefix = _prefix(root)
    return {_relative(name, prefix) for name in names}


def _prefix(root: Path) -> str:
    return git(root, "rev-parse", "--show-prefix").rstrip("\n")


def _relative(name: str, prefix: str) -> str:
    if name.startswith(prefix):
        return name.removeprefix(prefix)
    return posixpath.relpath(f"/{name}", f"/{prefix}")


def came_from_git(root: Path, path: str) -> bool:
    """Say whether git left a file as it is, by a clone, pull or checkout, and nobody has edited it since.

    For a file that is absent, that is so unless the last commit has it.
    """
    try:
        return in_git(root) and _came_from_git(root, path)
    except (CitewatchError, OSError):
        return False


def _came_from_git(root: Path, path: str) -> bool:
    file, literal, committed = root / path, f":(literal){path}", _blob(root, f"HEAD:./{path}")
    if not file.exists():
        return committed is None
    text = read_bytes(file, SOURCE_LIMIT).replace(b"\r\n", b"\n")
    if text == committed:
        last = _log(root, "-1", "--", literal)
        return not last or not _was_committed_here(root, last[0].split()[0], file.stat().st_mtime)
    return _is_staged_from_history(root, path, text)


def is_staged_from_history(root: Path, path: str) -> bool:
    """Say whether a file is as `git checkout REV -- PATH` left it. `git add` stages a version that is new."""
    try:
        if not in_git(root):
            return False
        text = read_bytes(root / path, SOURCE_LIMIT).replace(b"\r\n", b"\n")
        return _is_staged_from_history(root, path, text) and text != _blob(root, f"HEAD:./{path}")
    except CitewatchError:
        return False


def _is_staged_from_history(root: Path, path: str, text: bytes) -> bool:
    if text != _blob(root, f":./{path}"):
        return False
    staged = git(root, "rev-parse", f":./{path}").strip()
    commits = ("--exclude=refs/stash", "--all")
    return bool(_log(root, *commits, "-1", f"--find-object={staged}", "--", f":(literal){path}"))


def _blob(root: Path, name: str) -> bytes | None:
    done = run_git(root, "cat-file", "blob", name)
    return None if done.returncode else done.stdout.replace(b"\r\n", b"\n")


def _was_committed_here(root: Path, commit: str, written: float) -> bool:
    """Say whether this clone made the commit from a file that was written at that time."""
    checked_out = math.inf
    for entry in _log(root, "--walk-reflogs", f"-{_REFLOG_READ}", "--date=unix"):
        name, when, action = entry.split(" ", 2)
        moment = int(when.partition("{")[2].rstrip("}"))
        if not action.startswith(("commit:", "commit (initial)", "commit (amend)")):
            checked_out = moment
        elif name == commit:
            # The reflog counts whole seconds, so a checkout in the same second may have written the file.
            return written < moment + 1 <= checked_out
    return False


def _log(root: Path, *arguments: str) -> list[str]:
    found = ask_git(root, "log", "--no-show-signature", "--no-patch", "--format=%H %gd %gs", *arguments)
    return (found or "").split("\n")[:-1]


def _paths(listing: str) -> set[str]:
    return set(listing.split("\0")) - {""}
