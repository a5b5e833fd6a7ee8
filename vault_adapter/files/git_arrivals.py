"""Tell the commits that a pull, merge or checkout has brought from those that were written in this clone."""

import re
from collections.abc import Sequence
from pathlib import Path

from vault_adapter.files.git import in_git
from vault_adapter.files.git_process import ask_git

_WRITTEN_HERE = re.compile(r"commit|am:|[^:]*\(continue\)")
_REFLOG_READ = 500


def tips(root: Path) -> list[str]:
    """Return the commit that is checked out, and then that of each branch. Empty before the first commit."""
    if not in_git(root):
        return []
    return (ask_git(root, "rev-parse", "HEAD", "--branches") or "").split()


def arrived_since(root: Path, old_tips: Sequence[str], moment: float) -> list[str]:
    """Return the newest commits behind the present work that hold nothing written here since `moment`.

    `old_tips` is what `tips` gave at that moment.
    """
    heads = []
    for name in ("HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD"):
        heads += (ask_git(root, "rev-parse", "--verify", "--quiet", name) or "").split()
    if heads == old_tips[:1]:
        return []
    written = _written_since(root, moment)
    # Parents come before their children.
    history = _log(
        root, "--topo-order", "--reverse", "--format=%H %P%x09%at %s", *heads, "--not", *old_tips, "--"
    )
    ours: set[str] = set()
    edge = dict.fromkeys(heads)
    for line in history:
        names, _, identity = line.partition("\t")
        commit, *parents = names.split()
        if identity in written or ours.intersection(parents):
            ours.add(commit)
            edge.update(dict.fromkeys(parents))
    return [commit for commit in edge if commit not in ours and commit not in old_tips[:1]]


def _written_since(root: Path, moment: float) -> set[str]:
    """Name the commits that were made here by their author's time and subject, which a rebase keeps."""
    found = set()
    shape = ("--date=unix", "--format=%gd%x00%gs%x00%at %s")
    for line in _log(root, "--walk-reflogs", f"-{_REFLOG_READ}", *shape, "HEAD", "--branches", "--"):
        place, action, identity = line.split("\0", 2)
        if int(place.rpartition("{")[2].rstrip("}")) >= int(moment) and _WRITTEN_HERE.match(action):
            found.add(identity)
    return found


def _log(root: Path, *arguments: str) -> list[str]:
    return (ask_git(root, "log", "--no-patch", *arguments) or "").split("\n")[:-1]
