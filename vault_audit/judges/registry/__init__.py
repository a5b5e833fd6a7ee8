"""The judges that a user can choose. Other code asks an entry what it is, and never compares its name."""

import re

from vault_audit.judges.registry.claude import CLAUDE
from vault_audit.judges.registry.local import LOCAL
from vault_audit.judges.registry.none import NO_JUDGE
from vault_audit.judges.registry.programs import PROGRAM_JUDGES

__all__ = ["CLAUDE", "JUDGES", "LOCAL", "NO_JUDGE", "assistant_called", "is_assistant", "is_triage"]

JUDGES = {judge.name: judge for judge in (NO_JUDGE, LOCAL, CLAUDE, *PROGRAM_JUDGES)}
_ASSISTANT = " (assistant)"


def is_triage(answered_by: str) -> bool:
    """Tell whether an answer with this `judge` field comes from a judge that is only a triage."""
    return answered_by in JUDGES and JUDGES[answered_by].is_triage


def assistant_called(client: str) -> str:
    """Return the `judge` field for an MCP client's verdicts. No client can pass for code or for a judge."""
    return " ".join(re.findall(r"[^\W_][\w.-]*", client[:60]) or ["unnamed"]) + _ASSISTANT


def is_assistant(answered_by: str) -> bool:
    return answered_by.endswith(_ASSISTANT)
