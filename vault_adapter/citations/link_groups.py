"""Gather the links that might cite into groups, such as `([[a]], p. 2; [[b]])`."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from vault_adapter.citations.locator import locator_run, locators_in
from vault_adapter.citations.reference_lists import TITLES
from vault_adapter.citations.scan import Scan
from vault_adapter.citations.target_syntax import URL
from vault_adapter.markdown.page import Block, Link
from vault_adapter.markdown.prose import blank
from vault_adapter.patterns import lazy

Role = Literal["page", "key", "source-folder", "source", "zotero", "url"]
"""What a link leads to. A `page` is one of a PDF, in the vault or in Zotero."""

_PDF_PAGE = lazy(r"(?:^|[?&#])(?:page|annotation)=\w")
_MEDIA = lazy(r"\.(?:png|jpe?g|gif|svg|webp|avif|mp[34]|wav|m4a|mov|webm|zip|canvas)$", re.I)
_BARE_URL = lazy(URL)
_NUMBERED_LINK = lazy(r"\[\[(\d{1,3})\]\]\((https?://(?:[^()\s]|\([^()\s]*\))+)\)")
_URL_IN_PARENTHESES = lazy(r"[(（](?:(?<!\]\()|(?<=\d\]\]\())(?:[\w.:：]{1,9} ?){0,2}?(?:https?|zotero)://")
_OPENING = lazy(
    r"[(（\[](?:\s|\0+[,;]|[*_]|(?i:see|also|cf\.?|e\.g\.,?|via|from|per|in|sources?|refs?\.?)\b|见|参见|来源|[:：]"
    r"|(?:[A-Z][\w-]+|et al\.|&|\d{4})[,;]?)*+\Z"
)
_TO_CLOSING = lazy(r"(?:[^()（）\[\]\n]|\[[\d:–-]{3,20}\]|\n(?!\s*\n)){0,4000}+[)）\]]")
_PROSE_WORD = lazy(r"\b(?!and\b|also\b|see\b|via\b|et\b|al\b|accessed\b|retrieved\b)[a-zа-яё]{2}")
_LINK_SECTION = lazy(rf"\W*(?!notes)(?:{TITLES}|related.*|see\ also|further\ reading|links)\W*", re.I | re.X)
_JOINS = lazy(r"[ ,;，；、]{0,3}")
_MOST_LINKS = 30


class LinkGroup(NamedTuple):
    start: int
    end: int
    """With the brackets and any locators."""
    links: list[Link]
    roles: set[Role]
    enclosed: bool

    @property
    def is_zotero(self) -> bool:
        return any(link.target.startswith("zotero:") for link in self.links)

    @property
    def is_annotation(self) -> bool:
        """A program wrote it for words that were selected in a PDF."""
        return self.is_zotero or any(is_selection(link) for link in self.links)


def is_selection(link: Link) -> bool:
    return "selection=" in link.fragment or "annotation=" in link.fragment


def link_groups(scan: Scan) -> Iterator[tuple[LinkGroup, Block]]:
    """Find the groups in paragraphs, list items and table rows, outside the citations found so far."""
    page = scan.page
    candidates = [
        (link, role) for link in _links(scan) if (role := _role(scan, link)) and _is_in_prose(scan, link)
    ]
    if not candidates:
        return
    text = blank(page.prose, [link.span for link in (*page.links, *(link for link, _ in candidates))], "\0")
    groups: list[LinkGroup] = []
    for link, role in candidates:
        last = groups[-1] if groups else None
        if not last or link.start >= last.end:
            group = _group(text, link)
            joins = last and len(last.links) < _MOST_LINKS and _JOINS.fullmatch(text, last.end, group.start)
            # Zotero's link to a work may be followed by one to the annotation.
            completes = last and last.roles == {"zotero"} and role == "page"
            if last and joins and (last.enclosed == group.enclosed or completes):
                groups[-1] = last._replace(end=group.end)
            else:
                groups.append(group)
        groups[-1].links.append(link)
        groups[-1].roles.add(role)
    for group in groups:
        if block := page.block_at(group.start):
            yield group, block


def _is_in_prose(scan: Scan, link: Link) -> bool:
    """Tell whether a link is in running text, and not in a citation or a list under a heading for links."""
    block, heading = scan.page.block_at(link.start), scan.page.heading_above(link.start)
    if not block or block.kind not in ("paragraph", "item", "row"):
        return False
    return not (block.depth and heading and _LINK_SECTION.fullmatch(heading.text)) and scan.is_free(
        link.start
    )


def _links(scan: Scan) -> list[Link]:
    """Return the page's links. Where a URL stands in parentheses, add the bare URLs and `[[1]](url)`."""
    page = scan.page
    links = [link for link in page.links if not link.embed]
    if "://" not in page.prose or not _URL_IN_PARENTHESES.search(page.prose):
        return links
    added = [Link(m[2], "", m[1], *m.span(), external=True) for m in _NUMBERED_LINK.finditer(page.prose)]
    starts = {link.start for link in added}
    for url in _BARE_URL.finditer(blank(page.prose, [link.span for link in (*page.links, *added)])):
        address = url[0].rstrip(".,;:!?*_'")
        added.append(Link(address, "", address, url.start(), url.start() + len(address), external=True))
    return sorted(
        [*added, *(link for link in links if link.start not in starts)], key=lambda link: link.start
    )


def _role(scan: Scan, link: Link) -> Role | None:
    target = link.target
    if link.external:
        if target.startswith("zotero://"):
            return "page" if _PDF_PAGE.search(target) else "zotero"
        return "url" if target.startswith(("http://", "https://")) and not _MEDIA.search(target) else None
    if link.fragment and target.lower().endswith(".pdf") and _PDF_PAGE.search(link.fragment):
        return "page"
    if "@" in target and scan.key_of(link):
        return "key"
    kind = scan.vault.link_kind(target) if target else "missing"
    if kind == "note" or kind == "missing" or _MEDIA.search(target):
        return None
    return "source" if kind == "file" else kind


def _group(text: str, link: Link) -> LinkGroup:
    start, end = link.start, link.end
    if text[start - 1 : start] == "[" and text[end : end + 1] == "]" and not link.external:
        start, end = start - 1, end + 1  # The `markdown` link style: [[slug](raw/slug.md)].
    opening = _OPENING.search(text, max(0, start - 80), start)
    rest = _TO_CLOSING.match(text, end) if opening else None
    if opening and rest:
        places = [place[:2] for place in locators_in(rest[0], 0, len(rest[0]) - 1)]
        if not _PROSE_WORD.search(blank(rest[0], places)):
            return LinkGroup(opening.start(), rest.end(), [], set(), enclosed=True)
    return LinkGroup(start, locator_run(text, end), [], set(), enclosed=False)
