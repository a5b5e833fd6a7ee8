"""Compare the files that changed in an agent's turn with what they were, by code alone.

A finding is new if its page did not have it when the turn began, nor after a pull or checkout since.
"""

import contextlib
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from vault_adapter.errors import UnreadableError
from vault_adapter.files.read import decode
from vault_adapter.markdown.own_marks import own_marks
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.parse import parse_page
from vault_adapter.sources.source_page import is_source_page, named_sources, own_citekey
from vault_audit.core.finding import Finding
from vault_workflows.agents import turn_start
from vault_workflows.agents.new_marks import NewMark, new_marks, without
from vault_workflows.audit.past import Contents, as_it_was
from vault_workflows.audit.pipeline import audit_snapshot, guarded_audit
from vault_workflows.reports.priorities import disputes_claim
from vault_workflows.state.agent_turns import NewFinding, Turn
from vault_workflows.workspace.workspace import Workspace

_LEADS_NOWHERE = ("source-missing", "range-outside-source", "code-moved", "symbol-missing")


class Marked(NamedTuple):
    marks: list[NewMark]
    unmarked: dict[str, Page]
    """The pages that have these marks, as they would be without them."""


class Changes:
    def __init__(
        self, ws: Workspace, turn: Turn, start: Contents, originals: Mapping[str, str | None]
    ) -> None:
        """`start` has the changed files as the turn found them, `originals` the pages as its edits did."""
        self._ws, self._turn, self._start, self._originals = ws, turn, start, originals

    @property
    def pages(self) -> list[str]:
        """The changed pages that are still there."""
        vault = self._ws.vault
        return sorted(path for path in self._start if path in vault.files and vault.is_page(path))

    @cached_property
    def moves_sources(self) -> bool:
        return _moves_sources(self._ws, self._start)

    @property
    def may_reach_others(self) -> bool:
        # In a plain vault, any note may be cited as a source.
        return self.moves_sources or (bool(self._start) and self._ws.vault.layout == "plain")

    def other_pages(self) -> list[str]:
        """Return the unchanged pages that rest on a changed file."""
        if not self.may_reach_others:
            return []
        from vault_workflows.agents.dependents import pages_resting_on

        with as_it_was(self._ws, self._start) as past:
            return sorted(pages_resting_on(self._ws, past, self._start, by_name=not self.moves_sources))

    @cached_property
    def marked(self) -> Marked:
        vault, pages = self._ws.vault, []
        for path in self.pages:
            if vault.mentions(path, "mine"):
                with contextlib.suppress(UnreadableError):
                    pages.append(vault.read_page(path))
        # A page keeps its marks when it is renamed.
        gone = [path for path in self._start if path not in vault.files and vault.is_page(path)]
        found = Marked([], {})
        for page in filter(own_marks, pages):
            texts = [state.get(path) for state in self._earlier_states for path in (page.path, *gone)]
            marks = new_marks(page, filter(None, (_parsed(self._ws, page.path, data) for data in texts)))
            if marks:
                found.unmarked[page.path] = without(self._ws, page, marks)
            for mark in marks:
                found.marks.append(NewMark(page.path, page.line_of(mark.span[0]), mark.extent))
        return found

    def new_findings(self, paths: Sequence[str], wanted: Callable[[Finding], bool]) -> list[NewFinding]:
        found = []
        for path in paths:
            if path in self.marked.unmarked:
                findings = _audit_text(self._ws, self.marked.unmarked[path])
            else:
                findings = _audit(self._ws, path)
            found += [NewFinding(path, finding) for finding in findings if wanted(finding)]
        if not found:
            return []
        old = self._old_ids({*filter(self._ws.vault.is_page, self._start), *(each.path for each in found)})
        new = []
        for each in found:
            old[each.finding.id] -= 1
            if old[each.finding.id] < 0:
                new.append(each)
        return new

    @cached_property
    def _earlier_states(self) -> list[Contents]:
        """Each state of the changed files whose faults are not the agent's."""
        vault, start = self._ws.vault, self._start
        if self._turn.copied:
            return [start, *turn_start.after_arrivals(vault, self._turn, start)]
        pages = list(filter(vault.is_page, start))
        before_edits = {}
        for path in pages:
            if text := self._originals.get(path):
                before_edits[path] = text.encode(errors="replace")
        return [start, {**start, **before_edits}, {**start, **turn_start.committed(vault, "HEAD", pages)}]

    def _old_ids(self, paths: Collection[str]) -> Counter[str]:
        earlier = {path: self._stored_ids(path) for path in paths}
        for state in self._earlier_states:
            for path, findings in self._findings_in(state, paths).items():
                earlier[path] |= Counter(finding.id for finding in findings)
        # An id does not name its page, so a fault that was moved to another page, or renamed with it, is old.
        return sum(earlier.values(), Counter[str]())

    def _findings_in(self, state: Contents, paths: Collection[str]) -> dict[str, Sequence[Finding]]:
        ws = self._ws
        moves_sources = self.moves_sources if state is self._start else _moves_sources(ws, state)
        if moves_sources or not set(paths) <= state.keys():
            with as_it_was(ws, state) as past:
                return {path: _audit(past, path) for path in paths if path in past.vault.files}
        # Opening the vault again would take longer than these audits.
        pages = filter(None, (_parsed(ws, path, state[path]) for path in paths))
        return {page.path: _audit_text(ws, page) for page in pages}

    def _stored_ids(self, path: str) -> Counter[str]:
        """Where the turn's start was missed, the last audit tells what is old."""
        if self._turn.copied:
            return Counter()
        vault, stored = self._ws.vault, self._ws.store.result(path)
        if stored is None:
            return Counter()
        # A running daemon may already have audited the agent's own edit.
        is_agents = path in self._originals or vault.files.changed_at(path) >= self._turn.began
        if is_agents and stored.basis.sha == vault.sha_of(path):
            return Counter()
        return Counter(finding.id for finding in stored.findings)


def is_worth_a_stop(finding: Finding) -> bool:
    if finding.severity == "warning":
        return finding.code in _LEADS_NOWHERE or disputes_claim(finding)
    return finding.severity == "error"


def _moves_sources(ws: Workspace, state: Contents) -> bool:
    """Say whether the change is to more than pages' own words: to a source, or to the way to one."""
    for path, data in state.items():
        if not ws.vault.is_page(path):
            if not ws.vault.is_system(path):
                return True
            continue
        now = None
        with contextlib.suppress(UnreadableError):
            now = ws.vault.read_page(path)
        if _leads(now) != _leads(_parsed(ws, path, data)):
            return True
    return False


def _leads(page: Page | None) -> tuple[object, ...]:
    """Return what a citation of this page would be followed to."""
    if page is None:
        return ()
    named = named_sources(page)
    if not (named.files or named.urls or own_citekey(page) or is_source_page(page)):
        return ()
    return named, own_citekey(page)


def _audit(ws: Workspace, path: str) -> Sequence[Finding]:
    return guarded_audit(ws, path, judged=False, recorded=False).findings


def _audit_text(ws: Workspace, page: Page) -> Sequence[Finding]:
    return audit_snapshot(ws, page, judged=False, recorded=False).findings


def _parsed(ws: Workspace, path: str, data: bytes | None) -> Page | None:
    with contextlib.suppress(UnreadableError):
        if data:
            return parse_page(path, decode(data, path)[0], style=ws.vault.link_style)
    return None
