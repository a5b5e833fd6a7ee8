"""What citewatch has changed in a vault: enough to undo recent fixes, and to tell what is uncommitted."""

import hashlib
import json
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from vault_workflows.state.database import Database
from vault_workflows.state.paths import vault_dir

ChangeKind = Literal["fix", "stamp", "mark"]

RUNS_KEPT = 20
_SECONDS_KEPT = 180 * 24 * 3600
_LINES_KEPT = 50
_MIGRATIONS = (
    """
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, run TEXT NOT NULL, kind TEXT NOT NULL,
        path TEXT NOT NULL, summary TEXT NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL,
        lines TEXT NOT NULL
    );
    CREATE INDEX changes_by_time ON changes (time);
    CREATE TABLE texts (number INTEGER PRIMARY KEY, run TEXT NOT NULL, old BLOB, new BLOB NOT NULL);
    CREATE INDEX texts_by_run ON texts (run)
    """,
)


@dataclass(frozen=True)
class Change:
    number: int
    kind: ChangeKind
    path: str
    summary: str
    before: str
    after: str
    """The `digest` of the file on each side of the change."""
    added: list[str]
    removed: list[str]
    """Digests of lines, by which a change is recognised after the file has been edited further."""


@dataclass(frozen=True)
class Undoable:
    number: int
    path: str
    old: bytes | None
    """None where the fix created the file."""
    new: bytes


class ChangeLog:
    def __init__(self, root: Path) -> None:
        self._database = Database(vault_dir(root) / "changes.sqlite", _MIGRATIONS)

    def record(
        self, run: str, kind: ChangeKind, path: str, summary: str, old: bytes | None, new: bytes
    ) -> int:
        was, now = line_digests(old), line_digests(new)
        lines = json.dumps([list(now - was)[:_LINES_KEPT], list(was - now)[:_LINES_KEPT]])
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM changes WHERE time < ?", (time.time() - _SECONDS_KEPT,))
            number = connection.execute(
                "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                (time.time(), run, kind, path, summary, digest(old), digest(new), lines),
            ).lastrowid
            if kind == "fix":
                packed = (None if old is None else zlib.compress(old, 1), zlib.compress(new, 1))
                connection.execute("INSERT INTO texts VALUES (?, ?, ?, ?)", (number, run, *packed))
                connection.execute(
                    "DELETE FROM texts WHERE run IN "
                    "(SELECT run FROM texts GROUP BY run ORDER BY max(number) DESC LIMIT -1 OFFSET ?)",
                    (RUNS_KEPT,),
                )
        return number or 0

    def changes(self) -> list[Change]:
        """Every change, the oldest first."""
        rows = self._database.rows(
            "SELECT number, kind, path, summary, before, after, lines FROM changes ORDER BY 1"
        )
        return [
            Change(number, kind, path, summary, before, after, *json.loads(lines))
            for number, kind, path, summary, before, after, lines in rows
        ]

    def runs(self) -> Iterator[list[Undoable]]:
        """Yield each run of fixes that has not been undone, the newest first, with its changes in order."""
        for (run,) in self._database.rows("SELECT run FROM texts GROUP BY run ORDER BY max(number) DESC"):
            yield self.of_run(run)

    def of_run(self, run: str, after: int = 0) -> list[Undoable]:
        rows = self._database.rows(
            "SELECT number, path, old, new FROM texts JOIN changes USING (number) "
            "WHERE texts.run = ? AND number > ? ORDER BY number",
            run,
            after,
        )
        return [
            Undoable(number, path, None if old is None else zlib.decompress(old), zlib.decompress(new))
            for number, path, old, new in rows
        ]

    def last_number(self) -> int:
        [(number,)] = self._database.rows("SELECT coalesce(max(number), 0) FROM changes")
        return int(number)

    def forget(self, numbers: Iterable[int]) -> None:
        """Drop changes that no longer stand."""
        rows = [(number,) for number in numbers]
        with self._database.transaction() as connection:
            connection.executemany("DELETE FROM texts WHERE number = ?", rows)
            connection.executemany("DELETE FROM changes WHERE number = ?", rows)

    def close(self) -> None:
        self._database.close()


def digest(data: bytes | None) -> str:
    """Blind to line ends, which git may store differently. Empty for a file that does not exist."""
    return "" if data is None else hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def line_digests(data: bytes | None) -> Counter[str]:
    return Counter(f"{zlib.crc32(line):x}" for line in (data or b"").splitlines())
