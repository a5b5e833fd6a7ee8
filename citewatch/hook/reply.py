"""Answer one event from a coding agent. The audit is imported only if the event is in a vault."""

import contextlib
import hashlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from citewatch.hook.agents import Json
from citewatch.hook.events import Event
from vault_adapter.errors import UnreadableError
from vault_adapter.files.git import repository_root
from vault_adapter.files.listing import path_on_disk
from vault_adapter.files.read import read_text
from vault_adapter.vault.discovery import root_above, vaults_below
from vault_workflows.state.paths import state_path

if TYPE_CHECKING:
    from vault_audit.core.finding import Finding
    from vault_workflows.agents.new_marks import NewMark
    from vault_workflows.agents.session import AgentSession

_NOTES_KEPT_FOR = 7 * 24 * 3600
_LARGE_VAULT = 500


def reply_to(event: Event, vault: Path | None = None) -> Json | None:
    """Return what to print, or None if there is nothing to say. `vault` replaces the search for one."""
    found: list[tuple[str, Finding]] = []
    marks: list[NewMark] = []
    silenced: list[tuple[str, Finding]] = []
    to_check: list[str] = []
    send_back = False
    for root, files in _vaults(event, vault).items():
        with _session(root, event.session) as session:
            if event.kind == "start":
                session.on_start(within_turn=event.is_injected)
                continue
            if event.kind == "prompt":
                session.on_prompt(injected=event.is_injected, label=event.turn_label)
                continue
            if event.kind == "edit":
                originals = {file.relative_to(root).as_posix(): _original(event, file) for file in files}
                new = session.after_edit(originals)
            else:
                at_stop = session.at_stop(
                    ends_turn=event.kind == "stop", heard_edits=event.agent.hears_context
                )
                new, send_back = at_stop.found, send_back or at_stop.send_back
                to_check += [_as_the_agent_sees(root / path, event) for path in at_stop.to_fact_check]
                silenced += [(_as_the_agent_sees(root / path, event), one) for path, one in at_stop.silenced]
                marks += [
                    one._replace(path=_as_the_agent_sees(root / one.path, event)) for one in at_stop.marks
                ]
        found += [(_as_the_agent_sees(root / path, event), finding) for path, finding in new]
    if not (found or marks or silenced or to_check):
        return None
    from citewatch.hook import wording

    if event.kind == "edit":
        return event.agent.add_context(wording.after_edit(found))
    reply: Json = {}
    for_the_person = []
    if send_back:
        reply = event.agent.send_back(
            wording.at_stop(found, has_new_marks=bool(marks), has_silenced=bool(silenced))
        )
    elif to_check:
        reply = event.agent.send_back(wording.fact_check(to_check))
    if found and not send_back:
        for_the_person.append(wording.at_stop(found))
    if marks:
        for_the_person.append(wording.new_marks(marks))
    if silenced:
        for_the_person.append(wording.silenced(silenced))
    if for_the_person:
        reply |= event.agent.tell_person("\n\n".join(for_the_person)) or {}
    return reply or None


def _vaults(event: Event, given: Path | None) -> dict[Path, list[Path]]:
    """Find the vaults that an event bears on, each with the files that were edited in it."""
    vaults: dict[Path, list[Path]] = {}
    for file in event.files:
        file = path_on_disk(file)
        root = given or root_above(file.parent)
        if root and file.is_relative_to(root):
            vaults.setdefault(root, []).append(file)
    # An agent may work far from its vault. So the vaults that it has edited are noted, for its later events.
    note = state_path() / "agent-sessions" / hashlib.sha256(ascii(event.session).encode()).hexdigest()[:24]
    noted = [Path(line) for line in note.read_text("utf-8").splitlines()] if note.exists() else []
    if event.kind == "edit":
        _add_to_note(note, [root for root in vaults if root not in noted])
        return vaults
    if given:
        return {given: []}
    around = [root for folder in event.folders for root in _vaults_at(path_on_disk(folder))]
    return {root: [] for root in (*around, *noted) if root.is_dir()}


def _vaults_at(folder: Path) -> list[Path]:
    if root := root_above(folder):
        return [root]
    # Outside a project, the vaults below may be ones that only their owner edits.
    if repository_root(folder) not in (None, Path.home()):
        return vaults_below(folder)
    return []


def _add_to_note(note: Path, roots: list[Path]) -> None:
    if not roots:
        return
    state_path().mkdir(mode=0o700, parents=True, exist_ok=True)
    note.parent.mkdir(exist_ok=True)
    for old in note.parent.iterdir():
        with contextlib.suppress(OSError):
            if old.stat().st_mtime < time.time() - _NOTES_KEPT_FOR:
                old.unlink()
    with note.open("a", encoding="utf-8") as stream:
        stream.write("".join(f"{root}\n" for root in roots))


@contextlib.contextmanager
def _session(root: Path, name: str) -> Iterator["AgentSession"]:
    from vault_workflows.agents.session import AgentSession
    from vault_workflows.state.agent_turns import AgentTurns
    from vault_workflows.workspace.workspace import open_workspace

    with (
        contextlib.closing(open_workspace(root, "none", write=False)) as ws,
        contextlib.closing(AgentTurns(ws.state_dir)) as turns,
    ):
        ws.may_search = len(ws.vault.files) < _LARGE_VAULT
        yield AgentSession(ws, turns, ascii(name))


def _original(event: Event, file: Path) -> str | None:
    try:
        return event.original_of(read_text(file))
    except UnreadableError:
        return None


def _as_the_agent_sees(file: Path, event: Event) -> str:
    folder = path_on_disk(event.folders[0])
    return (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()
