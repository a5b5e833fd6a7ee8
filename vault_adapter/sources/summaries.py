"""Tell a model's summary of a source from the source, where its folder alone does not say."""

import re

from vault_adapter.errors import UnreadableError
from vault_adapter.formats.clippings import copy_kind
from vault_adapter.patterns import lazy
from vault_adapter.sources.source_page import is_source_page, named_sources
from vault_adapter.vault.vault import Vault

_IN_RAW = lazy(r"(?:^|/)(?:raw|assets)/", re.I)
_IN_WIKI = lazy(r"(?:^|/)(?:wiki/(?!references/)|summaries/)", re.I)
_AS_A_WIKI_PAGE = lazy(r"^sources:|^(?:type|category): *[\"']?(?:source|summary)", re.I | re.M)
_INGESTED = lazy(r"^ingested_?at:", re.I | re.M)


def may_be_summary(vault: Vault, path: str) -> bool:
    """Rule out, by its name alone, what is surely a source."""
    if not path.lower().endswith(".md") or path not in vault.files or _IN_RAW.search(path):
        return False
    return not path.startswith(tuple(f"{folder.strip('/')}/" for folder in vault.conventions.sources))


def is_summary(vault: Vault, path: str) -> bool:
    """Say whether a Markdown file is a page that a model wrote about a source, and that names that source.

    A clone without its `raw/` has only such pages in `sources/`. They must not pass for the sources.
    """
    head = vault.head(path)
    if copy_kind(path, head) or _INGESTED.search(head):
        return False
    in_wiki = _IN_WIKI.search(path) or f"{vault.root.name}/{path}".lower().startswith("wiki/sources/")
    if not (in_wiki or _AS_A_WIKI_PAGE.search(head) or "raw/" in head):
        return False
    try:
        page = vault.read_page(path)
    except UnreadableError:
        return False
    named = named_sources(page)
    if not (named.files or named.urls):
        return False
    if in_wiki:
        return True
    names_raw = any(_IN_RAW.search(reading) for readings in named.files for reading in readings)
    return is_source_page(page) and (names_raw or bool(_AS_A_WIKI_PAGE.search(page.frontmatter.yaml)))
