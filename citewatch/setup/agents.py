"""Add citewatch's hooks, MCP server and subagent to a coding agent's settings in the vault.

These files are often committed and shared, so they name the program as `citewatch` and hold no path.
"""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from citewatch.hook import agents
from citewatch.hook.agents import Agent, Json
from citewatch.setup import fact_checker
from citewatch.setup.fact_checker import FactChecker
from citewatch.setup.settings_file import OUR_NAME, SettingsFile, save_all
from vault_adapter.errors import CitewatchError

_EXIT = r"(?:;| \|\|) exit 0"
_OUR_COMMAND = re.compile(rf"""(?:"[^"]*|[^\s"]*)\bcitewatch(?:\.exe)?"? hook\b[^;|&]*(?:{_EXIT})?""")
_SERVER_KEYS = {"command", "args", "env", "env_vars", "cwd", "enabled", "required"}
_SERVER_KEYS |= {"startup_timeout_sec", "tool_timeout_sec", "enabled_tools", "disabled_tools", "tools"}
_TIMEOUT = 60


@dataclass(frozen=True)
class AgentSetup:
    agent: Agent
    hooks_file: str
    servers_file: str
    instructions: str
    next_step: str
    fact_checker: FactChecker
    # Cursor appends its event to the line as a here-document, so nothing may follow the program's words.
    # It runs Claude Code's hooks too.
    command: str = "citewatch hook"
    windows_key: str = ""
    """The key of a command for Windows alone. PowerShell 5 cannot parse `||`."""
    timeout: int = _TIMEOUT
    servers_key: str = "mcpServers"
    server_arguments: tuple[str, ...] = ("mcp",)
    flat: bool = False
    """Each event lists its commands directly, and not in groups that share a matcher."""

    def install(self, root: Path) -> list[str]:
        hooks, servers = self._open(root)
        said = []
        if self.flat:
            hooks.data.setdefault("version", 1)
        for event, entry in self.hooks().items():
            entries = hooks.table("hooks").setdefault(event, [])
            if not isinstance(entries, list):
                raise hooks.refusal(f"has a `{event}` that is not a list")
            if not _our_commands(entries):
                entries += entry
                said = [f"Added the hooks to {hooks.name}."]
            for command in _our_commands(entries):
                command.update(self._brought_up_to_date(command))
        if hooks.is_changed and not said:
            said.append(f"Updated the hooks in {hooks.name}.")
        if OUR_NAME not in servers.table(self.servers_key):
            servers.table(self.servers_key)[OUR_NAME] = self.server()
            said.append(f"Added the MCP server to {servers.name}.")
        save_all([hooks, servers], self._theirs)
        said += self.fact_checker.install(root)
        if said and not shutil.which("citewatch"):
            said.append(f"`citewatch` is not on the PATH. Add it, or {self.agent.title} will check nothing.")
        return [*said, self.next_step] if said else []

    def remove(self, root: Path) -> list[str]:
        hooks, servers = self._open(root)
        said = []
        events = hooks.table("hooks") if "hooks" in hooks.data else {}
        for event, entries in list(events.items()):
            if isinstance(entries, list) and (others := _without_ours(entries)) != entries:
                said = [f"Removed the hooks from {hooks.name}."]
                events[event] = others
                if not others:
                    del events[event]
        if said and not events:
            del hooks.data["hooks"]
            if self.flat and hooks.data == {"version": 1}:
                hooks.data.clear()
        if self.servers_key in servers.data and OUR_NAME in servers.table(self.servers_key):
            del servers.table(self.servers_key)[OUR_NAME]
            if not servers.table(self.servers_key):
                del servers.data[self.servers_key]
            said.append(f"Removed the MCP server from {servers.name}.")
        save_all([hooks, servers], self._theirs)
        return said + self.fact_checker.remove(root)

    def preview(self, root: Path) -> str:
        import tomlkit

        files: dict[str, Json] = {self.hooks_file: {"version": 1} if self.flat else {}}
        files[self.hooks_file]["hooks"] = self.hooks()
        files.setdefault(self.servers_file, {})[self.servers_key] = {"citewatch": self.server()}
        texts = {
            name: tomlkit.dumps(data) if name.endswith(".toml") else json.dumps(data, indent=2)
            for name, data in files.items()
        }
        texts[self.fact_checker.file] = self.fact_checker.text.rstrip()
        return "\n\n".join(f"# In {name}:\n{text}" for name, text in texts.items())

    def is_installed(self, root: Path) -> bool:
        return bool(self._installed_commands(root)) and not self.is_outdated(root)

    def is_outdated(self, root: Path) -> bool:
        """Say whether the vault has a hook of citewatch's in a form that the agent may fail to run."""
        return any(each | self._brought_up_to_date(each) != each for each in self._installed_commands(root))

    def is_in_use(self, root: Path) -> bool:
        """Say whether the vault has this agent's settings folder, or its file of instructions."""
        return (root / self.hooks_file).parent.is_dir() or (root / self.instructions).exists()

    def hooks(self) -> dict[str, list[Json]]:
        agent = self.agent
        command: Json = {"command": self.command, "timeout": self.timeout}
        command |= self._brought_up_to_date(command)
        entry = command if self.flat else {"hooks": [{"type": "command", **command}]}
        return {
            agent.prompt_event: [entry],
            agent.edit_event: [{"matcher": agent.edit_tools, **entry}],
            agent.stop_event: [entry],
        }

    def server(self) -> Json:
        return {"command": "citewatch", "args": list(self.server_arguments)}

    def _installed_commands(self, root: Path) -> list[Json]:
        try:
            events = SettingsFile(root, self.hooks_file).table("hooks")
        except CitewatchError:
            return []
        return [
            each
            for entries in events.values()
            if isinstance(entries, list)
            for each in _our_commands(entries)
        ]

    def _brought_up_to_date(self, command: Json) -> Json:
        """Return what must change in a command of citewatch's. The owner's own path and flags stay."""
        bare = re.sub(f"{_EXIT}$", "", command["command"])
        if self.windows_key:
            return {self.windows_key: command.get(self.windows_key, bare)}
        if self.command == "citewatch hook":
            return {"command": bare}
        return {}

    def _open(self, root: Path) -> tuple[SettingsFile, SettingsFile]:
        hooks = servers = SettingsFile(root, self.hooks_file)
        if self.servers_file != self.hooks_file:
            servers = SettingsFile(root, self.servers_file)
        listed = servers.data.get(self.servers_key)
        ours = listed.get(OUR_NAME) if isinstance(listed, dict) else None
        # In TOML, a key that is written below a table's header belongs to that table.
        if self.servers_file.endswith(".toml") and isinstance(ours, dict) and ours.keys() - _SERVER_KEYS:
            strays = ", ".join(f"`{key}`" for key in ours if key not in _SERVER_KEYS)
            raise CitewatchError(
                f"{servers.name} has {strays} in citewatch's table, so nothing was changed.",
                "Move what is your own above the first table, and try again.",
            )
        return hooks, servers

    def _theirs(self, data: Json) -> Json:
        """Return what a settings file holds, without citewatch's entries."""
        theirs = dict(data)
        if self.flat and theirs.get("version") == 1:
            del theirs["version"]
        if isinstance(theirs.get(self.servers_key), dict):
            servers = theirs[self.servers_key].items()
            theirs[self.servers_key] = {name: server for name, server in servers if name != OUR_NAME}
        if isinstance(theirs.get("hooks"), dict):
            events = {}
            for event, entries in theirs["hooks"].items():
                events[event] = _without_ours(entries) if isinstance(entries, list) else entries
            theirs["hooks"] = {event: entries for event, entries in events.items() if entries != []}
        return theirs


def _is_ours(entry: Any) -> bool:
    return isinstance(entry, dict) and _OUR_COMMAND.fullmatch(str(entry.get("command"))) is not None


def _our_commands(entries: list[Any]) -> list[Json]:
    found = []
    for entry in entries:
        if isinstance(entry, dict) and isinstance(entry.get("hooks"), list):
            found += _our_commands(entry["hooks"])
        elif _is_ours(entry):
            found.append(entry)
    return found


def _without_ours(entries: list[Any]) -> list[Any]:
    """Return an event's entries without citewatch's command. A group that holds others too stays."""
    kept = []
    for entry in entries:
        if isinstance(entry, dict) and isinstance(entry.get("hooks"), list) and entry["hooks"]:
            others = _without_ours(entry["hooks"])
            kept += [entry | {"hooks": others}] if others else []
        elif not _is_ours(entry):
            kept.append(entry)
    return kept


AGENTS = {
    "claude-code": AgentSetup(
        agents.CLAUDE_CODE,
        ".claude/settings.json",
        ".mcp.json",
        "CLAUDE.md",
        "Start Claude Code in the vault, and approve the server when it asks.",
        fact_checker.CLAUDE_CODE,
    ),
    "codex": AgentSetup(
        agents.CODEX,
        ".codex/hooks.json",
        ".codex/config.toml",
        "AGENTS.md",
        "Start Codex in the vault, trust the folder, and then trust the hooks under /hooks.",
        fact_checker.CODEX,
        # Codex and Gemini CLI ask for trust again whenever a command changes, so theirs stay as they are.
        command="citewatch hook || exit 0",
        windows_key="commandWindows",
        servers_key="mcp_servers",
    ),
    "gemini": AgentSetup(
        agents.GEMINI,
        ".gemini/settings.json",
        ".gemini/settings.json",
        "GEMINI.md",
        "Start Gemini CLI in the vault. It will warn once that the hooks are new.",
        fact_checker.GEMINI,
        command="citewatch hook; exit 0",
        timeout=_TIMEOUT * 1000,  # It counts milliseconds.
    ),
    "cursor": AgentSetup(
        agents.CURSOR,
        ".cursor/hooks.json",
        ".cursor/mcp.json",
        ".cursorrules",
        "Open the vault in Cursor, and switch on the server in its MCP settings.",
        fact_checker.CURSOR,
        server_arguments=("mcp", "--vault", "${workspaceFolder}"),
        flat=True,
    ),
}
