"""Each page's second opinion. It is kept apart from the audit's result, so neither overwrites the other."""

import json
from collections.abc import Sequence

import msgspec

from vault_audit.judges.registry import LOCAL
from vault_workflows.state.database import Database
from vault_workflows.state.results import Review


class Reviews:
    """A page has at most two: its last review, and a later try that failed."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, path: str, digest: str) -> Review | None:
        """Return the review of this text of the page, or else the failed try at one."""
        for (stored,) in self._database.rows(
            "SELECT review FROM reviews WHERE path = ? ORDER BY failed", path
        ):
            review = msgspec.convert(json.loads(stored), Review)
            if review.digest == digest:
                return review
        return None

    def among(self, paths: Sequence[str]) -> set[str]:
        """Return those of these pages that have a review, of any of their texts."""
        sql = "SELECT path FROM reviews WHERE path IN (SELECT value FROM json_each(?))"
        return {path for (path,) in self._database.rows(sql, json.dumps(list(paths)))}

    def put(self, path: str, review: Review) -> None:
        with self._database.transaction():
            standing = self.of(path, review.digest)
            # The local model also stands in when a stronger reviewer fails, and knows less than that one did.
            if standing and _strength(standing) > _strength(review):
                return
            if not review.failed:
                self.forget(path)
            row = (path, review.failed, json.dumps(vars(review)))
            self._database.run("INSERT OR REPLACE INTO reviews VALUES (?, ?, ?)", *row)

    def forget(self, path: str) -> None:
        self._database.run("DELETE FROM reviews WHERE path = ?", path)


def _strength(review: Review) -> int:
    if review.failed:
        return 0
    if review.provider == LOCAL.name:
        return 1
    return 2
