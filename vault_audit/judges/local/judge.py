"""The local judge. It climbs a ladder, cheapest rung first, with all the claims that it is given at once.

1. Code passes a claim that stands in its source as it is.
2. A model reads a short passage, and a longer one unless the short one clearly backs the claim.
3. With `local.thorough`, a large model reads what is still unsure.

It gives an error only where code confirms a differing figure or negation.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from vault_audit.core.protocols import Cache, UnavailableError
from vault_audit.core.text.checkworthy import chief_claim, is_statement
from vault_audit.judges.local.bands import Bands
from vault_audit.judges.local.nli import Entailment, LocalModel, TooLongError
from vault_audit.judges.local.profile import Profile, profile_for
from vault_audit.judges.local.reading import Reading, plan_reading
from vault_audit.judges.local.scorer import Scorer
from vault_audit.judges.local.signals import Weighed, measure, with_second_opinion
from vault_audit.judges.local.verdict import NAME, find_clash, is_backed, refutation, verdict_of
from vault_audit.judges.protocols import Claims, Support, SupportQuestion

_WORST_FIRST = ("unsupported", "partial", "unchecked", "supported")
_CLEARLY_BACKED = 0.99
_LATER = Support("unchecked", "The local model has not come to this claim yet.", NAME, retry=True)


class LocalJudge:
    def __init__(self, model: LocalModel, cache: Cache, only: Callable[[str], bool] | None = None) -> None:
        """With `only`, any other claim is left for later, unless it has been read before."""
        self.model, self.scorer, self._only = model, Scorer(model, cache), only

    def support(self, questions: Sequence[SupportQuestion]) -> list[Support]:
        answers: list[list[Support]] = [[] for _ in questions]
        readings: dict[str, list[tuple[int, Reading]]] = {}
        for number, question in enumerate(questions):
            for part in _parts(question):
                planned = self._plan(part)
                if isinstance(planned, Support):
                    answers[number].append(planned)
                else:
                    readings.setdefault(planned.profile.name, []).append((number, planned))
        for batch in readings.values():
            decided = self._decide([reading for _, reading in batch])
            for (number, _), answer in zip(batch, decided, strict=True):
                answers[number].append(answer)
        return [
            min(some, key=lambda one: (_WORST_FIRST.index(one.verdict), one.score or 0)) for some in answers
        ]

    def claims(self, passages: Sequence[str], title: str, rules: str) -> list[Claims]:
        return [Claims(chief_claim(passage), "code") for passage in passages]

    def weigh(self, readings: Sequence[Reading], profile: Profile) -> list[Weighed | None]:
        """Have a model read each claim. One that is too long for it gets None."""
        first = self.scorer.score(profile, (one.pair(one.passages[0]) for one in readings))
        read = [
            one.passages[:1] if _is_clear(first[one.pair(one.passages[0])]) else one.passages
            for one in readings
        ]
        pairs = [
            {passage: one.pair(passage) for passage in some} for one, some in zip(readings, read, strict=True)
        ]
        scored = self.scorer.score(profile, (pair for some in pairs for pair in some.values()))
        scores = [
            {passage: found for passage, pair in some.items() if (found := scored[pair])} for some in pairs
        ]
        return [
            measure(one, own, self.scorer) if own else None for one, own in zip(readings, scores, strict=True)
        ]

    def weigh_again(self, weighed: Sequence[Weighed]) -> list[Weighed]:
        """Have the thorough model read the longest passage of each claim that is in its languages."""
        large = profile_for("thorough")
        assert large
        pairs = [
            reading.pair(reading.passages[-1])
            if reading.languages <= set(large.languages) and reading.profile.name != large.name
            else None
            for reading, _, _ in weighed
        ]
        scored = self.scorer.score(large, filter(None, pairs))
        return [
            with_second_opinion(one, pair and scored[pair]) for one, pair in zip(weighed, pairs, strict=True)
        ]

    def refutations(self, readings: Sequence[Reading], profile: Profile) -> list[Support | None]:
        """Return an accusation for each claim in which both code and the model see a clash."""
        clashes = [(one, find_clash(one), one.pair((one.nearest,))) for one in readings]
        scored = self.scorer.score(profile, (pair for _, clash, pair in clashes if clash))
        return [clash and refutation(one, clash, scored[pair]) for one, clash, pair in clashes]

    def _plan(self, question: SupportQuestion) -> Reading | Support:
        try:
            reading = plan_reading(question, self.model.profile)
        except UnavailableError as error:
            return _failure(error)
        is_due = not self._only or question.quoted or self._only(question.claim)
        return (
            reading
            if is_due or self.scorer.knows(reading.profile, reading.pair(reading.passages[0]))
            else _LATER
        )

    def _decide(self, readings: list[Reading]) -> list[Support]:
        """Answer claims that one model reads."""
        profile = readings[0].profile
        # A claim that carries a real quote is only checked for contradicting it.
        open_ = [number for number, one in enumerate(readings) if not one.question.quoted]
        try:
            refuted = self.refutations(readings, profile)
            weighed = dict(
                zip(open_, self.weigh([readings[number] for number in open_], profile), strict=True)
            )
        except UnavailableError as error:
            return [_failure(error)] * len(readings)
        answers = [one or Support("unchecked", "", NAME) for one in refuted]
        for number, one in weighed.items():
            answers[number] = answer_for(one, refuted[number], profile.bands)
        unsure = {at: one for at, one in weighed.items() if one and is_unsure(answers[at], profile.bands)}
        if self.model.settings.thorough and unsure:
            try:
                for (at, first), second in zip(
                    unsure.items(), self.weigh_again([*unsure.values()]), strict=True
                ):
                    if second is not first:
                        answers[at] = answer_for(second, None, profile.bands.for_two_models())
            except UnavailableError as error:
                for at in unsure:
                    answers[at] = _failure(error)
        return answers


def is_unsure(answer: Support, bands: Bands) -> bool:
    """Tell whether the thorough model should read a claim too. It also checks the narrowest passes."""
    is_narrow = answer.verdict == "supported" and bands.is_narrow_pass(answer.score or 0)
    return answer.verdict == "unchecked" or is_narrow


def answer_for(weighed: Weighed | None, refuted: Support | None, bands: Bands) -> Support:
    """Return the answer on a claim that was read. An accusation that code confirms comes before the bands."""
    if weighed is None:
        return refuted or _failure(TooLongError("the claim is too long for the local model to read whole"))
    answer = verdict_of(weighed, bands)
    return (
        replace(refuted, score=min(answer.score or 0, 0.49)) if refuted and not is_backed(weighed) else answer
    )


def _parts(question: SupportQuestion) -> list[SupportQuestion]:
    """Return a question for the claim, and one for a synthesis's description if that asserts something."""
    claim, description = question.claim, question.description
    own = replace(question, description="")
    described = replace(own, claim=description, before="", jointly=False)
    if not claim:
        return [described]
    # A description such as "the method" names a topic.
    differs = is_statement(description) and description.lower().rstrip(".") != claim.lower().rstrip(".")
    return [own, described] if differs and not question.quoted else [own]


def _is_clear(scores: Entailment | None) -> bool:
    return scores is not None and scores.entail >= _CLEARLY_BACKED


def _failure(error: UnavailableError) -> Support:
    reason = f"{error.reason[:1].upper()}{error.reason[1:].rstrip('.')}."
    return Support("unchecked", reason, NAME, retry=error.retry, failed=True)
