"""Remember a vault's files as they were when a coding agent's turn began, and what it has been told since.

Sessions that run side by side share one history of the files, and each reads it as of its own turn.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from vault_audit.core.finding import Finding
from vault_workflows.state.database import Database

MIGRATIONS = (
    """
    CREATE TABLE latest (path TEXT PRIMARY KEY, signature TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE copies (path TEXT NOT NULL, seen REAL NOT NULL, data BLOB);
    CREATE INDEX copies_by_path ON copies (path, seen);
    CREATE TABLE turns (
        session TEXT PRIMARY KEY, began REAL NOT NULL, copied INTEGER NOT NULL, sent_back INTEGER NOT NULL);
    CREATE TABLE edits (
        session TEXT NOT NULL, path TEXT NOT NULL, original TEXT, told TEXT NOT NULL,
        PRIMARY KEY (session, path));
    """,
    # Version 1 copied no sources, so its turns cannot tell an old source from a new one.
    """
    ALTER TABLE turns ADD COLUMN label TEXT NOT NULL DEFAULT '';
    ALTER TABLE turns ADD COLUMN tips TEXT NOT NULL DEFAULT '';
    ALTER TABLE turns ADD COLUMN sent TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE edits ADD COLUMN basis TEXT NOT NULL DEFAULT '';
    ALTER TABLE edits ADD COLUMN findings TEXT NOT NULL DEFAULT '[]';
    UPDATE turns SET copied = 0;
    """,
    "ALTER TABLE turns ADD COLUMN at_work INTEGER NOT NULL DEFAULT 0;",
)
KEPT_FOR = 2 * 24 * 3600
"""Seconds after which a turn is taken to be over, and the copies that only it needs are deleted."""


class Turn(NamedTuple):
    began: float
    copied: bool
    """Whether the files were copied as it began. They were not if the hook first heard of it later."""
    sent_back: int = 0
    """How often the agent has been made to go on."""
    label: str = ""
    """The agent's own name for the turn, if it gives one."""
    tips: Sequence[str] = ()
    """Git's commits as it began; see `git_arrivals.tips`."""
    at_work: bool = False
    """Whether the agent has been set to work in it. Until then, what changes is the owner's doing."""


class NewFinding(NamedTuple):
    path: str
    finding: Finding


class AgentTurns:
    def __init__(self, folder: Path) -> None:
        self.database = Database(folder / "agent-turns.sqlite", MIGRATIONS)

    def close(self) -> None:
        self.database.close()

    def turn(self, session: str) -> Turn | None:
        sql = "SELECT began, copied, sent_back, label, tips, at_work FROM turns WHERE session = ?"
        for began, copied, sent_back, label, tips, at_work in self.database.rows(sql, session):
            return Turn(began, copied, sent_back, label, tips.split(), at_work)
        return None

    def begin(self, session: str, turn: Turn) -> Turn:
        """Start a session's next turn, and delete what no turn needs any more."""
        expired = turn.began - KEPT_FOR
        with self.database.transaction() as sql:
            sql.execute("DELETE FROM turns WHERE session = ? OR began < ?", (session, expired))
            sql.execute("DELETE FROM edits WHERE session NOT IN (SELECT session FROM turns)")
            row = (session, turn.began, turn.copied, turn.label, " ".join(turn.tips), turn.at_work)
            sql.execute("INSERT INTO turns VALUES (?, ?, ?, 0, ?, ?, '[]', ?)", row)
            sql.execute(
                "DELETE FROM copies WHERE rowid IN (SELECT old.rowid FROM copies AS old JOIN copies AS new "
                "ON new.path = old.path AND new.seen > old.seen "
                "AND new.seen <= (SELECT min(began) FROM turns))"
            )
            sql.execute("DELETE FROM copies WHERE data IS NULL AND seen <= (SELECT min(began) FROM turns)")
        return turn

    def set_to_work(self, session: str) -> None:
        self.database.run("UPDATE turns SET at_work = 1 WHERE session = ?", session)

    def carry_on(self, session: str, label: str) -> None:
        """Let a turn go on under a new prompt, for which the agent may be sent back as often again."""
        self.database.run("UPDATE turns SET label = ?, sent_back = 0 WHERE session = ?", label, session)

    def send_back(self, session: str, ids: Sequence[str]) -> set[str]:
        """Note that the agent is sent back for these findings, and return those that it has been already."""
        with self.database.transaction():
            stored = self.database.value("SELECT sent FROM turns WHERE session = ?", session)
            known = set(json.loads(stored or "[]"))
            if not known.issuperset(ids):
                sql = "UPDATE turns SET sent_back = sent_back + 1, sent = ? WHERE session = ?"
                self.database.run(sql, json.dumps(sorted(known.union(ids))), session)
        return known

    def copy(self, signatures: Mapping[str, str], read: Callable[[str], bytes | None], now: float) -> None:
        """Copy each file whose signature is new, and note those that are gone."""
        with self.database.transaction() as sql:
            latest = dict(sql.execute("SELECT path, signature FROM latest"))
            changed = [path for path, signature in signatures.items() if latest.pop(path, None) != signature]
            sql.executemany("INSERT INTO copies VALUES (?, ?, ?)", ((p, now, read(p)) for p in changed))
            sql.executemany("REPLACE INTO latest VALUES (?, ?)", ((p, signatures[p]) for p in changed))
            sql.executemany("INSERT INTO copies VALUES (?, ?, NULL)", ((p, now) for p in latest))
            sql.executemany("DELETE FROM latest WHERE path = ?", ((p,) for p in latest))

    def changed_since(self, moment: float) -> list[str]:
        """List the files that were copied, or found to be gone, after `moment`."""
        rows = self.database.rows("SELECT DISTINCT path FROM copies WHERE seen > ? ORDER BY path", moment)
        return [path for (path,) in rows]

    def file_at(self, path: str, moment: float) -> bytes | None:
        data: bytes | None = self.database.value(
            "SELECT data FROM copies WHERE path = ? AND seen <= ? ORDER BY seen DESC LIMIT 1", path, moment
        )
        return data

    def originals(self, session: str) -> dict[str, str | None]:
        """Give each page that the agent has edited in this turn, with its text before if the agent said."""
        return dict(self.database.rows("SELECT path, original FROM edits WHERE session = ?", session))

    def note_edit(self, session: str, path: str, original: str | None) -> None:
        sql = "INSERT OR IGNORE INTO edits (session, path, original, told) VALUES (?, ?, ?, '[]')"
        self.database.run(sql, session, path, original)

    def keep_findings(self, session: str, path: str, basis: str, findings: Sequence[Finding]) -> None:
        """Keep what the audit after an edit found, so that the stop need not repeat it."""
        sql = "UPDATE edits SET basis = ?, findings = ? WHERE session = ? AND path = ?"
        self.database.run(sql, basis, json.dumps(findings), session, path)

    def kept_findings(self, session: str, path: str, basis: str) -> list[Finding] | None:
        sql = "SELECT findings FROM edits WHERE session = ? AND path = ? AND basis = ?"
        stored = self.database.value(sql, session, path, basis)
        if stored is None:
            return None
        return msgspec.convert(json.loads(stored), list[Finding])

    def tell(self, session: str, path: str, ids: list[str]) -> set[str]:
        """Note that the agent now knows of these findings on an edited page, and return those it knew."""
        with self.database.transaction():
            where = "WHERE session = ?1 AND path = ?2"
            told = self.database.value(f"SELECT told FROM edits {where}", session, path)
            self.database.run(f"UPDATE edits SET told = ?3 {where}", session, path, json.dumps(ids))
        return set(json.loads(told or "[]"))

    def told(self, session: str) -> set[str]:
        """Return the findings that the agent has been told of after its edits in this turn."""
        sql = "SELECT value FROM edits, json_each(told) WHERE session = ?"
        return {finding for (finding,) in self.database.rows(sql, session)}
