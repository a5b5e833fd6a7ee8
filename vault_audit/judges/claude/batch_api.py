"""The calls of Anthropic's Message Batches API, which answers within a day at half the price."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from vault_audit.core.protocols import Cache, UnavailableError
from vault_audit.judges.claude.asker import DENSE, Asker, fault_of, text_of
from vault_audit.judges.claude.batch_results import BatchResult, store_result
from vault_audit.judges.claude.calls import REPLIES, Call, items_of
from vault_audit.judges.claude.connection import CallError, Connection, usage_of
from vault_audit.judges.claude.endpoint import Endpoint
from vault_audit.judges.claude.spending import Usage
from vault_audit.judges.replies import read_reply

if TYPE_CHECKING:
    from anthropic import Anthropic

DISCOUNT = 0.5
_CLOCK_SLACK = 86_400
_LASTING_ERRORS = ("invalid_request_error", "not_found_error", "request_too_large")


class SentCall(NamedTuple):
    """What must be remembered of a call to make use of its result."""

    reply: str
    keys: Sequence[str]
    at_most: float


def prepare(call: Call, asker: Asker) -> tuple[dict[str, Any], SentCall]:
    """Return a call's body and its record, or raise UnavailableError if it cannot be sent."""
    request = call.request
    asker.must_fit(request.tokens)
    # A reply that is cut off is not asked for again with more room, so it gets that room at once.
    limit = min(request.max_tokens * 3 // 2, asker.endpoint.context_tokens - request.tokens)
    body = request.body(asker.endpoint, cache_marks=False) | {"max_tokens": limit}
    at_most = asker.endpoint.cost(request.tokens * DENSE, limit) * DISCOUNT
    return body, SentCall(request.reply.__name__, call.keys, at_most)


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
        self, remote: str, name: str, calls: Sequence[SentCall], endpoint: Endpoint, cache: Cache
    ) -> Usage:
        """Put the results of a batch that has ended in the cache, and return what it used."""
        results = self._call(
            lambda client: {one.custom_id: one.result for one in client.messages.batches.results(remote)}
        )
        total = Usage()
        for at, call in enumerate(calls):
            result = results.get(f"{name}-{at}")
            if result and result.type == "succeeded":
                used = usage_of(result.message, endpoint, call.at_most / DISCOUNT)
                total += replace(used, usd=used.usd * DISCOUNT)
            for key, one in zip(call.keys, _read(result, call, name, endpoint.model), strict=True):
                store_result(cache, key, one)
        return total


def _read(result: Any, call: SentCall, name: str, model: str) -> list[BatchResult]:
    count, kind = len(call.keys), result.type if result else "missing"
    if kind == "errored":
        # The message is left out, since a server may echo the key in it.
        error = str(getattr(getattr(result.error, "error", None), "type", "an error"))
        return [BatchResult(None, f"The server gave {error}.", (name,) * (error in _LASTING_ERRORS))] * count
    if kind != "succeeded":
        return [BatchResult(None, f"The batch left it unanswered ({kind}).")] * count
    try:
        if result.message.stop_reason != "end_turn":
            raise ValueError(fault_of(result.message, model))
        reply = read_reply(text_of(result.message), REPLIES[call.reply])
        return [BatchResult(answer, "", (name,)) for answer in items_of(reply, count)]
    except ValueError as error:
        failure = f"{model} gave a reply that could not be used: {str(error)[:300]}."
    except UnavailableError as error:
        failure = error.reason
    return [BatchResult(None, failure, (name,))] * count
