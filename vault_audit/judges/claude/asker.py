"""Ask Claude any question, with caching, a budget and validation of the reply.

    asker.ask(Request("coherence", system, prompt, Verdicts, check=grounded))   # a Verdicts
    asker.in_parallel(asker.ask, requests)        # a failure is returned in its place
    asker.research(Inquiry("facts", system, prompt))                            # the web
    asker.estimate(request).usd

Every failure is an UnavailableError. Two kinds mean that further questions are in vain for now:
BudgetSpentError, and StoppedError (no key, a bad one, no credit, an outage).
"""

import json
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from vault_audit.core.protocols import Cache, UnavailableError
from vault_audit.judges.claude.connection import Charge, Connection, StoppedError, prompt_tokens
from vault_audit.judges.claude.endpoint import CACHE_WRITE, SEARCH_USD, Endpoint, tokens_in
from vault_audit.judges.claude.request import Pdf, Request, text_block
from vault_audit.judges.claude.research import (
    FETCH_TOKENS,
    SEARCH_TOKENS,
    Inquiry,
    Research,
    Retrieved,
    research_of,
)
from vault_audit.judges.claude.spending import Budget, BudgetSpentError, Usage
from vault_audit.judges.prompting import fenced, prompt_text
from vault_audit.judges.replies import R

if TYPE_CHECKING:
    from anthropic.types import Message

__all__ = [
    "Asker",
    "BudgetSpentError",
    "Inquiry",
    "InvalidReplyError",
    "Pdf",
    "RefusedError",
    "Request",
    "Research",
    "Retrieved",
    "StoppedError",
    "Usage",
    "fenced",
    "prompt_text",
]

T = TypeVar("T")
U = TypeVar("U")

_MOST_PAUSES = 6
_LONGEST_REPLY = 64_000
DENSE = 1.5
"""Tables of figures take more tokens than prose, and a reservation must cover them."""


class RefusedError(UnavailableError):
    """The model declined this text, which happens to harmless text too."""


class InvalidReplyError(UnavailableError):
    """Two replies in a row could not be used."""


class Asker:
    """Safe across threads."""

    def __init__(
        self, connection: Connection, budget: Budget, cache: Cache, endpoint: Endpoint | None = None
    ) -> None:
        self.endpoint = endpoint or connection.endpoint
        self.model = self.endpoint.model
        self.parallel = self.endpoint.settings.parallel
        self.identity = (self.model, self.endpoint.effort or "")
        """What an answer depends on, besides its question."""
        self.cache = cache
        self._connection = connection
        self._budget = _Counted(budget)

    @property
    def spent(self) -> Usage:
        """What this asker's calls have used so far."""
        return self._budget.total

    @property
    def room(self) -> int:
        """The most tokens that a request may hold, as `tokens_in` counts them."""
        window = self.endpoint.context_tokens
        return window - min(window // 4, 16_000)

    def ask(self, request: Request[R]) -> R:
        if (known := self._known(request)) is not None:
            return known
        body, tokens, limit = request.body(self.endpoint), request.tokens, request.max_tokens
        self.must_fit(tokens)
        fault = ""
        for _ in range(2):
            message = self._send(body, request.purpose, tokens, limit)
            text = text_of(message)
            if message.stop_reason != "end_turn":
                fault = fault_of(message, self.model)
                limit = min(limit * 2, _LONGEST_REPLY) if message.stop_reason == "max_tokens" else limit
                continue
            try:
                reply = request.read(text)
            except ValueError as error:
                fault = str(error).rstrip(".")[:2000]
                again = prompt_text(__file__, "again").format(fault=fault)
                shown = text.strip() if text.strip() and tokens + tokens_in(text) < self.room else "(omitted)"
                body["messages"] += [_turn("assistant", shown), _turn("user", again)]
                tokens += tokens_in(shown + again)
                continue
            if request.cached:
                self.cache.put(request.key(self.endpoint), reply.model_dump_json(by_alias=True))
            return reply
        raise InvalidReplyError(f"{self.model} twice gave a reply that could not be used: {fault[:300]}.")

    def in_parallel(self, work: Callable[[T], U], items: Sequence[T]) -> list[U | UnavailableError]:
        """Run `work` on each item, keeping their order. An UnavailableError takes the place of its result."""

        def guarded(item: T) -> U | UnavailableError:
            try:
                return work(item)
            except UnavailableError as error:
                return error

        if len(items) < 2:
            return [guarded(item) for item in items]
        pool = ThreadPoolExecutor(self.parallel, thread_name_prefix="claude")
        try:
            return list(pool.map(guarded, items))
        finally:
            # After Ctrl-C, calls that have not begun must not be paid for.
            pool.shutdown(wait=False, cancel_futures=True)

    def research(self, inquiry: Inquiry) -> Research:
        """Let Claude search and fetch. Nothing is cached: evidence counts only in the run that got it."""
        if not self.endpoint.is_claude:
            raise UnavailableError(f"{self.model} has no web search. Use a Claude model.")
        self.must_fit(tokens_in(inquiry.system + inquiry.prompt))
        blocks: list[dict[str, Any]] = []
        try:
            return self._search(inquiry, blocks)
        except BudgetSpentError:
            if blocks or not inquiry.fetches:
                raise
        # One fetched PDF can fill the window, so a small budget covers searching alone.
        found = self._search(replace(inquiry, fetches=0), blocks)
        return replace(found, errors=(*found.errors, "The budget was too small to fetch pages."))

    def _search(self, inquiry: Inquiry, blocks: list[dict[str, Any]]) -> Research:
        for _ in range(_MOST_PAUSES + 1):
            body = {
                "model": self.model,
                "system": [text_block(inquiry.system)],
                "messages": [_turn("user", inquiry.prompt)]
                + ([{"role": "assistant", "content": list(blocks)}] if blocks else []),
                "tools": inquiry.tools(),
                "max_tokens": inquiry.max_tokens,
                **({"output_config": {"effort": self.endpoint.effort}} if self.endpoint.effort else {}),
            }
            at_most = self._dearest_search(
                inquiry, tokens_in(inquiry.system + inquiry.prompt + json.dumps(blocks))
            )
            optional = bool(inquiry.fetches) and not blocks
            charge = Charge(self._budget, inquiry.purpose, self.endpoint, at_most, optional)
            message = self._connection.send(body, charge)
            blocks += [block.to_dict(mode="json", warnings=False) for block in message.content]
            if message.stop_reason == "end_turn":
                return research_of(blocks)
            if message.stop_reason != "pause_turn":
                raise InvalidReplyError(
                    f"{self.model} did not finish its search: {fault_of(message, self.model)}."
                )
        raise InvalidReplyError(f"{self.model} paused its search {_MOST_PAUSES} times without finishing.")

    def _dearest_search(self, inquiry: Inquiry, tokens: int) -> float:
        """Price the worst case. The model is called again after each result, with `max_tokens` each time."""
        window, usd = self.endpoint.whole_window, inquiry.searches * SEARCH_USD
        for added in (0, *[window] * inquiry.fetches, *[SEARCH_TOKENS * 2] * inquiry.searches):
            tokens = min(tokens + added + inquiry.max_tokens, window)
            usd += self.endpoint.cost(tokens, inquiry.max_tokens)
        return usd

    def estimate(self, question: Request[Any] | Inquiry) -> Usage:
        """Estimate what a question will use, without a call. An answer in the cache is free."""
        if isinstance(question, Inquiry):
            tokens = tokens_in(question.system + question.prompt)
            # Most turns use about half of the fetches that they are allowed.
            read = _reread(tokens, question.searches, question.fetches // 2)
            return self.price(read, question.max_tokens // 4, question.searches)
        if self._known(question) is not None:
            return Usage()
        return self.price(question.tokens, question.expected_tokens)

    def price(self, input_tokens: int, output_tokens: int, searches: int = 0) -> Usage:
        """Price a call of this size, for a question that cannot be written yet."""
        usd = self.endpoint.cost(input_tokens, output_tokens, searches)
        return Usage(1, input_tokens, output_tokens, searches, usd)

    def _known(self, request: Request[R]) -> R | None:
        stored = self.cache.get(request.key(self.endpoint)) if request.cached else None
        try:
            return None if stored is None else request.read(stored)
        except ValueError:
            return None

    def must_fit(self, tokens: int) -> None:
        if tokens > self.room:
            raise UnavailableError(
                f"The text (about {tokens:,} tokens) is too long for {self.model}, which has room for "
                f"{self.room:,}. Shorten it, or raise `claude.context_tokens` if the model allows."
            )

    def _send(self, body: dict[str, Any], purpose: str, tokens: int, limit: int) -> "Message":
        limit = max(min(limit, self.endpoint.context_tokens - tokens), 1)
        at_most = self.endpoint.cost(tokens * DENSE * CACHE_WRITE, limit)
        charge = Charge(self._budget, purpose, self.endpoint, at_most)
        message = self._connection.send({**body, "max_tokens": limit}, charge)
        # No tokenizer packs text three times as tightly as `tokens_in` assumes.
        if not self.endpoint.is_claude and 0 < prompt_tokens(message) < tokens / 3:
            raise UnavailableError(
                f"The server read only {prompt_tokens(message):,} of about {tokens:,} tokens. "
                "Enlarge its context window, or lower `claude.context_tokens` to match."
            )
        return message


class _Counted:
    """A budget that also keeps its own total."""

    def __init__(self, budget: Budget) -> None:
        self.total = Usage()
        self._budget = budget
        self._lock = threading.Lock()

    def reserve(self, usd: float, purpose: str, model: str) -> int:
        return self._budget.reserve(usd, purpose, model)

    def settle(self, ticket: int, used: Usage) -> None:
        with self._lock:
            self.total += used
        self._budget.settle(ticket, used)


def fault_of(message: "Message", model: str) -> str:
    """Say why a reply is unfinished. Raises where asking again would end the same way."""
    if message.stop_reason == "refusal":
        category = getattr(message.stop_details, "category", None)
        raise RefusedError(f"{model} declined to read this{f' ({category})' if category else ''}.")
    if message.stop_reason == "model_context_window_exceeded":
        raise UnavailableError(f"The text is too long for {model}. Lower `claude.context_tokens`.")
    if message.stop_reason == "max_tokens":
        return "it was cut off at the limit on its length"
    return f"it stopped with {message.stop_reason}"


def text_of(message: "Message") -> str:
    return "".join(block.text or "" for block in message.content if block.type == "text")


def _turn(role: str, text: str) -> dict[str, Any]:
    return {"role": role, "content": [text_block(text)]}


def _reread(tokens: int, searches: int, fetches: int) -> int:
    """Estimate the input that a search is billed for: the model reads it all again after each result."""
    total = tokens
    for added in [SEARCH_TOKENS] * searches + [FETCH_TOKENS] * fetches:
        tokens += added
        total += tokens
    return total
