"""Remember a judge's answers by question, so that an edit leaves the other sentences' verdicts standing."""

import dataclasses
import hashlib
from collections.abc import Callable, Sequence
from typing import Any

from vault_audit.judges.protocols import CitationJudge, Claims, Excerpt, Support, SupportQuestion
from vault_audit.judges.registry import is_triage

Answers = dict[str, dict[str, Any]]
"""Answers as JSON, by a hash of the question."""

NOT_YET = "The judge has not read this yet."
_AT_ONCE = 8


class RememberingJudge:
    """A judge that answers from `known`. What is not known goes to `ask`, or else stays unchecked."""

    def __init__(
        self,
        known: Answers,
        ask: CitationJudge | None = None,
        learnt: Callable[[Answers], None] = lambda answers: None,
        *,
        in_steps: bool = False,
    ) -> None:
        self.unanswered: set[str] = set()
        self._known, self._ask, self._learnt, self._in_steps = known, ask, learnt, in_steps

    def support(self, questions: Sequence[SupportQuestion]) -> list[Support]:
        keys = [_key(_identity(question)) for question in questions]
        answers = self._answers(keys, lambda judge, new: judge.support([questions[at] for at in new]))
        unknown = Support("unchecked", NOT_YET, "code", retry=True, failed=True)
        return [
            _support(answer, question) if answer else unknown
            for answer, question in zip(answers, questions, strict=True)
        ]

    def claims(self, passages: Sequence[str], title: str, rules: str) -> list[Claims]:
        keys = [_key((passage, title, rules)) for passage in passages]
        answers = self._answers(
            keys, lambda judge, new: judge.claims([passages[at] for at in new], title, rules)
        )
        return [
            Claims(**_tuples(answer)) if answer else Claims((), "code", NOT_YET, True) for answer in answers
        ]

    def _answers(
        self, keys: list[str], ask: Callable[[CitationJudge, list[int]], Sequence[Support | Claims]]
    ) -> list[dict[str, Any] | None]:
        new = [at for at, key in enumerate(keys) if key not in self._known]
        step = _AT_ONCE if self._in_steps else len(keys)
        while self._ask and new:
            now, new = new[:step], new[step:]
            learnt = {keys[at]: _as_json(one) for at, one in zip(now, ask(self._ask, now), strict=True)}
            self._known.update(learnt)
            self._learnt(learnt)
        self.unanswered.update(keys[at] for at in new)
        return [self._known.get(key) for key in keys]


def final(answers: Answers) -> Answers:
    """Leave out the answers that asking again might improve. It costs nothing to ask the local judge."""
    return {
        key: answer
        for key, answer in answers.items()
        if not answer["retry"] and not (answer.get("failed") and is_triage(answer["judge"]))
    }


def _identity(question: SupportQuestion) -> object:
    """Return all that a question holds, with each source named by its hash and not by its text."""
    fields = {field.name: getattr(question, field.name) for field in dataclasses.fields(question)}
    if question.excerpts:
        named = [(source.sha, spans) for source, spans in question.excerpts]
        fields |= {"excerpts": named, "evidence": len(question.evidence), "scan": bool(question.scan)}
    return fields


def _key(identity: object) -> str:
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:32]


def _as_json(answer: Support | Claims) -> dict[str, Any]:
    fields = {field.name: getattr(answer, field.name) for field in dataclasses.fields(answer)}
    if passage := fields.get("passage"):
        fields["passage"] = passage.source.path, passage.spans
    return fields


def _support(answer: dict[str, Any], question: SupportQuestion) -> Support:
    path, spans = answer["passage"] or ("", ())
    source = next((source for source, _ in question.excerpts if source.path == path), None)
    passage = Excerpt(source, tuple((start, end) for start, end in spans)) if source else None
    return dataclasses.replace(Support(**_tuples(answer)), passage=passage)


def _tuples(answer: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in answer.items()}
