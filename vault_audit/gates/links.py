"""Find links and embeds that lead nowhere."""

import posixpath
from collections.abc import Iterable
from functools import partial

from vault_adapter.errors import UnreadableError
from vault_adapter.markdown.page import Link, Page
from vault_adapter.patterns import lazy
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.core.finding import Finding, Severity
from vault_audit.gates.anchors import Anchors
from vault_audit.gates.codes import BROKEN_LINK
from vault_audit.gates.link_repairs import relink_fixes

"""The cause of every broken link that has a repair, since one run of `fix` mends them all."""

_PROPERTY_LINK = lazy(r"""["']\[\[([^\[\]|#\n]+)(?:#([^\[\]|\n]*))?(?:\|[^\[\]\n]*)?\]\]["']""")
# Fragments that a viewer understands without the page declaring them.
_VIEWER_FRAGMENT = lazy(r"top|L\d+(?:-L?\d+)?|fn(?:ref)?[-:]?\w+|\[\^.+\]")


def check_links(page: Page, view: TrackedVault, links: Iterable[Link]) -> list[Finding]:
    """Return one finding for each dead target among `links`, at its first use."""
    findings = []
    anchors: dict[str, Anchors | None] = {}
    uses: dict[tuple[str, str], list[Link]] = {}
    for link in links:
        if not link.external:
            uses.setdefault((target_of(link), link.fragment), []).append(link)
    for (target, _), (link, *repeats) in uses.items():
        path = view.link(target, page.path) if target else page.path
        if path is None:
            if finding := _missing(page, view, link, target):
                fixes = (
                    relink_fixes(page, view, target, [link, *repeats]) if finding.severity == "error" else ()
                )
                findings.append(finding._replace(fixes=fixes))
        elif link.fragment and path.lower().endswith(".md") and not _VIEWER_FRAGMENT.fullmatch(link.fragment):
            if path not in anchors:
                anchors[path] = _anchors_of(page, view, path)
            if (known := anchors[path]) is not None and link.fragment not in known:
                kind = "block" if link.fragment.startswith("^") else "heading"
                where = "This page" if path == page.path else f"`{target}`"
                message = f"{where} has no {kind} `{link.fragment}`."
                findings.append(_broken(page, link, f"{target}#{link.fragment}", message))
    return findings


def all_links(page: Page) -> list[Link]:
    """Return the links of the text, and those that Obsidian finds in properties."""
    in_properties = _PROPERTY_LINK.finditer(page.text, 0, page.frontmatter.body_start)
    return [*(Link(found[1], found[2] or "", "", *found.span()) for found in in_properties), *page.links]


def target_of(link: Link) -> str:
    """Return a link's target. Some wikis write `[PageName]()` for a link to that page."""
    if link.target or link.fragment:
        return link.target
    text = link.text.strip()
    return "" if text.startswith("{") or "://" in text else text


def _missing(page: Page, view: TrackedVault, link: Link, target: str) -> Finding | None:
    broken = partial(_broken, page, link, target)
    if target.startswith("@") and not link.embed and view.has_citekey(target[1:], page) is not None:
        return None  # `[[@key]]` is a citation, which needs no note. A wrong key has a finding of its own.
    if "/" in target:
        relative = posixpath.normpath(posixpath.join(posixpath.dirname(page.path), target))
        if relative.partition("/")[0] == "..":
            return broken(f"`{target}` is outside the vault, so it was not checked.", severity="info")
        if target.endswith("/") and any(path.startswith(f"{relative}/") for path in view.vault.files):
            return None
    if not link.target:
        return broken(f"The link `[{target}]()` has no target.")
    return broken(f"{'The embed' if link.embed else 'The link to'} `{target}` leads to no page or file.")


def _broken(page: Page, link: Link, claim: str, message: str, severity: Severity | None = None) -> Finding:
    span = link.start, link.end
    return BROKEN_LINK.at(page.line_of(link.start), message, claim=claim, span=span, severity=severity)


def _anchors_of(page: Page, view: TrackedVault, path: str) -> Anchors | None:
    """Return a page's anchors, or None if it cannot be read, which is not the link's fault."""
    try:
        return Anchors(page if path == page.path else view.page(path))
    except UnreadableError:
        return None
