"""The sources that a page names once for all of it, in `sources:` or on a `Source:` line."""

import re
from pathlib import PurePosixPath

from vault_adapter.markdown.page import Page
from vault_adapter.patterns import lazy
from vault_adapter.sources.other_keys import is_source_file, under_other_keys
from vault_adapter.sources.source_page import DeclaredSource, declared_sources
from vault_adapter.vault.vault import Vault
from vault_audit.citations.cited import PageSources, ResolvedReference

_ASKS_FOR_FOOTNOTES = lazy(r"footnote|\[\^|\^\[|inline citation|сноск|脚注", re.I)
_ASKS_FOR_A_LIST = lazy(r"front ?matter|`sources:?`|sources:", re.I)
_SUMMARY = lazy(r"(?:^|[/_-])(?:sources?|summar(?:y|ies))(?:$|[/_-])", re.I)


def page_sources(cited: PageSources) -> list[DeclaredSource]:
    """Outside a wiki, `source:` may name a shop or a friend, so only a file or a copy at hand counts."""
    declared, vault = declared_sources(cited.page), cited.view.vault
    if not vault.is_wiki and vault.layout == "plain":
        declared = [one for one in declared if _counts_anywhere(cited.lead(one))]
    others = under_other_keys(cited.page, declared)
    if not others:
        return declared
    known = {source.path for one in declared for source in cited.lead(one).sources}
    for one in others:
        found = cited.view.locate(one.target, cited.page.path)
        if is_source_file(vault, found) and not known.issuperset(found.paths):
            declared.append(one)
    return declared


def _counts_anywhere(lead: ResolvedReference) -> bool:
    return lead.status != "no-text" or lead.unreadable or lead.no_submodule or bool(lead.records)


def needs_markers(cited: PageSources, declared: list[DeclaredSource]) -> bool:
    """Tell whether a claim needs a marker of its own, though the page's sources cover it."""
    return not declared or (_asks_for_footnotes(cited.view.vault) and not _summarises(cited, declared))


def _asks_for_footnotes(vault: Vault) -> bool:
    rules = vault.citation_rules
    return bool(
        _ASKS_FOR_FOOTNOTES.search(rules or vault.schema_text)
        or (rules and not _ASKS_FOR_A_LIST.search(rules))
    )


def _summarises(cited: PageSources, declared: list[DeclaredSource]) -> bool:
    page = cited.page
    listed = page.frontmatter.entry_span("sources") or (0, 0)
    if any(not listed[0] <= one.span[0] < listed[1] for one in declared):
        return True
    names = {PurePosixPath(one.target.value).stem.casefold() for one in declared}
    return len(names) == 1 and (page.slug.casefold() in names or _calls_itself_a_summary(page))


def _calls_itself_a_summary(page: Page) -> bool:
    labels = [item for key in ("type", "category", "tags") for item in page.frontmatter.items(key)]
    return any(_SUMMARY.search(label) for label in (page.path, *labels))
