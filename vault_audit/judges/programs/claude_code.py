"""Anthropic's Claude Code."""

import json

from vault_audit.judges.programs.program import INSTRUCTIONS, ExitError, Invocation, Program
from vault_audit.judges.replies import json_values

# `--bare` would isolate it too, but ignores the login of a subscription.
FLAGS = (
    *("-p", "--output-format", "json", "--tools", "", "--strict-mcp-config", "--safe-mode"),
    *("--no-session-persistence", "--disable-slash-commands", "--system-prompt", INSTRUCTIONS),
)
# ANTHROPIC_API_KEY is left out: it would replace the subscription, and be billed outside the daily cap.
_LOGINS = ("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN")


def _ask(call: Invocation) -> str:
    call.environment["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    arguments = [*FLAGS, "--json-schema", json.dumps(call.schema)]
    if call.model:
        arguments += ["--model", call.model]
    said = call.run_without_mentions(arguments)
    for value in json_values(said):
        if not isinstance(value, dict) or value.get("type") != "result":
            continue
        if value.get("is_error"):
            raise ExitError(0, said)
        if "structured_output" in value:
            return json.dumps(value["structured_output"])
        return str(value.get("result"))
    return said


CLAUDE_CODE = Program(
    "claude-code", "anthropic", _ask, executable="claude", logins=_LOGINS, only_if_named=True
)
