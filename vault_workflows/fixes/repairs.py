"""List the repairs for a finding, and apply one."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from vault_adapter.citations.model import Reference
from vault_adapter.errors import UnreadableError
from vault_adapter.markdown.edits import Edit, apply_edits
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.parse import parse_page
from vault_adapter.sources.source_page import DeclaredSource, declared_sources
from vault_audit.citations.audit import cited_from_elsewhere
from vault_audit.citations.cited import real_citations
from vault_audit.citations.cited_works import look_for
from vault_audit.citations.new_footnote import footnotes_for
from vault_audit.core.finding import Finding, Fix
from vault_audit.gates.links import check_links, target_of
from vault_workflows.audit.pipeline import audit_snapshot
from vault_workflows.fixes.init import citations_section
from vault_workflows.workspace.recorded_edits import apply_changes
from vault_workflows.workspace.workspace import Workspace

_ASKS_FOR_DATE = re.compile(
    r"`updated:?`.{0,40}\b(?:bump|(?:every|each) (?:edit|change))|\bbump.{0,20}`updated", re.I
)
_DATE_ENTRY = re.compile(r"""updated:[ \t]*["']?(\d{4}-\d\d-\d\d)["']?\s""")


@dataclass(frozen=True)
class Repair:
    """Edits to `page` or, with a `url`, a download."""

    title: str
    page: Page
    edits: tuple[Edit, ...] = ()
    safe: bool = False
    url: str = ""
    others: "tuple[Repair, ...]" = ()
    """The same repair on further pages, which is made with it."""


def repairs_for(ws: Workspace, page: Page, finding: Finding, *, judged: bool) -> list[Repair]:
    """List the repairs, best first. With `judged`, the judge must also pass a proposed footnote."""
    elsewhere = cited_from_elsewhere(page, ws.view(), finding, literal=ws.settings.quotes == "literal")
    known = {fix.edits for fix in finding.fixes}
    fixes = [*(fix for fix in elsewhere if fix.edits not in known), *finding.fixes]
    if finding.code == "uncited-claim":
        quoting = [fix for fix in footnotes_for(page, finding, ws.view()) if _passes(ws, page, fix, judged)]
        fixes = [*quoting, *fixes]
    if finding.code == "broken-link" and not fixes:
        # A page of that title may have been written since the audit.
        links = [link for link in page.links if target_of(link) == finding.claim]
        fixes = [fix for again in check_links(page, ws.view(), links)[:1] for fix in again.fixes]
    dated = _new_date(ws, page)
    repairs = [Repair(fix.title, page, (*fix.edits, *_unless_safe(dated, fix)), fix.safe) for fix in fixes]
    if finding.code == "source-missing":
        everywhere = [_on_every_page(ws, repair, finding) for repair in repairs]
        repairs = [*(one for one in everywhere if one.others), *repairs]
        repairs += _for_missing_source(ws, page, finding)
    return repairs


def schema_repair(ws: Workspace) -> Repair | None:
    vault = ws.vault
    if vault.layout != "convention" or vault.citation_rules or vault.schema_path not in vault.files:
        return None
    page = vault.read_page(vault.schema_path)
    gap = "\n" if page.text.endswith("\n") else "\n\n"
    text = (gap + citations_section(vault.link_style)).replace("\n", page.newline)
    return Repair("Append a Citations section", page, (Edit(len(page.text), len(page.text), text),))


def carry_out(ws: Workspace, repair: Repair, run: str) -> None:
    if not repair.url:
        apply_changes(ws, repair.page, repair.edits, summary=repair.title, run=run)
        return
    from vault_workflows.sources.fetching import fetch_one

    fetch_one(ws, repair.url, repair.page, run)


def _new_date(ws: Workspace, page: Page) -> list[Edit]:
    """Set the page's `updated:` date to today, where the schema asks that of every edit."""
    span = page.frontmatter.key_span("updated") if _ASKS_FOR_DATE.search(ws.vault.schema_text) else None
    date = span and _DATE_ENTRY.match(page.text, *span)
    return [Edit(*date.span(1), ws.today)] if date and date[1] < ws.today else []


def _unless_safe(dated: list[Edit], fix: Fix) -> list[Edit]:
    """Drop the new date for a safe fix, which changes nothing that the page says."""
    touches = any(edit.start <= date.end and date.start <= edit.end for edit in fix.edits for date in dated)
    return [] if fix.safe or touches else dated


def _passes(ws: Workspace, page: Page, fix: Fix, judged: bool) -> bool:
    mended = parse_page(page.path, apply_edits(page.text, fix.edits), page.encoding, ws.vault.link_style)
    # Nothing is paid for a repair that is only shown.
    result = audit_snapshot(ws, mended, judged=judged and not ws.judge.is_paid)
    label = fix.edits[0].text.strip("[^]")
    new = [citation for citation in result.citations if citation.label == label]
    faults = {finding.line for finding in result.findings if finding.severity != "info"}
    return len(new) == 1 and new[0].verdict == "supported" and new[0].line not in faults


def _on_every_page(ws: Workspace, repair: Repair, finding: Finding) -> Repair:
    """Extend a corrected name to the other pages that cite the source by the same wrong one."""
    others = []
    for path in ws.vault.pages():
        if path == repair.page.path or not ws.vault.mentions(path, finding.source):
            continue
        page = ws.vault.read_page(path)
        fixes = [fix for one in _missing_on(ws, page) if one.source == finding.source for fix in one.fixes]
        others += [Repair(fix.title, page, fix.edits) for fix in fixes if fix.title == repair.title][:1]
    return replace(repair, title=f"{repair.title}, on all {len(others) + 1} pages", others=tuple(others))


def _for_missing_source(ws: Workspace, page: Page, finding: Finding) -> Iterator[Repair]:
    """Offer to download a URL, or to mend the source page that the citation leads through."""
    view = ws.view()
    named: list[Reference | DeclaredSource] = [*declared_sources(page)]
    named += [one for citation in real_citations(page, view) for one in citation.reading.references]
    wanted = next((one for one in named if one.target and one.target.value == finding.source), None)
    if wanted is None or wanted.target is None:
        return
    target, also = wanted.target, wanted.also
    via = view.locate(target, page.path).via
    if via:
        with suppress(UnreadableError):
            source_page = ws.vault.read_page(via)
            fixes = dict.fromkeys(fix for one in _missing_on(ws, source_page) for fix in one.fixes)
            yield from (Repair(fix.title, source_page, fix.edits) for fix in fixes)
    urls = [url for answer in look_for(target, also, page, view) for url in answer.urls]
    if target.kind == "url":
        urls.insert(0, target.value)
    yield from (_download(page, url) for url in urls[:1])


def _missing_on(ws: Workspace, page: Page) -> list[Finding]:
    result = audit_snapshot(ws, page, judged=False, recorded=False)
    return [one for one in (*result.findings, *result.accepted) if one.code == "source-missing"]


def _download(page: Page, url: str) -> Repair:
    url = url.partition("#")[0]
    return Repair(f"Download {url} into assets/", page, url=url)
