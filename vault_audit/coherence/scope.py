"""The pages that one audit covers."""

from dataclasses import dataclass

from vault_adapter.errors import UnreadableError
from vault_adapter.page import Page
from vault_adapter.vault import Vault
from vault_audit.coherence.vocabulary import Mode


@dataclass(frozen=True)
class Scope:
    mode: Mode
    pages: dict[str, Page]
    """By path, the page that was named first."""
    unread: dict[str, str]
    """The linked pages that could not be read, with the reason."""

    @property
    def page(self) -> Page:
        return next(iter(self.pages.values()))


def scope_of(vault: Vault, path: str, mode: Mode) -> Scope:
    pages, unread = {path: vault.read_page(path)}, {}
    for linked in linked_pages(vault, pages[path]) if mode == "hub" else ():
        try:
            pages[linked] = vault.read_page(linked)
        except UnreadableError as error:
            unread[linked] = str(error)
    return Scope(mode, pages, unread)


def linked_pages(vault: Vault, page: Page) -> list[str]:
    """The other pages that `page` links to or embeds. A broken link is the gates' business."""
    found = {vault.resolve_link(link.target, page.path) for link in page.links if not link.external}
    return sorted(path for path in found if path and path != page.path and vault.is_page(path))
