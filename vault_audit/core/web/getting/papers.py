"""Get a paper by its DOI, or its id at arXiv, PubMed or PubMed Central. It never goes round a paywall."""

import dataclasses
import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from html import escape
from typing import TypeVar

from msgspec.structs import replace

from vault_adapter.sources.fetch_records import PARTIAL_SUFFIX, FetchRecord
from vault_adapter.sources.urls import arxiv_id, doi_of
from vault_audit.core.web.client import PoliteClient
from vault_audit.core.web.getting import open_access, pmc
from vault_audit.core.web.getting.model import (
    Copy,
    NoCopyError,
    Wanted,
    failures_as_outcomes,
    require_success,
)
from vault_audit.core.web.getting.pages import file_copy, get_page
from vault_audit.core.web.lookups import look_up
from vault_audit.core.web.references import Reference
from vault_audit.core.web.registries import Record
from vault_audit.core.web.same_work import is_another_work

PUBMED = re.compile(
    r"^https?://(?:pubmed\.ncbi\.nlm\.nih\.gov|(?:www\.)?ncbi\.nlm\.nih\.gov/pubmed)/(\d{1,9})\b"
)
PMC = re.compile(
    r"^https?://(?:[\w.]*ncbi\.nlm\.nih\.gov|europepmc\.org)/(?:pmc/)?articles?/(?:PMC/)?(PMC\d+)"
)

_ARXIV_GAP = 3.0
_COPIES_TRIED = 3

Result = TypeVar("Result")


def get_doi(client: PoliteClient, wanted: Wanted) -> Copy:
    doi = doi_of(wanted.url)
    paper = _Paper(client, wanted, look_up(Reference("doi", doi, 0), client))
    return paper.best_of(partial(paper.open_copy, doi), partial(paper.from_pmc, f'DOI:"{doi}"'))


def get_pubmed(client: PoliteClient, wanted: Wanted) -> Copy:
    pmid = PUBMED.findall(wanted.url)[0]
    paper = _Paper(client, wanted, look_up(Reference("pubmed", pmid, 0), client))
    return paper.best_of(partial(paper.from_pmc, f"EXT_ID:{pmid} AND SRC:MED"))


def get_pmc(client: PoliteClient, wanted: Wanted) -> Copy:
    pmcid = PMC.findall(wanted.url)[0]
    paper = _Paper(client, wanted, Record("found"))
    return paper.best_of(partial(paper.from_pmc, f"PMCID:{pmcid}", pmcid))


def get_arxiv(client: PoliteClient, wanted: Wanted) -> Copy:
    identifier, version = arxiv_id(wanted.url)
    entry = look_up(Reference("arxiv", identifier + version, 0), client)
    base = client.settings.arxiv_url.rstrip("/").removesuffix("/api")
    url = f"{base}/pdf/{identifier}{version or entry.version}"
    download = cache(partial(client.get, "arxiv", _ARXIV_GAP, url, "application/pdf"))
    # Under load it gives an empty list for a paper that exists, so only the file's absence is proof.
    if entry.status == "missing" and download().status != 404:
        entry = Record("unverifiable", note="arXiv gave no details")

    def pdf() -> Copy:
        reply = download()
        require_success(reply, "arXiv")
        if reply.suffix != ".pdf":
            raise NoCopyError("no-answer", "arXiv sent no PDF.")
        copy = file_copy(reply)
        record = replace(
            copy.record, version=version or entry.version, changes=not version, changed=entry.updated
        )
        return copy._replace(record=record)

    return _Paper(client, wanted, entry).best_of(pdf)


class _Paper:
    """One paper, with what the registries have said of it so far."""

    def __init__(self, client: PoliteClient, wanted: Wanted, entry: Record) -> None:
        self._client = client
        self._wanted = wanted
        self._entry = entry
        self._unanswered: NoCopyError | None = None
        self._refusal: NoCopyError | None = None

    def best_of(self, *ways: Callable[[], Copy]) -> Copy:
        """Return the first whole text that one of the ways gives, or else a part of it."""
        entry = self._entry
        if entry.status == "missing":
            raise NoCopyError("no-such-work", f"{entry.note}.")
        if entry.status == "unverifiable":
            self._unanswered = NoCopyError("no-answer", f"It was not looked up: {entry.note}.")
        try:
            described = self._wanted.described
            if described and all(is_another_work(one, entry.title, entry.authors) for one in described):
                raise NoCopyError("another-work", f'It is another work, "{entry.title}".')
            copy = self._first_whole(ways) or self._abstract()
        except NoCopyError as error:
            error.record = self._with_details(error.record)
            raise
        try_again = copy.record.partial and self._unanswered is not None
        return copy._replace(record=replace(self._with_details(copy.record), try_again=try_again))

    def open_copy(self, doi: str) -> Copy:
        locations = None
        if self._client.settings.contact:
            locations = self._attempt(partial(open_access.from_unpaywall, self._client, doi))
        if locations is None:
            locations = open_access.from_openalex(self._client, doi)
        copy = self._first_whole([partial(self._at, one) for one in locations[:_COPIES_TRIED]])
        if copy is None:
            raise NoCopyError("closed", "It has no open copy.")
        return copy

    def from_pmc(self, query: str, pmcid: str = "") -> Copy:
        hit = self._attempt(partial(pmc.search, self._client, query)) or {}
        entry = self._entry
        if not entry.abstract:
            entry = dataclasses.replace(entry, abstract=str(hit.get("abstractText", "")))
        if "retracted publication" in str(hit.get("pubTypeList")).lower() and entry.status != "retracted":
            entry = dataclasses.replace(entry, status="retracted", note="PubMed lists it as retracted")
        self._entry = entry
        return pmc.full_text(self._client, pmcid or str(hit.get("pmcid", "")))

    def _at(self, location: open_access.Location) -> Copy:
        wanted = Wanted(location.url)
        if arxiv_id(location.url)[0]:
            copy = get_arxiv(self._client, wanted)
        elif PMC.match(location.url):
            copy = get_pmc(self._client, wanted)
        else:
            copy = get_page(self._client, location.url)
        record = replace(
            copy.record,
            version=location.version,
            licence=location.licence,
            changes=False,
            manuscript=location.version != "publishedVersion",
        )
        return copy._replace(record=record)

    def _first_whole(self, ways: Sequence[Callable[[], Copy]]) -> Copy | None:
        part = None
        for way in ways:
            copy = self._attempt(way)
            if copy and not copy.record.partial:
                return copy
            part = part or copy
        return part

    def _attempt(self, way: Callable[[], Result]) -> Result | None:
        try:
            with failures_as_outcomes():
                return way()
        except NoCopyError as error:
            if error.record.outcome == "no-answer":
                self._unanswered = error
            elif error.record.outcome == "refused":
                self._refusal = error
            return None

    def _abstract(self) -> Copy:
        abstract = re.sub(r"<(/?)jats:", r"<\1", self._entry.abstract)
        if not re.sub(r"<[^<>]*>", "", abstract).strip():
            raise self._unanswered or self._refusal or NoCopyError("closed", "It has no open copy.")
        # Of the registry's markup, only what bears on the words is kept.
        abstract = re.sub(r"</?(?:p|title|sec|h\d|br)\b[^<>]*>", "\n", abstract)
        abstract = re.sub(r"<(?!/?su[bp]>)/?[A-Za-z][^<>]*>", "", abstract)
        abstract = re.sub(r"<(?!/?su[bp]>)", "&lt;", abstract)
        title = escape(self._entry.title)
        html = f'<!doctype html><meta charset="utf-8">\n<h1>{title}</h1>\n<p>{abstract}</p>\n'
        why = self._unanswered or self._refusal or "It has no open copy."
        note = f"Only its abstract could be had. {why}"
        record = FetchRecord(final_url=self._wanted.url, version="abstract", partial=True, note=note)
        return Copy(html.encode(errors="replace"), PARTIAL_SUFFIX, record)

    def _with_details(self, record: FetchRecord) -> FetchRecord:
        entry = self._entry
        retraction = entry.note if entry.status == "retracted" else ""
        return replace(record, title=entry.title, authors=entry.authors, retraction=retraction)
