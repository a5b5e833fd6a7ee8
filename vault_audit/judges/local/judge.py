"""The local judge. A small model reads each claim against a short passage, and every answer is kept.

With `local.thorough`, a large model also reads what the small one leaves unsure.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from vault_audit.core.protocols import Cache, UnavailableError
from vault_audit.core.text.checkworthy import chief_claim, is_statement
from vault_audit.judges.local.nli import TOO_LONG, LocalModel
from vault_audit.judges.local.pair import Pair, Scores
from vault_audit.judges.local.profile import Profile, profile_for
from vault_audit.judges.local.reading import Reading, Selection, plan_reading
from vault_audit.judges.local.verdict import NAME, verdict_of
from vault_audit.judges.prompting import digest
from vault_audit.judges.protocols import Claims, Support, SupportQuestion

_WORST_FIRST = ("unsupported", "partial", "unchecked", "supported")
_LATER = Support("unchecked", "The local model has not come to this claim yet.", NAME, retry=True)


class LocalJudge:
    def __init__(self, model: LocalModel, cache: Cache, only: Callable[[str], bool] | None = None) -> None:
        """With `only`, any other claim is left for later, unless it has been read before."""
        self.model, self._cache, self._only = model, cache, only

    def support(self, questions: Sequence[SupportQuestion]) -> list[Support]:
        answers: list[list[Support]] = [[] for _ in questions]
        batches: dict[Profile, list[tuple[int, Reading]]] = {}
        for number, question in enumerate(questions):
            for part in _parts(question):
                planned = self._plan(part)
                if isinstance(planned, Support):
                    answers[number].append(planned)
                else:
                    batches.setdefault(planned.profile, []).append((number, planned))
        for profile, batch in batches.items():
            try:
                decided = self._decide([reading for _, reading in batch], profile)
            except UnavailableError as error:
                decided = [_failure(error)] * len(batch)
            for (number, _), answer in zip(batch, decided, strict=True):
                answers[number].append(answer)
        return [
            min(some, key=lambda one: (_WORST_FIRST.index(one.verdict), one.score or 0)) for some in answers
        ]

    def claims(self, passages: Sequence[str], title: str, rules: str) -> list[Claims]:
        return [Claims(chief_claim(passage), "code") for passage in passages]

    def score(self, profile: Profile, pairs: Iterable[Pair]) -> dict[Pair, Scores]:
        """Score the pairs in one batch, and store each as it comes. One that is too long is left out."""
        stored = {pair: self._cache.get(_key(profile, pair)) for pair in pairs}

        def keep(pair: Pair, scores: Scores | None) -> None:
            stored[pair] = value = json.dumps(scores)
            self._cache.put(_key(profile, pair), value)

        # With the longest first, no core is left alone with a long pair at the end.
        missing = sorted((pair for pair in stored if stored[pair] is None), key=lambda one: -len(one.passage))
        self.model.other(profile).score(missing, keep)
        return {pair: Scores(*row) for pair, value in stored.items() if (row := json.loads(value or "null"))}

    def _plan(self, question: SupportQuestion) -> Reading | Support:
        try:
            reading = plan_reading(question, self.model.profile)
        except UnavailableError as error:
            return _failure(error)
        if self._only is None or self._only(question.claim):
            return reading
        is_known = self._cache.get(_key(reading.profile, reading.passages[0].pair)) is not None
        return reading if is_known else _LATER

    def read(self, readings: Sequence[Reading], profile: Profile) -> dict[int, tuple[Selection, Scores]]:
        """Score the claims that one model reads, by their numbers. One that is too long is left out.

        A short passage may lack what backs a claim, so one that is not clear is read again with a wider.
        """
        scores = self.score(profile, (passage.pair for one in readings for passage in one.passages))
        results, wider = {}, {}
        for number, reading in enumerate(readings):
            if read := [passage for passage in reading.passages if passage.pair in scores]:
                best = max(read, key=lambda passage: scores[passage.pair].entail)
                results[number] = best, scores[best.pair]
                if profile.adapter and not scores[best.pair].is_clear:
                    wider[number] = reading.wider()
        again = self.score(profile, (passage.pair for passage in wider.values()))
        for number, passage in wider.items():
            if passage.pair in again:
                results[number] = passage, results[number][1].mean_with(again[passage.pair])
        return results

    def _decide(self, readings: list[Reading], profile: Profile) -> list[Support]:
        answers = [_failure(UnavailableError(TOO_LONG))] * len(readings)
        unsure = {}
        for number, (passage, scores) in self.read(readings, profile).items():
            answers[number] = verdict_of(readings[number], passage, scores)
            if answers[number].verdict == "unchecked":
                unsure[number] = readings[number], passage, scores
        if self.model.settings.thorough:
            for number, answer in self._decide_again(unsure).items():
                answers[number] = answer
        return answers

    def _decide_again(self, unsure: dict[int, tuple[Reading, Selection, Scores]]) -> dict[int, Support]:
        """Decide on the mean of the first model's scores and the large one's."""
        large = profile_for("thorough")
        assert large
        pairs = {
            number: passage.pair._replace(context="")
            for number, (reading, passage, _) in unsure.items()
            if reading.languages <= set(large.languages) and reading.profile.name != large.name
        }
        try:
            second = self.score(large, pairs.values())
        except UnavailableError as error:
            return dict.fromkeys(pairs, _failure(error))
        answers = {}
        for number, pair in pairs.items():
            reading, passage, first = unsure[number]
            if pair in second:
                answers[number] = verdict_of(reading, passage, first.mean_with(second[pair]))
        return answers


def _parts(question: SupportQuestion) -> list[SupportQuestion]:
    """Return a question for the claim, and one for a synthesis's description if that asserts something."""
    claim, description = question.claim, question.description
    own = replace(question, description="")
    described = replace(own, claim=description, before="", jointly=False)
    if not claim:
        return [described]
    # A description such as "the method" names a topic.
    differs = is_statement(description) and description.lower().rstrip(".") != claim.lower().rstrip(".")
    return [own, described] if differs else [own]


def _key(profile: Profile, pair: Pair) -> str:
    return "nli:" + digest(profile.identity, pair.passage, pair.claim, pair.context, *pair.elsewhere)


def _failure(error: UnavailableError) -> Support:
    reason = f"{error.reason[:1].upper()}{error.reason[1:].rstrip('.')}."
    return Support("unchecked", reason, NAME, retry=error.retry, failed=True)
