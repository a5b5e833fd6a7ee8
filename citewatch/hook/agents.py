"""The coding agents that can run `citewatch hook`: what each calls its events, and the replies it reads."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Agent:
    title: str
    prompt_event: str
    edit_event: str
    stop_event: str
    edit_tools: str
    """A pattern for the names of the tools that write files."""
    add_context: Callable[[str], Json]
    """Build the reply that shows the agent a text after its edit."""
    send_back: Callable[[str], Json]
    """Build the reply that makes the agent go on instead of stopping."""
    tell_person: Callable[[str], Json | None] = lambda text: {"systemMessage": text}
    hears_context: bool = True
    """Whether what `add_context` gives is known to reach the model."""


def _context_for(event: str) -> Callable[[str], Json]:
    # A "block" after a tool would replace that tool's result in Codex and Gemini CLI.
    return lambda text: {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _block(reason: str) -> Json:
    return {"decision": "block", "reason": reason}


CLAUDE_CODE = Agent(
    "Claude Code",
    *("UserPromptSubmit", "PostToolUse", "Stop"),
    edit_tools="Edit|Write|MultiEdit",
    add_context=_context_for("PostToolUse"),
    send_back=_block,
)
CODEX = Agent(
    "Codex",
    *("UserPromptSubmit", "PostToolUse", "Stop"),
    edit_tools="apply_patch|Edit|Write",
    add_context=_context_for("PostToolUse"),
    send_back=_block,
)
GEMINI = Agent(
    "Gemini CLI",
    *("BeforeAgent", "AfterTool", "AfterAgent"),
    edit_tools="write_file|replace",
    add_context=_context_for("AfterTool"),
    send_back=_block,
)
CURSOR = Agent(
    "Cursor",
    *("beforeSubmitPrompt", "postToolUse", "stop"),
    edit_tools="Write",
    add_context=lambda text: {"additional_context": text},
    send_back=lambda text: {"followup_message": text},
    tell_person=lambda text: None,
    hears_context=False,
)
