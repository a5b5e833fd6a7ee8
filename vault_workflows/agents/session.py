"""Follow one agent's turns in one vault, and decide what it is told, and when.

The audit is imported only once there is something to audit, since loading it takes longer than running it.
"""

import hashlib
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from vault_adapter.files import git
from vault_adapter.files.git_arrivals import tips
from vault_adapter.vault.silenced import signatures
from vault_workflows.agents import turn_start
from vault_workflows.agents.new_marks import NewMark
from vault_workflows.audit.past import Contents
from vault_workflows.state.agent_turns import KEPT_FOR, AgentTurns, NewFinding, Turn
from vault_workflows.workspace.workspace import Workspace

MOST_SENT_BACK = 3
"""How often in one turn an agent is sent back, each time for findings that it has not been sent back for."""
_FACT_CHECK = "fact check"
"""It is noted like the id of a finding."""


class AtStop(NamedTuple):
    found: list[NewFinding]
    send_back: bool
    """False once the agent has been sent back too often. Then the findings are for the person."""
    marks: list[NewMark]
    """Those that were added in this turn. They are for the person."""
    silenced: list[NewFinding]
    """The new findings that were dismissed, accepted or turned off in this turn. They are for the person."""
    to_fact_check: list[str]
    """The changed pages for which the agent is to be sent to its fact checker. That is once in a turn."""


class AgentSession:
    def __init__(
        self, ws: Workspace, turns: AgentTurns, name: str, clock: Callable[[], float] = time.time
    ) -> None:
        self._ws, self._turns, self._name, self._clock = ws, turns, name, clock

    def on_start(self, *, within_turn: bool) -> None:
        """Note the files as a session starts. The agent does nothing before its first prompt."""
        if not within_turn or self._turns.turn(self._name) is None:
            self._begin_turn("")

    def on_prompt(self, *, injected: bool, label: str) -> None:
        """Begin a turn, unless the prompt came within one. `label` is the agent's name for the turn."""
        turn = self._turns.turn(self._name)
        if turn is None or not (injected or (label and label == turn.label)):
            # No stop comes after an interruption, so that turn's changes are checked with this one's.
            if turn and turn.at_work and self._clock() - turn.began < KEPT_FOR:
                self._turns.carry_on(self._name, label)
            else:
                self._begin_turn(label)
        self._turns.set_to_work(self._name)

    def after_edit(self, originals: Mapping[str, str | None]) -> list[NewFinding]:
        """Return the new errors and warnings on these pages that the agent has not yet been told of.

        `originals` has each page's text before the edit, where the agent's tool gave it.
        """
        turn, found = self._turn(), []
        for path in filter(self._ws.vault.is_page, originals):
            from vault_workflows.agents.changes import Changes, is_worth_a_stop

            self._turns.note_edit(self._name, path, originals[path])
            basis = self._basis(path)
            start = {path: self._turns.file_at(path, turn.began)}
            changes = Changes(self._ws, turn, start, self._turns.originals(self._name))
            new = changes.new_findings(changes.pages, lambda finding: finding.severity != "info")
            if turn.copied and not changes.may_reach_others and not changes.marked.marks:
                grave = [each.finding for each in new if is_worth_a_stop(each.finding)]
                self._turns.keep_findings(self._name, path, basis, grave)
            told = self._turns.tell(self._name, path, [each.finding.id for each in new])
            found += [each for each in new if each.finding.id not in told]
        return found

    def at_stop(self, *, ends_turn: bool = True, heard_edits: bool = True) -> AtStop:
        """Return the new errors, and the new warnings on claims, that the agent has not been stopped for.

        With `heard_edits`, a warning that was told after its edit is not told again.
        """
        turn = self._turn()
        start = dict(self._start_of(turn))
        rules = {path: start.pop(path) for path in turn_start.RULE_FILES if path in start}
        marks: list[NewMark] = []
        silenced: list[NewFinding] = []
        found = None if rules else self._known_from_edits(start)
        if found is None:
            from vault_workflows.agents.changes import Changes, is_worth_a_stop
            from vault_workflows.agents.new_silence import now_silenced, without_new_silence

            with without_new_silence(self._ws, rules) as ws:
                changes = Changes(ws, turn, start, self._turns.originals(self._name))
                found = changes.new_findings([*changes.pages, *changes.other_pages()], is_worth_a_stop)
                marks = changes.marked.marks
            if rules:
                silenced = now_silenced(self._ws, found)
        found = self._untold(found, {mark.path for mark in marks}, silenced, heard_edits)
        send_back = bool(found) and turn.sent_back < MOST_SENT_BACK
        # Code's findings are mended first, so that the fact checker reads the pages as they will stay.
        to_check = self._to_fact_check(start) if ends_turn and not found else []
        if ends_turn and not send_back and not to_check:
            self._begin_turn(turn.label)
        return AtStop(found, send_back, marks, silenced, to_check)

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

    def _known_from_edits(self, start: Contents) -> list[NewFinding] | None:
        """Return the new findings, if the audits after the agent's edits have settled them all."""
        found = []
        for path in start:
            kept = self._turns.kept_findings(self._name, path, self._basis(path))
            if kept is None:
                return None
            found += [NewFinding(path, finding) for finding in kept]
        # A fault that is new to its page may have been moved there from another.
        if found and len(start) > 1:
            return None
        return found

    def _basis(self, path: str) -> str:
        """Name what a page's findings depend on, while only the edited pages have changed."""
        vault = self._ws.vault
        parts = (vault.files.signature(path), signatures(vault), vault.conventions, self._ws.settings)
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    def _untold(
        self, found: list[NewFinding], marked: set[str], silenced: list[NewFinding], heard_edits: bool
    ) -> list[NewFinding]:
        """Return those of the findings that are due now, and note that they have been told."""
        root = self._ws.vault.root
        restored = {path for path in {each.path for each in found} if git.is_staged_from_history(root, path)}
        heard = self._turns.told(self._name) if heard_edits else set()
        # An agent that has answered a warning with a mark or a dismissal hears that this did not clear it.
        heard -= {each.finding.id for each in found if each.path in marked or each in silenced}
        due = []
        for each in found:
            is_news = each.finding.severity == "error" or each.finding.id not in heard
            if is_news and each.path not in restored:
                due.append(each)
        known = self._turns.send_back(self._name, [each.finding.id for each in due])
        return [each for each in due if each.finding.id not in known]

    def _begin_turn(self, label: str) -> None:
        commits = tips(self._ws.vault.root)
        with self._turns.database.transaction():
            began = turn_start.copy_files(self._ws.vault, self._turns, self._clock)
            self._turns.begin(self._name, Turn(began, copied=True, label=label, tips=commits))

    def _turn(self) -> Turn:
        with self._turns.database.transaction():
            turn = self._turns.turn(self._name)
            return turn or self._turns.begin(self._name, Turn(self._clock(), copied=False, at_work=True))

    def _start_of(self, turn: Turn) -> Contents:
        """Return the files that have changed in the turn, with what they held before, as far as is known."""
        vault = self._ws.vault
        if turn.copied:
            turn_start.copy_files(vault, self._turns, self._clock)
            return turn_start.as_copied(vault, self._turns, turn)
        rule_files = list(filter(vault.files.signature, turn_start.RULE_FILES))
        changed = {
            path for path in (*vault.pages(), *rule_files) if vault.files.changed_at(path) >= turn.began
        }
        changed.update(self._turns.originals(self._name))
        for path, basis in self._ws.store.bases().items():
            if basis.signature != vault.files.signature(path):
                changed.add(path)
        start = {**dict.fromkeys(changed), **turn_start.last_committed(vault)}
        if changed_rules := [path for path in rule_files if path in changed]:
            start |= turn_start.committed(vault, "HEAD", changed_rules)
        # An earlier turn's copy is nearer to this one's start than the last commit is.
        return {path: self._turns.file_at(path, turn.began) or data for path, data in start.items()}
