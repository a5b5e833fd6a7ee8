"""Read the JSON that a coding agent gives its hook, whichever agent it is."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from citewatch.hook.agents import CLAUDE_CODE, CODEX, CURSOR, GEMINI, Agent, Json

_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add File|Update File|Move to): (.+?)\s*$", re.M)
_PATH_KEYS = ("file_path", "path", "target_file", "filePath")
# Cursor writes a Windows folder as `/c:/notes`.
_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:[/\\])")


@dataclass(frozen=True)
class Event:
    agent: Agent
    kind: Literal["start", "prompt", "edit", "stop", "subagent stop"]
    session: str
    folders: list[Path]
    """Where the agent works."""
    files: list[Path] = field(default_factory=list)
    """The Markdown files that an edit wrote."""
    data: Json = field(default_factory=dict)

    @property
    def is_injected(self) -> bool:
        """Whether a prompt is not a person's: a task's notification, say, or what a subagent is asked."""
        if self.data.get("agent_id"):
            return True
        source = self.data.get("source")
        if self.kind == "prompt":
            # Releases of Claude Code that give no `source` still wrap their own notices in this tag.
            is_notice = str(self.data.get("prompt")).startswith("<task-notification>")
            return is_notice or source not in (None, "user", "sdk")
        # A session also "starts" when it is compacted, in the middle of a turn.
        return source == "compact"

    @property
    def turn_label(self) -> str:
        return ascii(self.data.get("turn_id") or "").strip("'")

    def original_of(self, text: str) -> str | None:
        """Return what the edited file held before, given what it holds now, if the event tells."""
        given, response = _object(self.data.get("tool_input")), _object(self.data.get("tool_response"))
        if isinstance(original := response.get("originalFile"), str):
            return original
        text = text.replace("\r\n", "\n")
        if patch := _patch(self.data):
            added = {line[1:] for line in patch.splitlines() if line.startswith("+")}
            kept = {line[1:] for line in patch.splitlines() if line.startswith(("-", " "))}
            return "\n".join(line for line in text.split("\n") if line in kept or line not in added)
        edits = given["edits"] if isinstance(given.get("edits"), list) else [given]
        for edit in map(_object, reversed(edits)):
            old, new = edit.get("old_string"), edit.get("new_string")
            if not (isinstance(old, str) and isinstance(new, str)):
                return None
            text = text.replace(new, old, -1 if edit.get("replace_all") else 1) if new else text
        return text


def read_event(raw: bytes) -> Event | None:
    """Return None for an event that is of no concern. Raise ValueError if the input is not an event."""
    data = json.loads(raw)
    if not isinstance(data, dict) or not isinstance(name := data.get("hook_event_name"), str):
        raise ValueError("it has no hook_event_name")
    agent = _agent_of(data, name)
    session = str(data.get("conversation_id") or data.get("session_id") or "")
    roots = data["workspace_roots"] if isinstance(data.get("workspace_roots"), list) else []
    folders = [_path(each) for each in (data.get("cwd"), *roots) if each and isinstance(each, str)]
    folders = folders or [Path.cwd()]
    if name.lower() == "sessionstart":
        return Event(agent, "start", session, folders, data=data)
    if name == agent.prompt_event:
        return Event(agent, "prompt", session, folders, data=data)
    if name == agent.edit_event:
        files = [folders[0] / _path(each) for each in _files_named(data) if each.lower().endswith(".md")]
        return Event(agent, "edit", session, folders, files, data=data)
    if name in (agent.stop_event, "SubagentStop") and data.get("status") not in ("aborted", "error"):
        kind: Literal["stop", "subagent stop"] = "stop" if name == agent.stop_event else "subagent stop"
        return Event(agent, kind, session, folders, data=data)
    return None


def _agent_of(data: Json, name: str) -> Agent:
    if name[:1].islower():
        return CURSOR
    if name in (GEMINI.prompt_event, GEMINI.edit_event, GEMINI.stop_event):
        return GEMINI
    return CODEX if "turn_id" in data else CLAUDE_CODE


def _files_named(data: Json) -> list[str]:
    if patch := _patch(data):
        return _PATCHED_FILE.findall(patch)
    if re.search("read|grep|glob|search|list", str(data.get("tool_name")), re.I):
        return []
    given = _object(data.get("tool_input"))
    return [given[key] for key in _PATH_KEYS if isinstance(given.get(key), str)][:1]


def _patch(data: Json) -> str:
    given = data.get("tool_input")
    command = given.get("command") if isinstance(given, dict) else given
    text = "\n".join(map(str, command)) if isinstance(command, list) else command
    return text if isinstance(text, str) and _PATCHED_FILE.search(text) else ""


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _path(text: str) -> Path:
    return Path(_SLASH_BEFORE_DRIVE.sub("", text))
