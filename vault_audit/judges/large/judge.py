"""A large model as the citation judge. Claims go together, and each answer is checked and cached alone."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Protocol

import msgspec

from vault_audit.core.protocols import Cache, UnavailableError
from vault_audit.judges.claude.connection import StoppedError
from vault_audit.judges.claude.request import Request
from vault_audit.judges.claude.spending import BudgetSpentError
from vault_audit.judges.large import passages
from vault_audit.judges.large.answers import Located, as_support, overlooked
from vault_audit.judges.large.batch_results import read_result
from vault_audit.judges.large.items import items_of
from vault_audit.judges.large.quoted_answers import quoted_answer, quoted_key
from vault_audit.judges.large.request import MOST_CLAIMS, Call, Look, rubric_for, support_calls
from vault_audit.judges.large.uncited import UncitedText, claims_in, uncited_calls, uncited_prompt
from vault_audit.judges.prompting import digest
from vault_audit.judges.protocols import Claims, Support, SupportQuestion
from vault_audit.judges.replies import R

_MOST_TRIES_IN_BATCHES = 2
_SECOND_LOOK = "again:"
_FIRST_LOOKS = 0.75
"""The share of what the cap leaves which new claims may take. The rest is kept for second looks."""


class LargeModel(Protocol):
    """Claude's API, or a program."""

    model: str
    parallel: int
    identity: tuple[str, str]
    """What an answer depends on, besides its question."""

    @property
    def room(self) -> int: ...

    def ask(self, request: Request[R]) -> R: ...

    def in_parallel(self, work: Callable[[Call], Any], items: Sequence[Call]) -> list[Any]: ...


class QueuedError(UnavailableError):
    """The question waits for a batch."""

    def __init__(self, earlier_failure: str) -> None:
        before = f" The last try failed: {earlier_failure}" if earlier_failure else ""
        super().__init__(f"It waits for a batch to Claude, which `citewatch sweep` collects.{before}", True)


@dataclass
class LargeJudge:
    """Make one for each run. It remembers what went unanswered, so that a run pays for no question twice."""

    model: LargeModel
    cache: Cache
    claims_left: Callable[[], int]
    """About how many claims today's cap still allows."""
    riskiest_first: Callable[[list[SupportQuestion]], list[SupportQuestion]]
    queued: Callable[[Collection[str]], Collection[str]] | None = None
    """Picks the keys that a batch will answer. None for a model that takes no batches."""
    defer: Callable[[Call], None] | None = None
    """With this, calls go into a batch and are not made."""
    on_call: Callable[[int], object] = lambda items: None
    """Told how many items each call has dealt with."""
    _failed: dict[str, UnavailableError] = field(default_factory=dict)
    _stop: UnavailableError | None = None

    def known(self, question: SupportQuestion) -> Support | None:
        """Return the answer that has been paid for, if there is one."""
        state = self._state(question)
        return state if isinstance(state, Support) else None

    def support(self, questions: Sequence[SupportQuestion]) -> list[Support]:
        waiting = list(self._open(_by_source(questions)).values())
        if waiting and 0 < self.claims_left() * _FIRST_LOOKS < len(waiting):
            waiting = self.riskiest_first(waiting)
        while waiting:
            count = _next_step(self.claims_left()) or len(waiting)
            now, waiting = waiting[:count], waiting[count:]
            self._look(now)
            # Where the model missed something that a second search finds, it now looks again.
            self._look(now)
        return [self._outcome(question) for question in questions]

    def calls_for(self, questions: Sequence[SupportQuestion]) -> Iterator[Call]:
        """Plan the calls that these questions would take, but for second looks that are not yet due."""
        return self._calls(self._open(_by_source(questions)))

    def calls_for_texts(self, texts: Sequence[UncitedText]) -> Iterator[Call]:
        return uncited_calls({self._uncited_key(text): text for text in texts}.items(), self.model.room)

    def known_claims(self, text: UncitedText) -> Claims | None:
        stored = self.cache.get(self._uncited_key(text))
        return Claims(tuple(json.loads(stored)), self.model.model) if stored else None

    def claims(self, passages: Sequence[str], title: str, rules: str) -> list[Claims]:
        return self.claims_of([UncitedText(passage, title, rules) for passage in passages])

    def claims_of(self, texts: Sequence[UncitedText]) -> list[Claims]:
        new = {self._uncited_key(text): text for text in texts if not self.known_claims(text)}

        def accept(key: str, given: dict[str, Any]) -> None:
            self.cache.put(key, json.dumps(claims_in(new[key].text, given["claims"])))

        def unanswered(text: UncitedText) -> Claims:
            error = self._failed[self._uncited_key(text)]
            return Claims((), self.model.model, error.reason, error.retry)

        to_ask = self._unbatched([key for key in new if key not in self._failed], accept)
        self._ask(uncited_calls(((key, new[key]) for key in to_ask), self.model.room), to_ask, accept)
        return [self.known_claims(text) or unanswered(text) for text in texts]

    def _state(self, question: SupportQuestion) -> Support | str:
        """Return the answer or, while there is none, the cache key of the look that the claim waits for."""
        name, key = self.model.model, self._key(question)
        if not (question.evidence.strip() or question.scan):
            return Support("unchecked", "The cited place has no text.", name)
        second = self._stored(_SECOND_LOOK + key)
        answer = second or self._stored(key)
        if answer is None:
            paid_earlier = self.queued and quoted_answer(
                self.cache, self._quoted_key(question), question, name
            )
            return paid_earlier or key
        if not second and overlooked(question, answer):
            return _SECOND_LOOK + key
        try:
            return as_support(question, answer, name)
        except UnavailableError as error:
            # It passed when it was stored, so a later citewatch reads the source otherwise.
            return Support("unchecked", error.reason, name)

    def _outcome(self, question: SupportQuestion) -> Support:
        state = self._state(question)
        if isinstance(state, Support):
            return state
        # Another process may have moved the claim on to its second look meanwhile.
        error = self._failed.get(state) or UnavailableError("The judge has yet to look again.", retry=True)
        queued = isinstance(error, QueuedError)
        return Support(
            "unchecked", error.reason, self.model.model, retry=error.retry, failed=True, queued=queued
        )

    def _open(self, questions: Sequence[SupportQuestion]) -> dict[str, SupportQuestion]:
        states = ((self._state(question), question) for question in questions)
        return {key: one for key, one in states if isinstance(key, str) and key not in self._failed}

    def _look(self, questions: Sequence[SupportQuestion]) -> None:
        """Get the answer that each question waits for, or note why there is none."""
        new = self._open(questions)

        def accept(key: str, given: dict[str, Any]) -> None:
            as_support(new[key], msgspec.convert(given, Located), self.model.model)
            self.cache.put(key, json.dumps(given))

        if self.queued and new:
            earlier = {self._quoted_key(question): key for key, question in new.items()}
            self._failed |= {earlier[key]: QueuedError("") for key in self.queued(earlier)}
        to_ask = self._unbatched([key for key in new if key not in self._failed], accept)
        self._ask(self._calls({key: new[key] for key in to_ask}), to_ask, accept)

    def _calls(self, questions: dict[str, SupportQuestion]) -> Iterator[Call]:
        def look(key: str, question: SupportQuestion) -> Look:
            first = self._stored(key.removeprefix(_SECOND_LOOK)) if key.startswith(_SECOND_LOOK) else None
            if first is None:
                return Look(key, question, passages.best_for(question))
            cited = passages.at_places(question, first.places)
            return Look(key, question, [*passages.best_for(question), *cited, *overlooked(question, first)])

        return support_calls((look(key, question) for key, question in questions.items()), self.model.room)

    def _unbatched(self, keys: list[str], accept: Callable[[str, dict[str, Any]], None]) -> dict[str, str]:
        """Take what batches have answered. Return the keys that are left, each with its last failure."""
        if not self.queued or not keys:
            return dict.fromkeys(keys, "")
        left, queued = {}, self.queued(keys)
        for key in keys:
            result = read_result(self.cache, key)
            error = (
                _refusal(accept, key, result.answer) if result.answer else UnavailableError(result.failure)
            )
            if error is None:
                continue
            if self.defer and len(result.tries) >= _MOST_TRIES_IN_BATCHES:
                self._failed[key] = error
            elif key in queued:
                self._failed[key] = QueuedError(error.reason)
            else:
                left[key] = error.reason
        return left

    def _ask(
        self, calls: Iterable[Call], keys: dict[str, str], accept: Callable[[str, dict[str, Any]], None]
    ) -> None:
        """Make the calls, until one shows that the rest are in vain. `keys` is as `_unbatched` gives it."""
        left, calls = set(keys), iter(calls)
        if self._stop:
            self._failed |= dict.fromkeys(left, self._stop)
            return

        def make(call: Call) -> UnavailableError | None:
            try:
                if self.defer:
                    self.defer(call)
                    self._failed |= {key: QueuedError(keys[key]) for key in call.keys}
                else:
                    self._take(call, accept)
            except UnavailableError as error:
                self._failed |= dict.fromkeys(call.keys, error)
                return error
            return None

        while some := list(islice(calls, self.model.parallel)):
            errors = list(map(make, some)) if self.defer else self.model.in_parallel(make, some)
            left.difference_update(key for call in some for key in call.keys)
            self.on_call(sum(len(call.keys) for call in some))
            for error in errors:
                if isinstance(error, StoppedError | BudgetSpentError):
                    self._failed |= dict.fromkeys(left, error)
                    # A batch may still have room for a smaller call.
                    self._stop = None if self.defer else error
                    return

    def _take(self, call: Call, accept: Callable[[str, dict[str, Any]], None]) -> None:
        given = items_of(self.model.ask(call.request), call.keys, call.shown)
        for key in call.keys:
            if key not in given:
                self._failed[key] = UnavailableError("The judge's reply left this out.")
            elif error := _refusal(accept, key, given[key]):
                self._failed[key] = error

    def _stored(self, key: str) -> Located | None:
        stored = self.cache.get(key)
        return msgspec.json.decode(stored, type=Located) if stored else None

    def _key(self, question: SupportQuestion) -> str:
        """The sources count whole, so that a better search for passages makes no paid answer lapse."""
        cited = [f"{source.sha} {spans}" for source, spans in question.excerpts]
        words = (question.claim, question.description, question.title, question.heading, question.before)
        return "verdict:" + digest(
            *self.model.identity, rubric_for([question]), *words, question.place, *cited
        )

    def _quoted_key(self, question: SupportQuestion) -> str:
        return quoted_key(question, *self.model.identity)

    def _uncited_key(self, text: UncitedText) -> str:
        return "uncited:" + digest(*self.model.identity, uncited_prompt(), text.rules, text.text)


def _next_step(left: int) -> int:
    """Return how many claims to ask about next, if the cap has room for `left`."""
    full_calls = int(left * _FIRST_LOOKS) // MOST_CLAIMS
    return full_calls * MOST_CLAIMS or min(left, MOST_CLAIMS)


def _by_source(questions: Sequence[SupportQuestion]) -> list[SupportQuestion]:
    """Keep each page's claims in their order, and bring together the pages that begin with one source."""
    first: dict[str, str] = {}
    for question in questions:
        first.setdefault(question.page, question.source)
    return sorted(questions, key=lambda one: (bool(one.scan), first[one.page], one.page))


def _refusal(
    accept: Callable[[str, dict[str, Any]], None], key: str, given: dict[str, Any]
) -> UnavailableError | None:
    try:
        accept(key, given)
    except UnavailableError as error:
        return error
    return None
