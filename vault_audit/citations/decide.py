"""Weigh a page's observations: a verdict for each claim and each citation, and one finding for each fault."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vault_adapter.markdown.ranges import Span
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.claims.find import Claim
from vault_audit.citations.claims.reach import UNREAD
from vault_audit.citations.observation import Observation, Rung
from vault_audit.core.finding import SEVERITIES, Finding
from vault_audit.core.reasons import UNCITED, Reason
from vault_audit.core.result import CitationResult, ClaimResult, ClaimStatus

_WORST_FIRST = ("unsupported", "partial", "source-missing", "unchecked", "supported")
_NO_JUDGE = Observation.unchecked(Reason.NO_JUDGE)


class Decision(NamedTuple):
    claims: list[ClaimResult]
    """One for each of the cover's claims."""
    quoted: list[ClaimResult]
    """The block quotes and highlights that name their own source."""
    citations: list[CitationResult]
    reported: list[Observation]
    """Those whose findings stand."""
    open: list[Claim]
    """The claims that code has neither passed nor flagged, and that a judge could decide."""


def standing(seen: Sequence[Observation]) -> Observation | None:
    """Choose the observation that decides a claim.

    A later rung never overturns code, a large model may overturn the local one, and a doubt is never a pass.
    """
    by_code = [one for one in seen if one.rung is Rung.CODE]
    if flags := [one for one in by_code if one.is_flag]:
        return _worst(flags)
    doubts = [one for one in by_code if one.verdict != "supported"]
    if by_code and not doubts:
        return by_code[0]

    by_judges = [one for one in seen if one.rung is not Rung.CODE]
    answered = [one for one in by_judges if one.verdict != "unchecked" or one.reason is Reason.COMMENTARY]
    if answered:
        highest = max(one.rung for one in answered)
        by_judges = [one for one in by_judges if one.rung is highest]
    judged = _worst(by_judges) if by_judges else None
    if doubts and not (judged and judged.is_flag):
        return doubts[0]._replace(verdict="unchecked", reason=doubts[0].reason or Reason.DOUBT)
    return judged


def decide(cover: Cover, seen: Sequence[Observation]) -> Decision:
    # The owner answers for what they have marked as their own.
    seen = [one for one in seen if one.claim not in cover.own or one.reason is Reason.OWN]
    of_claims: dict[int, list[Observation]] = defaultdict(list)
    of_citations: dict[int, list[Observation]] = defaultdict(list)
    for one in seen:
        if one.verdict and one.claim is not None:
            of_claims[one.claim].append(one)
        if one.verdict and one.citation is not None:
            of_citations[one.citation].append(one)

    results, still_open = [], []
    covered: dict[int, list[Observation]] = defaultdict(list)
    for claim in cover.claims:
        own = [*_from_quotes(cover, claim, of_citations), *of_claims.get(claim.number, ())]
        exempt = next((one for one in own if one.rung is Rung.CODE and one.reason in UNCITED), None)
        decisive = standing([one for one in own if one is not exempt]) if own else None
        if decisive is None:
            decisive = _undecided(cover, claim, of_citations)
        results.append(_result(claim.span, claim.citations, decisive, exempt))
        is_own = exempt is not None and exempt.reason is Reason.OWN
        # A judge would be shown other code than the claim is about.
        is_adrift = any(one.reason is Reason.CODE_MOVED for one in own)
        if decisive.verdict == "unchecked" and not (is_own or is_adrift) and cover.excerpts(claim):
            still_open.append(claim)
        for number in claim.citations:
            covered[number].append(exempt if exempt and is_own else decisive)

    citations, quoted = [], []
    for number, citation in enumerate(cover.citations):
        own = of_citations.get(number, [_NO_JUDGE])
        citations.append(_citation_result(cover, number, own, covered.get(number, [])))
        if citation.extent and citation.reading.quotes and not citation.anchors:
            span = citation.on_page(citation.reading.quotes[0].at)
            quoted.append(_result(span, (number,), standing(own) or _NO_JUDGE))
    return Decision(results, quoted, citations, _one_for_each_fault(cover, seen, results), still_open)


def _worst(seen: Iterable[Observation]) -> Observation:
    return min(seen, key=lambda one: (_WORST_FIRST.index(one.verdict or "supported"), one.support or 0))


def _from_quotes(cover: Cover, claim: Claim, of_citations: dict[int, list[Observation]]) -> list[Observation]:
    """A quote that is wrong or unsettled counts against its sentence. A true one proves only itself."""
    return [
        one
        for number in claim.carried
        if cover.citations[number].reading.quotes
        for one in of_citations.get(number, ())
        if one.claim is None and one.verdict not in ("supported", "source-missing") and one.source
    ]


def _undecided(cover: Cover, claim: Claim, of_citations: dict[int, list[Observation]]) -> Observation:
    """Say why nothing was seen of a claim."""
    if cover.excerpts(claim):
        return _NO_JUDGE
    if seen := [one for number in claim.citations for one in of_citations.get(number, ())]:
        worst = _worst(seen)
        return Observation.unchecked(Reason.SOURCE_UNREADABLE) if worst.reason is Reason.NO_JUDGE else worst
    if UNREAD in claim.citations:
        return Observation.unchecked(Reason.CITATION_UNREAD)
    if claim.citations:
        return Observation.unchecked(Reason.MARKER_UNDEFINED)
    if not cover.declared:
        return Observation.unchecked(Reason.NO_CITATION)
    lead = cover.cited.lead(cover.declared[0])
    if lead.sources:
        return Observation.unchecked(Reason.SOURCE_UNREADABLE)
    return Observation(lead.verdict, lead.note, reason=lead.reason)


def _result(
    span: Span, citations: tuple[int, ...], decisive: Observation, exempt: Observation | None = None
) -> ClaimResult:
    status: ClaimStatus = "unchecked"
    reason: Reason | None = decisive.reason or Reason.DOUBT
    if decisive.is_flag:
        status, reason = "flagged", None
    elif exempt:
        status, reason = "uncited", exempt.reason
    elif decisive.verdict == "supported":
        status, reason = "supported", None
    elif reason in UNCITED:
        status = "uncited"
    if citations and min(citations) < 0:
        citations = tuple(number for number in citations if number >= 0)
    return ClaimResult(
        start=span[0],
        end=span[1],
        status=status,
        verdict=decisive.verdict or "unchecked",
        support=decisive.support,
        judge=decisive.judge,
        note=decisive.note,
        evidence=decisive.passage,
        citations=citations,
        reason=reason,
    )


def _citation_result(
    cover: Cover, number: int, own: Sequence[Observation], claims: Sequence[Observation]
) -> CitationResult:
    """A quote has its own verdict. Any other citation that leads to a source takes its claims' worst."""
    citation = cover.citations[number]
    decisive, weighed = _worst(own), list(own)
    source = decisive.source or next((one.source for one in own if one.source), None)
    if any(one.reason is Reason.NO_JUDGE for one in own) and decisive.verdict != "source-missing":
        weighed = [one for one in own if one.is_flag or one.rung is not Rung.CODE]
        if citation.reading.kind == "synthesis" and not weighed:
            weighed.append(_NO_JUDGE)
        weighed += [one for one in own if one.verdict == "partial" and not one.is_flag]
        weighed += [one for one in claims if one.reason not in UNCITED]
        decisive = _worst(weighed) if weighed else Observation.unchecked(Reason.NO_CLAIM)
        if decisive.verdict == "partial" and not decisive.is_flag:
            decisive = Observation.unchecked(Reason.DOUBT, decisive.note)

    notes = [decisive.note or (decisive.reason.why if decisive.reason else "")]
    if (
        decisive.passage
        and decisive.verdict != "unchecked"
        and (decisive.citation is None or decisive.judge != "code")
    ):
        notes.append(f"The source says: “{decisive.passage.text}”")
    leads = map(cover.cited.lead, citation.reading.references)
    notes += [lead.note for lead in leads if lead.sources]
    judge = decisive.judge
    if decisive.verdict == "supported":
        # A pass is only as strong as the weakest of those who gave it.
        judges = sorted((one for one in weighed if one.rung is not Rung.CODE), key=lambda one: one.rung)
        judge = judges[0].judge if judges else judge
    return CitationResult(
        label=citation.label,
        line=cover.page.line_of(citation.start),
        kind=citation.reading.kind,
        source=source,
        verdict=decisive.verdict or "unchecked",
        support=min((one.support for one in weighed if one.support is not None), default=None),
        note=" ".join(dict.fromkeys(filter(None, notes))),
        claim=cover.citing_words(citation),
        judge=judge,
        reason=decisive.reason if decisive.verdict == "unchecked" else None,
    )


def _one_for_each_fault(
    cover: Cover, seen: Sequence[Observation], results: Sequence[ClaimResult]
) -> list[Observation]:
    """Of findings on the same words the gravest stands, and of equally grave ones the first check's."""
    found = [(one, one.finding) for one in seen if one.finding]
    kept: dict[Finding, Observation] = {}
    by_claim: dict[int, list[Finding]] = defaultdict(list)
    in_quotes: dict[int, list[Finding]] = defaultdict(list)
    # A footnote's finding comes before its sentence's, since its fix mends both.
    for one, finding in sorted(found, key=lambda pair: SEVERITIES.index(pair[1].severity)):
        is_fault = one.verdict in ("partial", "unsupported")
        if is_fault and one.claim is not None:
            claim = cover.claims[one.claim]
            is_overruled = one.rung is not Rung.CODE and results[one.claim].judge != one.judge
            if is_overruled or any(_overlap(finding, other) for other in by_claim[one.claim][-20:]):
                continue
            quoted = [other for number in claim.carried for other in in_quotes.get(number, ())]
            if any(_repeats(cover, claim, finding, other) for other in quoted):
                continue
            by_claim[one.claim].append(finding)
        elif is_fault and one.citation is not None:
            earlier = in_quotes[one.citation]
            if one.rung is not Rung.CODE and any(_overlap(finding, other) for other in earlier):
                continue
            in_quotes[one.citation].append(finding)
        kept.setdefault(finding, one)

    # A synthesis that repeats its claim's figure has no fault of its own.
    stated = {(finding.code, finding.subject) for some in by_claim.values() for finding in some}
    return [
        one
        for one, finding in found
        if kept.get(finding) is one
        and not (one.claim is None and finding.subject and (finding.code, finding.subject) in stated)
    ]


def _overlap(one: Finding, other: Finding) -> bool:
    return bool(one.span and other.span and one.span[0] < other.span[1] and other.span[0] < one.span[1])


def _repeats(cover: Cover, claim: Claim, finding: Finding, in_quote: Finding) -> bool:
    """Tell whether the finding is about a faulty quote of the footnote, which the sentence repeats."""
    if in_quote.code.startswith("figure-"):
        return False  # It is in a synthesis, and there the sentence's finding stands.
    quote = in_quote.claim.casefold().rstrip(".")
    if finding.code.startswith("quote-") and in_quote.code.startswith("quote-"):
        # The sentence may quote less than its footnote does, or more.
        own = finding.claim.casefold().rstrip(".")
        if own in quote or (quote in own and finding.severity == in_quote.severity):
            return True
    if not finding.span or not quote or quote not in claim.sentence.text.casefold():
        return False
    return cover.document.wording.plain(finding.span).casefold() in quote
