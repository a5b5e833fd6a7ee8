"""Find the URLs that pages cite and that have no copy, and say whom fetching them would ask."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from vault_adapter.citations.find import citations_of
from vault_adapter.citations.model import Citation
from vault_adapter.citations.target import Target
from vault_adapter.citations.unread import unread_citations
from vault_adapter.errors import UnreadableError
from vault_adapter.markdown.page import Page
from vault_adapter.sources.source_page import declared_sources
from vault_adapter.sources.urls import canonical, doi_of
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.citations.cited_works import day_cited, description, look_for
from vault_audit.citations.surroundings import surroundings
from vault_audit.core.web.client import host_of
from vault_audit.core.web.getting.routes import is_plain_page, route_for
from vault_workflows.reports.escape import count
from vault_workflows.workspace.workspace import Workspace

_A_LINE_EACH = 15


@dataclass
class Missing:
    """A URL with no copy, and what its citations say of it."""

    url: str
    citations: int = 0
    days: list[str] = field(default_factory=list)
    described: list[str] = field(default_factory=list)
    quotes: list[str] = field(default_factory=list)


def pages_at(ws: Workspace, paths: Iterable[str]) -> Iterator[Page]:
    """Read pages, and pass over any that cannot be read. An audit reports those."""
    for path in paths:
        try:
            yield ws.vault.read_page(path)
        except UnreadableError:
            continue


def missing_urls(ws: Workspace, pages: Iterable[Page], line: int | None = None) -> list[Missing]:
    """List what can be fetched for these pages, or for the citations on one `line`.

    What was never tried comes first, so that a run that was stopped goes on where it left off.
    """
    found: dict[str, Missing] = {}
    for page in pages:
        _collect(page, ws.view(), line, found)
    fetchable = [one for one in found.values() if route_for(one.url, ws.settings.web).services]
    return sorted(fetchable, key=lambda one: (bool(ws.sources.fetched.of_url(one.url)), -one.citations))


def plan(ws: Workspace, missing: Sequence[Missing]) -> list[str]:
    """Say, a line at a time, what fetching would ask of which hosts."""
    web = ws.settings.web
    hosts = hosts_asked(ws, missing).most_common()
    lines = [f"  {host}: {count(number, 'source')}" for host, number in hosts[:_A_LINE_EACH]]
    if rest := hosts[_A_LINE_EACH:]:
        lines.append(f"  and {count(len(rest), 'more host')}: {', '.join(host for host, _ in rest)}")
    if any(doi_of(one.url) for one in missing):
        lines.append("A DOI's open copy is fetched from whichever host holds it.")
    if web.archive and any(is_plain_page(one.url, web) for one in missing):
        lines.append(f"{host_of(web.wayback_url)} is asked for any page that is gone.")
    contact = f" and {web.contact}" if web.contact else ""
    return [*lines, f"Each host gets the cited address{contact}, and nothing of your notes."]


def hosts_asked(ws: Workspace, missing: Sequence[Missing]) -> Counter[str]:
    return Counter(host for one in missing for host in route_for(one.url, ws.settings.web).hosts)


def _collect(page: Page, view: TrackedVault, line: int | None, found: dict[str, Missing]) -> None:
    def note(target: Target, also: tuple[Target, ...], citation: Citation | None) -> list[Missing]:
        # Addresses that differ only in a tracking parameter, say, have one copy.
        urls = _urls_to_fetch(target, also, page, view)
        works = [found.setdefault(canonical(url), Missing(url)) for url in urls]
        for work in works:
            work.citations += len(citation.anchors) if citation else 1
            work.days.append(day_cited(page, citation) or _day_saved(page, view))
        return works

    for citation in _citations(page, view):
        spans = [(citation.start, citation.end), *citation.anchors]
        if line and not any(page.line_of(start) <= line <= page.line_of(end - 1) for start, end in spans):
            continue
        for reference in citation.reading.references:
            if reference.target is None:
                continue
            for work in note(reference.target, reference.also, citation):
                work.described.append(description(page, citation, reference, view))
                work.quotes += [quote.text for quote in citation.reading.quotes]
    if line and found:
        return
    for declared in declared_sources(page):
        for work in note(declared.target, declared.also, None):
            work.described.append("")


def _citations(page: Page, view: TrackedVault) -> list[Citation]:
    """List the citations, with the links that look like one and would be one if they had a copy."""
    citations = citations_of(page, surroundings(page, view))
    sure = [citation for citation in citations if not citation.reading.tentative]
    if len(sure) == len(citations):
        return sure
    unread = unread_citations(page, sure)
    return [
        citation
        for citation in citations
        if not citation.reading.tentative
        or any(a < end and start < b for a, b in citation.anchors for start, end in unread)
    ]


def _urls_to_fetch(target: Target, also: tuple[Target, ...], page: Page, view: TrackedVault) -> list[str]:
    answers = look_for(target, also, page, view)
    if not answers[-1].paths:
        return list(dict.fromkeys(url for answer in answers for url in answer.urls))
    records = map(view.sources.fetched.of_url, answers[-1].urls)
    return [
        record.url for record in records if record and record.try_again and record.url in answers[-1].urls
    ]


def _day_saved(page: Page, view: TrackedVault) -> str:
    try:
        return date.fromtimestamp(view.vault.file(page.path).stat().st_mtime).isoformat()
    except (OSError, ValueError, OverflowError):
        return ""
