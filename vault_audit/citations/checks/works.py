"""Report what fetching has learned of a cited work: that it is invented, retracted or gone."""

import re
from collections.abc import Iterator

from vault_adapter.markdown.ranges import Span
from vault_adapter.sources.fetch_records import FetchRecord
from vault_audit.citations.cited import ResolvedReference
from vault_audit.citations.cited_works import description
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.observation import Observation
from vault_audit.core.finding import Code, Finding
from vault_audit.core.reasons import Reason
from vault_audit.core.web.same_work import is_another_work

REFERENCE_NOT_FOUND = Code(
    "reference-not-found",
    "error",
    finds="A DOI, or an id at arXiv or PubMed, that its registry said it does not have, when it was fetched.",
    matters="The id was mistyped, or the work was invented.",
    remedy="Look the work up, and correct the id or remove the claim.",
    verdict="source-missing",
)
REFERENCE_MISMATCH = Code(
    "reference-mismatch",
    "warning",
    finds="A DOI or id that is registered for a work with another title and other authors.",
    matters="Models often give an invented work the id of a real one.",
    remedy="Look the work up, and correct the id or the reference.",
    verdict="source-missing",
)
SOURCE_RETRACTED = Code(
    "source-retracted",
    "warning",
    finds="A cited paper that had been retracted or withdrawn when it was fetched.",
    matters="The claim rests on a work that no longer stands.",
    remedy="Cite another work, or say in the sentence that this one was retracted.",
)
LINK_DEAD = Code(
    "link-dead",
    "warning",
    finds="A cited web page that was gone when it was fetched. If an archived copy stands in, it is `info`.",
    matters="A reader cannot follow it. If no archive has it, it may never have existed.",
    remedy="Cite the page's new address, or an archived copy.",
    verdict="source-missing",
)

_SAYS_SO = re.compile(r"retract|withdraw", re.I)


def check_cited_work(cover: Cover, number: int) -> Iterator[Observation]:
    citation = cover.citations[number]
    for reference in citation.reading.references:
        lead = cover.cited.lead(reference)
        if not lead.records:
            continue
        described = description(cover.page, citation, reference, cover.view)
        words = cover.citing_words(citation)
        span = citation.on_page(reference.at)
        is_admitted = bool(_SAYS_SO.search(f"{words} {cover.page.text[citation.start : citation.end]}"))
        for finding in _findings(cover, lead, span, words, described, is_admitted):
            if finding.code == SOURCE_RETRACTED.name or finding.severity == "info":
                yield Observation.of_form(finding)
            else:
                yield Observation("source-missing", finding.message, finding, reason=Reason.NOT_FETCHABLE)


def check_own_works(cover: Cover) -> Iterator[Observation]:
    for declared in cover.declared:
        lead = cover.cited.lead(declared)
        if lead.records:
            is_admitted = bool(_SAYS_SO.search(cover.page.text))
            yield from map(Observation.of_form, _findings(cover, lead, declared.span, "", "", is_admitted))


def _findings(
    cover: Cover, lead: ResolvedReference, span: Span, claim: str, described: str, is_admitted: bool
) -> Iterator[Finding]:
    line = cover.page.line_of(span[0])
    for record in lead.records:
        fault = _fault(record, described, is_admitted, has_text=bool(lead.sources))
        if fault:
            code, message = fault
            severity = "info" if code is LINK_DEAD and lead.sources else code.severity
            yield code.at(
                line, message, claim=claim, source=record.url, span=span, severity=severity, cause=message
            )


def _fault(record: FetchRecord, described: str, is_admitted: bool, has_text: bool) -> tuple[Code, str] | None:
    if record.outcome == "no-such-work":
        return REFERENCE_NOT_FOUND, f"{record.url} does not exist: {record.note}"
    if is_another_work(described, record.title, record.authors):
        authors = f" by {record.authors[:100]}" if record.authors else ""
        return REFERENCE_MISMATCH, f'{record.url} is another work: "{record.title}"{authors}.'
    if record.retraction and not is_admitted:
        return SOURCE_RETRACTED, f"{record.url} was retracted: {record.retraction}."
    if record.outcome == "gone" or (record.archived and has_text):
        return LINK_DEAD, f"{record.url} was gone on {record.fetched}. {record.note}"
    return None
