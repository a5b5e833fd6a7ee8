"""The spending record: one file for all of a user's vaults and processes, so that the cap is one cap."""

import math
import os
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from vault_adapter.errors import CitewatchError
from vault_audit.judges.claude.spending import BudgetSpentError, Usage
from vault_workflows.state.database import Database
from vault_workflows.state.paths import state_dir

_MIGRATIONS = (
    """
    CREATE TABLE calls (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        day TEXT NOT NULL,
        at TEXT NOT NULL,
        account TEXT NOT NULL,
        purpose TEXT NOT NULL,
        model TEXT NOT NULL,
        usd REAL NOT NULL,
        input_tokens INTEGER NOT NULL DEFAULT 0,
        output_tokens INTEGER NOT NULL DEFAULT 0,
        searches INTEGER NOT NULL DEFAULT 0,
        settled INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX calls_by_account ON calls (account, day);
    CREATE INDEX calls_by_day ON calls (day)
    """,
    """
    CREATE TABLE batches (
        name TEXT PRIMARY KEY, vault TEXT NOT NULL, server TEXT NOT NULL, ticket INTEGER NOT NULL,
        model TEXT NOT NULL, sent_at REAL NOT NULL, calls TEXT NOT NULL, pages TEXT NOT NULL,
        remote TEXT NOT NULL DEFAULT '', missing_since REAL
    );
    CREATE TABLE batch_keys (key TEXT NOT NULL, batch TEXT NOT NULL, PRIMARY KEY (key, batch)) WITHOUT ROWID
    """,
)
_DAILY, _PROGRAMS = "daily", "programs"


@dataclass(frozen=True, slots=True)
class Day:
    day: str
    """The local date, as YYYY-MM-DD."""
    usd: float
    """All that was spent, deep audits included."""
    capped_usd: float
    """The part that counts against the daily cap."""
    calls: int
    input_tokens: int
    output_tokens: int
    program_calls: int


class Ledger:
    """A call that is never settled, because its process died, counts at its reservation."""

    def __init__(self, now: Callable[[], datetime] = datetime.now) -> None:
        self._now = now
        # Beginning again after damage would forget today's spending.
        self.database = Database(ledger_file(), _MIGRATIONS, rebuildable=False)

    def daily(self, cap: float) -> "Account":
        return Account(self, _DAILY, cap)

    def for_one_run(self, usd: float) -> "Account":
        """A budget that is recorded here, and stands apart from the daily cap."""
        if not math.isfinite(usd) or usd < 0:
            raise CitewatchError(f"A budget of {usd} USD is not an amount.", "Give a number, 0 or more.")
        return Account(self, f"run-{os.urandom(16).hex()}", usd)

    def program_calls_today(self) -> int:
        query = "SELECT count(*) FROM calls WHERE account = ? AND day = ?"
        return int(self.database.value(query, _PROGRAMS, self._today()))

    def count_program_call(self, program: str, cap: int) -> int:
        with self.database.transaction() as db:
            if self.program_calls_today() >= cap:
                raise BudgetSpentError(
                    f"Today's {cap} runs of programs are used up. "
                    "Wait until tomorrow, or raise `budget.daily_program_calls`."
                )
            return self._add(db, _PROGRAMS, "program", program, 0)

    def by_day(self, days: int = 30) -> list[Day]:
        """Those of the last `days` days on which anything was called, oldest first."""
        first = (self._now().date() - timedelta(days=days - 1)).isoformat()
        rows = self.database.rows(
            "SELECT day, total(usd), total(usd * (account = ?)), sum(account != ?), sum(input_tokens),"
            " sum(output_tokens), sum(account = ?) FROM calls WHERE day >= ? GROUP BY day ORDER BY day",
            *(_DAILY, _PROGRAMS, _PROGRAMS, first),
        )
        return [Day(*row) for row in rows]

    def today(self) -> Day:
        today = self._today()
        return next((day for day in self.by_day(1) if day.day == today), Day(today, 0, 0, 0, 0, 0, 0))

    def reserve(self, account: "Account", usd: float, purpose: str, model: str) -> int:
        daily = account.name == _DAILY
        with self.database.transaction() as db:
            query = "SELECT total(usd) FROM calls WHERE account = ? AND day " + ("= ?" if daily else "> ?")
            spent = db.execute(query, (account.name, self._today() if daily else "")).fetchone()[0]
            if usd and spent + usd > account.cap:
                raise BudgetSpentError(
                    f"The daily cap of {account.cap:g} USD leaves too little for the next call. "
                    "Wait until tomorrow, or raise `budget.daily_usd`."
                    if daily
                    else f"This run's budget of {account.cap:g} USD leaves too little for the next call, "
                    f"which could cost {usd:.2f} USD. Give a larger --budget."
                )
            return self._add(db, account.name, purpose, model, usd)

    def settle(self, ticket: int, used: Usage) -> None:
        if not used.calls:
            self.database.run("DELETE FROM calls WHERE id = ?", ticket)
            return
        self.database.run(
            "UPDATE calls SET usd = ?, input_tokens = ?, output_tokens = ?, searches = ?, settled = 1"
            " WHERE id = ?",
            *(used.usd, used.input_tokens, used.output_tokens, used.searches, ticket),
        )

    def close(self) -> None:
        self.database.close()

    def _add(self, db: sqlite3.Connection, account: str, purpose: str, model: str, usd: float) -> int:
        row = (self._today(), self._now().isoformat(timespec="seconds"), account, purpose, model, usd)
        query = "INSERT INTO calls (day, at, account, purpose, model, usd) VALUES (?, ?, ?, ?, ?, ?)"
        return db.execute(query, row).lastrowid or 0

    def _today(self) -> str:
        return self._now().date().isoformat()


@dataclass(frozen=True)
class Account:
    """A Budget that is kept in the ledger."""

    ledger: Ledger
    name: str
    cap: float

    def reserve(self, usd: float, purpose: str, model: str) -> int:
        return self.ledger.reserve(self, usd, purpose, model)

    def settle(self, ticket: int, used: Usage) -> None:
        self.ledger.settle(ticket, used)


def ledger_file() -> Path:
    return state_dir() / "ledger.sqlite"


def spending_by_day(days: int = 30) -> list[Day]:
    if not ledger_file().exists():
        return []
    ledger = Ledger()
    try:
        return ledger.by_day(days)
    finally:
        ledger.close()


def spent_today() -> float:
    """USD counted against today's cap."""
    today = datetime.now().date().isoformat()
    return sum((day.capped_usd for day in spending_by_day(1) if day.day == today), 0.0)
