"""Read what a vault's daemon is doing from its files, whether or not it runs."""

import contextlib
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from daemon.control.instance_lock import holder
from daemon.queue.jobs import Backlog
from daemon.queue.shared_state import SharedState
from vault_audit.core.result import Coverage
from vault_workflows.reports.phrases import page_counts
from vault_workflows.state.ledger import spent_today
from vault_workflows.state.paths import vault_dir
from vault_workflows.state.store import FlaggedPage, Store
from vault_workflows.state.tally import Tally

State = Literal["clean", "working", "problems", "paused", "stopped"]

_WORST = 8
_tallies: dict[Path, tuple[list[tuple[int, int]], Tally]] = {}


@dataclass(frozen=True)
class Status:
    root: Path
    state: State
    pid: int | None
    paused: bool
    backlog: Backlog
    activity: dict[str, Any] | None
    pages: dict[str, int]
    worst: list[FlaggedPage]
    spent_today: float
    last_sweep: float | None
    next_sweep: float | None
    last_error: dict[str, Any] | None
    troubles: list[str]
    tally: Tally = field(default_factory=Tally)

    @property
    def page_counts(self) -> str:
        return page_counts(self.pages, self.tally) or "none audited yet"

    @property
    def coverage(self) -> Coverage:
        return self.tally.claims

    def to_json(self) -> dict[str, Any]:
        error = self.last_error
        return {
            "vault": str(self.root),
            "state": self.state,
            "pid": self.pid,
            "queued": self.backlog.queued,
            "waiting": self.backlog.waiting,
            "set_aside": [{"path": path, "error": why} for path, why in self.backlog.set_aside],
            "activity": self.activity and {key: self.activity[key] for key in ("text", "done", "total")},
            "pages": self.pages,
            "nothing_to_check": self.tally.nothing_to_check,
            "coverage": self.coverage._asdict(),
            "accepted": self.tally.accepted,
            "spent_today_usd": round(self.spent_today, 4),
            "last_sweep": _iso(self.last_sweep),
            "next_sweep": _iso(self.next_sweep),
            "last_error": error and {"at": _iso(error["at"]), "message": error["message"]},
            "troubles": self.troubles,
        }


def read_status(root: Path) -> Status:
    running, version = holder(root, "daemon"), _store_version(root)
    with contextlib.closing(SharedState(root)) as shared, contextlib.closing(Store(vault_dir(root))) as store:
        backlog, pages, paused = shared.jobs.backlog(), store.pages_by_state(), bool(shared.get("paused"))
        troubles = list((shared.get("trouble") or {}).values()) if running else []
        last_sweep = shared.get("last_sweep")
        state: State
        if not running:
            state = "stopped"
        elif paused:
            state = "paused"
        elif not troubles and (backlog.queued or shared.get("sweep_wanted") or last_sweep is None):
            state = "working"
        else:
            state = (
                "problems" if troubles or backlog.set_aside or pages["error"] or pages["warning"] else "clean"
            )
        return Status(
            root,
            state,
            running.pid if running else None,
            paused,
            backlog,
            shared.get("activity") if state == "working" else None,
            pages,
            store.worst(_WORST),
            spent_today(),
            last_sweep,
            shared.get("next_sweep") if running else None,
            shared.get("last_error"),
            troubles,
            _tally(root, version, store),
        )


def _store_version(root: Path) -> list[tuple[int, int]]:
    version = []
    for name in ("store.sqlite", "store.sqlite-wal"):
        with contextlib.suppress(OSError):
            status = (vault_dir(root) / name).stat()
            version.append((status.st_size, status.st_mtime_ns))
    return version


def _tally(root: Path, version: list[tuple[int, int]], store: Store) -> Tally:
    """Sum every page's tally, unless the store is as it was: the tray asks every two seconds."""
    if root not in _tallies or _tallies[root][0] != version:
        _tallies[root] = version, store.tally()
    return _tallies[root][1]


def _iso(at: float | None) -> str | None:
    return None if at is None else datetime.fromtimestamp(at).astimezone().isoformat(timespec="seconds")
