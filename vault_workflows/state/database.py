"""SQLite files that are private, versioned, migrated, and shared by threads and processes."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vault_adapter.errors import CitewatchError


def is_corruption(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _inode(file: str) -> int:
    try:
        return os.stat(file).st_ino  # noqa: PTH116
    except FileNotFoundError:
        return 0


class Database:
    """`migrations[n]` takes the file from version n to n + 1; the list is only ever appended to.

    A corrupt file that is `rebuildable` is set aside and begun again. Any other is an error.
    """

    def __init__(self, file: Path, migrations: Sequence[str], *, rebuildable: bool = True) -> None:
        self.file = file
        self.set_aside: Path | None = None
        self._migrations = migrations
        self._rebuildable = rebuildable
        self._lock = threading.RLock()
        try:
            self._open()
        except sqlite3.DatabaseError as error:
            if not is_corruption(error):
                raise
            self._begin_again(error)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """A write transaction. One that is opened inside another joins it."""
        with self._lock:
            if self._connection.in_transaction:
                yield self._connection
                return
            with self._guarded():
                self._connection.execute("BEGIN IMMEDIATE")
                try:
                    yield self._connection
                    self._connection.commit()
                except BaseException:
                    self._connection.rollback()
                    raise

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Make several reads see one state, whatever other processes write. It is not for writing."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            with self._guarded():
                self._connection.execute("BEGIN")
                try:
                    yield
                finally:
                    self._connection.rollback()

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        with self._lock, self._guarded():
            return self._connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def run(self, sql: str, *parameters: object) -> int:
        """Run one statement that writes, and count the rows that it changed."""
        with self.transaction() as connection:
            return connection.execute(sql, parameters).rowcount

    def identity(self) -> tuple[int, ...]:
        """Return a value that changes when the files of this open database are deleted or replaced."""
        return tuple(_inode(f"{self.file}{suffix}") for suffix in ("", "-wal", "-shm"))

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Damage in the middle of a file shows only when that part is read."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            if not is_corruption(error) or self._connection.in_transaction:
                raise
            self._begin_again(error)
            raise CitewatchError(
                f"{self.file} was damaged, and has been set aside as {self.set_aside}.",
                "Run the command again to rebuild it.",
            ) from error

    def _open(self) -> None:
        # SQLite gives its -wal and -shm files the mode of the main one. An existing file is not
        # opened here, since closing it would drop the locks of this process's other connections.
        if not self.file.exists():
            os.close(os.open(self.file, os.O_CREAT | os.O_WRONLY, 0o600))
        self._connection = sqlite3.connect(
            self.file, timeout=30, isolation_level=None, check_same_thread=False
        )
        version = self._version()
        if version > len(self._migrations):
            self._connection.close()
            raise CitewatchError(
                f"{self.file} was written by a newer citewatch (format {version}).",
                "Upgrade citewatch. The file has not been changed.",
            )
        self._use_wal()
        self._connection.execute(f"PRAGMA synchronous = {'NORMAL' if self._rebuildable else 'FULL'}")
        # SQLite begins its log again after about this much, and would keep the size of the largest write.
        self._connection.execute("PRAGMA journal_size_limit = 4000000")
        if version < len(self._migrations):
            self._migrate()

    def _use_wal(self) -> None:
        # Changing the journal mode does not wait for a process that is doing the same.
        for tries_left in reversed(range(100)):
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or not tries_left:
                    raise
                time.sleep(0.05)

    def _migrate(self) -> None:
        self._connection.execute("BEGIN IMMEDIATE")
        with self._connection:
            # Read again: another process may have migrated it while this one waited for the lock.
            for migration in self._migrations[self._version() :]:
                statement = ""
                for piece in migration.split(";"):
                    statement += piece + ";"
                    if sqlite3.complete_statement(statement):
                        self._connection.execute(statement)
                        statement = ""
            self._connection.execute(f"PRAGMA user_version = {len(self._migrations)}")

    def _version(self) -> int:
        return int(self._connection.execute("PRAGMA user_version").fetchone()[0])

    def _begin_again(self, error: sqlite3.DatabaseError) -> None:
        if not self._rebuildable:
            raise CitewatchError(
                f"{self.file} is damaged ({error}).",
                "Restore it from a backup, or move it away to start anew.",
            ) from error
        self._connection.close()
        self.set_aside = self.file.with_name(f"{self.file.name}.corrupt-{time.time_ns()}")
        try:
            self.file.rename(self.set_aside)
        except PermissionError:
            # Windows renames no file that another process has open.
            raise CitewatchError(
                f"{self.file} is damaged, and could not be set aside.",
                "Stop the daemon, the tray and any editor that runs citewatch, and try again.",
            ) from error
        for suffix in ("-wal", "-shm"):
            self.file.with_name(self.file.name + suffix).unlink(missing_ok=True)
        self._open()
