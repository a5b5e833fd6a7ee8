"""Take a reply apart into the answers on its items, which are then checked and cached one by one."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from vault_audit.judges.large.answers import Verdicts, locate
from vault_audit.judges.large.passages import Location
from vault_audit.judges.large.quoted_answers import QuotedAnswers
from vault_audit.judges.large.request import claim_id
from vault_audit.judges.large.uncited import UncitedClaims


def items_of(
    reply: Verdicts | UncitedClaims | QuotedAnswers, keys: Sequence[str], shown: Mapping[str, Location]
) -> dict[str, dict[str, Any]]:
    """Return each answer under its item's cache key. A reply about other items is a ValueError."""
    key_of: dict[Any, str] = dict(enumerate(keys, 1))
    answers: list[tuple[object, dict[str, Any]]]
    if isinstance(reply, Verdicts):
        key_of = {claim_id(number, key): key for number, key in key_of.items()}
        answers = [(one.id, msgspec.to_builtins(locate(one, shown))) for one in reply.answers]
    elif isinstance(reply, UncitedClaims):
        answers = [(one.passage, one.model_dump()) for one in reply.passages]
    else:
        answers = [(one.question, one.model_dump()) for one in reply.answers]
    names = {name for name, _ in answers}
    if not names or len(names) < len(answers) or not names <= key_of.keys():
        raise ValueError("it must answer the items of this request, each once")
    return {key_of[name]: answer for name, answer in answers}
