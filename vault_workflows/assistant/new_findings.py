"""Find the faults that a coding agent has added to a vault in its current turn.

A finding is new if the page did not have it when the turn began, nor after a pull or checkout since. The
audits are by code alone, and store nothing that another command reads.
"""

import contextlib
import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from vault_adapter.errors import UnreadableError
from vault_adapter.files import git
from vault_adapter.files.git_arrivals import tips
from vault_adapter.files.read import decode
from vault_adapter.markdown.own_marks import own_marks
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.parse import parse_page
from vault_adapter.sources.source_page import is_source_page, named_sources, own_citekey
from vault_audit.core.finding import Finding
from vault_workflows.assistant import turn_start
from vault_workflows.assistant.new_marks import NewMark, new_marks, without
from vault_workflows.audit.past import Contents, as_it_was
from vault_workflows.state.agent_turns import AgentTurns, Turn
from vault_workflows.workspace.workspace import Workspace

MOST_SENT_BACK = 3
"""How often in one turn an agent is sent back, each time for findings that it has not been sent back for."""
_FACT_CHECK = "fact check"
"""It is noted like the id of a finding."""


class NewFinding(NamedTuple):
    path: str
    finding: Finding


class AtStop(NamedTuple):
    found: list[NewFinding]
    send_back: bool
    """False once the agent has been sent back too often. Then the findings are for the person."""
    marks: list[NewMark]
    """Those that were added in this turn. They are for the person."""
    to_fact_check: list[str]
    """The changed pages for which the agent is to be sent to its fact checker. That is once in a turn."""


class AgentSession:
    """One agent's conversation, in one vault."""

    def __init__(
        self, ws: Workspace, turns: AgentTurns, name: str, clock: Callable[[], float] = time.time
    ) -> None:
        self._ws, self._turns, self._name, self._clock = ws, turns, name, clock

    def on_prompt(self, *, injected: bool, label: str) -> None:
        """Begin a turn, unless the prompt came within one. `label` is the agent's name for the turn."""
        turn = self._turns.turn(self._name)
        if turn is None or not (injected or (label and label == turn.label)):
            self._begin_turn(label)

    def after_edit(self, originals: Mapping[str, str | None]) -> list[NewFinding]:
        """Return the new errors and warnings on these pages that the agent has not yet been told of.

        `originals` has each page's text before the edit, where the agent's tool gave it.
        """
        turn, found = self._turn(), []
        for path in filter(self._ws.vault.is_page, originals):
            self._turns.note_edit(self._name, path, originals[path])
            start = {path: self._turns.file_at(path, turn.began)}
            unmarked, _ = self._without_new_marks(turn, start)
            new = self._findings([path], lambda finding: finding.severity != "info", unmarked)
            if new:
                new = self._without_old(new, turn, start, self._earlier_states(turn, start))
            told = self._turns.tell(self._name, path, [each.finding.id for each in new])
            found += [each for each in new if each.finding.id not in told]
        return found

    def at_stop(self, *, ends_turn: bool = True, heard_edits: bool = True) -> AtStop:
        """Return the new errors, and the new warnings on claims, that the agent has not been stopped for.

        With `heard_edits`, a warning that was told after its edit is not told again.
        """
        turn = self._turn()
        start = self._start_of(turn)
        unmarked, marks = self._without_new_marks(turn, start)
        found = self._findings(self._pages_to_check(start), _is_worth_a_stop, unmarked)
        if found:
            found = self._without_old(found, turn, start, self._earlier_states(turn, start))
            root = self._ws.vault.root
            restored = {
                path for path in {each.path for each in found} if git.is_staged_from_history(root, path)
            }
            heard = self._turns.told(self._name) if heard_edits else set()
            found = [each for each in found if each.path not in restored]
            # An agent that has answered a warning with a mark hears that this did not clear it.
            heard -= {each.finding.id for each in found if each.path in unmarked}
            found = [
                each for each in found if each.finding.severity == "error" or each.finding.id not in heard
            ]
            known = self._turns.send_back(self._name, [each.finding.id for each in found])
            found = [each for each in found if each.finding.id not in known]
        send_back = bool(found) and turn.sent_back < MOST_SENT_BACK
        # Code's findings are mended first, so that the fact checker reads the pages as they will stay.
        to_check = self._to_fact_check(start) if ends_turn and not found else []
        if ends_turn and not send_back and not to_check:
            self._begin_turn(turn.label)
        return AtStop(found, send_back, marks, to_check)

    def _to_fact_check(self, start: Contents) -> list[str]:
        if not self._ws.settings.mcp.fact_check_at_stop:
            return []
        from vault_workflows.assistant.open_claims import has_waiting_claims

        vault = self._ws.vault
        pages = [path for path in sorted(start) if path in vault.files and vault.is_page(path)]
        pages = [
            path
            for path in pages
            if has_waiting_claims(self._ws, path) and not git.came_from_git(vault.root, path)
        ]
        if pages and _FACT_CHECK not in self._turns.send_back(self._name, [_FACT_CHECK]):
            return pages
        return []

    def _begin_turn(self, label: str) -> None:
        commits = tips(self._ws.vault.root)
        with self._turns.database.transaction():
            began = turn_start.copy_files(self._ws.vault, self._turns, self._clock)
            self._turns.begin(self._name, Turn(began, copied=True, label=label, tips=commits))

    def _turn(self) -> Turn:
        with self._turns.database.transaction():
            turn = self._turns.turn(self._name)
            return turn or self._turns.begin(self._name, Turn(self._clock(), copied=False))

    def _start_of(self, turn: Turn) -> Contents:
        """Return the files that have changed in the turn, with what they held before, as far as is known."""
        vault = self._ws.vault
        if turn.copied:
            turn_start.copy_files(vault, self._turns, self._clock)
            return turn_start.as_copied(vault, self._turns, turn)
        changed = {path for path in vault.pages() if vault.files.changed_at(path) >= turn.began}
        changed.update(self._turns.originals(self._name))
        for path, basis in self._ws.store.bases().items():
            if basis.signature != vault.files.signature(path):
                changed.add(path)
        copies = {path: self._turns.file_at(path, turn.began) for path in changed}
        return {**copies, **turn_start.last_committed(vault)}

    def _earlier_states(self, turn: Turn, start: Contents) -> list[Contents]:
        """List each state of the changed files whose faults are not the agent's."""
        if turn.copied:
            return [start, *turn_start.after_arrivals(self._ws.vault, turn, start)]
        pages = list(filter(self._ws.vault.is_page, start))
        originals = self._turns.originals(self._name)
        told_by_edits = {
            path: text.encode(errors="replace") for path in pages if (text := originals.get(path))
        }
        copies = {path: self._turns.file_at(path, turn.began) for path in pages}
        committed = turn_start.committed(self._ws.vault, "HEAD", pages)
        return [{**start, **copies}, {**start, **told_by_edits}, {**start, **committed}]

    def _pages_to_check(self, start: Contents) -> list[str]:
        vault = self._ws.vault
        pages = {path for path in start if path in vault.files and vault.is_page(path)}
        sources_moved = self._moves_sources(start)
        # In a plain vault, any note may be cited as a source.
        if sources_moved or (start and vault.layout == "plain"):
            from vault_workflows.assistant.dependents import pages_resting_on

            with as_it_was(self._ws, start) as past:
                pages |= pages_resting_on(self._ws, past, start, by_name=not sources_moved)
        return sorted(pages)

    def _moves_sources(self, state: Contents) -> bool:
        """Say whether the change is to more than pages' own words: to a source, or to the way to one."""
        vault = self._ws.vault
        for path, data in state.items():
            if not vault.is_page(path):
                if not vault.is_system(path):
                    return True
                continue
            now = None
            with contextlib.suppress(UnreadableError):
                now = vault.read_page(path)
            if _leads(now) != _leads(_parsed(self._ws, path, data)):
                return True
        return False

    def _without_new_marks(self, turn: Turn, start: Contents) -> tuple[dict[str, Page], list[NewMark]]:
        """Return the changed pages that have new marks, as they would be without those, and the marks."""
        vault, pages = self._ws.vault, []
        for path in start:
            if path in vault.files and vault.is_page(path) and vault.mentions(path, "mine"):
                with contextlib.suppress(UnreadableError):
                    pages.append(vault.read_page(path))
        pages = [page for page in pages if own_marks(page)]
        states = self._earlier_states(turn, start) if pages else []
        # A page keeps its marks when it is renamed.
        gone = [path for path in start if path not in vault.files and vault.is_page(path)]
        unmarked, added = {}, []
        for page in pages:
            texts = [state.get(path) for state in states for path in (page.path, *gone)]
            marks = new_marks(page, filter(None, (_parsed(self._ws, page.path, data) for data in texts)))
            if marks:
                unmarked[page.path] = without(self._ws, page, marks)
                added += [NewMark(page.path, page.line_of(mark.span[0]), mark.extent) for mark in marks]
        return unmarked, added

    def _findings(
        self, paths: Sequence[str], wanted: Callable[[Finding], bool], unmarked: Mapping[str, Page]
    ) -> list[NewFinding]:
        from vault_workflows.audit.pipeline import audit_snapshot

        found = []
        for path in paths:
            findings: Sequence[Finding] = ()
            if path in unmarked:
                findings = audit_snapshot(self._ws, unmarked[path], judged=False, recorded=False).findings
            elif path in self._ws.vault.files:
                findings = _audit(self._ws, path)
            found += [NewFinding(path, each) for each in findings if wanted(each)]
        return found

    def _without_old(
        self, found: list[NewFinding], turn: Turn, start: Contents, states: Sequence[Contents]
    ) -> list[NewFinding]:
        paths = {*filter(self._ws.vault.is_page, start), *(each.path for each in found)}
        earlier = {path: self._stored_ids(turn, path) for path in paths}
        for state in states:
            for path, ids in self._ids_in(state, paths).items():
                earlier[path] |= ids
        # An id does not name its page, so a fault that was moved to another page, or renamed with it, is old.
        old = sum(earlier.values(), Counter[str]())
        new = []
        for each in found:
            old[each.finding.id] -= 1
            if old[each.finding.id] < 0:
                new.append(each)
        return new

    def _ids_in(self, state: Contents, paths: Collection[str]) -> dict[str, Counter[str]]:
        from vault_workflows.audit.pipeline import audit_snapshot

        ws, findings = self._ws, {}
        if self._moves_sources(state) or not set(paths) <= state.keys():
            with as_it_was(ws, state) as past:
                findings = {path: _audit(past, path) for path in paths if path in past.vault.files}
        else:
            # Opening the vault again would take longer than these audits.
            for path in paths:
                if page := _parsed(ws, path, state[path]):
                    findings[path] = audit_snapshot(ws, page, judged=False, recorded=False).findings
        return {path: Counter(finding.id for finding in found) for path, found in findings.items()}

    def _stored_ids(self, turn: Turn, path: str) -> Counter[str]:
        """Where the turn's start was missed, the last audit tells what is old."""
        stored = None if turn.copied else self._ws.store.result(path)
        if stored is None:
            return Counter()
        # A running daemon may already have audited the agent's own edit.
        if stored.basis.sha == self._ws.vault.sha_of(path):
            edited = path in self._turns.originals(self._name)
            if edited or self._ws.vault.files.changed_at(path) >= turn.began:
                return Counter()
        return Counter(finding.id for finding in stored.findings)


def _audit(ws: Workspace, path: str) -> Sequence[Finding]:
    from vault_workflows.audit.pipeline import guarded_audit

    return guarded_audit(ws, path, judged=False, recorded=False).findings


def _is_worth_a_stop(finding: Finding) -> bool:
    from vault_workflows.reports.priorities import disputes_claim

    if finding.severity == "warning":
        return finding.code == "source-missing" or disputes_claim(finding)
    return finding.severity == "error"


def _parsed(ws: Workspace, path: str, data: bytes | None) -> Page | None:
    with contextlib.suppress(UnreadableError):
        if data:
            return parse_page(path, decode(data, path)[0], style=ws.vault.link_style)
    return None


def _leads(page: Page | None) -> tuple[object, ...]:
    """Return what a citation of this page would be followed to."""
    if page is None:
        return ()
    named = named_sources(page)
    if not (named.files or named.urls or own_citekey(page) or is_source_page(page)):
        return ()
    return named, own_citekey(page)
