"""What is asked for, and what comes back."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

from vault_adapter.sources.fetch_records import FetchRecord, Outcome
from vault_audit.core.web.client import host_of, retry_after
from vault_audit.core.web.fetch import Fetched, FetchError

_OUTCOMES: dict[str, Outcome] = {"robots": "closed", "refused": "refused", "too-large": "refused"}


class Wanted(NamedTuple):
    url: str
    day: str = ""
    """When it was cited, if that is known. An archived copy is chosen near it."""
    described: tuple[str, ...] = ()
    """How each reference to it gives its title or authors. Empty if any gives neither."""


class Copy(NamedTuple):
    body: bytes
    suffix: str
    record: FetchRecord


class NoCopyError(Exception):
    """A work cannot be had in this way."""

    def __init__(self, outcome: Outcome, note: str, wait: float = 0.0) -> None:
        super().__init__(note)
        self.record = FetchRecord(outcome=outcome, note=note)
        self.wait = wait
        """The seconds for which its host asked to be left alone."""


@contextmanager
def failures_as_outcomes() -> Iterator[None]:
    """Turn whatever a host can do wrong into a NoCopyError."""
    try:
        yield
    except FetchError as error:
        outcome = _OUTCOMES.get(error.failure, "no-answer")
        note = str(error) if outcome == "refused" else error.cause
        # A query may hold the user's address or key.
        raise NoCopyError(outcome, re.sub(r"\?\S+", "", note)) from error
    except (ValueError, LookupError, TypeError, AttributeError, ParseError, RecursionError) as error:
        raise NoCopyError("no-answer", "A reply could not be read.") from error


def require_success(reply: Fetched, who: str = "") -> None:
    """Accept only 200. A browser check answers 202, and a part of a file 206."""
    if reply.status == 200:
        return
    note = f"{who or host_of(reply.url)} answered HTTP {reply.status}."
    if reply.status in (404, 410):
        raise NoCopyError("gone", note)
    if reply.status in (401, 402, 403, 407, 451) or reply.status < 300:
        raise NoCopyError("closed", note)
    raise NoCopyError("no-answer", note, retry_after(reply))


def json_from(reply: Fetched, who: str) -> Any:
    """Read a service's reply. Its failure says nothing about the work."""
    if reply.status != 200:
        raise NoCopyError("no-answer", f"{who} answered HTTP {reply.status}.", retry_after(reply))
    return json.loads(reply.body)
