"""Ask a large model which claims of some uncited text need a citation."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from vault_audit.core.protocols import UnavailableError
from vault_audit.core.quotes.matcher import stands_in
from vault_audit.judges.claude.chunks import batches
from vault_audit.judges.claude.endpoint import tokens_in
from vault_audit.judges.claude.request import Request
from vault_audit.judges.large.answers import strict
from vault_audit.judges.large.request import Call
from vault_audit.judges.prompting import fenced, prompt_text

_MOST_TOKENS = 12_000


class PassageClaims(BaseModel):
    model_config = ConfigDict(json_schema_extra=strict)

    passage: int
    claims: list[str]


class UncitedClaims(BaseModel):
    model_config = ConfigDict(json_schema_extra=strict)

    passages: list[PassageClaims]


class UncitedText(NamedTuple):
    text: str
    title: str
    rules: str
    """The vault's Citations section, which is the same for all the texts of a call."""


def uncited_prompt() -> str:
    return prompt_text(__file__, "uncited")


def uncited_calls(texts: Iterable[tuple[str, UncitedText]], room: int) -> Iterator[Call]:
    """`texts` has each with its cache key."""
    for run in batches(texts, lambda one: tokens_in(one[1].text) + 80, min(room // 2, _MOST_TOKENS)):
        yield _call(dict(run))


def _call(by_key: dict[str, UncitedText]) -> Call:
    texts = list(by_key.values())

    def check(reply: UncitedClaims) -> None:
        if sorted(entry.passage for entry in reply.passages) != list(range(1, len(texts) + 1)):
            raise ValueError(f"it must answer each of the numbers 1 to {len(texts)} exactly once")

    listed = [fenced("passage", one.text, number=at, page=one.title) for at, one in enumerate(texts, 1)]
    request = Request(
        "citations",
        uncited_prompt(),
        "\n".join(listed),
        UncitedClaims,
        shared=fenced("wiki-rules", texts[0].rules) if texts[0].rules else "",
        check=check,
        cached=False,
        max_tokens=3000 + 120 * len(texts),
        expected_tokens=200 + 50 * len(texts),
    )
    return Call(request, tuple(by_key), {})


def claims_in(text: str, named: Iterable[str]) -> tuple[str, ...]:
    quotes = tuple(dict.fromkeys(named))
    if not all(stands_in(quote, text) for quote in quotes):
        raise UnavailableError("The judge named words that are not on the page.")
    return quotes
