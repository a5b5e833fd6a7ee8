"""Register the merge driver in this clone's own git settings.

No tracked file changes, so a clone without citewatch merges as it always has.
"""

import json
import os
import re
import shlex
from pathlib import Path

from citewatch.merge_driver import CONFLICT
from daemon.service.command_line import citewatch_command
from vault_adapter.errors import CitewatchError
from vault_adapter.files.git import in_git
from vault_adapter.files.git_process import ask_git, git
from vault_adapter.writing.safe_write import put

_DRIVER = "merge.citewatch.driver"
_ANY_BLOCK = "# citewatch: begin"
_BLOCK = re.compile(rf"{_ANY_BLOCK}.*?# citewatch: end[^\n]*\n", re.S)


def install(root: Path) -> list[str]:
    file, said = _attributes_file(root), []
    if _registered_command(root) != _command():
        git(root, "config", "--local", _DRIVER, _command())
        said.append("Registered the merge driver in this clone's git config.")
    if _set_block(root, file, _block(root)):
        said.append(f"Named it for the vault's pages in {file}. Run this in each clone.")
    return said


def remove(root: Path) -> list[str]:
    file, said = _attributes_file(root), []
    if _set_block(root, file, ""):
        said.append(f"Removed the vault's lines from {file}.")
    # Another vault in the same repository may still use it.
    if _registered_command(root) and _ANY_BLOCK not in _read(file):
        git(root, "config", "--local", "--unset-all", _DRIVER)
        said.append("Removed the merge driver from this clone's git config.")
    return said


def preview(root: Path) -> str:
    file = _attributes_file(root)
    return f"git config --local {_DRIVER} {shlex.quote(_command())}\n\n# In {file}:\n{_block(root)}"


def is_installed(root: Path) -> bool:
    try:
        return _registered_command(root) == _command() and _markers(root)[0] in _read(_attributes_file(root))
    except CitewatchError:  # There is no git program, or it does not take this for a repository.
        return False


def is_in_use(root: Path) -> bool:
    return in_git(root)


def _command() -> str:
    """Build the shell line. If citewatch declines, fails or has been uninstalled, `git merge-file` merges."""
    *python, _ = citewatch_command()
    driver = shlex.join([Path(python[0]).as_posix(), *python[1:], "citewatch.merge_driver"]).replace(
        "%", "%%"
    )
    plain = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
    return f"{driver} %O %A %B %L %P; case $? in 0) ;; {CONFLICT}) exit 1;; *) {plain} || exit 1;; esac"


def _registered_command(root: Path) -> str:
    return (ask_git(root, "config", "--local", "--get", _DRIVER) or "").strip()


def _attributes_file(root: Path) -> Path:
    if not in_git(root):
        raise CitewatchError(f"{root} is not in a git repository.", "Run `git init` there first.")
    return (root / git(root, "rev-parse", "--git-path", "info/attributes").rstrip("\n")).resolve()


def _block(root: Path) -> str:
    prefix = _prefix(root)
    lines = [
        f"{_pattern(prefix, '**/*.md')} merge=citewatch",
        f"{_pattern(prefix, '.citewatch-*.jsonl')} merge=union",
    ]
    begin, end = _markers(root)
    return begin + "".join(f"{line}\n" for line in lines) + end


def _pattern(literal: str, glob: str) -> str:
    pattern = "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", literal) + glob
    return json.dumps(pattern, ensure_ascii=False) if re.search(r'[\s"]', pattern) else pattern


def _prefix(root: Path) -> str:
    return git(root, "rev-parse", "--show-prefix").rstrip("\n")


def _markers(root: Path) -> tuple[str, str]:
    folder = json.dumps(f"/{_prefix(root)}")
    return f"{_ANY_BLOCK} {folder}\n", f"# citewatch: end {folder}\n"


def _set_block(root: Path, file: Path, block: str) -> bool:
    old, (begin, end) = _read(file), _markers(root)
    before, _, rest = old.partition(begin)
    # The block comes before the owner's own lines, so that those outrank it.
    if block and block in old and not _BLOCK.sub("", before):
        return False
    new = block + before + (rest.partition(end)[2] if end in rest else rest)
    if new != old:
        put(file, os.fsencode(new), replace=True)
    return new != old


def _read(file: Path) -> str:
    return os.fsdecode(file.read_bytes()) if file.exists() else ""
