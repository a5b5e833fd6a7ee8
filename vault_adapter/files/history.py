"""What a cited file held when a page's citation of it was committed."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from vault_adapter.errors import CitewatchError
from vault_adapter.files.git_process import ask_git, run_git

_VERSIONS_READ = 60


class PageHistory:
    def __init__(self, top: Path, page: Path) -> None:
        self.top = top
        self._page = page.relative_to(top).as_posix()
        self._read: dict[str, str | None] = {}

    def commit_of(self, words: str) -> str | None:
        """Return the commit since which the page has held these words, if they have been committed."""
        since = None
        for commit, text in self._versions:
            if words not in text:
                return since
            since = commit
        return since if len(self._versions) < _VERSIONS_READ else None

    def texts(self, wanted: Sequence[tuple[str, Path]]) -> list[str | None]:
        """Return each file as its commit has it, with bare line feeds."""
        names = [f"{commit}:{file.relative_to(self.top).as_posix()}" for commit, file in wanted]
        self._load([name for name in dict.fromkeys(names) if name not in self._read and "\n" not in name])
        return [self._read.get(name) for name in names]

    @cached_property
    def _versions(self) -> list[tuple[str, str]]:
        try:
            log = ask_git(self.top, "rev-list", f"-{_VERSIONS_READ}", "HEAD", "--", f":(literal){self._page}")
        except CitewatchError:
            return []
        commits = (log or "").split()
        texts = self.texts([(commit, self.top / self._page) for commit in commits])
        return [(commit, " ".join((text or "").split())) for commit, text in zip(commits, texts, strict=True)]

    def _load(self, names: Sequence[str]) -> None:
        if not names:
            return
        asked = b"".join(os.fsencode(name) + b"\n" for name in names)
        output, at = run_git(self.top, "cat-file", "--batch", stdin=asked).stdout, 0
        for name in names:
            end = output.find(b"\n", at)
            header = output[at:end].split()
            if end < 0:
                return
            at = end + 1
            self._read[name] = None
            if header[-1].isdigit():
                data = output[at : at + int(header[-1])]
                self._read[name] = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
                at += len(data) + 1
