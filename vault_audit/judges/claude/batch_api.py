"""The calls of Anthropic's Message Batches API, which answers within a day at half the price."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from vault_audit.core.protocols import UnavailableError
from vault_audit.judges.claude.asker import DENSE, Asker, fault_of, text_of
from vault_audit.judges.claude.connection import CallError, Connection, usage_of
from vault_audit.judges.claude.endpoint import Endpoint
from vault_audit.judges.claude.request import Request
from vault_audit.judges.claude.spending import Usage

if TYPE_CHECKING:
    from anthropic import Anthropic

DISCOUNT = 0.5
_CLOCK_SLACK = 86_400
_LASTING_ERRORS = ("invalid_request_error", "not_found_error", "request_too_large")


class BatchReply(NamedTuple):
    text: str = ""
    failure: str = ""
    was_tried: bool = True
    """The request was really dealt with, as against having expired or met a passing fault."""


def prepare(request: Request[Any], asker: Asker) -> tuple[dict[str, Any], float]:
    """Return a request's body and the most that it can cost, or raise UnavailableError."""
    asker.must_fit(request.tokens)
    # A reply that is cut off is not asked for again with more room, so it gets that room at once.
    limit = min(request.max_tokens * 3 // 2, asker.endpoint.context_tokens - request.tokens)
    body = request.body(asker.endpoint, cache_marks=False) | {"max_tokens": limit}
    return body, asker.endpoint.cost(request.tokens * DENSE, limit) * DISCOUNT


class BatchApi:
    """`name` is citewatch's own for a batch, and begins the id of each request. `remote` is the server's."""

    def __init__(self, connection: Connection) -> None:
        self._call = connection.call_once

    def create(self, name: str, bodies: Sequence[dict[str, Any]]) -> str:
        requests: Any = [{"custom_id": f"{name}-{at}", "params": body} for at, body in enumerate(bodies)]
        remote = self._call(lambda client: client.messages.batches.create(requests=requests).id)
        if not remote:
            raise CallError("The server did not name the batch.", None, may_have_arrived=True)
        return remote

    def state_of(self, remote: str) -> Literal["running", "ended", "archived"]:
        """The results of a batch that is archived are gone."""
        batch = self._call(lambda client: client.messages.batches.retrieve(remote))
        if batch.archived_at:
            return "archived"
        return "ended" if batch.processing_status == "ended" else "running"

    def candidates(self, size: int, sent_at: float) -> list[str]:
        """List the server's batches that could be one of this size, whose sending was cut short."""

        def matching(client: "Anthropic") -> Iterator[str]:
            for batch in client.messages.batches.list(limit=100):
                if batch.created_at.timestamp() < sent_at - _CLOCK_SLACK:
                    return
                if sum(batch.request_counts.model_dump().values()) == size:
                    yield batch.id

        return self._call(lambda client: list(matching(client)))

    def is_named(self, remote: str, name: str) -> bool:
        """Tell whether a batch that has ended is ours. The server shows request ids only in the results."""

        def look(client: "Anthropic") -> bool:
            results = client.messages.batches.results(remote)
            try:
                return any(one.custom_id.startswith(f"{name}-") for one in islice(results, 1))
            finally:
                results.close()

        return self._call(look)

    def collect(
        self, remote: str, name: str, reserved: Sequence[float], endpoint: Endpoint
    ) -> tuple[list[BatchReply], Usage]:
        """Return an ended batch's replies, and what it used. `reserved` has each request's worst cost."""
        results = self._call(
            lambda client: {one.custom_id: one.result for one in client.messages.batches.results(remote)}
        )
        replies, total = [], Usage()
        for at, at_most in enumerate(reserved):
            result = results.get(f"{name}-{at}")
            if result and result.type == "succeeded":
                used = usage_of(result.message, endpoint, at_most / DISCOUNT)
                total += replace(used, usd=used.usd * DISCOUNT)
            replies.append(_read(result, endpoint.model))
        return replies, total


def _read(result: Any, model: str) -> BatchReply:
    kind = result.type if result else "missing"
    if kind == "errored":
        # The message is left out, since a server may echo the key in it.
        error = str(getattr(getattr(result.error, "error", None), "type", "an error"))
        return BatchReply(failure=f"The server gave {error}.", was_tried=error in _LASTING_ERRORS)
    if kind != "succeeded":
        return BatchReply(failure=f"The batch left it unanswered ({kind}).", was_tried=False)
    if result.message.stop_reason == "end_turn":
        return BatchReply(text_of(result.message))
    try:
        return BatchReply(failure=f"The reply could not be used: {fault_of(result.message, model)}.")
    except UnavailableError as error:
        return BatchReply(failure=error.reason)
