"""Find the lawful open copies of a DOI, through Unpaywall or OpenAlex."""

import os
from typing import Any, NamedTuple
from urllib.parse import urlencode

from vault_audit.core.web.client import PoliteClient
from vault_audit.core.web.getting.model import json_from
from vault_audit.core.web.registries import doi_path

_GAP = 0.1


class Location(NamedTuple):
    url: str
    version: str
    """`publishedVersion`, `acceptedVersion` or `submittedVersion`."""
    licence: str


def from_unpaywall(client: PoliteClient, doi: str) -> list[Location]:
    query = urlencode({"email": client.settings.contact})
    url = f"{client.settings.unpaywall_url.rstrip('/')}/{doi_path(doi)}?{query}"
    reply = client.get("unpaywall", _GAP, url)
    if reply.status == 404:
        return []
    work = json_from(reply, "Unpaywall")
    entries = [work.get("best_oa_location"), *(work.get("oa_locations") or [])]
    return _locations(entries, ("url_for_pdf", "url"))


def from_openalex(client: PoliteClient, doi: str) -> list[Location]:
    url = f"{client.settings.openalex_url.rstrip('/')}/works/doi:{doi_path(doi)}"
    if key := os.environ.get("OPENALEX_API_KEY"):
        url += f"?{urlencode({'api_key': key})}"
    reply = client.get("openalex", _GAP, url)
    if reply.status == 404:
        return []
    work = json_from(reply, "OpenAlex")
    entries = [
        work.get("best_oa_location"),
        *(one for one in work.get("locations") or [] if one.get("is_oa")),
    ]
    return _locations(entries, ("pdf_url", "landing_page_url"))


def _locations(entries: list[Any], keys: tuple[str, str]) -> list[Location]:
    """List each copy once, by its PDF if it has one. Published versions come first."""
    found = []
    for entry in filter(None, entries):
        url = entry.get(keys[0]) or entry.get(keys[1])
        if url:
            found.append(Location(str(url), str(entry.get("version") or ""), str(entry.get("license") or "")))
    return sorted(dict.fromkeys(found), key=lambda one: one.version != "publishedVersion")
