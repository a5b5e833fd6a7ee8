"""Who judges a claim when a large model is chosen: perhaps the local model first, and then the large one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from vault_audit.judges.large.judge import LargeJudge
from vault_audit.judges.large.uncited import UncitedText
from vault_audit.judges.protocols import CitationJudge, Claims, Support, SupportQuestion

NOT_YET = "The judge has not read this yet."


class PaidAnswers:
    """Repeats what a large model has answered, and only notes what it has not."""

    def __init__(self, large: LargeJudge) -> None:
        self.questions: list[SupportQuestion] = []
        self.texts: list[UncitedText] = []
        self.known = large.known
        self._large = large

    def support(self, questions: Sequence[SupportQuestion]) -> list[Support]:
        answers = [self.known(question) for question in questions]
        self.questions += [one for one, answer in zip(questions, answers, strict=True) if not answer]
        later = Support("unchecked", NOT_YET, self._large.model.model, retry=True, failed=True)
        return [answer or later for answer in answers]

    def claims(self, passages: Sequence[str], title: str, rules: str) -> list[Claims]:
        texts = [UncitedText(passage, title, rules) for passage in passages]
        answers = [self._large.known_claims(text) for text in texts]
        self.texts += [text for text, answer in zip(texts, answers, strict=True) if not answer]
        return [answer or Claims((), self._large.model.model, NOT_YET, retry=True) for answer in answers]


@dataclass(frozen=True)
class Ladder:
    large: LargeJudge | PaidAnswers
    local: CitationJudge
    only_doubtful: bool
    """The local judge goes first, and what it passes is not sent."""
    local_stands_in: bool
    """It answers while the large model cannot be reached. A refusal or a bad reply stays `unchecked`."""

    def support(self, questions: Sequence[SupportQuestion]) -> list[Support]:
        local: dict[int, Support] = {}
        if self.only_doubtful:
            local = _ask(
                self.local, questions, [at for at, one in enumerate(questions) if self.would_pay(one)]
            )
        answers = {at: answer for at, answer in local.items() if answer.verdict == "supported"}
        answers |= _ask(self.large, questions, [at for at in range(len(questions)) if at not in answers])
        if self.local_stands_in:
            missed = [at for at, answer in answers.items() if answer.retry and not answer.queued]
            local |= _ask(self.local, questions, [at for at in missed if at not in local])
            for at in missed:
                if not local[at].failed:
                    answers[at] = replace(local[at], retry=True, stood_in=answers[at].note)
        return [answers[at] for at in range(len(questions))]

    def would_pay(self, question: SupportQuestion) -> bool:
        return not self.large.known(question)

    def claims(self, passages: Sequence[str], title: str, rules: str) -> list[Claims]:
        if self.only_doubtful:
            return self.local.claims(passages, title, rules)
        answers = self.large.claims(passages, title, rules)
        # The local judge does this by a rule, which needs no model.
        missed = [at for at, answer in enumerate(answers) if answer.retry]
        others = self.local.claims([passages[at] for at in missed], title, rules)
        for at, answer in zip(missed, others, strict=True):
            answers[at] = replace(answer, retry=True, stood_in=answers[at].unchecked)
        return answers


def _ask(judge: CitationJudge, questions: Sequence[SupportQuestion], some: list[int]) -> dict[int, Support]:
    if not some:
        return {}
    return dict(zip(some, judge.support([questions[at] for at in some]), strict=True))
