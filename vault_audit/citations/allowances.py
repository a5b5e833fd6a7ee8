"""Some mismatches prove less than others.

A fetched copy may not be the text that the page's writer read, and code need not spell out what it does.
"""

from collections.abc import Iterable
from datetime import date

from vault_adapter.citations.model import Citation
from vault_adapter.patterns import lazy
from vault_adapter.sources.fetch_records import FetchRecord
from vault_audit.citations.cited_works import day_cited
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.claims.find import Claim
from vault_audit.citations.code.literals import is_template, sets_another_value
from vault_audit.citations.observation import Observation
from vault_audit.core.finding import Finding

_MISQUOTES = ("quote-altered", "quote-edited", "quote-not-found")
_DAYS_ARCHIVED_BEFORE = 31
_NEWER = "The copy, of {day}, is newer than the claim, so the source may have changed."
NEWER_COPY = lazy(" " + _NEWER.format(day=r"[\d-]+"))
"""Every mismatch with a page that was fetched just now says this, so a list of them says it once."""


def with_allowance(cover: Cover, seen: Iterable[Observation]) -> list[Observation]:
    allowed = [_for_a_copy(cover, _for_code(cover, one)) if one.is_flag else one for one in seen]
    if any(lead.records for lead in cover.cited.leads.values()):
        return [_by_its_url(cover, one) for one in allowed]
    return allowed


def _by_its_url(cover: Cover, seen: Observation) -> Observation:
    """The path of a copy in the state folder tells a reader less than the address that the page cites."""
    if seen.finding is None or not seen.finding.source.startswith("../"):
        return seen
    path = seen.finding.source
    records = (record for lead in cover.cited.leads.values() for record in lead.records)
    url = next((record.url for record in records if path.endswith(f"/{record.file}")), path)
    return seen._replace(finding=seen.finding._replace(message=seen.finding.message.replace(path, url)))


def _for_code(cover: Cover, seen: Observation) -> Observation:
    finding = seen.finding
    if finding is None or seen.claim is None or seen.judge != "code":
        return seen
    claim = cover.claims[seen.claim]
    if not any(number >= 0 and cover.citations[number].syntax == "code" for number in claim.citations):
        return seen
    if finding.code in _MISQUOTES and is_template(_lines_shown(cover, finding)):
        caveat = "The code puts that text together as it runs."
    elif finding.code.startswith("figure-") and not _is_contradicted(cover, claim, finding.subject):
        caveat = "The code may work it out, or it may be an example."
    else:
        return seen
    return seen._replace(
        finding=finding._replace(severity="info", message=f"{finding.message} {caveat}", fixes=())
    )


def _lines_shown(cover: Cover, finding: Finding) -> str:
    source = next((one for one in cover.every_source if one.path == finding.source), None)
    if source and finding.place and finding.place.lines:
        return source.lines(*finding.place.lines)
    return finding.evidence


def _is_contradicted(cover: Cover, claim: Claim, figure: str) -> bool:
    for number in (number for number in claim.carried if number >= 0):
        for reference in cover.citations[number].reading.references:
            for source in cover.cited.lead(reference).sources:
                lines = "".join(source.lines(*span) for span in reference.locator.lines).splitlines()
                if sets_another_value(lines, claim.sentence.text, figure):
                    return True
    return False


def _for_a_copy(cover: Cover, seen: Observation) -> Observation:
    if (
        seen.finding is None
        or not seen.is_flag
        or not any(lead.records for lead in cover.cited.leads.values())
    ):
        return seen
    numbers = [] if seen.citation is None else [seen.citation]
    if seen.claim is not None and not numbers:
        numbers = [number for number in cover.claims[seen.claim].citations if number >= 0]
    citations: list[Citation | None] = [cover.citations[number] for number in numbers]
    for citation in citations or [None]:
        for source in cover.sources(citation.reading.references if citation else cover.declared).sources:
            record = cover.view.sources.fetched.of_copy(source.path, source.sha)
            if record and (caveat := _caveat(record, day_cited(cover.page, citation))):
                message = f"{seen.finding.message} {caveat}"
                finding = seen.finding._replace(severity="warning", message=message)
                return seen._replace(finding=finding, note=f"{seen.note} {caveat}".strip())
    return seen


def _caveat(record: FetchRecord, cited: str) -> str:
    if record.manuscript:
        return "The copy is an author's manuscript, so the published text may differ."
    if not record.changes:
        return ""
    day = record.changed or record.fetched
    # A page that gives no date cited its source before that was fetched.
    if day > cited:
        return _NEWER.format(day=day)
    if record.archived and _days_between(day, cited) > _DAYS_ARCHIVED_BEFORE:
        return f"The archived copy, of {day}, is older than the claim, so the source may have changed."
    return ""


def _days_between(first: str, last: str) -> int:
    try:
        return (date.fromisoformat(last) - date.fromisoformat(first)).days
    except ValueError:
        return 0
