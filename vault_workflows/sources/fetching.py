"""Fetch many works, from several hosts at once. Only the caller's thread writes."""

import queue
import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from vault_adapter.errors import CitewatchError, UnreadableError
from vault_adapter.formats.registry import read_source
from vault_adapter.markdown.page import Page
from vault_adapter.sources.fetch_records import FetchRecord
from vault_adapter.sources.urls import canonical, work_url
from vault_audit.core.web.client import PoliteClient
from vault_audit.core.web.getting import routes
from vault_audit.core.web.getting.model import Copy, NoCopyError, Wanted
from vault_workflows.sources.saving import save_copy, save_failure
from vault_workflows.sources.wanted import Missing, missing_urls
from vault_workflows.workspace.workspace import Workspace

_HOSTS_AT_ONCE = 64
_LONGEST_PAUSE = 24 * 3600
_OPENING = 200

_Answer = tuple[Missing, Copy | Exception]


def fetch_all(
    ws: Workspace,
    missing: Sequence[Missing],
    *,
    in_vault: bool,
    confirm: Callable[[str], bool] | None = None,
    run: str | None = None,
) -> Iterator[FetchRecord]:
    """Fetch and save each work, and yield its record as it comes. Closing the iterator stops the run.

    `confirm` is asked whether to keep a copy that has none of its quotes. With a `run`, `undo` removes them.
    """
    due = []
    for work in missing:
        last = ws.sources.fetched.of_url(work.url)
        if last and 0 < last.not_before - time.time() <= _LONGEST_PAUSE:
            yield last
        else:
            due.append(work)
    for work, answer in _answers(ws, due):
        if isinstance(answer, NoCopyError):
            not_before = time.time() + min(answer.wait, _LONGEST_PAUSE) if answer.wait else 0.0
            yield save_failure(ws, work.url, replace(answer.record, not_before=not_before))
        elif isinstance(answer, Exception):
            raise answer
        elif confirm and (doubt := _doubt(work, answer)) and not confirm(f"{work.url}: {doubt}"):
            yield save_failure(ws, work.url, FetchRecord(outcome="closed", note=doubt))
        else:
            yield save_copy(ws, work.url, answer, in_vault=in_vault, run=run)


def fetch_one(ws: Workspace, url: str, page: Page, run: str) -> None:
    """Fetch a URL that a page cites, as a repair. Raises CitewatchError if that brings no sound copy."""
    url = work_url(url)
    work = next(
        (one for one in missing_urls(ws, [page]) if canonical(one.url) == canonical(url)), Missing(url)
    )
    doubts: list[str] = []

    def refuse(doubt: str) -> bool:
        doubts.append(doubt)
        return False

    [record] = fetch_all(ws, [work], in_vault=True, confirm=refuse, run=run)
    if doubts:
        raise CitewatchError(doubts[0], "If it is the source all the same, `citewatch fetch` can keep it.")
    if record.outcome != "saved":
        raise CitewatchError(f"{url} was not saved. {record.note}", "Save a copy by hand.")


def _answers(ws: Workspace, missing: Sequence[Missing]) -> Iterator[_Answer]:
    client = PoliteClient(ws.settings.web)
    by_host = defaultdict(list)
    for work in missing:
        by_host[tuple(routes.route_for(work.url, client.settings).hosts[:1])].append(work)
    # The longest line goes first, since it decides how long the run takes.
    waiting = sorted(by_host.values(), key=len)
    answers: queue.Queue[_Answer] = queue.Queue(_HOSTS_AT_ONCE)
    stop = threading.Event()
    # They are daemon threads, so that Ctrl-C does not wait for a slow host.
    for _ in range(min(len(waiting), _HOSTS_AT_ONCE)):
        threading.Thread(target=_work, args=(client, waiting, answers, stop), daemon=True).start()
    try:
        for _ in missing:
            yield _next(answers)
    finally:
        stop.set()
        while not answers.empty():
            answers.get()


def _next(answers: "queue.Queue[_Answer]") -> _Answer:
    # On Windows, Ctrl-C does not end a wait that has no timeout.
    while True:
        try:
            return answers.get(timeout=0.5)
        except queue.Empty:
            continue


def _work(
    client: PoliteClient, waiting: list[list[Missing]], answers: "queue.Queue[_Answer]", stop: threading.Event
) -> None:
    while True:
        try:
            works = waiting.pop()
        except IndexError:
            return
        for work in works:
            if stop.is_set():
                return
            described = tuple(work.described) if all(work.described) else ()
            wanted = Wanted(work.url, min(filter(None, work.days), default=""), described)
            try:
                answers.put((work, routes.get(client, wanted)))
            except Exception as error:
                answers.put((work, error))


def _doubt(work: Missing, copy: Copy) -> str:
    """Describe a copy that holds nothing like any of its quotes, and so may be some other page."""
    if not work.quotes or copy.record.partial:
        return ""
    try:
        text = read_source(f"copy{copy.suffix}", copy.body).text
    except UnreadableError as error:
        return error.cause
    known = _pairs(text)
    for quote in work.quotes:
        pairs = _pairs(quote)
        if 3 * len(pairs & known) >= len(pairs):
            return ""
    return f'None of the words quoted from it are in it. It begins "{" ".join(text.split())[:_OPENING]}".'


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"[\u3040-\u9fff]|\w+", text.casefold())))
