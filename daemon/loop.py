"""The daemon's main loop. It queues changes and runs the checks that need no model; workers do the rest."""

import contextlib
import math
import os
import queue
import sqlite3
import time
from pathlib import Path

from daemon.control.instance_lock import HeldError, hold
from daemon.control.logs import log, log_file, logging_to_file
from daemon.control.reporter import Reporter
from daemon.events import enqueue
from daemon.events.cited_code import CitedCode
from daemon.events.debounce import Debouncer
from daemon.events.watcher import Hint, Watcher
from daemon.queue.messages import Message, Tell
from daemon.queue.shared_state import SharedState
from daemon.workers.checks import Checks
from daemon.workers.supervisor import Supervisor
from vault_adapter.errors import CitewatchError
from vault_adapter.platform import on_termination, return_free_memory
from vault_adapter.vault.exclusions import is_conflict_copy
from vault_workflows.audit.live_vault import LiveVault
from vault_workflows.audit.staleness import may_rest_on
from vault_workflows.settings.schema import JudgeName

_IDLE = 20.0
"""Seconds without work after which the caches are emptied."""
_QUEUE_LOST = (
    "The queue was deleted or damaged, and has been rebuilt. A sweep checks what may have been missed."
)


class Loop:
    def __init__(self, root: Path, judge: JudgeName | None, show: Tell, *, tick: float = 2.0) -> None:
        """`tick` is the seconds between looks at what sends no event, such as the settings and the root."""
        self.root, self._tick = root, tick
        self._live = LiveVault(root, judge)
        self.ws = self._live.ws
        # Made first, so that a save during the start still counts as an edit.
        self._debouncer = Debouncer(self.ws.vault.files, self.ws.settings.watch.debounce)
        self._inbox: queue.SimpleQueue[Hint | Message | None] = queue.SimpleQueue()
        self._shared = SharedState(root)
        self._reporter = Reporter(self._shared, show)
        self._watcher = Watcher(root, self._inbox.put)
        self._checks = Checks(self._shared, self._inbox.put)
        self._cited_code = CitedCode(tick)
        self._stopping = False
        self._needs_full_scan = True
        """Changes may have been missed, so the store must be compared with the whole vault."""
        self._scanned = self._worked = time.monotonic()

    def run(self) -> None:
        """Watch the vault until told to stop."""
        on_termination(self._stop)
        prepare = self._start
        try:
            # The lock and the log are opened again after a lost queue, which may have taken them along.
            while not self._stopping:
                with hold(self.root, "daemon"), logging_to_file(self.root):
                    prepare()
                    self._serve()
                prepare = self._rebuild_queue
        except HeldError as held:
            pid, since = held.holder.pid, time.strftime("%Y-%m-%d %H:%M", time.localtime(held.holder.since))
            raise CitewatchError(
                f"Process {pid} has been watching {self.root} since {since}."
                if pid
                else f"Another process is watching {self.root}.",
                "`citewatch status` shows what it is doing, and `citewatch stop` ends it.",
            ) from None

    def _start(self) -> None:
        shared, last_log = self._shared, log_file(self.root)
        # Every start stores this key, so a log without it means that the queue is not the one of that run.
        is_lost = shared.get("trouble") is None and last_log.exists()
        if is_lost:
            shared.put("seen_until", last_log.stat().st_mtime)
        shared.put("stop", False)
        self._reporter.tell(
            Message("note", f"Watching {self.root}, with the judge `{self.ws.settings.judge}`.")
        )
        if is_lost:
            self._reporter.tell(Message("trouble", _QUEUE_LOST))

    def _rebuild_queue(self) -> None:
        self._shared.rebuild()
        self._reporter.tell(Message("trouble", _QUEUE_LOST))

    def _serve(self) -> None:
        """Work until told to stop, or until the queue is lost."""
        self._reporter.store_troubles()
        self._shared.put("activity", None)
        self._watcher.attach()
        self._begin()
        try:
            while not self._stopping and not self._shared.is_lost():
                try:
                    wait = self._run_once()
                    self._reporter.set_trouble("daemon", "")
                except (CitewatchError, OSError, sqlite3.Error) as error:
                    self._reporter.set_trouble("daemon", str(error))
                    self._needs_full_scan, wait = True, self._tick
                self._receive(wait)
        finally:
            with contextlib.suppress(CitewatchError, OSError, sqlite3.Error):
                self._checks.abandon(time.time())
            self._supervisor.end()
            self._watcher.detach()
            log.info("Stopped.")

    def _stop(self) -> None:
        self._stopping = True
        self._inbox.put(None)

    def _begin(self) -> None:
        self._supervisor = Supervisor(self.root, self.ws.settings, self._shared, self._inbox.put)
        self._needs_full_scan = True

    def _receive(self, wait: float) -> None:
        with contextlib.suppress(queue.Empty):
            message = self._inbox.get(timeout=max(wait, 0))
            while True:
                if isinstance(message, Message):
                    self._reporter.tell(message)
                elif message is not None:
                    self._debouncer.hint(message.path, time.monotonic())
                    if message.moved_from:
                        self._debouncer.hint(message.moved_from, time.monotonic())
                message = self._inbox.get_nowait()

    def _run_once(self) -> float:
        """Do what is due, and return how long there is until more may be."""
        shared = self._shared
        if shared.get("stop"):
            self._stopping = True
            return 0
        if not self._vault_is_there():
            return self._tick
        self._checks.collect()
        self._follow_rules()
        self._queue_changes()
        now = time.time()
        if shared.get("paused"):
            self._supervisor.end()
            return min(self._tick, self._debouncer.due - time.monotonic())
        if self._checks.start_next(self.ws, now):
            self._worked = time.monotonic()
            self._supervisor.start_due(time.time())
            return 0
        due = min(self._supervisor.start_due(now), shared.jobs.next_due(now) or math.inf)
        if self._worked + _IDLE < time.monotonic() and self._checks.is_idle:
            self._live.release_memory()
            return_free_memory()
            self._worked = math.inf
        return min(self._tick, due - time.time(), self._debouncer.due - time.monotonic())

    def _queue_changes(self) -> None:
        now, began = time.monotonic(), time.time()
        if self._needs_full_scan:
            self.ws.vault.files.rescan()
            self._debouncer.hint(None, now)
            for notice in (*self.ws.writer.recover(), *self.ws.vault.warnings):
                self._reporter.warn_once(notice)
            enqueue.catch_up(self.ws, self._shared, self._debouncer)
            self._shared.put("seen_until", began)
            self._needs_full_scan, self._scanned, self._worked = False, now, now
        poll = self._tick if self._watcher.failure else math.inf
        if now - self._scanned > min(self.ws.settings.watch.rescan, poll):
            self._debouncer.hint(None, now)
            self._scanned = now
        changed = dict.fromkeys(self._cited_code.changed(self.ws), False)
        changed |= self._debouncer.take(now, lambda path: may_rest_on(self.ws, path))
        if changed:
            self._checks.note_changes(changed)
            enqueue.queue_changes(self.ws, self._shared, self._debouncer, changed)
            if self._debouncer.is_empty:
                self._shared.put("seen_until", began)
            self._worked = now
            if any(map(is_conflict_copy, changed)):
                for warning in self.ws.vault.warnings:
                    self._reporter.warn_once(warning)

    def _vault_is_there(self) -> bool:
        """Check that the vault exists. An empty mount point counts as absent, to keep its results."""
        try:
            with os.scandir(self.root) as entries:
                absent = next(entries, None) is None and self.ws.store.has_results()
        except FileNotFoundError:
            absent = True
        self._reporter.set_trouble(
            "vault", f"{self.root} is not there. Watching goes on when it is back." if absent else ""
        )
        if absent:
            self._supervisor.end()
            self._watcher.detach()
        elif not self._watcher.is_attached():
            self._watcher.attach()
            self._needs_full_scan = True
        failure = self._watcher.failure
        self._reporter.set_trouble(
            "events", failure and f"{failure} The vault is scanned every {self._tick:g} s instead."
        )
        return not absent

    def _follow_rules(self) -> None:
        scan_is_due = self._debouncer.wants_scan and self._debouncer.due <= time.monotonic()
        if self._live.follow_rules(folders=self._needs_full_scan or scan_is_due):
            self._checks.abandon(time.time())
            self._supervisor.end()
            self.ws = self._live.ws
            self._debouncer.follow(self.ws.vault.files, self.ws.settings.watch.debounce)
            self._begin()
        problem = self._live.problem
        self._reporter.set_trouble(
            "settings", f"{problem} The old settings stay in force." if problem else ""
        )
