"""Run git in a vault, without taking its lock and without running any program that the vault names.

A vault that was copied or synced brings its `.git` along, and git's settings there can name programs.
"""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from vault_adapter.errors import CitewatchError

_ALWAYS = {
    "core.fsmonitor": "false",
    # A clone can hold a whole repository, with its settings, as ordinary files.
    "safe.bareRepository": "explicit",
    "log.showSignature": "false",
    "diff.ignoreSubmodules": "dirty",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
_NO_HOOKS = {"core.hooksPath": os.devnull, "commit.gpgSign": "false"}
_NAMES_A_PROGRAM = r"^(filter|gpg|hook|lfs\.extension)\.(.*\.)?(clean|smudge|process|program|[a-z]*command)$"
_COMMIT_HOOKS = (
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "post-index-change",
    "reference-transaction",
)


def git(root: Path, *arguments: str) -> str:
    """Return the output of a git command that must succeed."""
    done = run_git(root, *arguments)
    if done.returncode:
        said = os.fsdecode(done.stderr + done.stdout).strip()
        raise CitewatchError(f"`git {arguments[0]}` failed: {said}", "Mend that, and try again.")
    return os.fsdecode(done.stdout)


def ask_git(root: Path, *arguments: str) -> str | None:
    """Return the output of a git command, or None where its answer is no."""
    done = run_git(root, *arguments)
    if done.returncode:
        return None
    return os.fsdecode(done.stdout)


def run_git(root: Path, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Run git with no hook and no filter. A command that prints a diff also needs `--no-textconv`."""
    settings = _ALWAYS | _NO_HOOKS
    # git has no switch for all filters, so each one is emptied by its name.
    for _, key in _programs_in_settings(root):
        settings[key] = ""
        if key.startswith("filter."):
            settings[f"{key.rpartition('.')[0]}.required"] = "false"
    return _run(root, arguments, settings, stdin)


def run_git_with_hooks(root: Path, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Run git as its user would. The caller has the user's consent to all of `programs_of_a_commit`."""
    return _run(root, arguments, _ALWAYS, stdin)


def programs_of_a_commit(root: Path) -> list[str]:
    """Name the repository's own hooks and settings that would run a program in a commit."""
    named = [key for scope, key in _programs_in_settings(root) if scope in ("local", "worktree")]
    setting = _run(root, ["config", "--show-scope", "--path", "core.hooksPath"], _ALWAYS).stdout
    scope, _, chosen = os.fsdecode(setting).rstrip("\n").partition("\t")
    if scope in ("global", "system") and Path(chosen).is_absolute():
        return named
    folder = os.fsdecode(_run(root, ["rev-parse", "--git-path", "hooks"], _ALWAYS).stdout).rstrip("\n")
    for hook in _COMMIT_HOOKS:
        if any(os.access(root / folder / name, os.X_OK) for name in (hook, f"{hook}.exe")):
            named.append(f"{folder}/{hook}")
    return named


def _programs_in_settings(root: Path) -> list[tuple[str, str]]:
    """Return the scope and key of each setting that names a filter, a hook or a signing program."""
    listing = _run(root, ["config", "-z", "--show-scope", "--name-only", "--list"], _ALWAYS)
    if listing.returncode == 129:
        raise CitewatchError("This git is too old to be run safely.", "Install git 2.31 or later.")
    fields = os.fsdecode(listing.stdout).split("\0")
    pairs = zip(fields[::2], fields[1::2], strict=False)
    return [(scope, key) for scope, key in pairs if re.match(_NAMES_A_PROGRAM, key, re.S)]


def _run(
    root: Path, arguments: Sequence[str], settings: Mapping[str, str], stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    # A partial clone fetches what it lacks, through a program that its settings can name.
    environment = os.environ | {"GIT_ALLOW_PROTOCOL": ""}
    command = ["git", "-C", str(root), "--no-optional-locks"]
    for number, (key, value) in enumerate(settings.items()):
        # `-c` would cut a key at its first `=`, which a filter's name may hold.
        command.append(f"--config-env={key}=CITEWATCH_GIT_{number}")
        environment[f"CITEWATCH_GIT_{number}"] = value
    command += arguments
    try:
        return subprocess.run(command, env=environment, input=stdin, capture_output=True, check=False)
    except OSError as error:
        raise CitewatchError(f"git could not be run: {error.strerror}.", "Install git.") from error
