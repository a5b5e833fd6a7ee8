"""Merge three versions of a page as git would if citewatch's driver were not set up."""

import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

from citewatch.merge_driver.options import strategy_options
from vault_adapter.errors import CitewatchError
from vault_adapter.files.git_process import ask_git, git, run_git

_COMMIT = "commit refs/heads/{name}\ncommitter citewatch <> 0 +0000\ndata 0\nM 644 inline page\ndata {size}\n"


class Versions(NamedTuple):
    base: bytes
    ours: bytes
    theirs: bytes


class Merged(NamedTuple):
    data: bytes
    clean: bool


class PlainMerge:
    """git merges in a scratch repository that lacks the driver, since `merge-file` knows few options."""

    def __init__(self, scratch: Path, path: str, marker_size: str) -> None:
        self._scratch, self._path, self._marker_size = scratch, path, marker_size
        self._options = strategy_options()
        self._settings = _settings()
        self._environment = dict(os.environ)
        # From here on, git must not find the real repository.
        for name in git(Path(), "rev-parse", "--local-env-vars").split():
            os.environ.pop(name, None)
        git(scratch, "init", "--quiet", "--template=")
        self.rule = self._owners_rule()
        """The `merge` attribute that the page would have."""

    def merge(self, versions: Versions) -> Merged:
        own_driver = self._settings.get(f"merge.{self.rule}.driver")
        if own_driver:
            return self._by_owners_driver(own_driver, versions)
        scratch = self._scratch
        # A rule with no driver means `text` to git. Leaving it unnamed keeps the user's global settings out.
        rule = self.rule if self.rule in ("union", "binary") else "text"
        (scratch / ".git/info").mkdir(exist_ok=True)
        attributes = f"-text -filter -ident !working-tree-encoding conflict-marker-size={self._marker_size}"
        (scratch / ".git/info/attributes").write_text(f"page {attributes} merge={rule}\n", encoding="utf-8")
        stream = b""
        for name, data in versions._asdict().items():
            stream += _COMMIT.format(name=name, size=len(data)).encode() + data + b"\n"
        run_git(scratch, "fast-import", "--quiet", "--force", stdin=stream)
        git(scratch, "read-tree", "--reset", "-u", "ours")
        style = f"merge.conflictStyle={self._settings.get('merge.conflictstyle', 'merge')}"
        # `git merge` uses this algorithm unless it is told otherwise.
        options = [f"--{option}" for option in ("histogram", *self._options)]
        done = run_git(scratch, "-c", style, "merge-recursive", *options, "base", "--", "ours", "theirs")
        if done.returncode not in (0, 1):
            raise CitewatchError("Git could not merge the page.", "Merge it yourself.")
        return Merged((scratch / "page").read_bytes(), clean=done.returncode == 0)

    def _owners_rule(self) -> str:
        """Ask the scratch repository about the real files, so that citewatch's own attribute is not seen."""
        question = [f"--git-dir={self._scratch / '.git'}", "--work-tree=."]
        if "core.attributesfile" in self._settings:
            question += ["-c", f"core.attributesFile={self._settings['core.attributesfile']}"]
        rule = git(Path(), *question, "check-attr", "-z", "merge", "--", self._path).split("\0")[2]
        if rule == "unspecified":
            rule = self._settings.get("merge.default", "text")
        return {"set": "text", "unset": "binary", "citewatch": "text"}.get(rule, rule)

    def _by_owners_driver(self, command: str, versions: Versions) -> Merged:
        """Run the driver that the user's own `git merge` would have run in this one's place."""
        values = {"%": "%", "L": self._marker_size, "P": shlex.quote(self._path)}
        values |= {"S": "base", "X": "ours", "Y": "theirs"}
        for letter, data in zip("OAB", versions, strict=True):
            (self._scratch / letter).write_bytes(data)
            values[letter] = shlex.quote((self._scratch / letter).as_posix())
        line = re.sub(r"%(.)", lambda found: values.get(found[1], found[0]), command)
        done = subprocess.run(["sh", "-c", line], env=self._environment, check=False)
        return Merged((self._scratch / "A").read_bytes(), clean=done.returncode == 0)


def _settings() -> dict[str, str]:
    listing = ask_git(Path(), "config", "-z", "--get-regexp", r"^(merge\.|core\.attributesfile)") or ""
    entries = (entry.partition("\n") for entry in listing.split("\0"))
    return {key: value for key, _, value in entries}
