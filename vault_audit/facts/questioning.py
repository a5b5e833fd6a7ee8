"""Send claims and retrieved text to Claude, and verify the quotes in its answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeVar

from pydantic import BaseModel

from vault_adapter.errors import UnreadableError
from vault_adapter.formats.registry import read_source
from vault_audit.core.evidence import (
    ITSELF,
    Discarded,
    RetrievedText,
    Stance,
    Testimony,
    excerpted,
    same_source,
    verified,
)
from vault_audit.core.protocols import UnavailableError
from vault_audit.facts.claims import Fact
from vault_audit.facts.document import Draft
from vault_audit.judges.claude.asker import Asker, Inquiry, Request, Retrieved, fenced, prompt_text

T = TypeVar("T")
R = TypeVar("R", bound=BaseModel)

_MOST_SEARCHES = 8


class Quoted(BaseModel):
    source: str
    tier: Literal[1, 2, 3]
    quote: str
    stance: Stance


@dataclass(frozen=True, slots=True)
class WebSearch:
    """What a turn on the web brought back."""

    queries: tuple[str, ...] = ()
    """The searches that really ran."""
    exhibits: tuple[RetrievedText, ...] = ()
    notes: str = ""
    failure: str = ""


@dataclass(frozen=True)
class Questioner:
    """All that a reviewer is given in every request: the frozen text and the writing rules."""

    asker: Asker
    purpose: str
    document: Draft
    rules: str
    today: date

    @property
    def shared(self) -> str:
        text = fenced("document", self.document.shown, title=self.document.page.title)
        rules = f"\n{fenced('writing-rules', self.rules)}" if self.rules else ""
        return f"Today is {self.today}.\n{text}{rules}"

    def ask(self, system: str, prompt: str, reply: type[R], check: Callable[[R], None] | None = None) -> R:
        """Ask without the cache, so that a repeated review is an independent one."""
        request = Request(
            self.purpose, system, prompt, reply, self.shared, check=check, cached=False, max_tokens=12_000
        )
        return self.asker.ask(request)

    def inquiry(self, claims: Sequence[Fact], angle: str = "") -> Inquiry:
        """Build a web search from the claims alone, so that the document cannot leak into a query."""
        prompt = f"Today is {self.today}. {angle}\n{listed(claims)}"
        searches = min(len(claims) + 1, _MOST_SEARCHES)
        return Inquiry(self.purpose, prompt_text(__file__, "search"), prompt, searches, min(searches, 3))

    def search(self, claims: Sequence[Fact], angle: str = "") -> WebSearch:
        """Search the web. A failure that may pass raises; after any other, the claims are still rated."""
        try:
            research = self.asker.research(self.inquiry(claims, angle))
        except UnavailableError as error:
            if error.retry or is_final(error):
                raise
            return WebSearch(failure=error.reason)
        queries = [claim.text for claim in claims] + research.notes.split("\n")[:40]
        pages = [page for page in research.retrieved if not same_source(page.url, self.document.name)]
        exhibits = (excerpted(page.url, _text_of(page), queries) for page in pages)
        failure = "" if research.queries else "; ".join(research.errors) or "Claude ran no search."
        return WebSearch(
            research.queries, tuple(one for one in exhibits if one.text), research.notes, failure
        )

    def sift(
        self, claim: Fact, offered: Iterable[Quoted], exhibits: Sequence[RetrievedText]
    ) -> tuple[tuple[Testimony, ...], list[Discarded]]:
        """Split the offered quotes into verified evidence and what is discarded."""
        shown = [*exhibits, RetrievedText(ITSELF, self.document.shown)]
        kept, discarded = [], []
        for one in offered:
            result = verified(Testimony(one.source, one.tier, one.quote, one.stance), shown, claim.words)
            if isinstance(result, Testimony):
                kept.append(result)
            else:
                discarded.append(Discarded(claim.id, one.source, one.quote, result))
        return tuple(dict.fromkeys(kept)), discarded


def is_final(error: UnavailableError) -> bool:
    """Say whether every further question would fail the same way for now."""
    from vault_audit.judges.claude.asker import BudgetSpentError, StoppedError

    return isinstance(error, BudgetSpentError | StoppedError)


def with_evidence_rules(system: str) -> str:
    return f"{system}\n\n{prompt_text(__file__, 'evidence')}"


def listed(claims: Iterable[Fact], with_sentences: bool = False) -> str:
    lines = []
    for claim in claims:
        lines.append(f"{claim.id} [{claim.category}] {claim.text}")
        if with_sentences:
            lines.append(f"  sentence: {' '.join(claim.words.split())}")
    return fenced("claims", "\n".join(lines))


def exhibited(exhibits: Iterable[RetrievedText], notes: str = "") -> str:
    blocks = [
        fenced("exhibit", one.text, source=one.source, **({"cited": "by the document"} if one.cited else {}))
        for one in dict.fromkeys(exhibits)
    ] or ["No exhibits were found."]
    return "\n".join([*blocks, fenced("research-notes", notes)] if notes.strip() else blocks)


def answers_all(claims: Iterable[Fact], answered: Iterable[str]) -> None:
    given = set(answered)
    if missing := [claim.id for claim in claims if claim.id not in given]:
        raise ValueError(f"it leaves out {', '.join(missing)}")


def in_runs_of(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _text_of(page: Retrieved) -> str:
    try:
        return read_source("page.pdf", page.pdf).text if page.pdf else page.text
    except UnreadableError:
        return page.text
