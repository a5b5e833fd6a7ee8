"""OpenAI's codex."""

import json
from pathlib import Path

from vault_audit.core.protocols import UnavailableError
from vault_audit.judges.programs.program import (
    INSTRUCTIONS,
    AccountError,
    ExitError,
    Invocation,
    Program,
    link_login,
)

FEATURES_OFF = (
    *("shell_tool", "apps", "plugins", "hooks", "browser_use", "computer_use", "view_image"),
    *("unbounded_connection_retries", "sleep_tool"),
)
FLAGS = ("--skip-git-repo-check", "--ephemeral", "--ignore-user-config", "--ignore-rules", "-s", "read-only")
OVERRIDES = (
    *("web_search=disabled", "agents.enabled=false", "skills.include_instructions=false"),
    # With the user's settings ignored, it would review at low effort.
    "model_reasoning_effort=high",
)
_LOGINS = ("CODEX_HOME", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_API_KEY", "DBUS_SESSION_BUS_ADDRESS")


def _ask(call: Invocation) -> str:
    _isolate(call)
    instructions = call.scratch / "instructions.md"
    instructions.write_text(INSTRUCTIONS, encoding="utf-8")
    schema, answer = call.scratch / "schema.json", call.scratch / "answer.json"
    schema.write_text(json.dumps(call.schema), encoding="utf-8")
    # Disabling a feature that this version does not know is fatal.
    try:
        known = set(call.run(["features", "list"], "").split())
    except UnavailableError:
        known = set(FEATURES_OFF)
    off = [word for feature in FEATURES_OFF if feature in known for word in ("--disable", feature)]
    shape = ["--output-schema", str(schema), "-o", str(answer)]
    overrides = (*OVERRIDES, f"model_instructions_file={json.dumps(str(instructions), ensure_ascii=False)}")
    settings = [word for override in overrides for word in ("-c", override)]
    if call.model:
        settings += ["--model", call.model]
    said = call.run(["exec", *FLAGS, *off, *settings, *shape, "-"], call.request)
    return answer.read_text(encoding="utf-8", errors="replace") if answer.is_file() else said


def _isolate(call: Invocation) -> None:
    """Give it an empty home, unless its login is in the system's keyring, where the home's path names it."""
    environment, home = call.environment, call.scratch / "home"
    has_key = bool(environment.get("CODEX_API_KEY") or environment.get("CODEX_ACCESS_TOKEN"))
    real = Path(environment.get("CODEX_HOME") or Path.home() / ".codex")
    is_isolated = link_login(real, home, [] if has_key else ["auth.json"]) or has_key
    if is_isolated:
        environment["CODEX_HOME"] = str(home)
    if not has_key:
        _require_login(call)
    if not is_isolated:
        _require_no_instructions(real)


def _require_no_instructions(home: Path) -> None:
    """Stop if codex would send the user's own instructions. No flag or setting keeps it from that."""
    for file in (home / "AGENTS.override.md", home / "AGENTS.md"):
        if file.is_file() and file.stat().st_size:
            raise AccountError(
                f"it would send {file} along, since its login is in the keyring. Set CODEX_API_KEY, or put "
                '`cli_auth_credentials_store = "file"` in its config.toml and run `codex login` again'
            )


def _require_login(call: Invocation) -> None:
    """Stop if codex is logged out, in which case it would send the text six times before it failed."""
    try:
        call.run(["login", "status"], "")
    except ExitError as error:
        if "not logged in" in error.output.lower():
            raise AccountError("it is not logged in. Run `codex login`, or set CODEX_API_KEY") from None


CODEX = Program("codex", "openai", _ask, executable="codex", logins=_LOGINS)
