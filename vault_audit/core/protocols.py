"""What the audits need from whoever runs them."""

from typing import Protocol


class UnavailableError(Exception):
    """A judge gave no usable answer. The result is `unchecked`, with `reason`."""

    def __init__(self, reason: str, retry: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.retry = retry
        """The same question may get an answer later."""


class Cache(Protocol):
    """Judges' answers, by a hash of everything that they depend on. Safe across threads."""

    def get(self, key: str) -> str | None: ...

    def put(self, key: str, value: str) -> None: ...
