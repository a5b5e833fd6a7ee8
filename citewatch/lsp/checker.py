"""Decide when each open document is checked and judged.

The event loop only keeps the books. Audits run on one worker thread, and the judge in a helper process.
"""

import asyncio
import contextlib
import sqlite3
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from citewatch.lsp.answers import final
from citewatch.lsp.documents import Checked, Document, Failure, Location
from citewatch.lsp.helper import Helper
from citewatch.lsp.vaults import Vaults
from daemon.control.instance_lock import holder
from vault_adapter.errors import CitewatchError
from vault_workflows.audit.live_vault import LiveVault

T = TypeVar("T")

PAUSE = 0.3
"""Seconds without an edit before a document is checked."""
_JUDGE_PAUSE = 0.7
"""How much longer the judge waits, so that it is not asked about half a sentence."""
_SHORTEST_REST = 0.5
_FIRST_RETRY, _LONGEST_RETRY = 5, 300
"""Seconds until a judge that has failed is tried again. The wait doubles each time."""
_PAID_RETRIES = 3
_READING = "The judge is reading this page."


class Checker:
    def __init__(self, vaults: Vaults, publish: Callable[[Document], None]) -> None:
        self.vaults, self.pause = vaults, PAUSE
        self.documents: dict[str, Document] = {}
        self._publish = publish
        self._worker = ThreadPoolExecutor(1)
        self._helpers: dict[Path, Helper] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._hurried = asyncio.Event()

    def open(self, uri: str, version: int, text: str) -> None:
        self.close(uri)
        self.documents[uri] = Document(uri, version, text)
        self.schedule(self.documents[uri])

    def change(self, uri: str, version: int, text: str) -> None:
        if document := self.documents.get(uri):
            document.version, document.text, document.edited_at = version, text, time.monotonic()
            if document.failure.was_paying:
                # The edit will be judged in its turn, once it has been saved.
                document.failure = Failure()
            self.schedule(document, self.pause)

    def close(self, uri: str) -> Document | None:
        document = self.documents.pop(uri, None)
        if document and document.task:
            document.task.cancel()
        return document

    def schedule(self, document: Document, wait: float = 0) -> None:
        """Check a document after `wait` seconds, in place of any check that is due."""
        if document.task:
            document.task.cancel()
        document.task = self.start(self._check(document, wait))

    async def result(self, uri: str) -> Checked | None:
        """Return the result for a document's text as it is now, without waiting out the pause."""
        document = self.documents.get(uri)
        if document and document.task and not document.current:
            self.schedule(document)
            while not document.task.done():
                await asyncio.wait([document.task])
        return document.current if document else None

    async def fresh_result(self, uri: str) -> Checked | None:
        """As `result`, but check again if anything on the disk that it rests on has changed."""
        checked, document = await self.result(uri), self.documents.get(uri)
        if not checked or not document:
            return None
        if await self.work(_is_outdated, document, checked, set()):
            return await self.check_again(uri)
        return checked

    async def check_again(self, uri: str) -> Checked | None:
        """Check a document now, and return once the editor has been sent the result."""
        document = self.documents.get(uri)
        if document is None:
            return None
        document.answers, document.asked = final(document.answers), frozenset()
        self.schedule(document)
        while document.task and not document.task.done():
            await asyncio.wait([document.task])
        return document.current

    def retry_judge(self, document: Document, *, asked: bool) -> None:
        """Try a judge that has failed. A paid one is tried only a few times, unless the user has `asked`."""
        checked, failure = document.current, document.failure
        if not checked or not checked.location or document.waiting:
            return
        ws = checked.location.live.ws
        may_pay = failure.was_paying
        if may_pay and failure.times > _PAID_RETRIES and not asked:
            return
        helper = self._helpers.get(ws.vault.root)
        # The process remembers a failure: a download that did not come, or a key that was refused.
        if helper and (asked or not ws.judge.is_paid):
            helper.close_if_idle(0)
        document.waiting = _READING
        self.start(self._judge(document, checked.location, may_pay=may_pay))

    async def do_aside(self, location: Location, job: dict[str, Any]) -> None:
        """Do a slow job in a process of its own, so that no open page has to wait for it."""
        helper = Helper(location.live.ws.vault.root, self.vaults.judge)
        try:
            problems = [reply["problem"] async for reply in helper.run(job) if "problem" in reply]
        finally:
            helper.close()
        if problems:
            raise CitewatchError(problems[0], "Nothing was changed.")

    async def work(self, function: Callable[..., T], *arguments: object) -> T:
        """Call a function on the worker thread, which alone may touch a vault."""
        return await asyncio.get_running_loop().run_in_executor(self._worker, function, *arguments)

    def start(self, coroutine: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def watch(self) -> None:
        """Look for changes on the disk, since few editors report them. It takes about 1% of a core."""
        while True:
            began = time.process_time()
            if self.documents and all(document.current for document in self.documents.values()):
                await self._refresh()
            for root, helper in self._helpers.items():
                ws = self.vaults.open[root].ws
                # A paid judge's process remembers a refused key, which must not be sent again.
                if not ws.judge.is_paid:
                    helper.close_if_idle(ws.settings.local.release_after)
            rest = min(100 * (time.process_time() - began), 10)
            await asyncio.sleep(_SHORTEST_REST)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._hurried.wait(), rest)
            self._hurried.clear()

    def hurry(self) -> None:
        """Look at the disk soon, since the editor has seen a file change."""
        self._hurried.set()

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        for helper in self._helpers.values():
            helper.close()

    async def _refresh(self) -> None:
        """Check again each document whose sources, conventions, dismissals or stored result have changed."""
        scanned: set[LiveVault] = set()
        for document in list(self.documents.values()):
            checked = document.current
            if not checked or (document.task and not document.task.done()):
                continue
            # One vault that cannot be read must not keep the others from being followed.
            with contextlib.suppress(CitewatchError, OSError, sqlite3.Error):
                if await self.work(_is_outdated, document, checked, scanned):
                    document.answers, document.asked = final(document.answers), frozenset()
                    self._check_unless_due(document)
                elif checked.location is not None and await self.work(_may_pay, document, checked.location):
                    document.edited_at, document.waiting = None, _READING
                    self.start(self._judge(document, checked.location, may_pay=True))
                elif document.failure.cause and time.monotonic() > document.failure.retry_at:
                    self.retry_judge(document, asked=False)

    async def _check(self, document: Document, wait: float) -> None:
        await asyncio.sleep(wait)
        checked = await self.work(self._audit, document, document.version, document.text)
        old, document.checked = document.current, checked
        if old and not checked.cards and not old.cards and old.problem == checked.problem:
            return
        if checked.location and checked.unanswered - document.asked and not document.waiting:
            document.waiting = _READING
            self.start(self._judge(document, checked.location))
        self._publish(document)

    def _audit(self, document: Document, version: int, text: str) -> Checked:
        checked = self.vaults.check(document.uri, version, text, document.answers)
        judged_by = checked.cards.ws.judge_id if checked.cards else document.judged_by
        if document.answers and judged_by != document.judged_by:
            document.answers, document.asked, document.failure = {}, frozenset(), Failure()
            checked = self.vaults.check(document.uri, version, text, {})
        document.judged_by = judged_by
        if checked.cards:
            # Made here, so that the event loop does not have to.
            _ = checked.cards.findings, checked.cards.silenced
        return checked

    async def _judge(self, document: Document, location: Location, *, may_pay: bool = False) -> None:
        root = location.live.ws.vault.root
        helper = self._helpers.setdefault(root, Helper(root, self.vaults.judge))
        text = document.text
        while not may_pay and (left := self._judge_due(document) - time.monotonic()) > 0:
            await asyncio.sleep(left)
        async with helper.lock:
            checked = document.current
            if (
                checked
                and checked.cards
                and self._is_open(document)
                and (text == document.text or not may_pay)
            ):
                document.asked, cause = checked.unanswered, ""
                job = {
                    "do": "judge",
                    "path": location.path,
                    "text": checked.positions.text,
                    "may_pay": may_pay,
                }
                async for reply in helper.run(job | {"known": final(document.answers)}):
                    cause = cause or reply.get("problem", "")
                    self._take(document, reply)
                # Repeating the stored answers shows nothing of whether a paid judge works again.
                if may_pay or not document.failure.was_paying:
                    document.failure = _failure_after(document.failure, cause, was_paying=may_pay)
        document.waiting = ""
        self._check_unless_due(document)

    def _judge_due(self, document: Document) -> float:
        return (document.edited_at or 0) + self.pause + _JUDGE_PAUSE

    def _take(self, document: Document, reply: dict[str, Any]) -> None:
        # A new dictionary, since the worker thread may be reading the old one.
        document.answers = document.answers | reply.get("answers", {})
        document.waiting = reply.get("doing") or _READING
        if "done" not in reply:
            self._check_unless_due(document)

    def _check_unless_due(self, document: Document) -> None:
        """While the writer types, the check that is due will show what is new."""
        if self._is_open(document) and (document.current or (document.task and document.task.done())):
            self.schedule(document)

    def _is_open(self, document: Document) -> bool:
        return self.documents.get(document.uri) is document


def _failure_after(last: Failure, cause: str, *, was_paying: bool) -> Failure:
    if not cause:
        return Failure()
    wait = min(_FIRST_RETRY * 2 ** min(last.times, 10), _LONGEST_RETRY)
    return Failure(cause, last.times + 1, time.monotonic() + wait, was_paying)


def _is_outdated(document: Document, checked: Checked, scanned: set[LiveVault]) -> bool:
    if checked.location is None:
        # The settings or conventions that kept the vault from opening may have been mended.
        return bool(checked.problem)
    live = checked.location.live
    if live not in scanned:
        scanned.add(live)
        live.ws.vault.files.rescan()
        live.follow_rules()
    was, document.stored = document.stored, live.ws.store.basis(checked.location.path)
    if checked.rules != (live.ws, live.problem):
        return True
    return checked.cards is not None and (was != document.stored or not live.holds(checked.cards.result))


def _may_pay(document: Document, location: Location) -> bool:
    """Say whether an edit is saved and has stood for `watch.paid_after`, with no daemon to judge it."""
    ws, edited_at = location.live.ws, document.edited_at
    if not ws.judge.is_paid or edited_at is None or document.waiting or not ws.vault.is_page(location.path):
        return False
    if time.monotonic() - edited_at < ws.settings.watch.paid_after or holder(ws.vault.root, "daemon"):
        return False
    return ws.vault.read_page(location.path).text.split() == document.text.removeprefix("\ufeff").split()
