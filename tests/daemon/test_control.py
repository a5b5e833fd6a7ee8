"""Stop, pause and sweep requests. The tick is an hour, so a daemon hears of them only by being woken."""

import json
import signal
import sys

from daemon.control import commands
from tests.conftest import ON_WINDOWS, citing, posix_only, reviewer
from tests.running import until
from vault_workflows.state.paths import vault_dir

NEVER = 3600


def test_pause_keeps_the_queue_and_a_second_daemon_says_who_holds_the_vault(pump, watch, run, cli):
    def command(*words):
        return cli(*words, "--vault", pump.root)

    daemon = watch(pump, tick=NEVER).ready()
    second = run("watch", "--vault", pump.root)
    assert (second.code, f"Process {daemon.status.pid}" in second.err) == (2, True)
    assert ON_WINDOWS or daemon.status.pid == daemon.process.pid
    command("pause")
    for litres in (41, 42):
        pump.page("p", citing(litres))
    until(lambda: daemon.status.backlog.queued)
    status = command("status", "--format", "json").json
    assert (status["state"], status["queued"], pump.report("p")) == ("paused", 1, "")
    command("resume")
    until(lambda: "not 42" in pump.report("p"))
    assert command("audit", "p", "--judge", "none").code == 1
    swept = daemon.settle().status.last_sweep
    commands.request_sweep(pump.root)
    until(lambda: daemon.status.last_sweep != swept)
    assert ON_WINDOWS or all(file.stat().st_mode & 0o077 == 0 for file in vault_dir(pump.root).iterdir())
    command("stop")
    assert (daemon.process.wait(30), command("status", "--format", "json").json["state"]) == (0, "stopped")
    assert watch(pump, tick=NEVER).settle().status.state == "problems"


def test_a_stop_ends_a_reviewer_that_hangs_and_the_page_keeps_its_place(pump, watch, configure, tmp_path):
    import psutil

    started = tmp_path / "pid"
    hang = f"import os, time; open({str(started)!r}, 'w').write(str(os.getpid())); time.sleep(600)"
    command = json.dumps([sys.executable, "-c", hang])
    configure(f"[watch]\nstamp_after = 0\n[review]\nreviewer = 'command'\ncommand = {command}")
    daemon = watch(pump, tick=NEVER).ready()
    pump.page("p", citing())
    pid = int(until(lambda: started.exists() and started.read_bytes()))
    assert daemon.stop() == 0
    until(lambda: not psutil.pid_exists(pid))
    configure(f"[watch]\nstamp_after = 0\n{reviewer()}")
    watch(pump)
    until(lambda: "digest:" in pump.read("wiki/pages/p.md"))


@posix_only("Windows has no SIGTERM that a program can catch")
def test_a_service_managers_signal_ends_it_cleanly(pump, watch):
    assert watch(pump, tick=NEVER).ready().stop(signal.SIGTERM) == 0
