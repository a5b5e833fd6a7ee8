"""Check that each citation leads to a source, and to a place that the source has."""

from collections.abc import Iterator

from vault_adapter.citations.model import Citation, Reference
from vault_adapter.markdown.edits import Edit
from vault_adapter.markdown.ranges import Span
from vault_audit.citations import codes, places
from vault_audit.citations.cited import ResolvedReference
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.code.cited_lines import cites_code
from vault_audit.citations.headings import beyond_the_last_chapter
from vault_audit.citations.observation import Observation
from vault_audit.citations.source_codes import CITEKEY_UNKNOWN, SOURCE_UNREADABLE
from vault_audit.core.finding import Finding, Fix
from vault_audit.core.reasons import Reason

_NEED_A_COPY = ("footnote", "inline-footnote", "source-note")
"""The syntaxes in which a URL without a copy is a warning. In the others it is only unchecked."""
_CODES = {"missing": codes.SOURCE_MISSING, "unknown-key": CITEKEY_UNKNOWN, "no-text": SOURCE_UNREADABLE}


def check_references(cover: Cover, number: int) -> Iterator[Observation]:
    citation = cover.citations[number]
    quotes = citation.reading.quotes
    for reference in citation.reading.references:
        lead = cover.cited.lead(reference)
        if lead.sources:
            if not quotes:
                yield _check_place(cover, citation, reference)
            continue
        if lead.uncached and citation.syntax in _NEED_A_COPY and not lead.is_dead:
            lead = lead._replace(status="missing")
        span = citation.on_page(reference.at) if reference.at[1] > reference.at[0] else None
        finding = _finding(
            cover, lead, cover.page.line_of(citation.start), span, cover.citing_words(citation)
        )
        all_found = quotes and len(quotes) == sum(bool(one.spans) for one in cover.quotes.get(number, ()))
        if all_found and not lead.temporary:
            yield Observation("supported", finding=finding)
        else:
            yield Observation(lead.verdict, lead.note, finding, reason=lead.reason)


def check_page_sources(cover: Cover) -> Iterator[Observation]:
    """Report the page's own sources that lead nowhere, unless a citation does so for the same cause."""
    dead = [one for one in cover.declared if not cover.cited.lead(one).sources]
    if not dead or all(claim.citations for claim in cover.claims):
        return
    cited = [one for citation in cover.citations for one in citation.reading.references]
    causes = {
        lead.cause for lead in map(cover.cited.lead, cited) if lead.status != "no-text" or lead.unreadable
    }
    for one in dead:
        lead = cover.cited.lead(one)
        finding = _finding(cover, lead, cover.page.line_of(one.span[0]), one.span)
        if finding and not (lead.cause and lead.cause in causes):
            yield Observation.of_form(finding)


def _finding(
    cover: Cover, lead: ResolvedReference, line: int, span: Span | None, claim: str = ""
) -> Finding | None:
    """Report a reference that leads to no text, unless it names a work that is just not at hand."""
    if lead.status == "no-text" and not lead.unreadable:
        return None
    fixes: tuple[Fix, ...] = ()
    if lead.nearest and span and (at := cover.page.text.find(lead.name, *span)) >= 0:
        span = at, at + len(lead.name)
        sign = "@" if lead.status == "unknown-key" else ""
        fixes = (Fix(f"Cite {sign}{lead.nearest}", (Edit(*span, lead.nearest),)),)
    code = _CODES[lead.status]
    return code.at(line, lead.note, claim=claim, source=lead.name, span=span, cause=lead.cause, fixes=fixes)


def _check_place(cover: Cover, citation: Citation, reference: Reference) -> Observation:
    locator = reference.locator
    sources = places.best_suited(cover.cited.lead(reference).sources, locator)
    source = sources[0]
    alike = [other for other in sources if other.has_lines == source.has_lines]
    outside, at = "", None
    if not locator.names_a_place or cites_code(cover, citation, reference):
        pass
    elif all(places.beyond_the_end(other, locator) for other in alike):
        outside, at = places.beyond_the_end(source, locator), locator.lines_at
    elif all(places.beyond_the_last_page(other, locator) for other in alike):
        outside, at = places.beyond_the_last_page(source, locator), locator.pages_at
    elif len(sources) == 1:
        outside = beyond_the_last_chapter(source, locator.section)
    if not outside:
        return Observation.unchecked(Reason.NO_JUDGE, source=source.path)
    finding = codes.RANGE_OUTSIDE.at(
        cover.page.line_of(citation.start),
        outside,
        claim=cover.citing_words(citation),
        source=source.path,
        span=citation.on_page(at or reference.at),
    )
    return Observation("source-missing", outside, finding, source.path, reason=Reason.SOURCE_MISSING)
