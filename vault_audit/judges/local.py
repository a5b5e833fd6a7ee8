"""The local judge."""

from collections.abc import Sequence

from vault_audit.core.checkworthy import is_claim
from vault_audit.core.passages import covering_passages
from vault_audit.core.protocols import Cache, UnavailableError
from vault_audit.core.sentences import sentences
from vault_audit.judges.nli import LocalModel
from vault_audit.judges.protocols import Claims, Support, SupportQuestion


class LocalJudge:
    def __init__(self, model: LocalModel, cache: Cache) -> None:
        self.model, self.cache = model, cache

    def support(self, questions: Sequence[SupportQuestion]) -> list[Support]:
        return [self._support(question) for question in questions]

    def claims(self, passages: Sequence[str], title: str, rules: str) -> list[Claims]:
        split = [[passage[start:end] for start, end in sentences(passage)] for passage in passages]
        return [Claims(tuple(filter(is_claim, parts)), "code") for parts in split]

    def _support(self, question: SupportQuestion) -> Support:
        evidence = " ".join(passage.text for passage in covering_passages(question.claim, question.evidence))
        try:
            (scores,) = self.model.entail([(evidence, question.claim)])
        except UnavailableError as error:
            return Support("unchecked", error.reason, "local", retry=error.retry)
        if question.quoted:
            return Support("unchecked", "the local model is unsure", "local")
        if scores.entail > 0.9:
            return Support("supported", "likely supported", "local", scores.entail)
        if scores.entail < 0.01:
            return Support("partial", "the source may not say this", "local", scores.entail)
        return Support("unchecked", "the local model is unsure", "local", scores.entail)
