"""Ask a program under the daily cap on calls, and stop asking one that cannot answer."""

import json
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

from vault_audit.core.protocols import UnavailableError
from vault_audit.judges.claude.connection import StoppedError
from vault_audit.judges.claude.request import Request
from vault_audit.judges.claude.spending import BudgetSpentError, Usage
from vault_audit.judges.programs.program import AccountError, ExitError, Program
from vault_audit.judges.programs.runner import command_of, end_running, run_program
from vault_audit.judges.replies import R
from vault_audit.judges.settings import ProgramSettings

T = TypeVar("T")
U = TypeVar("U")

_REST = 600
"""Seconds for which a program that has stopped answering is left alone."""
_MOST_FAILURES = 3
"""So many in a row are a fault of the program, and not of the requests."""


class _UnusableError(UnavailableError):
    """The program ended well, but what it printed is not an answer."""


class CallLedger(Protocol):
    def count_program_call(self, program: str, cap: int) -> int:
        """Count a call that is about to be made and give a ticket, or raise BudgetSpentError."""
        ...

    def program_calls_today(self) -> int: ...

    def settle(self, ticket: int, used: Usage) -> None: ...


class ProgramAsker:
    """Safe across threads. Keep one for the life of a process, since it remembers why the calls stopped."""

    room = 100_000
    """The most tokens that a request may hold."""

    def __init__(
        self,
        program: Program,
        settings: ProgramSettings,
        ledger: CallLedger,
        cap: int,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.model = program.name
        self.parallel = settings.parallel
        self.identity = (program.name, settings.model)
        """What an answer depends on, besides its question."""
        if program.is_users_own:
            self.identity = (program.name, json.dumps(settings.command))
        self.problem = ""
        """Why the last call could not be made, or empty if it could."""
        self._program, self._settings, self._ledger, self._cap = program, settings, ledger, cap
        self._clock = clock
        self._rest_until = 0.0
        self._failures = 0
        self._has_answered = False
        self._notice = ""
        self._lock = threading.RLock()

    def calls_left(self) -> int:
        return max(self._cap - self._ledger.program_calls_today(), 0)

    def notices(self) -> list[str]:
        """Return what the user has yet to be told. Each is given once, until calls have worked again."""
        with self._lock:
            notice, self._notice = self._notice, ""
        return [notice] if notice else []

    def ask(self, request: Request[R]) -> R:
        """A reply that cannot be used is not asked for again, since every call counts against the cap."""
        if request.documents:
            raise UnavailableError(f"{self.model} cannot be sent a PDF. Add a text copy beside it.")

        def read(said: str) -> R:
            try:
                return request.read(said)
            except ValueError as error:
                fault = str(error)[:300].rstrip(".")
                if "{" not in said:
                    fault = f"it printed {' '.join(said.split())[:120]!r}"
                raise _UnusableError(f"its reply could not be used: {fault}") from None

        try:
            return self._call(request.as_text(), json.loads(request.schema), read)
        except BudgetSpentError:
            raise
        except UnavailableError as error:
            reason = f"{self.model} gave no answer: {error.reason.rstrip('.')}."
            if self._clock() < self._rest_until:
                raise StoppedError(reason) from None
            raise UnavailableError(reason, retry=not isinstance(error, _UnusableError)) from None

    def in_parallel(self, work: Callable[[T], U], items: Sequence[T]) -> list[U]:
        with ThreadPoolExecutor(self.parallel, thread_name_prefix="program") as pool:
            try:
                return list(pool.map(work, items))
            except BaseException:
                # Ctrl-C does not reach a program, which has a process group of its own.
                self._rest_until = self._clock() + _REST
                end_running()
                raise

    def run(self, request: str, schema: dict[str, Any]) -> str:
        """Return what the program printed, or raise UnavailableError."""
        return self._call(request, schema, str)

    def _call(self, request: str, schema: dict[str, Any], read: Callable[[str], T]) -> T:
        # Calls go one at a time until one has worked, so that a lost login is met only once.
        with self._lock:
            if not self._has_answered:
                return self._run(request, schema, read)
        return self._run(request, schema, read)

    def _run(self, request: str, schema: dict[str, Any], read: Callable[[str], T]) -> T:
        if self._clock() < self._rest_until:
            raise UnavailableError(self.problem)
        if command_of(self._program, self._settings) is None:
            if self._program.is_users_own and not self._settings.command:
                self._stop("the settings give it no `command`")
            else:
                self._stop("it is not installed, or not on the PATH")
            raise UnavailableError(self.problem)
        try:
            ticket = self._ledger.count_program_call(self.model, self._cap)
        except BudgetSpentError as error:
            self._note(error.reason)
            raise
        try:
            answer = read(run_program(self._program, request, schema, self._settings))
        except UnavailableError as error:
            self._failures += 1
            if isinstance(error, AccountError) or (isinstance(error, ExitError) and error.is_about_account):
                self._ledger.settle(ticket, Usage())
                self._stop(error.reason)
                raise AccountError(error.reason) from None
            if self._failures >= _MOST_FAILURES:
                self._stop(error.reason)
            elif self._failures == 1 and not self.problem:
                self._notice = f"A call to the judge `{self.model}` failed: {error.reason.rstrip('.')}."
            raise
        self._has_answered, self._failures = True, 0
        if self._clock() >= self._rest_until and self.calls_left():
            self.problem = ""
        return answer

    def _stop(self, reason: str) -> None:
        self._note(reason)
        self._rest_until, self._has_answered = self._clock() + _REST, False

    def _note(self, reason: str) -> None:
        with self._lock:
            if not self.problem:
                said = reason[:1].upper() + reason[1:].rstrip(".")
                self._notice = f"The judge `{self.model}` is not being used. {said}."
            self.problem = reason
