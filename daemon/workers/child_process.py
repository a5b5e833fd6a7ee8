"""Start a worker process, relay its messages, and end it."""

import contextlib
import json
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import msgspec

from daemon.control.logs import log
from daemon.queue.messages import Message
from vault_adapter.platform import start_detached
from vault_workflows.settings.schema import Settings

Role = Literal["slow", "sweep", "schedule"]

_TIME_TO_END = 8


class Child:
    def __init__(
        self,
        role: Role,
        root: Path,
        settings: Settings,
        on_message: Callable[[Message | None], None],
    ) -> None:
        """Start a worker. `on_message` gets each message on another thread, and None at the end."""
        pipe = subprocess.PIPE
        # Ctrl-C is for the daemon, which ends its workers between writes.
        self._process = start_detached(
            [sys.executable, "-P", "-m", "daemon.workers.main", role, str(root)],
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.STDOUT,
            bufsize=0,
        )
        self._woken, self._ending = threading.Event(), False
        first_line = msgspec.json.encode(settings)
        threading.Thread(target=self._send, args=(first_line,), daemon=True).start()
        threading.Thread(target=self._listen, args=(on_message,), daemon=True).start()

    @property
    def exit_status(self) -> int | None:
        return self._process.poll()

    def wake(self) -> None:
        """Make the worker look at the queue."""
        self._woken.set()

    def ask_to_end(self) -> None:
        """Close the worker's input, at which it finishes any write and exits."""
        self._ending = True
        self._woken.set()

    def end(self) -> None:
        self.ask_to_end()
        try:
            self._process.wait(_TIME_TO_END)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _send(self, first_line: bytes) -> None:
        """Write on a thread of its own, so that a worker too busy to read cannot hold the daemon up."""
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as pipe:
            pipe.write(first_line + b"\n")
            while not self._ending:
                self._woken.wait()
                self._woken.clear()
                pipe.write(b"\n")

    def _listen(self, on_message: Callable[[Message | None], None]) -> None:
        assert self._process.stdout
        with self._process.stdout as raw, open(raw.fileno(), "rb", closefd=False) as lines:
            for line in lines:
                try:
                    on_message(Message._make(json.loads(line)))
                except (ValueError, TypeError):
                    log.warning("worker: %s", line.decode(errors="replace").rstrip())
        self._process.wait()
        on_message(None)
