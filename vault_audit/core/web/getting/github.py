"""Get a file that a link to GitHub shows, as it is written, so that the link's line numbers hold."""

import re

from vault_adapter.formats.registry import may_hold_text, suffix_of
from vault_adapter.sources.fetch_records import FetchRecord
from vault_audit.core.web.client import PoliteClient
from vault_audit.core.web.getting.model import Copy, NoCopyError, Wanted, require_success

FILE = re.compile(r"^https?://(?:www\.)?github\.com/([\w.-]+/[\w.-]+)/(?:blob|raw)/([^/?]+)/([^?]+)")

_GAP = 0.5


def get_file(client: PoliteClient, wanted: Wanted) -> Copy:
    repository, revision, path = FILE.findall(wanted.url)[0]
    if not may_hold_text(path):
        raise NoCopyError("unreadable", "It is a kind of file that citewatch cannot read.")
    url = f"{client.settings.github_url.rstrip('/')}/{repository}/{revision}/{path}"
    reply = client.get("github", _GAP, url)
    if reply.status == 404:
        raise NoCopyError("closed", "GitHub has no such file, or its repository is private.")
    require_success(reply, "GitHub")
    if not reply.body.strip():
        raise NoCopyError("no-answer", "GitHub's reply was empty.")
    is_commit = re.fullmatch(r"[0-9a-f]{7,64}", revision)
    suffix = suffix_of(path) if re.fullmatch(r"\.[a-z0-9]{1,8}", suffix_of(path)) else ".txt"
    return Copy(reply.body, suffix, FetchRecord(final_url=reply.url, version=revision, changes=not is_commit))
