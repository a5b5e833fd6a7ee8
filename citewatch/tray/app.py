"""The tray icon and its menu."""

import contextlib
import os
import signal
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType, QUrl, qInstallMessageHandler
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon

from citewatch.obsidian import open_link
from citewatch.tray.availability import FALLBACK
from citewatch.tray.icons import icon_for
from citewatch.tray.notifications import Notifier
from daemon.control import commands
from daemon.control.status import Status, read_status
from daemon.queue.shared_state import SharedState
from daemon.service.command_line import citewatch_command
from vault_adapter.errors import CitewatchError
from vault_adapter.platform import start_detached
from vault_workflows.reports.escape import count, one_line
from vault_workflows.reports.phrases import coverage_words
from vault_workflows.settings.schema import load_settings
from vault_workflows.state.paths import vault_dir
from vault_workflows.state.store import Store

_REFRESH_MS = 2000


def show_tray(root: Path) -> None:
    qInstallMessageHandler(_on_qt_message)
    # On macOS this keeps the tray out of the Dock.
    os.environ["QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM"] = "1"
    app = QApplication(["citewatch"])
    app.setQuitOnLastWindowClosed(False)
    # The tray holds nothing that needs saving.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if not QSystemTrayIcon.isSystemTrayAvailable():
        print(f"citewatch: This desktop has no tray yet; the icon waits for one. {FALLBACK}", file=sys.stderr)
    tray = Tray(root)
    timer = QTimer(interval=_REFRESH_MS)
    timer.timeout.connect(tray.refresh)
    timer.start()
    app.exec()


class Tray:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.menu = QMenu()
        self.icon = QSystemTrayIcon(icon_for("stopped"))
        self._shared = SharedState(root)
        self._notifier = Notifier(self._shared)
        self._notified_of = ""
        self._shown: object = None
        self.icon.setContextMenu(self.menu)
        self.icon.messageClicked.connect(lambda: self._open(self._notified_of))
        self.refresh()
        self.icon.show()

    def refresh(self) -> None:
        with contextlib.suppress(CitewatchError, OSError, sqlite3.Error):
            status = read_status(self.root)
            shown = (
                status.state,
                status.pages,
                status.tally,
                status.worst,
                status.troubles,
                status.backlog.queued,
            )
            if shown != self._shown and not self.menu.isVisible():
                self._shown = shown
                self.icon.setIcon(icon_for(status.state))
                self.icon.setToolTip(
                    f"citewatch: {status.state}. Pages: {status.page_counts}; {status.coverage}"
                )
                self._fill_menu(status)
            if (notice := self._notifier.take(time.time())) and load_settings().watch.notify:
                self._notified_of = notice.path
                # Notification servers read markup.
                body = one_line(notice.body, 200).replace("<", "‹")
                self.icon.showMessage(one_line(notice.title, 80), body, icon_for("problems"))

    def _fill_menu(self, status: Status) -> None:
        self.menu.clear()
        queued = f", {status.backlog.queued:,} queued" if status.backlog.queued else ""
        self._add(f"{self.root.name}: {status.state}{queued}")
        self._add(f"Pages: {status.page_counts}")
        if status.coverage.claims:
            self._add(coverage_words(status.tally))
        for trouble in status.troubles:
            self._add(trouble)
        self.menu.addSeparator()
        for page in status.worst:
            faults = [count(n, kind) for n, kind in ((page.errors, "error"), (page.warnings, "warning")) if n]
            self._add(f"{PurePosixPath(page.path).stem}: {', '.join(faults)}", self._opener(page.path))
        self.menu.addSeparator()
        self._add("Open the dashboard", lambda: self._start("dashboard"))
        if status.state == "stopped":
            self._add("Start watching", lambda: self._start("watch"))
        else:
            self._add("Sweep now", lambda: commands.request_sweep(self.root))
            self._add(
                "Resume" if status.paused else "Pause",
                lambda: commands.set_paused(self.root, not status.paused),
            )
        self._add("Quit the tray", QApplication.quit)

    def _add(self, text: str, action: Callable[[], object] | None = None) -> None:
        item = self.menu.addAction(one_line(text, 90).replace("&", "&&"))
        item.setEnabled(action is not None)
        if action:
            item.triggered.connect(lambda: (action(), QTimer.singleShot(200, self.refresh)))

    def _opener(self, path: str) -> Callable[[], None]:
        return lambda: self._open(path)

    def _open(self, path: str) -> None:
        """A page that only a sweep has seen has no report yet, so one is written from its stored result."""
        with contextlib.closing(Store(vault_dir(self.root))) as store:
            report = store.report_of("citations", path)
        if not report:
            from vault_workflows.audit.recording import publish
            from vault_workflows.workspace.workspace import open_workspace

            with contextlib.suppress(CitewatchError), contextlib.closing(open_workspace(self.root)) as ws:
                result = ws.store.result(path)
                report = publish(ws, result) if result else None
        QDesktopServices.openUrl(QUrl.fromEncoded(open_link(self.root, report or path).encode()))

    def _start(self, command: str) -> None:
        quiet = subprocess.DEVNULL
        arguments = citewatch_command(command, "--vault", str(self.root))
        start_detached(arguments, stdin=quiet, stdout=quiet)


def _on_qt_message(kind: QtMsgType, _context: QMessageLogContext, message: str) -> None:
    """Qt aborts where it cannot reach the display, and this is the last chance to say so plainly."""
    if kind == QtMsgType.QtFatalMsg:
        remedy = "Check DISPLAY, and that libxcb-cursor0 is installed."
        print(
            f"citewatch: The tray cannot reach the display. {remedy} {FALLBACK}", file=sys.stderr, flush=True
        )
        os._exit(2)
