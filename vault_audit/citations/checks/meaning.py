"""Ask the judge whether the sources back each claim that code has left open."""

import re
from collections.abc import Iterator, Sequence

from vault_adapter.markdown.edits import Edit
from vault_adapter.markdown.ranges import Span
from vault_audit.citations import codes, places
from vault_audit.citations.claims.assistant import AssistantVerdicts
from vault_audit.citations.claims.cover import Cover, nearest_in
from vault_audit.citations.claims.find import Claim
from vault_audit.citations.claims.questions import Asked, QuestionBuilder, questions_for
from vault_audit.citations.corrections import correcting, cutting
from vault_audit.citations.observation import Observation, Rung
from vault_audit.core.finding import Finding, Fix
from vault_audit.core.reasons import Reason
from vault_audit.core.result import Passage
from vault_audit.core.text.terms import terms
from vault_audit.judges.protocols import CitationJudge, Support, SupportQuestion
from vault_audit.judges.registry import is_triage

_LONGEST_CLAIM = 4000
_MOST_QUOTED = 6


def check_meaning(
    cover: Cover, claims: Sequence[Claim], judge: CitationJudge | None, assistant: AssistantVerdicts | None
) -> Iterator[Observation]:
    judged = []
    for claim in claims:
        if claim.span[1] - claim.span[0] <= _LONGEST_CLAIM:
            judged.append(claim)
        else:
            not_run = f"A sentence of over {_LONGEST_CLAIM:,} characters is not judged."
            yield Observation("unchecked", reason=Reason.TOO_LONG, claim=claim.number, not_run=not_run)

    asked = list(questions_for(cover, judged))
    answers: Sequence[Support | None] = []
    if assistant:
        answers = assistant.answers(asked, judge)
    elif judge and asked:
        answers = judge.support([one.question for one in asked])
    for one, answer in zip(asked, answers, strict=True):
        if answer:
            yield _observed(cover, one, answer)


def with_corrections_offered(
    cover: Cover, reported: Sequence[Observation], judge: CitationJudge
) -> list[Observation]:
    """Ask a large model to correct the claims that code has flagged and cannot mend. Code's flag stands."""
    builder, claims, questions = QuestionBuilder(cover), {}, []
    for at, one in enumerate(reported):
        if one.claim is None or one.finding is None or one.finding.fixes:
            continue
        claim = cover.claims[one.claim]
        is_short = claim.span[1] - claim.span[0] <= _LONGEST_CLAIM
        if one.rung is Rung.CODE and one.is_flag and is_short and cover.excerpts(claim):
            claims[at] = claim, one.finding
            questions.append(builder.about(claim, cover.excerpts(claim), None, jointly=False))
    offered = list(reported)
    for (at, (claim, finding)), answer in zip(claims.items(), judge.support(questions), strict=True):
        offered[at] = reported[at]._replace(
            finding=finding._replace(fixes=_corrections(cover, claim, answer))
        )
    return offered


def _corrections(cover: Cover, claim: Claim, answer: Support) -> tuple[Fix, ...]:
    if answer.corrected and (edits := correcting(cover.page, claim.sentence, answer.corrected)):
        return (Fix(f"Rewrite it as “{answer.corrected}”", edits),)
    if answer.cut and (edits := cutting(cover.page, cover.document, claim.sentence)):
        return (Fix("Cut the sentence, which nothing backs", edits),)
    return ()


def evidence_for(question: SupportQuestion, answer: Support) -> Passage | None:
    if answer.passage:
        return places.passage_at(answer.passage.source, answer.passage.spans, answer.quote)
    found = nearest_in(question.excerpts, terms(answer.quote), _MOST_QUOTED)
    if not found:
        return None
    quoted = [
        one for one in found if one.source is found[0].source and one.sentence.statement in answer.quote
    ]
    spans = sorted(one.sentence.span for one in quoted or found[:1])
    return places.passage_at(found[0].source, spans, answer.quote)


def _observed(cover: Cover, asked: Asked, answer: Support) -> Observation:
    passage = evidence_for(asked.question, answer)
    seen = Observation(
        "unchecked",
        answer.note,
        passage=passage,
        claim=asked.claim,
        citation=asked.citation,
        judge=answer.judge,
        support=answer.score,
        not_run=answer.stood_in and f"The local judge stood in for the large model: {answer.stood_in}",
        retry=answer.retry,
    )
    if answer.verdict == "supported":
        return seen._replace(verdict="supported")
    if answer.verdict == "commentary":
        return seen._replace(reason=Reason.COMMENTARY)
    if answer.verdict == "unchecked":
        has_failed = answer.failed or answer.retry or answer.queued
        return seen._replace(reason=Reason.JUDGE_FAILED if has_failed else Reason.JUDGE_UNSURE)
    if not asked.complete and not answer.contradicted:
        return seen._replace(note="", reason=Reason.SOURCE_PARTIAL)

    quoting = _contradicted_quote(cover, asked, answer, passage)
    finding = _finding(cover, asked, answer, passage, contradicts_quote=quoting is not None)
    citation = asked.citation if quoting is None else quoting
    return seen._replace(verdict=answer.verdict, finding=finding, citation=citation)


def _contradicted_quote(cover: Cover, asked: Asked, answer: Support, passage: Passage | None) -> int | None:
    """Return the number of the citation whose own quote is what contradicts the claim."""
    if asked.claim is None or passage is None or answer.verdict != "unsupported" or not answer.contradicted:
        return None
    for number in cover.claims[asked.claim].carried:
        quoted = [one for one in cover.quotes.get(number, ()) if one.source.path == passage.source]
        for start, end in (span for one in quoted for span in one.spans):
            if any(start < last and first < end for first, last in passage.place.spans):
                return number
    return None


def _finding(
    cover: Cover, asked: Asked, answer: Support, passage: Passage | None, *, contradicts_quote: bool
) -> Finding:
    question = asked.question
    claim = None if asked.claim is None else cover.claims[asked.claim]
    spans = [claim.span] if claim else []
    fixes: tuple[Fix, ...] = ()
    if asked.citation is not None and question.description:
        citation = cover.citations[asked.citation]
        spans.append(citation.on_page(citation.reading.description_at))
        if citation.label and (tighter := " ".join(answer.tighter.split())):
            fixes = (Fix("Describe only what the source shows", (Edit(*spans[-1], tighter),)),)
    if claim:
        fixes += _corrections(cover, claim, answer)
    span = _words_at_fault(cover.page.text, spans, answer.unsupported_words)
    code = codes.CLAIM_UNSUPPORTED if answer.verdict == "unsupported" else codes.CLAIM_OVERSTATED
    if contradicts_quote:
        code = codes.CLAIM_CONTRADICTS_QUOTE
    return code.at(
        cover.page.line_of(span[0]),
        answer.note,
        claim=claim.sentence.text if claim else question.description,
        source=passage.source if passage else question.source,
        evidence=answer.quote,
        fixes=fixes,
        # The local judge is wrong too often to fail a page.
        severity="warning" if is_triage(answer.judge) else None,
        span=span,
        place=passage.place if passage else None,
    )


def _words_at_fault(text: str, spans: Sequence[Span], stretches: Sequence[str]) -> Span:
    """Return the stretch from the first unsupported word to the last, or else the first of `spans`."""
    # The judge saw no markup, so some may stand between the words, a link's address included.
    gap = r"(?:\]\([^()\s]*\)|\W|_){0,40}?"
    words = (re.findall(r"[^\W_]+", stretch) for stretch in stretches)
    patterns = [re.compile(rf"(?<![A-Za-z\d]){gap.join(some[:60])}(?![A-Za-z\d])") for some in words if some]
    for span in spans:
        if found := [match for pattern in patterns if (match := pattern.search(text, *span))]:
            return min(match.start() for match in found), max(match.end() for match in found)
    return spans[0]
