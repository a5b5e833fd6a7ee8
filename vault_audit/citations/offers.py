"""Offer to write down what was found: the place that backs a claim, or a source for an uncited one."""

from collections.abc import Iterator, Sequence

from vault_adapter.citations.edits import new_citation, pinned
from vault_adapter.citations.locator import Locator
from vault_audit.citations.checks.meaning import evidence_for
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.claims.find import Claim
from vault_audit.citations.claims.questions import QuestionBuilder
from vault_audit.citations.observation import Observation
from vault_audit.core.finding import Code, Finding, Fix
from vault_audit.core.reasons import Reason
from vault_audit.core.result import ClaimResult, Passage
from vault_audit.judges.protocols import CitationJudge

CITATION_UNPINNED = Code(
    "citation-unpinned",
    "info",
    finds="A citation of a whole source, where the judge found the very passage that backs the claim.",
    matters="With its lines or page, a reader can check the claim at a glance.",
    remedy="Apply the fix, which adds the place to the citation.",
)

_SOURCES_TRIED = 5


def pins(cover: Cover, results: Sequence[ClaimResult]) -> Iterator[Observation]:
    """A place speaks only for the claim that carries the marker, so that claim's passage gives it."""
    for claim, result in zip(cover.claims, results, strict=True):
        if result.status == "supported" and result.evidence:
            for number in claim.carried:
                for finding in _pins(cover, claim, number, result.evidence):
                    yield Observation(None, finding=finding, claim=claim.number, citation=number)


def _pins(cover: Cover, claim: Claim, number: int, passage: Passage) -> Iterator[Finding]:
    citation, place = cover.citations[number], passage.place
    if citation.reading.quotes or len(citation.anchors) > 1:
        return
    for reference in citation.reading.references:
        locator, paths = reference.locator, [source.path for source in cover.cited.lead(reference).sources]
        if locator.lines or locator.pages or locator.times or paths != [passage.source]:
            continue
        if edit := pinned(cover.page, citation, reference, place):
            yield CITATION_UNPINNED.at(
                cover.page.line_of(citation.anchors[0][0]),
                f"The claim is backed at {place.label}, which its citation does not say.",
                claim=claim.sentence.text,
                source=passage.source,
                evidence=passage.text,
                fixes=(Fix(f"Pin the citation to {place.label}", (edit,)),),
                span=citation.anchors[0],
                place=place,
            )


def with_citations_offered(
    cover: Cover, results: Sequence[ClaimResult], reported: Sequence[Observation], judge: CitationJudge
) -> list[Observation]:
    """Where a source of the page backs an uncited claim, give its finding a fix that cites that source."""
    uncited = [one.claim for one in reported if one.reason is Reason.NO_CITATION and one.claim is not None]
    if cover.declared:
        backed = {at: results[at].evidence for at in uncited if results[at].verdict == "supported"}
    else:
        backed = _ask(cover, uncited, judge)
    offered = []
    for one in reported:
        passage = backed.get(one.claim) if one.claim is not None else None
        if passage and one.claim is not None and one.finding and one.reason is Reason.NO_CITATION:
            one = one._replace(finding=_with_citation(cover, one.finding, cover.claims[one.claim], passage))
        offered.append(one)
    return offered


def _ask(cover: Cover, numbers: Sequence[int], judge: CitationJudge) -> dict[int, Passage | None]:
    if not numbers:
        return {}
    cited = [one for citation in cover.citations for one in citation.reading.references]
    parts = dict.fromkeys(
        part for one in cited for part in cover.parts(one, Locator()) if part.source.has_text
    )
    if not parts:
        return {}
    builder, excerpts = QuestionBuilder(cover), tuple(parts)[:_SOURCES_TRIED]
    questions = [builder.about(cover.claims[at], excerpts, None, jointly=True) for at in numbers]
    return {
        at: evidence_for(question, answer)
        for at, question, answer in zip(numbers, questions, judge.support(questions), strict=True)
        if answer.verdict == "supported"
    }


def _with_citation(cover: Cover, finding: Finding, claim: Claim, passage: Passage) -> Finding:
    sentence = claim.sentence
    end = sentence.end
    if sentence.kind == "row":
        end = sentence.start + len(sentence.written.rstrip("| \t"))
    usual = "footnote" if cover.view.vault.layout != "other" else "inline-footnote"
    edits = new_citation(cover.page, cover.citations, end, passage.source, passage.place, usual)
    fix = Fix(f"Cite {passage.source} {passage.place.label}", edits)
    return finding._replace(fixes=(fix,)) if edits else finding
