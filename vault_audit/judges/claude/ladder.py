"""The order in which a claim is judged when Claude is chosen: code, perhaps the local model, then Claude."""

from collections.abc import Sequence
from dataclasses import replace

from vault_audit.judges.claude.judge import ClaudeJudge
from vault_audit.judges.protocols import CitationJudge, Claims, Support, SupportQuestion


class Ladder:
    """The local judge stands in while Claude cannot be reached. A refusal or bad reply stays `unchecked`."""

    def __init__(self, claude: ClaudeJudge, local: CitationJudge, *, only_doubtful: bool) -> None:
        self._claude, self._local, self._only_doubtful = claude, local, only_doubtful

    def support(self, questions: Sequence[SupportQuestion]) -> list[Support]:
        answers: dict[int, Support] = {}
        local: dict[int, Support] = {}
        if self._only_doubtful:
            new = [
                at for at, one in enumerate(questions) if at not in answers and not self._claude.known(one)
            ]
            local = _ask(self._local, questions, new)
            answers |= {at: answer for at, answer in local.items() if _settles(questions[at], answer)}
        answers |= _ask(self._claude, questions, [at for at in range(len(questions)) if at not in answers])
        missed = [at for at, answer in answers.items() if answer.retry and not answer.queued]
        local |= _ask(self._local, questions, [at for at in missed if at not in local])
        for at in missed:
            if not local[at].failed:
                answers[at] = replace(local[at], retry=True, stood_in=answers[at].note)
        return [answers[at] for at in range(len(questions))]

    def would_pay(self, question: SupportQuestion) -> bool:
        return not self._claude.known(question)

    def claims(self, passages: Sequence[str], title: str, rules: str) -> list[Claims]:
        if self._only_doubtful:
            return self._local.claims(passages, title, rules)
        answers = self._claude.claims(passages, title, rules)
        missed = [at for at, answer in enumerate(answers) if answer.retry]
        others = self._local.claims([passages[at] for at in missed], title, rules)
        for at, answer in zip(missed, others, strict=True):
            answers[at] = replace(answer, retry=True, stood_in=answers[at].unchecked)
        return answers


def _ask(judge: CitationJudge, questions: Sequence[SupportQuestion], some: list[int]) -> dict[int, Support]:
    return dict(zip(some, judge.support([questions[at] for at in some]), strict=True)) if some else {}


def _settles(question: SupportQuestion, answer: Support) -> bool:
    """Tell whether the local judge passed a claim, or found nothing against one that carries a real quote."""
    unopposed = question.quoted and answer.verdict == "unchecked" and not answer.failed
    return answer.verdict == "supported" or unopposed
