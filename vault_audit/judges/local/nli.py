"""Runs a local NLI model, which tells whether one text entails or contradicts another.

It runs in a child process, started on first need. Only ending a process gives all its memory back.
"""

import contextlib
import json
import os
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from vault_adapter.platform import usable_cores
from vault_audit.core.protocols import UnavailableError
from vault_audit.judges.local.models import Download, python_child
from vault_audit.judges.local.pair import Pair, Scores
from vault_audit.judges.local.profile import Profile, profile_named
from vault_audit.judges.local.settings import LocalSettings

_PATIENCE = 300
"""Seconds that the child may take over loading, or over one pair, before it is taken to hang."""

TOO_LONG = "the claim is too long for the local model to read whole"


class TooLongError(UnavailableError):
    """A pair does not fit the model. It is refused, since a cut could drop the words that decide."""


class LocalModel:
    """The model that `local.model` names, or that of `profile`. Making one costs nothing. Thread-safe."""

    def __init__(self, settings: LocalSettings, profile: Profile | None = None) -> None:
        self.settings = settings
        self.profile = profile or profile_named(settings.model)
        self.files = self.profile.model_files
        self.download = Download(self.files, settings.download)
        self.cores = usable_cores()
        """How many pairs are scored at once. Set it before the first question."""
        self._others: dict[str, LocalModel] = {}
        self._lock = threading.RLock()
        self._child: subprocess.Popen[bytes] | None = None
        self._owner = os.getpid()
        self._used = 0.0
        self._broken = ""

    @property
    def name(self) -> str:
        """What an answer depends on, for cache keys."""
        return self.profile.identity

    @property
    def is_loaded(self) -> bool:
        return self._child is not None and self._owner == os.getpid() and self._child.poll() is None

    def is_downloaded(self) -> bool:
        return self.files.folder() is not None

    def other(self, profile: Profile) -> "LocalModel":
        """Return the model of another profile. It is released and closed along with this one."""
        if profile.name == self.profile.name:
            return self
        model = self._others.get(profile.name) or LocalModel(self.settings, profile)
        model.cores, model.download.report = self.cores, self.download.report
        return self._others.setdefault(profile.name, model)

    def entail(self, texts: Sequence[tuple[str, str]]) -> list[Scores]:
        """Score each (premise, hypothesis). Raise UnavailableError, or TooLongError past 512 tokens."""
        scored = self.score([Pair(premise, hypothesis) for premise, hypothesis in texts])
        if None in scored:
            raise TooLongError(TOO_LONG)
        return [scores for scores in scored if scores]

    def score(
        self, pairs: Sequence[Pair], keep: Callable[[Pair, Scores | None], object] = lambda *_: None
    ) -> list[Scores | None]:
        """Score the pairs on all of `cores`, with None for one that is too long. `keep` gets each at once."""
        if not pairs:
            return []
        request = json.dumps(pairs, ensure_ascii=False).encode(errors="replace")
        scored: list[Scores | None] = []
        with self._lock:
            if not self.is_loaded:
                self._load()
            try:
                for pair in pairs:
                    reply = self._exchange(b"" if scored else request + b"\n")
                    scored.append(Scores(*reply) if reply else None)
                    keep(pair, scored[-1])
            except BaseException:  # Such as an interrupt: an unread reply must not answer the next question.
                self._stop()
                raise
        return scored

    def release_if_idle(self) -> bool:
        """Free the model's memory if it has gone unused for long enough. Never waits for a question."""
        for other in list(self._others.values()):
            other.release_if_idle()
        if not self._lock.acquire(blocking=False):
            return False
        try:
            idle = self._child is not None and time.monotonic() - self._used >= self.settings.release_after
            if idle:
                self._stop()
            return idle
        finally:
            self._lock.release()

    def close(self) -> None:
        """Free the models' memory now. The next question loads a model again."""
        for model in (self, *self._others.values()):
            model._stop()

    def __del__(self) -> None:
        self._stop()

    def _stop(self) -> None:
        with self._lock:
            child, self._child = self._child, None
            if child and self._owner == os.getpid():
                with contextlib.suppress(OSError), child:
                    child.kill()

    def _load(self) -> None:
        self._stop()
        if not self._broken:
            folder = self.download.folder()
            try:
                arguments = str(folder), str(self.profile.adapter_file or ""), str(self.cores)
                self._child = python_child("vault_audit.judges.local.nli_process", *arguments)
            except OSError as error:
                raise UnavailableError(f"the local model could not start: {error}", retry=True) from error
            self._owner = os.getpid()
            if error_text := self._exchange(b"").get("error"):
                self._stop()
                remedy = "correct `local.model`, or delete a damaged download to fetch it again"
                self._broken = f"the model in {folder} cannot be loaded ({error_text}); {remedy}"
        if self._broken:
            raise UnavailableError(self._broken)

    def _exchange(self, request: bytes) -> Any:
        child = self._child
        assert child and child.stdin and child.stdout
        watchdog = threading.Timer(_PATIENCE, child.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            child.stdin.write(request)
            child.stdin.flush()
            return json.loads(child.stdout.readline())
        except (OSError, ValueError) as error:
            self._stop()
            raise UnavailableError(
                "the local model stopped, perhaps for lack of memory", retry=True
            ) from error
        except BaseException:
            self._stop()
            raise
        finally:
            watchdog.cancel()
            self._used = time.monotonic()
