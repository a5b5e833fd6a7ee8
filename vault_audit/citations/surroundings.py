"""Answer the questions that the citation syntaxes ask about the vault around a page."""

from functools import cache

from vault_adapter.citations.scan import LinkKind, Surroundings
from vault_adapter.citations.target import Target
from vault_adapter.markdown.page import Page
from vault_adapter.sources.source_page import named_bibliographies
from vault_adapter.tracking.tracked_vault import TrackedVault


def surroundings(page: Page, view: TrackedVault) -> Surroundings:
    vault = view.vault
    is_wiki = vault.is_wiki or vault.layout != "plain"

    @cache
    def link_kind(target: str) -> LinkKind:
        # The check for broken links records what each link leads to, so that is not done twice.
        path = vault.resolve_link(target, page.path)
        if path is None:
            return "missing"
        if vault.is_source(path):
            # In a plain vault, assets/ and Clippings/ also hold what the owner merely keeps.
            return "source-folder" if is_wiki or path.lower().startswith("raw/") else "source"
        return "note" if path.lower().endswith(".md") else "file"

    @cache
    def has_key(key: str) -> bool | None:
        return view.has_citekey(key, page)

    def work(written: str) -> Target:
        return Target("work", written, named_bibliographies(page))

    def is_known(target: Target) -> bool:
        found = view.locate(target, page.path)
        if target.kind == "work":
            return bool(found.paths) or found.problem != "unknown-work"
        return bool(found.paths) or found.problem != "not-source"

    return Surroundings(vault.link_style, is_wiki, link_kind, has_key, work, is_known)
