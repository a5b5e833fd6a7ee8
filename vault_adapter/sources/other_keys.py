"""Find what may be sources under frontmatter keys of any name, such as `evidence:` or `based_on:`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from vault_adapter.citations.target import Resolution, Target
from vault_adapter.formats.registry import format_of, may_hold_text, suffix_of
from vault_adapter.markdown.page import Page
from vault_adapter.patterns import lazy
from vault_adapter.sources.library.bib_entries import BIBLIOGRAPHY_SUFFIXES
from vault_adapter.sources.source_page import DeclaredSource, is_sources_key
from vault_adapter.vault.vault import Vault

_NAMES_A_FILE = lazy(r"\[\[|\.(?<=\S\.)[A-Za-z][A-Za-z0-9]{1,4}(?![\w./-])|\braw/")
_ENTRY = lazy(r"^([^\s#:-][^:\n]*):(.*(?:\n[ \t-].*)*)", re.M)
_LINK = lazy(r"!?\[\[([^\[\]|#]+)[^\[\]]*\]\]")
_PLACE = lazy(r"(?:#|:\d|,? +(?:pp?\.|§|L\d|\()).*$")
_OF_THE_PAGE = ("title", "aliases", "tags", "summary", "description", "bibliography", "review", "template")
_OF_ITS_NEIGHBOURS = ("related", "see", "up", "down", "next", "prev", "parent", "child", "contradict")
_MOST = 200


def under_other_keys(page: Page, known: Sequence[DeclaredSource] = ()) -> list[DeclaredSource]:
    """List the values that look like files. Only those that pass `is_source_file` are sources."""
    frontmatter = page.frontmatter
    if not _may_name_more(frontmatter.yaml, known):
        return []
    found = []
    for key, value in frontmatter.data.items():
        span = frontmatter.entry_span(key)
        if span and _may_list(key):
            found += [DeclaredSource(target, (), span, tentative=True) for target in _targets(value, depth=0)]
    return found[:_MOST]


def is_source_file(vault: Vault, found: Resolution) -> bool:
    """Say whether a value led to a source, and not to a note, a picture, a layout or a script."""
    return bool(found.paths) and all(_is_source(vault, path) for path in found.paths)


def _may_name_more(yaml: str, known: Sequence[DeclaredSource]) -> bool:
    """Loading YAML is slow, and most pages name no file under other keys, or only their known sources."""
    values = "\n".join(value for key, value in _ENTRY.findall(yaml) if _may_list(key))
    for one in known:
        if "." in one.target.value:
            values = values.replace(one.target.value, "")
    return bool(_NAMES_A_FILE.search(values))


def _is_source(vault: Vault, path: str) -> bool:
    if not may_hold_text(path) or suffix_of(path) in (*BIBLIOGRAPHY_SUFFIXES, ".svg", ".css", ".js", ".csl"):
        return False
    return vault.is_source(path) or format_of(path).binary or suffix_of(path) in (".txt", ".tex", ".csv")


def _may_list(key: str) -> bool:
    name = key.lower()
    return not (
        name in _OF_THE_PAGE or name.split("_")[0].startswith(_OF_ITS_NEIGHBOURS) or is_sources_key(key)
    )


def _targets(value: Any, depth: int) -> Iterator[Target]:
    if isinstance(value, dict):
        value = list(value.values())
    # YAML reads an unquoted [[link]] as a list in a list.
    match value:
        case [[str(name)]]:
            value = f"[[{name}]]"
    if isinstance(value, list) and depth < 3:
        for item in value[:_MOST]:
            yield from _targets(item, depth + 1)
    elif isinstance(value, str) and "://" not in value and "\n" not in value.strip():
        if link := _LINK.match(value):
            yield Target("page", link[1].strip())
        elif _NAMES_A_FILE.search(value):
            name = value.strip()
            if not suffix_of(name)[1:].isalpha():
                name = _PLACE.sub("", name)
            yield Target("path", name)
