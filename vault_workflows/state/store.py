"""One vault's results, what they depend on, and the judges' answers. All of it can be made again."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from vault_adapter.tracking.dependencies import file_key_of
from vault_workflows.state.database import Database
from vault_workflows.state.results import STATES, Basis, PageResult, StoredResult
from vault_workflows.state.reviews import Reviews
from vault_workflows.state.tally import Tally

MIGRATIONS = (
    """
    CREATE TABLE pages (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE,
        signature TEXT NOT NULL, sha TEXT NOT NULL, context TEXT NOT NULL, judge TEXT NOT NULL,
        retry INTEGER NOT NULL, state TEXT NOT NULL, errors INTEGER NOT NULL, warnings INTEGER NOT NULL,
        tally TEXT NOT NULL);
    CREATE INDEX pages_by_state ON pages (state, errors, warnings);
    CREATE TABLE bodies (page INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE facts (id INTEGER PRIMARY KEY, fact BLOB NOT NULL UNIQUE, topic TEXT NOT NULL);
    CREATE INDEX facts_by_topic ON facts (topic);
    CREATE TABLE needs (page INTEGER NOT NULL, fact INTEGER NOT NULL, PRIMARY KEY (page, fact)) WITHOUT ROWID;
    CREATE INDEX needs_by_fact ON needs (fact);
    CREATE TABLE answers (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE records (
        kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (kind, key));
    """,
    # Each citation now holds its own outcome, where version 1 pointed into a list of them.
    """
    UPDATE bodies SET body = json_set(json_remove(body, '$.outcomes'), '$.citations', json((
        SELECT json_group_array(json_array(
            json_extract(c.value, '$[0]'), json_extract(c.value, '$[1]'), json_extract(o.value, '$[0]'),
            json_extract(o.value, '$[1]'), json_extract(o.value, '$[2]'), json_extract(c.value, '$[2]'),
            json_extract(o.value, '$[3]'), json_extract(c.value, '$[3]'), json_extract(o.value, '$[4]')))
        FROM json_each(body, '$.citations') AS c CROSS JOIN json_each(body, '$.outcomes') AS o
        WHERE o.key = json_extract(c.value, '$[4]'))));
    """,
    # A review has a table of its own, where version 2 kept one copy in the result and one in a record.
    """
    CREATE TABLE reviews (
        path TEXT NOT NULL, failed INTEGER NOT NULL, review TEXT NOT NULL, PRIMARY KEY (path, failed));
    INSERT INTO reviews SELECT key, json_extract(value, '$.failed'), value FROM records WHERE kind = 'review';
    INSERT OR IGNORE INTO reviews
        SELECT path, json_extract(body, '$.review.failed'), json_extract(body, '$.review')
        FROM pages JOIN bodies ON page = id WHERE json_type(body, '$.review') = 'object';
    DELETE FROM records WHERE kind = 'review';
    UPDATE bodies SET body = json_remove(body, '$.review') WHERE json_type(body, '$.review') = 'object';
    """,
)
DERIVED = ("derived", "summary")
"""The kind and key of a record that is dropped whenever any result changes."""
_PARAMETERS = 900
_BASIS = "signature, sha, context, judge, retry"
_PACKED = f"SELECT path, tally, body, {_BASIS} FROM pages JOIN bodies ON page = id"


class FlaggedPage(NamedTuple):
    path: str
    errors: int
    warnings: int
    report: str | None


class AnswerCache:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str) -> str | None:
        value: str | None = self._database.value("SELECT value FROM answers WHERE key = ?", key)
        return value

    def put(self, key: str, value: str) -> None:
        self._database.run("INSERT OR REPLACE INTO answers VALUES (?, ?)", key, value)


class Store:
    def __init__(self, folder: Path) -> None:
        self.database = Database(folder / "store.sqlite", MIGRATIONS)
        self.cache = AnswerCache(self.database)
        self.reviews = Reviews(self.database)

    def close(self) -> None:
        self.database.close()

    def save(self, entries: Sequence[StoredResult], *, same_dependencies: bool = False) -> None:
        with self.database.transaction() as sql:
            self.drop_record(*DERIVED)
            fact_ids = _fact_ids(sql, {fact for entry in entries for fact in entry.facts})
            needed_before: set[int] = set()
            for entry in entries:
                tally = entry.tally
                row = (
                    entry.path,
                    *entry.basis,
                    entry.state,
                    tally.errors,
                    tally.warnings,
                    json.dumps(tally.stored),
                )
                page = sql.execute(
                    "INSERT OR REPLACE INTO pages VALUES "
                    "((SELECT id FROM pages WHERE path = ?), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (entry.path, *row),
                ).lastrowid
                sql.execute("INSERT OR REPLACE INTO bodies VALUES (?, ?)", (page, entry.body))
                if not same_dependencies:
                    needed_before |= _drop_needs(sql, page)
                sql.executemany(
                    "INSERT OR IGNORE INTO needs VALUES (?, ?)", [(page, fact_ids[f]) for f in entry.facts]
                )
            _drop_if_unused(sql, needed_before.difference(fact_ids.values()))

    def forget(self, path: str) -> None:
        with self.database.transaction() as sql:
            self.drop_record(*DERIVED)
            self.reviews.forget(path)
            for (page,) in sql.execute("DELETE FROM pages WHERE path = ? RETURNING id", (path,)).fetchall():
                sql.execute("DELETE FROM bodies WHERE page = ?", (page,))
                _drop_if_unused(sql, _drop_needs(sql, page))

    def result(self, path: str) -> PageResult | None:
        rows = self.database.rows(f"{_PACKED} WHERE path = ?", path)
        return self._with_reviews(rows)[0].unpack() if rows else None

    def entries(self) -> Iterator[StoredResult]:
        """Every stored result, in the order of the paths."""
        after = ""
        while rows := self.database.rows(f"{_PACKED} WHERE path > ? ORDER BY path LIMIT 500", after):
            yield from self._with_reviews(rows)
            after = rows[-1][0]

    def _with_reviews(self, rows: Sequence[Any]) -> list[StoredResult]:
        entries = list(map(_packed, rows))
        reviewed = self.reviews.among([entry.path for entry in entries])
        for at, entry in enumerate(entries):
            if entry.path in reviewed:
                digest = json.loads(entry.body)["digest"]
                entries[at] = entry._replace(review=self.reviews.of(entry.path, digest))
        return entries

    def has_results(self) -> bool:
        return self.database.value("SELECT 1 FROM pages LIMIT 1") is not None

    def basis(self, path: str) -> Basis | None:
        rows = self.database.rows(f"SELECT {_BASIS} FROM pages WHERE path = ?", path)
        return Basis._make(rows[0]) if rows else None

    def bases(self) -> dict[str, Basis]:
        return {
            row[0]: Basis._make(row[1:]) for row in self.database.rows(f"SELECT path, {_BASIS} FROM pages")
        }

    def update_signatures(self, signatures: dict[str, str]) -> None:
        """Note new signatures for files that were touched and not changed."""
        with self.database.transaction() as sql:
            sql.executemany("UPDATE pages SET signature = ?2 WHERE path = ?1", signatures.items())

    def pages_by_state(self) -> dict[str, int]:
        counts = dict(self.database.rows("SELECT state, count(*) FROM pages GROUP BY state"))
        # `accepted` is there only in a vault with a baseline.
        return dict.fromkeys(STATES, 0) | counts

    def tally(self) -> Tally:
        """Sum every page's tally, unless the vault's summary has done so since the last change."""
        if summed := (self.record(*DERIVED) or {}).get("tally"):
            return Tally(summed)
        return Tally(
            dict(self.database.rows("SELECT key, sum(value) FROM pages, json_each(tally) GROUP BY key"))
        )

    def tallies(self) -> dict[str, Tally]:
        rows = self.database.rows("SELECT path, tally FROM pages")
        return {path: Tally(json.loads(tally)) for path, tally in rows}

    def pages_with(self, counted: Literal["marked", "unread", "code stamp-outdated"]) -> list[str]:
        """The pages whose tally has this."""
        sql = "SELECT pages.path FROM pages WHERE json_extract(tally, ?) ORDER BY path"
        return [path for (path,) in self.database.rows(sql, f'$."{counted}"')]

    def pages_by_judge(self) -> dict[str, int]:
        """For the pages that have something for a judge, who was asked."""
        return dict(self.database.rows("SELECT judge, count(*) FROM pages WHERE judge != '' GROUP BY judge"))

    def worst(self, limit: int) -> list[FlaggedPage]:
        rows = self.database.rows(
            "SELECT path, errors, warnings FROM pages WHERE state IN ('error', 'warning') "
            "ORDER BY errors DESC, warnings DESC, path LIMIT ?",
            limit,
        )
        return [
            FlaggedPage(path, errors, warnings, self.report_of("citations", path))
            for path, errors, warnings in rows
        ]

    def report_of(self, kind: str, subject: str) -> str | None:
        path: str | None = self.record(f"report:{kind}", subject)
        return path

    def facts(self, topics: Iterable[str] | None = None, kinds: Iterable[str] = ()) -> list[tuple[int, str]]:
        """The facts on any of `topics` and those of any of `kinds`; or, with no topics, all."""
        select = "SELECT id, fact FROM facts"
        if topics is None:
            rows = self.database.rows(select)
        else:
            rows = self.database.rows(
                f"{select} WHERE topic IN (SELECT value FROM json_each(?))", json.dumps(list(topics))
            )
            for kind in kinds:
                rows += self.database.rows(
                    f"{select} WHERE fact BETWEEN ? AND ?", f"{kind}\0".encode(), f"{kind}\1".encode()
                )
        return [(number, fact.decode()) for number, fact in rows]

    def facts_beginning(self, prefix: str, page: str | None = None) -> list[str]:
        """The facts with this beginning that a page rests on, or that any page does."""
        start = prefix.encode()
        rows = self.database.rows(
            """SELECT DISTINCT facts.fact FROM facts
               JOIN needs ON needs.fact = facts.id JOIN pages ON pages.id = needs.page
               WHERE facts.fact BETWEEN ? AND ? AND path = ifnull(?, path)""",
            *(start, start + b"\xff", page),
        )
        return [fact.decode() for (fact,) in rows]

    def pages_needing(self, facts: Iterable[int]) -> set[str]:
        rows = self.database.rows(
            "SELECT path FROM needs JOIN pages ON id = page WHERE fact IN (SELECT value FROM json_each(?))",
            json.dumps(list(facts)),
        )
        return {path for (path,) in rows}

    def put_record(self, kind: str, key: str, value: Any) -> None:
        """Keep any JSON value, such as another audit's latest result for a page."""
        self.database.run("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", kind, key, json.dumps(value))

    def record(self, kind: str, key: str) -> Any:
        value = self.database.value("SELECT value FROM records WHERE kind = ? AND key = ?", kind, key)
        return None if value is None else json.loads(value)

    def records(self, kind: str, keys: Sequence[str] | None = None) -> dict[str, Any]:
        """All of a kind, or those of `keys` that there are."""
        among = [] if keys is None else [json.dumps(list(keys))]
        only = "AND key IN (SELECT value FROM json_each(?))" if among else ""
        rows = self.database.rows(
            f"SELECT key, value FROM records WHERE kind = ? {only} ORDER BY key", kind, *among
        )
        return {key: json.loads(value) for key, value in rows}

    def drop_record(self, kind: str, key: str) -> None:
        self.database.run("DELETE FROM records WHERE kind = ? AND key = ?", kind, key)


def _drop_needs(sql: sqlite3.Connection, page: int | None) -> set[int]:
    return {fact for (fact,) in sql.execute("DELETE FROM needs WHERE page = ? RETURNING fact", (page,))}


def _drop_if_unused(sql: sqlite3.Connection, facts: Iterable[int]) -> None:
    unused = "DELETE FROM facts WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM needs WHERE fact = ?1)"
    sql.executemany(unused, [(fact,) for fact in facts])


def _fact_ids(sql: sqlite3.Connection, facts: set[str]) -> dict[str, int]:
    """Return the id of each fact, adding those that are new."""
    wanted = {fact: fact.encode(errors="replace") for fact in facts}
    rows, ids = list(wanted.values()), dict[bytes, int]()
    for some in (rows[at : at + _PARAMETERS] for at in range(0, len(rows), _PARAMETERS)):
        ids.update(
            sql.execute(f"SELECT fact, id FROM facts WHERE fact IN ({','.join('?' * len(some))})", some)
        )
    for fact, data in wanted.items():
        if data not in ids:
            ids[data] = (
                sql.execute("INSERT INTO facts VALUES (NULL, ?, ?)", (data, file_key_of(fact))).lastrowid or 0
            )
    return {fact: ids[data] for fact, data in wanted.items()}


def _packed(row: Any) -> StoredResult:
    return StoredResult(row[0], Basis._make(row[3:]), Tally(json.loads(row[1])), row[2])
