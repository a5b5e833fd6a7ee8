"""Windows: a Task Scheduler job at logon for the daemon, and another for the tray."""

import contextlib
import os
import re
import subprocess
import sys
from html import escape
from pathlib import Path

from daemon.control.instance_lock import holder
from daemon.service.service_file import (
    Part,
    ServiceFile,
    command_for,
    environment,
    must,
    run,
    service_name,
    template,
)
from vault_adapter.errors import CitewatchError
from vault_adapter.platform import current_user
from vault_workflows.state.paths import vault_dir

_REMEDY = "Run this as the user who owns the vault. A company's policy may forbid scheduled tasks."


def service_file(root: Path, part: Part) -> ServiceFile:
    name = service_name(root, part)
    # A task gets the user's own PATH, and has no way to set other variables but through the launcher.
    variables = [f"{key}={value}" for key, value in environment().items() if key != "PATH"]
    launch = ["-P", "-m", "daemon.service.launcher", part, command_for(root, part)[-1], *variables]
    arguments = subprocess.list2cmdline(launch)
    for variable in re.findall(r"(?=%([^%]+)%)", arguments):
        if variable in os.environ:
            raise CitewatchError(
                f"Task Scheduler would replace %{variable}% in {root}.", "Rename the folder."
            )
    text = template("service/task.xml").substitute(
        description=escape(f"citewatch {part} for {root}"),
        user=escape(current_user()),
        priority=7 if part == "daemon" else 5,
        program=escape(_python_without_console()),
        arguments=escape(arguments, quote=False),
    )
    return ServiceFile(name, vault_dir(root) / f"{name}.xml", text, "utf-16")


def check_available() -> None:
    """Do nothing, since every Windows has Task Scheduler."""


def start(file: ServiceFile) -> None:
    must("schtasks", "/Create", "/TN", file.name, "/XML", str(file.path), "/F", remedy=_REMEDY)
    must("schtasks", "/Run", "/TN", file.name, remedy=_REMEDY)


def remove(file: ServiceFile) -> None:
    run("schtasks", "/End", "/TN", file.name)
    run("schtasks", "/Delete", "/TN", file.name, "/F")
    file.path.unlink()


def is_running(root: Path, file: ServiceFile) -> bool:
    """Ask the launcher's lock, since `schtasks` answers in the user's language."""
    return holder(root, "launcher") is not None


def starts_this_python(text: str) -> bool:
    return f'"{escape(_python_without_console())}"' in text


def opens_a_window() -> bool:
    """Some versions of uv make an environment's pythonw.exe a mere copy of its python.exe."""
    windowless = Path(_python_without_console())
    with contextlib.suppress(OSError):
        return windowless.read_bytes() == windowless.with_name("python.exe").read_bytes()
    return False


def _python_without_console() -> str:
    return str(Path(sys.executable).with_name("pythonw.exe"))
