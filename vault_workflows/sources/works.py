"""List each cited work: whether its text is at hand, how many claims wait for it, and how to get it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from vault_adapter.citations.model import Reference
from vault_adapter.markdown.page import Page
from vault_adapter.sources.source_page import DeclaredSource
from vault_adapter.sources.urls import cached_stem, canonical, video_id
from vault_audit.citations.cited import PageSources, ResolvedReference, real_citations
from vault_audit.citations.claims.page_sources import page_sources
from vault_audit.core.reasons import Reason
from vault_workflows.audit.parallel import audit_pages
from vault_workflows.audit.staleness import out_of_date
from vault_workflows.sources.outcomes import remark
from vault_workflows.sources.saving import copies_folder
from vault_workflows.sources.wanted import pages_at
from vault_workflows.state.results import PageResult
from vault_workflows.state.tally import Tally
from vault_workflows.workspace.workspace import Workspace

State = Literal["at-hand", "partial", "missing"]


@dataclass
class Work:
    name: str
    state: State
    files: list[str]
    step: str
    """What would get its text."""
    note: str
    can_be_fetched: bool
    claims: int = 0
    waiting: int = 0
    """Its claims that are unchecked, if its whole text is not at hand."""
    pages: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


def cited_works(
    ws: Workspace, paths: Sequence[str], advance: Callable[[int], object]
) -> tuple[list[Work], Tally]:
    """Return the works, those that most claims wait for first, and the tally of the pages."""
    works: dict[str, Work] = {}
    tally = Tally()
    for result in current_results(ws, paths):
        tally.add(result.tally)
        for page in pages_at(ws, [result.path]):
            if page.sha == result.basis.sha:
                _add_page(ws, page, result, works)
        advance(1)
    ranked = sorted(
        works.values(), key=lambda one: (-one.waiting, one.state == "at-hand", -one.claims, one.name)
    )
    return ranked, tally


def current_results(ws: Workspace, paths: Sequence[str]) -> Iterator[PageResult]:
    """Take each page's stored result if it holds, since a judge may have had a part in it."""
    stale = out_of_date(ws)
    unknown = {*stale.changed, *stale.affected}
    yield from filter(None, (ws.store.result(path) for path in paths if path not in unknown))
    for entry in audit_pages(ws, [path for path in paths if path in unknown], judged=False):
        yield entry.unpack()


def _add_page(ws: Workspace, page: Page, result: PageResult, works: dict[str, Work]) -> None:
    view = ws.view()
    cited = PageSources(page, view)

    def names_of(references: Sequence[Reference | DeclaredSource]) -> set[str]:
        names = set()
        for reference in references:
            lead = cited.lead(reference)
            name = _name_of(reference, lead)
            key = canonical(name) if name in lead.urls else name
            if key not in works:
                works[key] = _work(ws, name, lead)
            if works[key].pages[-1:] != [page.path]:
                works[key].pages.append(page.path)
            names.add(key)
        return names

    by_citation = [names_of(citation.reading.references) for citation in real_citations(page, view)]
    own = names_of(page_sources(cited))
    for claim in result.claims:
        names = {name for number in claim.citations for name in by_citation[number]}
        if not claim.citations and claim.reason not in (Reason.CITATION_UNREAD, Reason.MARKER_UNDEFINED):
            names = own
        for work in map(works.__getitem__, names):
            work.claims += 1
            if claim.status == "unchecked" and work.state != "at-hand":
                work.waiting += 1


def _name_of(reference: Reference | DeclaredSource, lead: ResolvedReference) -> str:
    """Name a work alike however it is cited: by its folder, its URL, its file, or else as it is written."""
    if lead.folders:
        return f"{lead.folders[0]}/"
    if lead.absent:
        return lead.absent
    if lead.urls:
        return lead.urls[0]
    if lead.sources:
        return lead.sources[0].path
    if reference.target and reference.target.kind == "citekey":
        return f"@{lead.name}"
    return lead.name or "(no source is named)"


def _work(ws: Workspace, name: str, lead: ResolvedReference) -> Work:
    files = list(lead.folders) or [source.path for source in lead.sources]
    note = " ".join(filter(None, map(remark, lead.records)))
    if lead.is_complete:
        return Work(name, "at-hand", files, step="", note=note, can_be_fetched=False)
    state: State = "partial" if any(source.has_text for source in lead.sources) else "missing"
    can_be_fetched = lead.can_be_fetched
    if can_be_fetched:
        step = "Run `citewatch fetch`."
    elif any(record.outcome in ("no-such-work", "another-work") for record in lead.records):
        step = "Correct the reference."
    elif lead.urls and video_id(lead.urls[0]):
        step = f"Save its captions as {copies_folder(ws)}/{video_id(lead.urls[0])}.vtt."
    elif lead.urls and (lead.records or lead.sources):
        step = f"Save it by hand as {copies_folder(ws)}/{cached_stem(lead.urls[0])}.pdf or .html."
    elif state == "partial":
        step = "Put its whole text in its place."
    elif lead.sources:
        step = "It has no text. Run it through OCR."
    else:
        step = lead.note
    return Work(name, state, files, step=step, note=note, can_be_fetched=can_be_fetched)
