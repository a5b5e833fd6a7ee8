"""The pages that one audit covers."""

from dataclasses import dataclass

from vault_adapter.errors import UnreadableError
from vault_adapter.markdown.page import Page
from vault_adapter.vault.vault import Vault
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
    if mode == "hub":
        for linked in vault.linked_pages(pages[path]):
            try:
                pages[linked] = vault.read_page(linked)
            except UnreadableError as error:
                unread[linked] = str(error)
    return Scope(mode, pages, unread)
