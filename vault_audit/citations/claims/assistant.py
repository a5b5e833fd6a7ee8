"""Apply the verdicts that the user's assistant has given on a page's claims."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vault_audit.citations.claims.questions import Asked
from vault_audit.judges.prompting import digest
from vault_audit.judges.protocols import CitationJudge, PaidJudge, Support, SupportQuestion
from vault_audit.judges.registry import is_triage


class Answered(NamedTuple):
    asked: Asked
    key: str
    answer: Support | None
    """The chosen judge's own, if it was asked."""


def key_of(question: SupportQuestion) -> str:
    """Hash the claim, its context and its sources, so that a verdict lapses when any of them changes."""
    # Stored verdicts have the last word in their keys.
    words = (question.claim, question.description, question.heading, question.before, "False")
    return digest(*words, *(f"{source.sha} {spans}" for source, spans in question.excerpts))[:16]


def is_final(answer: Support | None) -> bool:
    """Tell whether an answer outranks an assistant's: all do, but a triage's guesses."""
    return answer is not None and answer.verdict != "unchecked" and not is_triage(answer.judge)


@dataclass
class AssistantVerdicts:
    by_key: Mapping[str, Support]
    seen: list[Answered] = field(default_factory=list)
    """The questions of the audit that these verdicts were last used in."""

    def answers(self, asked: Sequence[Asked], judge: CitationJudge | None) -> list[Support | None]:
        """Answer each question. The judge is asked too, unless that would pay for what has a verdict."""
        keys = [key_of(one.question) for one in asked]
        wanted = [
            at
            for at, one in enumerate(asked)
            if not (
                keys[at] in self.by_key and isinstance(judge, PaidJudge) and judge.would_pay(one.question)
            )
        ]
        theirs: dict[int, Support] = {}
        if judge and wanted:
            theirs = dict(zip(wanted, judge.support([asked[at].question for at in wanted]), strict=True))
        self.seen = [Answered(one, keys[at], theirs.get(at)) for at, one in enumerate(asked)]
        return [answer if is_final(answer) else self.by_key.get(key, answer) for _, key, answer in self.seen]

    def without_passes(self) -> "AssistantVerdicts":
        return AssistantVerdicts({key: one for key, one in self.by_key.items() if one.verdict != "supported"})
