"""Get an open article from PubMed Central, through Europe PMC or else its own open data."""

import re
from typing import Any
from urllib.parse import urlencode

from vault_adapter.sources.fetch_records import FetchRecord
from vault_audit.core.web.client import PoliteClient
from vault_audit.core.web.fetch import Fetched
from vault_audit.core.web.getting.jats import article_html, read_article
from vault_audit.core.web.getting.model import Copy, NoCopyError, json_from, require_success

_GAP = 0.125


def search(client: PoliteClient, query: str) -> dict[str, Any]:
    """Return Europe PMC's entry for a work. It is empty if there is none, which a valid id may give too."""
    parameters = urlencode({"format": "json", "resultType": "core", "query": query})
    url = f"{client.settings.europepmc_url.rstrip('/')}/search?{parameters}"
    hits = json_from(client.get("europepmc", _GAP, url), "Europe PMC")["resultList"]["result"]
    return hits[0] if hits else {}


def full_text(client: PoliteClient, pmcid: str) -> Copy:
    if not re.fullmatch(r"PMC\d+", pmcid):
        raise NoCopyError("closed", "It is not in PubMed Central.")
    reply = client.get("europepmc", _GAP, f"{client.settings.europepmc_url.rstrip('/')}/{pmcid}/fullTextXML")
    if reply.status == 404:
        reply = _from_open_data(client, pmcid)
    require_success(reply, "PubMed Central")
    article = read_article(reply.body)
    if article is None:
        raise NoCopyError("closed", "PubMed Central does not give out its text.")
    licence = article.find(".//permissions/license")
    record = FetchRecord(
        final_url=reply.url,
        version=pmcid,
        licence="" if licence is None else licence.get("{http://www.w3.org/1999/xlink}href", ""),
    )
    return Copy(article_html(article).encode(), ".html", record)


def _from_open_data(client: PoliteClient, pmcid: str) -> Fetched:
    """Get the last version. Authors' manuscripts are here, and not at Europe PMC."""
    base = client.settings.pmc_url.rstrip("/")
    listing = client.get("pmc", _GAP, f"{base}/?list-type=2&prefix={pmcid}.")
    if listing.status != 404:
        require_success(listing, "PubMed Central")
    versions = re.findall(rf"<Key>{pmcid}\.(\d+)/{pmcid}\.\1\.xml</Key>", listing.body.decode("latin-1"))
    if not versions:
        raise NoCopyError("closed", "PubMed Central does not give out its text.")
    name = f"{pmcid}.{max(map(int, versions))}"
    return client.get("pmc", _GAP, f"{base}/{name}/{name}.xml")
