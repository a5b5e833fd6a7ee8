"""The user's own program. It reads the request on stdin, and prints JSON."""

from vault_audit.judges.programs.program import Program

COMMAND = Program("command", "custom", lambda call: call.run([], call.request), executable="")
