"""The citation audit: code's checks, then the judge, then one decision."""

from collections.abc import Sequence
from functools import partial

from vault_adapter.citations.model import Citation
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.parse import parse_page
from vault_adapter.markdown.ranges import Span
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.citations.allowances import with_allowance
from vault_audit.citations.asides import with_asides_offered
from vault_audit.citations.checks.meaning import check_meaning, with_corrections_offered
from vault_audit.citations.checks.table import run_checks
from vault_audit.citations.checks.uncited import check_uncited
from vault_audit.citations.cited import real_citations
from vault_audit.citations.claims.assistant import AssistantVerdicts
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.decide import decide
from vault_audit.citations.observation import Observation
from vault_audit.citations.offers import pins, with_citations_offered
from vault_audit.citations.other_sources import MAY_BE_BACKED_ELSEWHERE, with_other_sources
from vault_audit.citations.proof import with_proven_fixes
from vault_audit.core.finding import Finding, Fix
from vault_audit.core.result import PageAudit
from vault_audit.judges.protocols import CitationJudge


def audit_citations(
    page: Page,
    citations: Sequence[Citation],
    view: TrackedVault,
    *,
    literal: bool,
    judge: CitationJudge | None,
    uncited: bool = False,
    corrects: bool = False,
    assistant: AssistantVerdicts | None = None,
) -> PageAudit:
    """With `uncited`, a claim that no citation covers is a finding.

    With `corrects`, the judge can write, and is asked to correct what code has flagged.
    """
    cover = Cover(page, citations, view, literal=literal)
    by_code = with_allowance(cover, run_checks(cover))
    seen = list(by_code)
    if uncited:
        seen += check_uncited(cover, judge)
    decision = decide(cover, seen)
    reported = decision.reported
    if judge or assistant:
        seen += with_allowance(cover, check_meaning(cover, decision.open, judge, assistant))
        decision = decide(cover, seen)
        reported = [*decision.reported, *pins(cover, decision.claims)]
    if judge and corrects:
        reported = with_corrections_offered(cover, reported, judge)
    if judge:
        reported = with_citations_offered(cover, decision.claims, reported, judge)
    reported = with_asides_offered(cover, with_other_sources(cover, reported))

    return PageAudit(
        citations=tuple(decision.citations),
        findings=tuple(with_proven_fixes(cover, by_code, reported, partial(_recheck, cover))),
        not_run=tuple(dict.fromkeys(one.not_run for one in seen if one.not_run)),
        retry=any(one.retry for one in seen) or any(lead.temporary for lead in cover.cited.leads.values()),
        cited_by_line=_cited_by_line(cover),
        claims=tuple(sorted([*decision.claims, *decision.quoted], key=lambda claim: claim.start)),
        unread=tuple(page.text[start:end][:200] for start, end in cover.unread),
    )


def cited_from_elsewhere(page: Page, view: TrackedVault, finding: Finding, *, literal: bool) -> list[Fix]:
    """Search all sources for one that backs a finding's claim, and return the fixes that cite it."""
    if not finding.span or finding.code not in MAY_BE_BACKED_ELSEWHERE:
        return []
    start, end = finding.span
    cover = Cover(page, real_citations(page, view), view, literal=literal, focus=[finding.span])
    claim = next((one for one in cover.claims if one.span[0] < end and start < one.span[1]), None)
    if claim is None:
        return []
    own = Observation("partial", finding=finding, claim=claim.number)
    (offered,) = with_other_sources(cover, [own], everywhere=True)
    if offered.finding is None or offered.finding.fixes == finding.fixes:
        return []
    others = [one for one in run_checks(cover) if not one.finding or one.finding.span != finding.span]
    return list(with_proven_fixes(cover, others, [offered], partial(_recheck, cover))[0].fixes)


def _recheck(cover: Cover, text: str, spans: Sequence[Span]) -> tuple[Cover, list[Observation]]:
    page, view = cover.page, cover.view
    fixed = parse_page(page.path, text, page.encoding, view.vault.link_style)
    again = Cover(fixed, real_citations(fixed, view), view, literal=cover.literal, focus=spans)
    return again, run_checks(again)


def _cited_by_line(cover: Cover) -> tuple[str, ...]:
    paths: set[str] = set()
    for citation in cover.citations:
        in_quotes = [one for quote in citation.reading.quotes for one in quote.references]
        for reference in (*citation.reading.references, *in_quotes):
            if reference.locator.lines:
                paths.update(source.path for source in cover.cited.lead(reference).sources)
    return tuple(sorted(paths))
