"""Find the faults that a coding agent has added to a vault in its current turn.

A finding is new if the page did not have it when the turn began. Both texts are audited against today's
sources, by code alone, and nothing is stored that another command reads.
"""

import contextlib
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from vault_adapter.errors import CitewatchError, UnreadableError
from vault_adapter.files import git
from vault_adapter.files.read import PAGE_LIMIT, decode, read_bytes
from vault_adapter.markdown.parse import parse_page
from vault_audit.core.finding import Finding
from vault_workflows.state.agent_turns import AgentTurns, Turn
from vault_workflows.workspace.workspace import Workspace


class NewFinding(NamedTuple):
    path: str
    finding: Finding


class AgentSession:
    """One agent's conversation, in one vault."""

    def __init__(
        self, ws: Workspace, turns: AgentTurns, name: str, clock: Callable[[], float] = time.time
    ) -> None:
        self._ws, self._turns, self._name, self._clock = ws, turns, name, clock

    def begin_turn(self) -> None:
        with self._turns.database.transaction():
            self._turns.begin(self._name, Turn(self._copy_pages(), copied=True))

    def after_edit(self, originals: Mapping[str, str | None]) -> list[NewFinding]:
        """Return the new errors and warnings on these pages that the agent has not yet been told of.

        `originals` has each page's text before the edit, where the agent's tool gave it.
        """
        turn, found = self._turn(), []
        for path in filter(self._ws.vault.is_page, originals):
            self._turns.note_edit(self._name, path, originals[path])
            new = self._new(turn, [path], ("error", "warning"))
            told = self._turns.tell(self._name, path, [each.finding.id for each in new])
            found += [each for each in new if each.finding.id not in told]
        return found

    def at_stop(self, *, sent_back: bool, ends_turn: bool = True) -> list[NewFinding]:
        """Return the new errors to send the agent back for. That happens once in a turn at most."""
        turn, found = self._turn(), []
        if not (sent_back or turn.sent_back):
            found = self._new(turn, self._changed(turn), ("error",))
            # What a pull or a checkout brought is not the agent's writing.
            root = self._ws.vault.root
            written = {path for path in {each.path for each in found} if not git.came_from_git(root, path)}
            found = [each for each in found if each.path in written]
        if found:
            self._turns.send_back(self._name)
        elif ends_turn:
            self.begin_turn()
        return found

    def _turn(self) -> Turn:
        with self._turns.database.transaction():
            return self._turns.turn(self._name) or self._turns.begin(self._name, Turn(self._clock(), False))

    def _copy_pages(self) -> float:
        vault = self._ws.vault

        def read(path: str) -> bytes | None:
            with contextlib.suppress(UnreadableError):
                return read_bytes(vault.file(path), PAGE_LIMIT)
            return None

        # The time is taken under the lock, so that copies are in the order of their times.
        with self._turns.database.transaction():
            now = self._clock()
            self._turns.copy({path: vault.files.signature(path) for path in vault.pages()}, read, now)
        return now

    def _changed(self, turn: Turn) -> list[str]:
        if turn.copied:
            self._copy_pages()
            return self._turns.changed_since(turn.began)
        vault = self._ws.vault
        changed = {path for path in vault.pages() if vault.files.changed_at(path) >= turn.began}
        changed.update(self._turns.originals(self._name))
        changed.update(
            path
            for path, basis in self._ws.store.bases().items()
            if basis.signature != vault.files.signature(path)
        )
        with contextlib.suppress(CitewatchError):
            if git.base_of(vault.root, "HEAD"):
                changed.update(git.changed_since(vault.root))
        return sorted(filter(vault.is_page, changed))

    def _new(self, turn: Turn, paths: Sequence[str], severities: Sequence[str]) -> list[NewFinding]:
        from vault_workflows.audit.pipeline import guarded_audit

        files = self._ws.vault.files
        found = [
            NewFinding(path, finding)
            for path in paths
            if path in files
            for finding in guarded_audit(self._ws, path, judged=False, recorded=False).findings
            if finding.severity in severities
        ]
        # An id does not name its page, so a fault that was moved to another page, or renamed with it, is old.
        old: Counter[str] = Counter()
        for path in paths if found else ():
            old += self._earlier_ids(turn, path)
        new = []
        for each in found:
            old[each.finding.id] -= 1
            if old[each.finding.id] < 0:
                new.append(each)
        return new

    def _earlier_ids(self, turn: Turn, path: str) -> Counter[str]:
        from vault_workflows.audit.pipeline import audit_snapshot

        ids: Counter[str] = Counter()
        for text in self._earlier_texts(turn, path):
            page = parse_page(path, text, style=self._ws.vault.link_style)
            ids |= Counter(
                finding.id
                for finding in audit_snapshot(self._ws, page, judged=False, recorded=False).findings
            )
        if not turn.copied and (stored := self._ws.store.result(path)):
            # A running daemon may already have audited the agent's own edit.
            current = stored.basis.sha == self._ws.vault.sha_of(path)
            edited = path in self._turns.originals(self._name)
            if not current or (not edited and self._ws.vault.files.changed_at(path) < turn.began):
                ids |= Counter(finding.id for finding in stored.findings)
        return ids

    def _earlier_texts(self, turn: Turn, path: str) -> Iterator[str]:
        """Yield the page as the turn found it. If that was not seen, yield each known earlier text."""
        copies = [self._turns.page_at(path, turn.began)]
        if not turn.copied:
            if original := self._turns.originals(self._name).get(path):
                yield original
            copies.append(git.committed_bytes(self._ws.vault.root, path))
        for data in filter(None, copies):
            with contextlib.suppress(UnreadableError):
                yield decode(data, path)[0]
