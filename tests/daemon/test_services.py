import os
import plistlib
import shlex
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from daemon.control import commands
from daemon.control.status import read_status
from daemon.service import launcher
from tests.conftest import ON_WINDOWS, Folder, posix_only
from tests.running import until
from tests.scripted_claude import KEY


@pytest.fixture
def awkward(tmp_path, configure):
    configure('judge = "none"')
    vault = Folder(tmp_path / "my 100% & $more vault é")
    vault.put("note.md", "Text.\n")
    return vault


def printed(cli, vault, manager, *flags):
    return cli("service", "install", "--print", "--manager", manager, "--vault", vault.root, *flags).out


def test_the_plist_parses_has_absolute_paths_and_no_key_and_its_command_starts_the_daemon(
    awkward, cli, watch, claude
):
    text = printed(cli, awkward, "launchd")
    plist = plistlib.loads(text.encode())
    assert KEY not in text
    assert plist["MaterializeDatalessFiles"] is True
    assert all(
        Path(each).is_absolute()
        for each in (plist["ProgramArguments"][0], *plist["EnvironmentVariables"]["PATH"].split(os.pathsep))
    )
    assert watch(awkward, command=plist["ProgramArguments"]).ready().status.state == "clean"


@posix_only("the unit is split as a POSIX command line")
def test_the_units_command_starts_the_daemon(awkward, cli, watch):
    (line,) = (
        line for line in printed(cli, awkward, "systemd").splitlines() if line.startswith("ExecStart=")
    )
    command = shlex.split(line.removeprefix("ExecStart=").replace("%%", "%").replace("$$", "$"))
    assert watch(awkward, command=command).ready().status.state == "clean"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_unit(awkward, cli, tmp_path):
    unit = tmp_path / "citewatch-test.service"
    unit.write_text(printed(cli, awkward, "systemd"))
    command = ["systemd-analyze", "--user", "--recursive-errors=no", "verify", unit]
    done = subprocess.run(command, env={**os.environ, "XDG_RUNTIME_DIR": str(tmp_path)}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_tray_has_a_login_entry_of_its_own(awkward, cli):
    assert "tray" in plistlib.loads(printed(cli, awkward, "launchd", "--tray").encode())["ProgramArguments"]
    assert '"tray" "--vault"' in printed(cli, awkward, "systemd", "--tray")
    assert "tray" not in printed(cli, awkward, "systemd").partition("ExecStart=")[2].partition("my 100")[
        0
    ].split('"')


class FakeManager:
    """Stands in for systemctl, launchctl and schtasks. Like launchd, it is slow to let go of a job."""

    def __init__(self):
        self.verbs, self.loaded, self.leaving, self.refuse = [], set(), {}, set()

    def run(self, command, **options):
        verb, job = command[2 if command[0] == "systemctl" else 1], Path(command[-1]).stem
        self.verbs.append(verb)
        failed = False
        if verb == "bootout" and job in self.loaded:
            self.leaving[job] = 2
        elif verb == "print":
            self.leaving[job] = self.leaving.get(job, -1) - 1
            if self.leaving[job] == 0:
                self.loaded.remove(job)
                self.refuse.add(job)
            failed = job not in self.loaded
        elif verb == "bootstrap":
            failed = job in self.loaded | self.refuse
            self.refuse.discard(job)
            self.loaded |= set() if failed else {job}
        said = ("", "Bootstrap failed: 5") if failed else ("state = running", "")
        return subprocess.CompletedProcess(command, 5 if failed else 0, *said)


@pytest.mark.parametrize(
    ("manager", "verbs"),
    [
        ("systemd", {"enable", "restart", "disable"}),
        ("launchd", {"bootstrap", "bootout"}),
        ("task-scheduler", {"/Create", "/Run", "/Delete"}),
    ],
)
def test_install_twice_status_and_uninstall(manager, verbs, awkward, cli, tmp_path, monkeypatch):
    fake = FakeManager()
    monkeypatch.setattr("daemon.service.install.manager_here", lambda: manager)
    monkeypatch.setattr(subprocess, "run", fake.run)
    for name in ("XDG_CONFIG_HOME", "HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "config"))

    def service(*words):
        return cli("service", *words, "--vault", awkward.root)

    for _ in range(2):
        done = service("install", "--tray")
        assert done.code == 0, done.err
    files = [Path(line.removeprefix("Wrote ")) for line in done.out.splitlines()[:2]]
    state = service("status", "--format", "json").json
    assert (state["installed"], state["tray"], state["outdated"]) == (True, True, False)
    # Task Scheduler's job counts as running only while its launcher does.
    assert state["running"] == (manager != "task-scheduler")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(tmp_path / "moved/python"))
        assert service("status", "--format", "json").json["outdated"]
    assert all(file.exists() for file in files)
    service("uninstall")
    assert not any(file.exists() for file in files) and not fake.loaded
    assert verbs <= set(fake.verbs)


def test_the_task_starts_at_logon_without_a_console_and_its_command_runs_the_daemon(
    awkward, cli, watch, claude, home, monkeypatch
):
    text = printed(cli, awkward, "task-scheduler")
    task = ElementTree.fromstring(text.encode("utf-16"))
    program, arguments = (task.find(f".//{{*}}{name}").text for name in ("Command", "Arguments"))
    assert KEY not in text and task.find(".//{*}LogonTrigger") is not None
    assert (program.endswith('pythonw.exe"'), task.find(".//{*}ExecutionTimeLimit").text) == (True, "PT0S")
    with monkeypatch.context() as patch:
        # The task does not get this shell's variables.
        patch.setenv("CITEWATCH_HOME", str(home / "other"))
        daemon = watch(
            awkward,
            command=f"{program} {arguments}" if ON_WINDOWS else [sys.executable, *shlex.split(arguments)],
        )
    assert daemon.ready().status.state == "clean"
    assert daemon.stop() == 0


def test_the_launcher_starts_the_daemon_again_after_a_kill_and_not_after_a_stop(awkward):
    thread = threading.Thread(target=launcher.launch, args=(awkward.root, "daemon", 0), daemon=True)
    thread.start()
    try:
        first = until(lambda: read_status(awkward.root).pid)
        psutil.Process(first).kill()
        until(lambda: read_status(awkward.root).pid not in (None, first))
    finally:
        commands.stop(awkward.root)
    thread.join(30)
    assert not thread.is_alive()


@pytest.mark.parametrize(("windowless", "opens"), [(b"console", True), (b"window", False), (None, False)])
def test_a_pythonw_that_is_a_copy_of_python_is_noticed(windowless, opens, folder, monkeypatch):
    from daemon.service.task_scheduler import opens_a_window

    monkeypatch.setattr("sys.executable", str(folder.put("python.exe", b"console")))
    if windowless:
        folder.put("pythonw.exe", windowless)
    assert opens_a_window() is opens
