"""Copy a vault as an agent's turn begins, and later say what its changed files held before."""

import contextlib
import os
import posixpath
from collections.abc import Callable, Sequence

from vault_adapter.errors import CitewatchError, UnreadableError
from vault_adapter.files import git
from vault_adapter.files.git_arrivals import arrived_since
from vault_adapter.files.listing import is_hidden
from vault_adapter.files.read import MB, PAGE_LIMIT, SOURCE_LIMIT, read_bytes
from vault_adapter.formats.registry import may_hold_text
from vault_adapter.vault.conventions import CONVENTIONS_FILE
from vault_adapter.vault.exclusions import is_named_as_report
from vault_adapter.vault.silenced import SILENCING_FILES
from vault_adapter.vault.vault import Vault
from vault_workflows.audit.past import Contents
from vault_workflows.state.agent_turns import AgentTurns, Turn

RULE_FILES = (*SILENCING_FILES, CONVENTIONS_FILE)
"""The files by which a finding can be hidden."""
_NOT_COPIED = b""
"""What stands for a file that was there, but is too large to keep, or of a kind that agents do not edit."""
_EDITED_SOURCES = (".txt", ".html", ".htm", ".tex", ".vtt", ".srt", ".csv", ".tsv", ".json")


def copy_files(vault: Vault, turns: AgentTurns, clock: Callable[[], float]) -> float:
    """Copy the files that have changed since the last time, and return the moment."""
    # The time is taken under the lock, so that copies are in the order of their times.
    with turns.database.transaction():
        now = clock()
        signatures = {path: vault.files.signature(path) for path in vault.files if _may_matter(vault, path)}
        signatures |= {path: signature for path in RULE_FILES if (signature := vault.files.signature(path))}
        turns.copy(signatures, lambda path: _copy_of(vault, path), now)
    return now


def as_copied(vault: Vault, turns: AgentTurns, turn: Turn) -> Contents:
    """Return the files that have changed in a turn, as it found them."""
    start = {path: turns.file_at(path, turn.began) for path in turns.changed_since(turn.began)}
    uncopied = [path for path, data in start.items() if data == _NOT_COPIED]
    if turn.tips and uncopied:
        start |= committed(vault, turn.tips[0], uncopied)
    if turn.tips and vault.repository.top not in (None, vault.root):
        with contextlib.suppress(CitewatchError):
            start |= git.files_at(vault.root, turn.tips[0], _changed_code(vault, turn))
    return start


def _changed_code(vault: Vault, turn: Turn) -> list[str]:
    """List the files around the vault that have changed in a turn, and that some page names."""
    outside = [path for path in git.changed_since(vault.root, turn.tips[0]) if path.startswith("../")]
    changed = [path for path in outside if _last_touched(vault, path) >= turn.began]
    if not changed:
        return []
    pages = b"\n".join(_copy_of(vault, path) for path in vault.pages())
    return [path for path in changed if os.fsencode(posixpath.basename(path)) in pages]


def _last_touched(vault: Vault, path: str) -> float:
    """Return when a file was written or, by its folder's time, deleted."""
    while path and not vault.files.signature(path):
        path = posixpath.dirname(path)
    return vault.files.changed_at(path)


def after_arrivals(vault: Vault, turn: Turn, start: Contents) -> list[Contents]:
    """Return the changed files as each pull, merge or checkout of this turn has left them."""
    states: list[Contents] = []
    if turn.tips:
        with contextlib.suppress(CitewatchError):
            for commit in arrived_since(vault.root, turn.tips, turn.began):
                brought = git.changed_between(vault.root, turn.tips[0], commit).intersection(start)
                if brought:
                    states.append({**start, **git.files_at(vault.root, commit, brought)})
    return states


def last_committed(vault: Vault) -> Contents:
    """Return the files that differ from git's last commit, as that has them."""
    with contextlib.suppress(CitewatchError):
        changed = [path for path in git.changed_since(vault.root) if not is_hidden(path)]
        return git.files_at(vault.root, "HEAD", [path for path in changed if _may_matter(vault, path)])
    return {}


def committed(vault: Vault, commit: str, paths: Sequence[str]) -> dict[str, bytes]:
    """Return those of these files that a commit has."""
    with contextlib.suppress(CitewatchError):
        if git.in_git(vault.root):
            return {path: data for path, data in git.files_at(vault.root, commit, paths).items() if data}
    return {}


def _may_matter(vault: Vault, path: str) -> bool:
    if path.endswith(".md"):
        return path != vault.log_path and not (is_named_as_report(path) and vault.is_report(path))
    return may_hold_text(path)


def _copy_of(vault: Vault, path: str) -> bytes:
    name = path.lower()
    with contextlib.suppress(UnreadableError):
        if path in RULE_FILES:
            return read_bytes(vault.file(path), SOURCE_LIMIT)
        if name.endswith((".md", ".bib")):
            return read_bytes(vault.file(path), PAGE_LIMIT)
        if name.endswith(_EDITED_SOURCES) and vault.is_source(path):
            return read_bytes(vault.file(path), MB)
    return _NOT_COPIED
