"""Keep what was slow to read, such as a book's text, in the state folder under the hash of its file."""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from vault_adapter.files.read import MB

T = TypeVar("T")

_READERS = 4
"""Raise this whenever a reader gives other text for the same file."""
_KEPT = 500 * MB
_WAIT_SECONDS = 60


class DiskCache:
    """Anything in it can be made again, so a cache that is absent, damaged or full is only slower."""

    def __init__(self, folder: Path | None, kept: int = _KEPT) -> None:
        self._folder, self._kept = folder, kept

    def get(self, key: str, kind: type[T], make: Callable[[], T]) -> T:
        """Return what is stored under `key`, or make and store it. Other processes wait for the result."""
        if self._folder is None:
            return make()
        file = self._folder / f"{key}-{_READERS}.msgpack"
        if (stored := _load(file, kind)) is not None:
            return stored
        from filelock import FileLock

        with ExitStack() as held:
            with suppress(OSError):
                self._folder.mkdir(mode=0o700, exist_ok=True)
                held.enter_context(FileLock(self._folder / f"{key[:2]}.lock", timeout=_WAIT_SECONDS))
            if (stored := _load(file, kind)) is not None:
                return stored
            made = make()
            with suppress(OSError, UnicodeError):
                _store(file, made)
                _drop_oldest(self._folder, self._kept)
            return made


def _load(file: Path, kind: type[T]) -> T | None:
    try:
        stored = msgspec.msgpack.decode(file.read_bytes(), type=kind)
        os.utime(file)
    except (OSError, ValueError, msgspec.DecodeError):
        return None
    return stored


def _store(file: Path, value: object) -> None:
    unfinished = file.with_suffix(".part")
    unfinished.write_bytes(msgspec.msgpack.encode(value))
    unfinished.replace(file)


def _drop_oldest(folder: Path, kept: int) -> None:
    size = 0
    files = [(file.stat(), file) for file in folder.glob("*.msgpack")]
    for status, file in sorted(files, key=lambda pair: -pair[0].st_mtime):
        size += status.st_size
        if size > kept:
            file.unlink()
