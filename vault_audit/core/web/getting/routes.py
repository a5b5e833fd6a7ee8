"""Choose the way to get a URL, and say beforehand whom that would ask."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec.structs import replace

from vault_adapter.sources.urls import arxiv_id, doi_of, video_id
from vault_audit.core.web.client import PoliteClient, host_of
from vault_audit.core.web.fetch import FetchError, check_address
from vault_audit.core.web.getting import github, papers, wayback, wikipedia
from vault_audit.core.web.getting.model import Copy, NoCopyError, Wanted, failures_as_outcomes
from vault_audit.core.web.getting.pages import get_page
from vault_audit.core.web.settings import WebSettings

_HAS_A_LOGIN = re.compile(r"\w+://[^/?#]*@")
_PRIVATE_NAMES = (".local", ".internal", ".lan", ".corp", ".home", ".home.arpa", ".localhost", ".test")


class Route(NamedTuple):
    get: Callable[[PoliteClient, Wanted], Copy]
    services: tuple[str, ...]
    """An address of each host that it asks, the first one first. Empty if it cannot be fetched."""

    @property
    def hosts(self) -> list[str]:
        return list(dict.fromkeys(map(host_of, self.services)))


def route_for(url: str, settings: WebSettings) -> Route:
    at_pmc = (settings.europepmc_url, settings.pmc_url)
    if wayback.CAPTURE.match(url):
        return Route(wayback.get_cited_capture, (settings.wayback_url,))
    if arxiv_id(url)[0]:
        return Route(papers.get_arxiv, (settings.arxiv_url,))
    if doi_of(url):
        finders = [settings.openalex_url]
        if settings.contact:
            finders.insert(0, settings.unpaywall_url)
        return Route(papers.get_doi, (settings.crossref_url, settings.doi_url, *finders, *at_pmc))
    if papers.PUBMED.match(url):
        return Route(papers.get_pubmed, (settings.pubmed_url, *at_pmc))
    if papers.PMC.match(url):
        return Route(papers.get_pmc, at_pmc)
    if wikipedia.ARTICLE.match(url):
        return Route(wikipedia.get_article, (wikipedia.base_for(settings, url),))
    if github.FILE.match(url):
        return Route(github.get_file, (settings.github_url,))
    if video_id(url):
        return Route(_no_video, ())
    return Route(_page_or_archive, (url,))


def is_plain_page(url: str, settings: WebSettings) -> bool:
    return route_for(url, settings).get is _page_or_archive


def get(client: PoliteClient, wanted: Wanted) -> Copy:
    """Get a work's text, or raise NoCopyError."""
    with failures_as_outcomes():
        return route_for(wanted.url, client.settings).get(client, wanted)


def _no_video(client: PoliteClient, wanted: Wanted) -> Copy:
    raise NoCopyError("unreadable", "It is a video, and its site does not give programs the captions.")


def _page_or_archive(client: PoliteClient, wanted: Wanted) -> Copy:
    """The archive is asked only for what is gone, and never for what a site withholds."""
    try:
        return get_page(client, wanted.url)
    except NoCopyError as error:
        if error.record.outcome != "gone" or not _may_ask_archive(client.settings, wanted.url):
            raise
        failure = error
    except FetchError as error:
        if error.failure != "no-host" or not client.settings.archive or not _looks_public(wanted.url):
            raise
        # The site may have closed, or this machine may be offline.
        failure = NoCopyError("no-answer", error.cause)
    try:
        with failures_as_outcomes():
            copy = wayback.get_nearest(client, wanted)
    except NoCopyError as error:
        raise NoCopyError(failure.record.outcome, f"{failure} {error}") from error
    note = f"{failure} The Wayback Machine's copy of {copy.record.changed} stands in. {copy.record.note}"
    return copy._replace(record=replace(copy.record, archived=True, note=note.strip()))


def _looks_public(url: str) -> bool:
    """A name that is not found may be that of a private network which this machine is not on now."""
    name = urlsplit(url).hostname or ""
    return "." in name and not name.endswith(_PRIVATE_NAMES) and not _HAS_A_LOGIN.match(url)


def _may_ask_archive(settings: WebSettings, url: str) -> bool:
    """An address on a private network is not told to a public archive, which could not have it anyway."""
    if not settings.archive or _HAS_A_LOGIN.match(url):
        return False
    if not settings.allow_private or settings.wayback_url != WebSettings().wayback_url:
        return True
    try:
        check_address(url)
    except FetchError:
        return False
    return True
