"""Find the `-X` options of the merge in progress, which git does not pass to a driver."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from vault_adapter.files.git_process import ask_git, git

# The others are about renames and subtrees, and git has applied them by now.
_ABOUT_TEXT = re.compile(r"ours|theirs|patience|histogram|diff-algorithm=\w+|ignore-[a-z-]+")
_GIT_PROGRAM = re.compile(r"git(?:-[a-z-]+)?(?:\.exe)?", re.I)
_TAKES_A_VALUE = ("-m", "--message", "-F", "--file", "-c", "-C")
_OPTION = re.compile(r"(?:-[qvne]*X|--strategy-o[a-z]*=?)(.*)")


def strategy_options() -> list[str]:
    """List the options that bear on a file's text, in the order in which git applies them."""
    words = _command_line()
    found = _stored_by_a_rebase_or_pick()
    if "merge" in words:
        branch = (ask_git(Path(), "symbolic-ref", "--quiet", "--short", "HEAD") or "").strip()
        found += _options_in(shlex.split(ask_git(Path(), "config", f"branch.{branch}.mergeOptions") or ""))
    found += _options_in(words)
    return [option for option in found if _ABOUT_TEXT.fullmatch(option)]


def _command_line() -> list[str]:
    """Return the words of the git command that started this driver, through a shell."""
    for process in psutil.Process().parents():
        with suppress(psutil.Error):
            if _GIT_PROGRAM.fullmatch(process.name()):
                return process.cmdline()
    return []


def _options_in(words: Sequence[str]) -> list[str]:
    found, rest = [], iter(words)
    for word in rest:
        option = _OPTION.fullmatch(word)
        if option:
            found.append(option[1] or next(rest, ""))
        elif word in _TAKES_A_VALUE:
            next(rest, "")
    return found


def _stored_by_a_rebase_or_pick() -> list[str]:
    """After `--continue`, the options are no longer on the command line."""
    folder = Path(git(Path(), "rev-parse", "--absolute-git-dir").rstrip("\n"))
    with suppress(OSError):
        stored = (folder / "rebase-merge/strategy_opts").read_text(encoding="utf-8")
        return [word.removeprefix("--") for word in shlex.split(stored)]
    picking = str(folder / "sequencer/opts")
    return (
        ask_git(Path(), "config", "--file", picking, "--get-all", "options.strategy-option") or ""
    ).split()
