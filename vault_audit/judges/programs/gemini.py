"""Google's gemini."""

import json
from pathlib import Path
from typing import Any

from vault_audit.judges.programs.program import AccountError, ExitError, Invocation, Program, link_login
from vault_audit.judges.replies import json_values

FLAGS = ("-o", "json", "--skip-trust", "-e", "none", "--allowed-mcp-server-names", "citewatch-allows-none")
_LOGINS = (
    *("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_PROJECT"),
    *("GOOGLE_CLOUD_LOCATION", "GOOGLE_GENAI_USE_VERTEXAI", "GEMINI_CLI_HOME"),
)
_NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
_STORED_LOGIN = (
    "settings.json",
    ".env",
    "oauth_creds.json",
    "google_accounts.json",
    "gemini-credentials.json",
)
_LOGIN_BY_KEY = {"GEMINI_API_KEY": "gemini-api-key", "GOOGLE_API_KEY": "vertex-ai"}
_NO_LOGIN = 41
# It exits with the HTTP status, of which only the low byte arrives.
_REFUSED, _NO_QUOTA = 401 % 256, 429 % 256


def _ask(call: Invocation) -> str:
    _isolate(call)
    policy = call.scratch / "policy.toml"
    policy.write_text(_NO_TOOLS, encoding="utf-8")
    arguments = ["-p", "Answer the request above.", *FLAGS, "--policy", str(policy)]
    if call.model:
        arguments += ["--model", call.model]
    try:
        said = call.run_without_mentions(arguments)
    except ExitError as error:
        if error.status == _NO_LOGIN or "IneligibleTier" in error.output:
            remedy = "It needs GEMINI_API_KEY, Vertex or a business licence, and serves no personal account"
            raise AccountError(f"{error.reason.rstrip('.')}. {remedy}") from None
        if error.status in (_REFUSED, _NO_QUOTA):
            raise AccountError(error.reason) from None
        raise
    for value in json_values(said):
        if isinstance(value, dict) and value.get("error"):
            raise ExitError(0, json.dumps(value))
        if isinstance(value, dict) and isinstance(value.get("response"), str):
            return str(value["response"])
    return said


def _isolate(call: Invocation) -> None:
    """Turn hooks off, and use an empty home. In its own, gemini also saves each request."""
    _write_settings(call.scratch / "empty", {"hooksConfig": {"enabled": False}})
    # The settings of the working folder count only if it is trusted.
    call.environment["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    logins = [login for variable, login in _LOGIN_BY_KEY.items() if call.environment.get(variable)]
    if "gemini-api-key" in logins or (logins and call.environment.get("GOOGLE_GENAI_USE_VERTEXAI") == "true"):
        _write_settings(call.scratch / "home", {"security": {"auth": {"selectedType": logins[0]}}})
    else:
        real = Path(call.environment.get("GEMINI_CLI_HOME") or Path.home())
        link_login(real / ".gemini", call.scratch / "home" / ".gemini", _STORED_LOGIN)
    call.environment["GEMINI_CLI_HOME"] = str(call.scratch / "home")


def _write_settings(folder: Path, settings: dict[str, Any]) -> None:
    (folder / ".gemini").mkdir(parents=True)
    (folder / ".gemini" / "settings.json").write_text(json.dumps(settings), encoding="utf-8")


GEMINI = Program("gemini", "google", _ask, executable="gemini", logins=_LOGINS)
