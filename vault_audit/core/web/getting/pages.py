"""Get a web page or a file from its own address."""

import codecs
import re
from contextlib import suppress
from email.utils import parsedate
from urllib.parse import urljoin, urlsplit

from msgspec.structs import replace

from vault_adapter.errors import UnreadableError
from vault_adapter.files.read import decode
from vault_adapter.formats.registry import format_of, suffix_of
from vault_adapter.sources.fetch_records import PARTIAL_SUFFIX, FetchRecord
from vault_audit.core.web.client import PoliteClient, host_of
from vault_audit.core.web.fetch import Fetched, FetchError
from vault_audit.core.web.getting.model import Copy, NoCopyError, require_success
from vault_audit.core.web.getting.walls import WALLS, WebPage, is_login_address

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.I)
_PDF_END = 4096


def get_page(client: PoliteClient, url: str) -> Copy:
    reply = client.get_document(url)
    if reply.url != url and is_login_address(reply.url) and not is_login_address(url):
        raise NoCopyError("closed", f"It leads to a login page, {reply.url.partition('?')[0]}.")
    require_success(reply)
    if _is_home_page(reply.url) and not _is_home_page(url) and host_of(reply.url) == host_of(url):
        raise NoCopyError("gone", "It leads to the site's home page.")
    if reply.suffix != ".html":
        return file_copy(reply)
    body, page = _read_html(reply)
    if page.is_abstract and page.pdf_url and not page.is_teaser:
        with suppress(NoCopyError, FetchError, ValueError):
            whole = client.get_document(urljoin(reply.url, page.pdf_url))
            if whole.status == 200 and whole.suffix == ".pdf":
                return file_copy(whole)
    return _page_copy(reply, body, page)


def copy_of(reply: Fetched) -> Copy:
    """Make a copy of a successful reply, unless it is no document."""
    if reply.suffix != ".html":
        return file_copy(reply)
    return _page_copy(reply, *_read_html(reply))


def file_copy(reply: Fetched) -> Copy:
    named = suffix_of(urlsplit(reply.url).path)
    if reply.body.startswith(b"PK\3\4") and format_of(f"file{named}").binary and named != ".pdf":
        return Copy(reply.body, named, _record(reply))
    if not reply.suffix or (named == ".pdf" and reply.suffix != ".pdf"):
        raise NoCopyError("unreadable", f"It is {reply.media_type or 'of no known kind'}, and no document.")
    if reply.suffix == ".pdf":
        if b"%%EOF" not in reply.body[-_PDF_END:]:
            raise NoCopyError("no-answer", "The PDF was cut short.")
        return Copy(reply.body, ".pdf", _record(reply))
    body = with_known_charset(reply)
    if not _text_of(body).strip():
        raise NoCopyError("no-answer", "The reply was empty.")
    return Copy(body, reply.suffix, _record(reply))


def with_known_charset(reply: Fetched) -> bytes:
    """Return the body, as UTF-8 if it has another encoding that only the reply's header names."""
    with suppress(UnicodeError):
        reply.body.decode("utf-8")
        return reply.body
    charset = _CHARSET.search(reply.headers.get("content-type", ""))
    if not charset:
        return reply.body
    try:
        # Browsers read Latin-1 as Windows-1252, so sites rely on that.
        is_western = codecs.lookup(charset[1]).name in ("iso8859-1", "ascii")
        return reply.body.decode("cp1252" if is_western else charset[1]).encode("utf-8-sig")
    except (LookupError, UnicodeError):
        return reply.body


def _read_html(reply: Fetched) -> tuple[bytes, WebPage]:
    body = with_known_charset(reply)
    return body, WebPage(_text_of(body, html=True))


def _text_of(body: bytes, html: bool = False) -> str:
    try:
        return decode(body, "It", stray_zeros=True, html=html)[0]
    except UnreadableError as error:
        raise NoCopyError("unreadable", error.cause) from error


def _page_copy(reply: Fetched, body: bytes, page: WebPage) -> Copy:
    wall = page.wall()
    if wall == "absent":
        raise NoCopyError("gone", f"It is {WALLS[wall]}.")
    if wall:
        raise NoCopyError("closed", f"It is {WALLS[wall]}.")
    record = _record(reply)
    if page.is_abstract:
        record = replace(record, partial=True, note="It is only the paper's abstract.")
    elif page.is_teaser:
        record = replace(
            record, partial=True, note="It asks for a login or a payment, so only a part is here."
        )
    return Copy(body, PARTIAL_SUFFIX if record.partial else ".html", record)


def _record(reply: Fetched) -> FetchRecord:
    modified = parsedate(reply.headers.get("last-modified", ""))
    return FetchRecord(
        final_url=reply.url,
        version=reply.headers.get("etag", "")[:200],
        changes=True,
        changed="{:04}-{:02}-{:02}".format(*modified) if modified else "",
    )


def _is_home_page(url: str) -> bool:
    parts = urlsplit(url)
    return not parts.query and not re.sub(r"^/?(?:index\.\w+|home)?/?$", "", parts.path)
