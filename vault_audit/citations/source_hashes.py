"""Check the `sha256` that a page records against the source that it names."""

import hashlib
import re
from collections.abc import Iterator

from vault_adapter.formats.source import Source
from vault_adapter.markdown.frontmatter import read_frontmatter
from vault_adapter.markdown.page import Page
from vault_adapter.patterns import lazy
from vault_adapter.sources.source_page import declared_sources
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.citations.cited import PageSources
from vault_audit.citations.source_codes import SOURCE_CHANGED
from vault_audit.core.finding import Finding

_RECORDED = lazy(
    r"^[ \t>*_-]*(?:(?:source|raw|file|content)[_ -]?)?(?:sha-?256|(?:hash|checksum)(?=\W+sha-?256:)"
    r"|(?<=source[_ -])hash(?=\W+[0-9a-f]{64}))[*_ ]*:[*_ `\"']*(?:sha-?256:)?([0-9a-f]{8,64})\b",
    re.IGNORECASE | re.MULTILINE,
)


def check_source_hashes(page: Page, view: TrackedVault) -> Iterator[Finding]:
    # Further down, a hash is more likely what the page is about.
    header_end = next((heading.start for heading in page.headings if heading.level > 1), len(page.text))
    header = page.text[:header_end]
    recorded = list(_RECORDED.finditer(header)) if "256" in header or "_hash" in header else []
    leads = list(map(PageSources(page, view).lead, declared_sources(page))) if recorded else []
    # The hash may be that of a file which is absent, or of the web page that a clipping was made from.
    if not leads or any(not lead.sources or "absent" in lead.note or "URL" in lead.note for lead in leads):
        return
    sources = [source for lead in leads for source in lead.sources]
    hashes = [digest for source in sources for digest in _hashes(source)]
    for match in recorded:
        if not any(digest.startswith(match[1].lower()) for digest in hashes):
            source = sources[recorded.index(match) if len(recorded) == len(sources) else 0]
            yield SOURCE_CHANGED.at(
                page.line_of(match.start(1)),
                f"{source.path} has changed since this page recorded its SHA-256, which is now {source.sha}.",
                claim=match[1],
                source=source.path,
                evidence=source.sha,
                scope=source.sha,
                span=match.span(1),
                cause=f"{source.path} has changed since its SHA-256 was recorded.",
            )


def _hashes(source: Source) -> list[str]:
    """Hash a source as tools do: its bytes, its text with either line end, and its body alone."""
    body = source.text[read_frontmatter(source.text).body_start :]
    texts = (source.text, source.text.replace("\n", "\r\n"), body, body.lstrip("\n"), body.strip())
    return [source.sha, *(hashlib.sha256(text.encode(errors="replace")).hexdigest() for text in texts)]
