"""Run a program: on stdin, in an empty folder, with tools off, a clean environment and a timeout."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vault_adapter.platform import kill_tree, start_tree
from vault_audit.core.protocols import UnavailableError
from vault_audit.judges.claude.api_key import without_secrets
from vault_audit.judges.programs.claude_code import CLAUDE_CODE
from vault_audit.judges.programs.codex import CODEX
from vault_audit.judges.programs.command import COMMAND
from vault_audit.judges.programs.gemini import GEMINI
from vault_audit.judges.programs.program import ExitError, Invocation, Program
from vault_audit.judges.settings import ProgramSettings

PROGRAMS = {program.name: program for program in (CLAUDE_CODE, CODEX, GEMINI, COMMAND)}

_BASICS = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TMPDIR", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"),
    *("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"),
    *("SYSTEMROOT", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP"),
)
_MOST_OUTPUT = 2_000_000
_running: "set[subprocess.Popen[bytes]]" = set()


def command_of(program: Program, settings: ProgramSettings) -> list[str] | None:
    """Return the command that starts a program, with its whole path, or None if it is not installed."""
    command = settings.command if program.is_users_own else (program.executable,)
    found = shutil.which(Path(command[0]).expanduser()) if command else None
    return [str(Path(found).absolute()), *command[1:]] if found else None


def run_program(program: Program, request: str, schema: dict[str, Any], settings: ProgramSettings) -> str:
    """Return a program's answer, or raise UnavailableError."""
    command = command_of(program, settings)
    if command is None:
        raise UnavailableError("it is not installed, or not on the PATH")
    private = (*program.logins, *settings.pass_env)
    environment = {key: os.environ[key] for key in (*_BASICS, *private) if key in os.environ}
    secrets = [os.environ.get(key, "") for key in private if key in settings.pass_env or "_HOME" not in key]
    with tempfile.TemporaryDirectory(prefix="citewatch-", ignore_cleanup_errors=True) as scratch:
        files = Path(scratch)
        (files / "empty").mkdir()

        def run(arguments: Sequence[str], text: str) -> str:
            status, said, complaint = _run([*command, *arguments], text, files, environment, settings.timeout)
            if status:
                # Claude Code reports its failure on stdout, whatever it has warned of on stderr.
                output = said if '"is_error"' in said else complaint.strip() or said
                raise ExitError(status, without_secrets(output, *secrets))
            return without_secrets(said, *secrets)

        return program.ask(Invocation(run, request, schema, settings.model, files, environment))


def end_running() -> None:
    """End the programs that any thread of this process is waiting for."""
    for process in list(_running):
        kill_tree(process)


def _run(
    command: list[str], text: str, files: Path, environment: dict[str, str], timeout: float
) -> tuple[int, str, str]:
    """Return the status, stdout and stderr. These go to files, since a grandchild could hold a pipe open."""
    with (files / "out").open("w+b") as out, (files / "err").open("w+b") as err:
        try:
            process = start_tree(
                command,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                cwd=files / "empty",
                env=environment,
            )
        except OSError as error:
            raise UnavailableError(f"it could not be started: {error.strerror}") from error
        _running.add(process)
        try:
            process.communicate(text.encode(errors="replace"), timeout)
        except subprocess.TimeoutExpired:
            raise UnavailableError(f"it gave no answer in {timeout:g} s") from None
        finally:
            _running.discard(process)
            kill_tree(process)
        out.seek(0)
        err.seek(0)
        said, complaint = (file.read(_MOST_OUTPUT).decode(errors="replace") for file in (out, err))
    return process.returncode, said, complaint
