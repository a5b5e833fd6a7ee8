"""What `watch` and `sweep` show in the terminal."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from citewatch.cli.output import COLOURS
from daemon.queue.messages import Message, progress_words
from vault_audit.core.finding import Finding
from vault_workflows.reports.escape import count, one_line
from vault_workflows.reports.phrases import coverage_words, headline
from vault_workflows.state.results import PageResult
from vault_workflows.workspace.workspace import Workspace

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_FINDINGS_SHOWN = 8
_PAGES_SHOWN = 5

_TELL_EVERY = 120
"""Seconds between lines on a long task, where there is no terminal to draw a bar on."""


class WatchView:
    def __init__(self, workspace: Callable[[], Workspace], *, stderr: bool = False) -> None:
        self._workspace = workspace
        self._console = Console(stderr=stderr, highlight=False)
        self._bars: Progress | None = None
        self._told_at = time.monotonic()
        self._tasks: dict[str, TaskID | None] = {}
        self._last: object = None
        self._listed: set[tuple[str, str]] = set()
        """What this sweep has shown already."""

    def show(self, message: Message) -> None:
        if message.kind == "progress":
            self._progress(message)
        elif message.kind == "page":
            self._page(message.text)
        elif message.kind == "swept":
            self._swept(message)
        else:
            self._line(message.text, "yellow" if message.kind == "trouble" else "")

    def close(self) -> None:
        if self._bars:
            self._bars.stop()
        self._bars, self._tasks = None, {}

    def _page(self, path: str) -> None:
        store = self._workspace().store
        result = store.result(path)
        if result is None:
            return
        shown = (path, result.digest, [finding.id for finding in result.findings], result.review)
        if shown != self._last:
            self._result(result, [finding for finding in result.findings if finding.severity != "info"])
            if review := result.review:
                stamped = ", stamped" if review.stamped else ""
                self._detail(Text(one_line(f"Review by {review.model}: {review.status}{stamped}"), "dim"))
            if report := store.report_of("citations", path):
                self._detail(Text(f"Report: {one_line(report)}", "dim"))
        self._last = shown

    def _swept(self, message: Message) -> None:
        """`total` is the number of pages that the judge has yet to read."""
        store = self._workspace().store
        for trouble in reversed(store.worst(_PAGES_SHOWN) if message.done or message.total else []):
            if result := store.result(trouble.path):
                new = [
                    f
                    for f in result.findings
                    if f.severity != "info" and (result.path, f.id) not in self._listed
                ]
                self._listed.update((result.path, finding.id) for finding in new)
                if new:
                    self._result(result, new)
        tally, pages = store.tally(), count(sum(store.pages_by_state().values()), "page")
        self._line(f"{pages}: {headline(tally)}. {coverage_words(tally)}.", COLOURS[tally.state])
        if message.text:
            self._detail(Text(f"Summary: {one_line(message.text)}", "dim"))
        if message.total:
            self._line(f"The judge has yet to read {count(message.total, 'page')}.", "")
        else:
            self._listed.clear()

    def _result(self, result: PageResult, findings: Sequence[Finding]) -> None:
        self._line(f"{result.path}: {headline(result.tally)}", f"bold {COLOURS[result.state]}")
        worst = sorted(findings, key=lambda finding: finding.severity != "error")
        for finding in worst[:_FINDINGS_SHOWN]:
            claim = f" “{finding.claim}”" if finding.code == "uncited-claim" else ""
            self._detail(
                Text.assemble(
                    f"line {finding.line} ",
                    (finding.code, COLOURS[finding.severity]),
                    " " + one_line(finding.message + claim, 300),
                )
            )
        if len(worst) > _FINDINGS_SHOWN:
            self._detail(Text(f"… and {len(worst) - _FINDINGS_SHOWN} more"))

    def _line(self, text: str, style: str) -> None:
        line = Text.assemble((time.strftime("%H:%M:%S "), "dim"), (one_line(text), style))
        self._console.print(line, soft_wrap=True)

    def _detail(self, text: Text) -> None:
        if self._console.is_terminal:
            self._console.print(Padding(text, (0, 0, 0, 9), expand=False))
        else:
            self._console.print(Text(" " * 9) + text, soft_wrap=True)

    def _progress(self, message: Message) -> None:
        if not self._console.is_terminal:
            if message.text not in self._tasks and message.text.startswith("Downloading"):
                self._tasks[message.text] = None
                self._line(message.text, "")
            elif message.seconds_left > _TELL_EVERY and time.monotonic() - self._told_at > _TELL_EVERY:
                self._told_at = time.monotonic()
                self._line(progress_words(message), "")
            return
        from rich.progress import Progress

        if self._bars is None:
            self._bars = Progress(
                console=self._console, transient=True, auto_refresh=False, speed_estimate_period=3600
            )
            self._bars.start()
        task = self._tasks.get(message.text)
        if task is None:
            task = self._tasks[message.text] = self._bars.add_task(message.text)
        self._bars.update(task, completed=message.done, total=message.total, refresh=True)
        if message.done >= message.total:
            self._bars.remove_task(task)
            del self._tasks[message.text]
            if not self._tasks:
                self.close()
