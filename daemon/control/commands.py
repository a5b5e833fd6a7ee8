"""Pause, resume and stop a daemon, or ask it for a sweep, from another process.

A request is a flag in the shared state. Writing a file that the daemon watches then makes it read its flags
at once, and not at its next tick. There is no port and no signal, so a request never interrupts a write.
"""

import contextlib
import time
from pathlib import Path

from daemon.control.instance_lock import Holder, holder
from daemon.queue.shared_state import Key, SharedState
from vault_adapter.errors import CitewatchError
from vault_workflows.state.paths import vault_dir

_TIME_TO_STOP = 30.0
_ASK_AGAIN = 0.5


def wake_folder(root: Path) -> Path:
    """Return the folder in which any change wakes the daemon."""
    folder = vault_dir(root) / "wake"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def set_paused(root: Path, paused: bool) -> bool:
    """Pause or resume, also across restarts. Return False if no daemon is running."""
    _request(root, "paused", paused)
    return holder(root, "daemon") is not None


def request_sweep(root: Path) -> None:
    _request(root, "sweep_wanted", time.time())


def stop(root: Path) -> Holder | None:
    """End the daemon, wait until it has gone, and return it. Return None if none was running."""
    running = holder(root, "daemon")
    if running is None:
        return None
    started, asked = time.monotonic(), -_ASK_AGAIN
    while (now := holder(root, "daemon")) and now.pid in (running.pid, 0):
        waited = time.monotonic() - started
        if waited > _TIME_TO_STOP:
            raise CitewatchError(
                f"The daemon (process {running.pid}) has not stopped after {_TIME_TO_STOP:.0f} s.",
                "Kill that process; its queue is kept.",
            )
        # A daemon that is only just starting clears the flag.
        if waited >= asked + _ASK_AGAIN:
            _request(root, "stop", True)
            asked = waited
        time.sleep(0.01)
    return running


def wake(root: Path) -> None:
    # Without this the daemon still reads its flags at the next tick.
    with contextlib.suppress(OSError):
        (wake_folder(root) / "request").write_bytes(b".")


def _request(root: Path, key: Key, value: object) -> None:
    with contextlib.closing(SharedState(root)) as shared:
        shared.put(key, value)
    wake(root)
