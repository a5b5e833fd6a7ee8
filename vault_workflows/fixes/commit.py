"""Find citewatch's uncommitted changes, word a message for them, and commit only those."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from vault_adapter.errors import CitewatchError
from vault_adapter.files.git import busy, changed_since, in_git
from vault_adapter.files.git_process import ask_git, git, run_git, run_git_with_hooks
from vault_adapter.files.read import SOURCE_LIMIT, read_bytes
from vault_adapter.vault.conventions import CONVENTIONS_FILE
from vault_adapter.vault.silenced import SILENCING_FILES
from vault_adapter.writing.gitignore import GITIGNORE
from vault_workflows.fixes.init import ADOPTED
from vault_workflows.reports.escape import count, one_line
from vault_workflows.state.undo_log import Change, ChangeLog, digest, line_digests
from vault_workflows.workspace.workspace import Workspace

_CONVENTIONAL = re.compile(r"(?:feat|fix|chore|docs|refactor|test|style|build|ci|perf)(\([\w./-]+\))?!?: ")
_PREFIX = re.compile(r"\[[\w -]{1,20}\] |[\w-]{1,20}: ")
_OWN_LINES = {
    GITIGNORE: re.compile(rb"!?(?:.*/)?[Aa]udit-.*\.md"),
    CONVENTIONS_FILE: re.compile(re.escape(ADOPTED.strip().encode())),
    **dict.fromkeys(SILENCING_FILES, re.compile(rb".*")),
}
_LOG_LINE = re.compile(rb"|# Log|## \[.*\] audit \| .*|(?:Report|Fixed|Cross-model): .*")
_HISTORY, _SETS_A_CONVENTION = 30, 5


class Pending(NamedTuple):
    path: str
    changes: list[Change]
    """Empty for the files that citewatch keeps in order."""
    mixed: bool
    """It also holds the owner's uncommitted edits."""
    staged: bool
    """The owner has staged a version of it, so it is left out."""


def pending(ws: Workspace) -> list[Pending]:
    root = ws.vault.root
    if not in_git(root):
        raise CitewatchError(
            f"{root} is not in a git repository.", "Outside git, fixes are recorded in log.md."
        )
    if what := busy(root):
        raise CitewatchError(f"Git is in the middle of {what}.", "Finish that first.")
    with contextlib.closing(ChangeLog(root)) as log:
        by_path: dict[str, list[Change]] = {}
        for change in log.changes():
            by_path.setdefault(change.path, []).append(change)
    own_lines = {**_OWN_LINES, ws.vault.log_path: _LOG_LINE}
    staged = set(
        git(
            root, "diff", "--cached", "--name-only", "--relative", "--no-renames", "--no-ext-diff", "-z"
        ).split("\0")
    )
    found = []
    for path in changed_since(root):
        if (path not in by_path and path not in own_lines) or not (root / path).is_file():
            continue
        shown = run_git(root, "cat-file", "blob", f"HEAD:./{path}")
        old, new = (
            None if shown.returncode else shown.stdout,
            read_bytes(ws.vault.file(path), SOURCE_LIMIT, path),
        )
        if path in own_lines:
            was, now = Counter((old or b"").splitlines()), Counter(new.splitlines())
            ours = [bool(own_lines[path].fullmatch(line)) for line in (*(now - was), *(was - now)) if line]
            found += [Pending(path, [], not all(ours), path in staged)] if any(ours) else []
        elif changes := [change for change in by_path[path] if _is_uncommitted(change, old, new)]:
            found.append(Pending(path, changes, not _lead_from(by_path[path], old, new), path in staged))
    return found


def message_for(ws: Workspace, files: Sequence[Pending]) -> str:
    def pages(kind: str) -> int:
        return sum(any(change.kind == kind for change in file.changes) for file in files)

    if pages("fix"):
        kind, what = "fix", f"mend audit findings in {count(pages('fix'), 'file')}"
    elif pages("stamp") or pages("mark"):
        parts = [f"{verb} {count(pages(verb), 'page')}" for verb in ("stamp", "mark") if pages(verb)]
        kind, what = "chore", " and ".join(parts) + (" verified" if pages("mark") else "")
    else:
        kind, what = "chore", "update the audit's housekeeping files"
    history = ask_git(
        ws.vault.root, "log", f"-{_HISTORY}", "--no-merges", "--no-show-signature", "--format=%s"
    )
    body = [
        one_line(f"- {file.path}: {'; '.join(dict.fromkeys(c.summary for c in file.changes))}", 200)
        for file in files
        if file.changes
    ]
    paragraphs = [_subject(kind, what, (history or "").splitlines()), "\n".join(body[:50]), "Wiki-Op: audit"]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def commit(ws: Workspace, paths: Sequence[str], message: str) -> str:
    """Commit these files alone, and give the commit's short name.

    The repository's hooks and filters run, so the user must have agreed to `programs_of_a_commit`.
    """
    root = ws.vault.root
    tracked = set(git(root, "ls-files", "-z").split("\0"))
    new = [f":(literal){path}" for path in paths if path not in tracked]
    if new:
        git(root, "add", "--intent-to-add", "--", *new)
    listed = b"\0".join(os.fsencode(f":(literal){path}") for path in paths)
    done = run_git_with_hooks(
        root, "commit", "--only", "-m", message, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listed
    )
    if done.returncode:
        if new:
            run_git(root, "rm", "--cached", "--quiet", "--", *new)
        said = os.fsdecode(done.stderr + done.stdout).strip() or "a hook refused it"
        raise CitewatchError(
            f"Git made no commit: {said}\n", "The files are as they were. Mend that, and try again."
        )
    return git(root, "rev-parse", "--short", "HEAD").strip()


def _is_uncommitted(change: Change, old: bytes | None, new: bytes) -> bool:
    was, now = line_digests(old), line_digests(new)
    if change.after == digest(new):
        return True
    return any(now[line] > was[line] for line in change.added) or any(
        was[line] > now[line] for line in change.removed
    )


def _lead_from(changes: Sequence[Change], old: bytes | None, new: bytes) -> bool:
    """Say whether citewatch's changes alone take the committed file to the present one."""
    reached = {digest(old)}
    for change in changes:
        if change.before in reached:
            reached.add(change.after)
    return digest(new) in reached


def _subject(kind: str, what: str, history: Sequence[str]) -> str:
    def usual(values: list[str]) -> str:
        value, uses = Counter(values).most_common(1)[0] if values else ("", 0)
        return value if uses >= 0.6 * len(history) else ""

    conventional = [match[1] or "" for subject in history if (match := _CONVENTIONAL.match(subject))]
    if len(history) < _SETS_A_CONVENTION:
        return f"{kind}: {what}"
    if len(conventional) >= 0.3 * len(history):
        return f"{kind}{usual(conventional)}: {what}"
    if prefix := usual([match[0] for subject in history if (match := _PREFIX.match(subject))]):
        return prefix + what
    return what.capitalize() if usual(["capital" for s in history if s[:1].isupper()]) else f"{kind}: {what}"
