"""Get a Wikipedia article, at the cited revision if the link names one."""

import re
from urllib.parse import parse_qs, quote, unquote, urlsplit

from vault_adapter.sources.fetch_records import FetchRecord
from vault_audit.core.web.client import PoliteClient
from vault_audit.core.web.getting.model import Copy, NoCopyError, Wanted, json_from, require_success
from vault_audit.core.web.settings import WebSettings

ARTICLE = re.compile(
    r"^https?://(?!www\.)([a-z-]+)\.(?:m\.)?wikipedia\.org/"
    r"(?:wiki/(?!Special:(?!Perma))[^?]|w/index\.php\?(?:.*&)?(?:title|oldid)=)"
)

_LICENCE = "CC BY-SA"
# It allows 200 requests a minute to a caller who gives a contact, and 10 to others.
_GAP_WITH_CONTACT = 0.3
_GAP = 6.0


def base_for(settings: WebSettings, url: str) -> str:
    return settings.wikipedia_url.replace("LANGUAGE", ARTICLE.findall(url)[0]).rstrip("/")


def get_article(client: PoliteClient, wanted: Wanted) -> Copy:
    parts = urlsplit(wanted.url)
    query = parse_qs(parts.query)
    title = query.get("title", [unquote(parts.path.removeprefix("/wiki/"))])[0]
    revision = query.get("oldid", re.findall(r"^Special:Perma\w+/(\d+)", title) or [""])[0]
    api = f"{base_for(client.settings, wanted.url)}/w/rest.php/v1"
    gap = _GAP_WITH_CONTACT if client.settings.contact else _GAP
    if revision.isdecimal():
        reply = client.get("wikipedia", gap, f"{api}/revision/{revision}/html", "text/html")
        require_success(reply, "Wikipedia")
        html = reply.body
        record = FetchRecord(final_url=reply.url, version=f"revision {revision}", licence=_LICENCE)
    else:
        reply = client.get("wikipedia", gap, f"{api}/page/{quote(title, safe='')}/with_html")
        require_success(reply, "Wikipedia")
        page = json_from(reply, "Wikipedia")
        html = page["html"].encode(errors="replace")
        record = FetchRecord(
            final_url=reply.url,
            version=f"revision {page['latest']['id']}",
            licence=_LICENCE,
            changes=True,
            changed=page["latest"].get("timestamp", "")[:10],
        )
    if not html.strip():
        raise NoCopyError("no-answer", "Wikipedia's reply was empty.")
    return Copy(html, ".html", record)
