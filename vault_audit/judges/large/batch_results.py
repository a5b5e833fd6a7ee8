"""What a batch gave for one question, as it lies in the cache until an audit checks it against the source."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vault_audit.core.protocols import Cache
from vault_audit.judges.claude.batch_api import BatchReply
from vault_audit.judges.large.answers import Verdicts
from vault_audit.judges.large.items import items_of
from vault_audit.judges.large.passages import Location
from vault_audit.judges.large.quoted_answers import QuotedAnswers
from vault_audit.judges.large.uncited import UncitedClaims
from vault_audit.judges.replies import read_reply

_REPLIES: dict[str, Any] = {"Verdicts": Verdicts, "UncitedClaims": UncitedClaims, "Answers": QuotedAnswers}


class SentCall(NamedTuple):
    """What must be remembered of a call to make use of its result. The ledger stores it as a list."""

    reply: str
    keys: Sequence[str]
    at_most: float
    shown: Mapping[str, Location] = {}


class BatchResult(NamedTuple):
    answer: dict[str, Any] | None = None
    failure: str = ""
    tries: tuple[str, ...] = ()
    """The batches in which the question was really dealt with. One that expired is not among them."""


def read_result(cache: Cache, key: str) -> BatchResult:
    stored = cache.get(f"batched:{key}")
    return BatchResult(*json.loads(stored)) if stored else BatchResult()


def store_reply(cache: Cache, batch: str, call: SentCall, reply: BatchReply) -> None:
    """Doing this twice changes nothing, so a collection that was cut short can be repeated."""
    answers, failure = {}, reply.failure
    if not failure:
        failure = "The reply left it out."
        try:
            answers = items_of(read_reply(reply.text, _REPLIES[call.reply]), call.keys, call.shown)
        except ValueError as error:
            failure = f"The reply could not be used: {str(error)[:300]}."
    for key in call.keys:
        tries = list(read_result(cache, key).tries)
        if reply.was_tried and batch not in tries:
            tries.append(batch)
        cache.put(f"batched:{key}", json.dumps([answers.get(key), "" if key in answers else failure, tries]))
