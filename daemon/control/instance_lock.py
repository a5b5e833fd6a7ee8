"""Keep to one daemon and one tray for each vault. A lock ends with its process, so it is never stale."""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from vault_adapter.platform import is_locked
from vault_workflows.state.paths import vault_dir

Role = Literal["daemon", "tray", "launcher"]

_PATIENCE = 0.5


class Holder(NamedTuple):
    pid: int
    """0 where the holder could not write it down, as on a full disk."""
    since: float


class HeldError(Exception):
    def __init__(self, holder: Holder) -> None:
        super().__init__(holder)
        self.holder = holder


@contextlib.contextmanager
def hold(root: Path, role: Role) -> Iterator[None]:
    """Hold a role for a vault, or raise HeldError."""
    from filelock import FileLock, Timeout

    lock, record = FileLock(vault_dir(root) / f"{role}.lock", mode=0o600), vault_dir(root) / f"{role}.pid"
    # A lock that `holder` is only looking at is free again at once.
    while not lock.is_locked:
        try:
            lock.acquire(timeout=_PATIENCE)
        except Timeout:
            if other := holder(root, role):
                raise HeldError(other) from None
    try:
        with contextlib.suppress(OSError):
            record.touch(mode=0o600)
            record.write_text(json.dumps([os.getpid(), time.time()]), encoding="utf-8")
        yield
    finally:
        with contextlib.suppress(OSError):
            record.unlink()
        lock.release()


def holder(root: Path, role: Role) -> Holder | None:
    """Return the process that holds a role, if any does."""
    deadline = time.monotonic() + _PATIENCE
    while is_locked(vault_dir(root) / f"{role}.lock"):
        # The record is missing for an instant after the lock is taken, and before it is released.
        with contextlib.suppress(OSError, ValueError, TypeError):
            return Holder._make(json.loads((vault_dir(root) / f"{role}.pid").read_bytes()))
        if time.monotonic() > deadline:
            return Holder(0, 0)
        time.sleep(0.01)
    return None
