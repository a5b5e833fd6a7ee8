"""The subagent that checks facts for a coding agent. It starts afresh, and so does not judge its own work."""

import json
from dataclasses import dataclass
from pathlib import Path

from vault_adapter.writing.safe_write import put
from vault_audit.judges.prompting import prompt_text

NAME = "citewatch-fact-checker"
_DESCRIPTION = (
    "Checks the claims of wiki pages against the sources that they cite. Use it after writing or changing "
    "pages, or when asked to check facts. Give it the pages' paths, and nothing else."
)
_TOOLS = ("claims_to_judge", "read_source", "submit_verdicts")


def instructions() -> str:
    return prompt_text(__file__, "fact_check")


@dataclass(frozen=True)
class FactChecker:
    file: str
    tool_prefix: str = ""
    """How the agent names citewatch's tools. Empty where a subagent's tools cannot be listed."""

    @property
    def text(self) -> str:
        if self.file.endswith(".toml"):
            return (
                f'name = "{NAME}"\ndescription = {json.dumps(_DESCRIPTION)}\nsandbox_mode = "read-only"\n'
                f"developer_instructions = '''\n{instructions()}\n'''\n"
            )
        tools = "".join(f"\n  - {self.tool_prefix}{tool}" for tool in _TOOLS)
        limit = f"tools:{tools}\n" if self.tool_prefix else ""
        return f"---\nname: {NAME}\ndescription: {_DESCRIPTION}\n{limit}---\n\n{instructions()}\n"

    def install(self, root: Path) -> list[str]:
        file = root / self.file
        if file.exists() or not file.resolve().is_relative_to(root):
            return []
        put(file, self.text.encode(), replace=False)
        return [f"Added the subagent {NAME}, in {self.file}."]

    def remove(self, root: Path) -> list[str]:
        file = root / self.file
        if not file.is_file() or not file.resolve().is_relative_to(root):
            return []
        # git may have changed its line ends.
        if file.read_bytes().replace(b"\r\n", b"\n") != self.text.encode():
            return [f"Left {self.file}, which has been changed."]
        file.unlink()
        if not any(file.parent.iterdir()):
            file.parent.rmdir()
        return [f"Removed {self.file}."]


CLAUDE_CODE = FactChecker(f".claude/agents/{NAME}.md", "mcp__citewatch__")
CODEX = FactChecker(f".codex/agents/{NAME}.toml")
GEMINI = FactChecker(f".gemini/agents/{NAME}.md", "mcp_citewatch_")
CURSOR = FactChecker(f".cursor/agents/{NAME}.md")
IN_PLUGIN = FactChecker(f"integrations/claude-code/agents/{NAME}.md", "mcp__plugin_citewatch_citewatch__")
