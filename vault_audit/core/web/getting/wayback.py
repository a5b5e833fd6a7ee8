"""Get the Wayback Machine's copy of a page."""

import re
from datetime import date
from urllib.parse import urlencode

from msgspec.structs import replace

from vault_audit.core.web.client import PoliteClient
from vault_audit.core.web.getting.model import Copy, NoCopyError, Wanted, json_from, require_success
from vault_audit.core.web.getting.pages import copy_of

CAPTURE = re.compile(r"^https?://web\.archive\.org/web/(\d{4,14})(?:[a-z]{2}_)?/(https?://.+)")

_WHO = "The Wayback Machine"
# Four fifths of its limits, which are 30 searches and 600 captures a minute.
_SEARCH_GAP = 2.5
_CAPTURE_GAP = 0.125
_CAPTURES_TRIED = 3


def get_nearest(client: PoliteClient, wanted: Wanted) -> Copy:
    """Get the capture nearest to the day of the citation, or else the last."""
    query = {"url": wanted.url, "output": "json", "filter": "statuscode:200", "collapse": "timestamp:8"}
    reply = client.get("wayback", _SEARCH_GAP, f"{_base(client)}/cdx/search/cdx?{urlencode(query)}")
    if b"AccessControlException" in reply.body:
        raise NoCopyError("closed", f"{_WHO} may not show this site.")
    rows = json_from(reply, _WHO) if reply.body.strip() or reply.status != 200 else []
    stamps = [row[rows[0].index("timestamp")] for row in rows[1:]]
    day = date.fromisoformat(wanted.day) if wanted.day else date.max
    stamps.sort(key=lambda stamp: abs(date.fromisoformat(stamp[:8]) - day))
    failure = NoCopyError("gone", f"{_WHO} has no copy.")
    for stamp in stamps[:_CAPTURES_TRIED]:
        try:
            return _capture(client, stamp, wanted.url)
        except NoCopyError as error:
            if error.record.outcome == "no-answer":
                raise
            failure = NoCopyError("gone", f"{_WHO} has no copy that is the page itself.")
    raise failure


def get_cited_capture(client: PoliteClient, wanted: Wanted) -> Copy:
    stamp, url = CAPTURE.findall(wanted.url)[0]
    copy = _capture(client, stamp, url)
    if copy.record.version == f"archived {stamp}":
        return copy._replace(record=replace(copy.record, changes=False))
    return copy


def _capture(client: PoliteClient, stamp: str, url: str) -> Copy:
    # `id_` asks for the page's own bytes, without the archive's toolbar.
    reply = client.get("wayback captures", _CAPTURE_GAP, f"{_base(client)}/web/{stamp}id_/{url}")
    require_success(reply, _WHO)
    # A capture may redirect to another day's.
    if landed := re.search(r"/web/(\d{14})", reply.url):
        stamp = landed[1]
    copy = copy_of(reply)
    day = f"{stamp[:4]}-{stamp[4:6]}-{stamp[6:8]}"
    return copy._replace(record=replace(copy.record, version=f"archived {stamp}", changed=day))


def _base(client: PoliteClient) -> str:
    return client.settings.wayback_url.rstrip("/")
