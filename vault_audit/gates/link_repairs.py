"""Repair a broken link that names another page by its title, an alias or its slug."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from vault_adapter.markdown.edits import Edit
from vault_adapter.markdown.page import Link, Page
from vault_adapter.patterns import lazy
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_adapter.vault.page_names import pages_called
from vault_audit.core.finding import Fix

_MOST_OFFERED = 3
_WIKILINK = lazy(
    r"""["'!]?\[\[(?P<target>[^\[\]|#]+?)(?P<fragment>#[^\[\]|]*?)?(?P<alias>\\?\|.*)?\]\]["']?"""
)
_MARKDOWN_LINK = lazy(r"""\]\((?P<target><[^<>#]*|[^#()<>\s]*)(?:[#>\s].*)?\)\]?\Z""")


def relink_fixes(page: Page, view: TrackedVault, target: str, uses: Sequence[Link]) -> tuple[Fix, ...]:
    """Offer each page that the target or the link's text names. One fix mends all `uses` on the page."""
    if not view.may_search:
        return ()
    names = (target.removesuffix(".md"), posixpath.basename(target).removesuffix(".md"), uses[0].text)
    found = next(
        filter(None, (pages_called(view.vault, name, view.sources.page_names) for name in names)), []
    )
    fixes = []
    for path in [path for path in found if path != page.path][:_MOST_OFFERED]:
        # A wikilink cannot hold these characters.
        if not re.search(r"[\[\]|#^]", path) and view.link(path, page.path):
            edits = tuple(edit for link in uses for edit in _edits(page, view, link, path))
            fixes += [Fix(f"Link to {path}", edits)] if edits else []
    return tuple(fixes)


def _edits(page: Page, view: TrackedVault, link: Link, path: str) -> Iterator[Edit]:
    """Change where the link leads, and keep the words that it shows."""
    slug = posixpath.basename(path)[: -len(".md")]
    if wikilink := _WIKILINK.fullmatch(page.text, link.start, link.end):
        is_enough = view.vault.resolve_link(slug, page.path) == path
        yield Edit(*wikilink.span("target"), slug if is_enough else path[: -len(".md")])
        if not (wikilink["alias"] or link.embed):
            block = page.block_at(link.start)
            bar = "\\|" if block and block.kind == "row" else "|"
            end = max(wikilink.end("target"), wikilink.end("fragment"))
            yield Edit(end, end, bar + wikilink["target"].strip())
    elif not link.text_start:
        yield Edit(link.start, link.end, view.vault.link_to(path))
    elif markdown := _MARKDOWN_LINK.search(page.text, link.start, link.end):
        relative = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{page.path}"))
        written = f"<{relative}" if markdown["target"].startswith("<") else quote(relative)
        yield Edit(*markdown.span("target"), written)
