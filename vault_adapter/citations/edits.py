"""Write citations in the syntax that a page already uses."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from vault_adapter.citations.footnote_grammar import read_footnote
from vault_adapter.citations.locator import write_ranges
from vault_adapter.citations.model import Citation, CitationBody, Reference
from vault_adapter.citations.reference_lists import numbering
from vault_adapter.markdown.edits import Edit, apply_edits
from vault_adapter.markdown.frontmatter import read_frontmatter
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy

_BREAKS_A_LINK = lazy(r"[\[\]|#^]")


class Place(Protocol):
    """Where some words stand in a source."""

    @property
    def label(self) -> str: ...
    @property
    def lines(self) -> Span | None: ...
    @property
    def page(self) -> int | None: ...


def pinned(page: Page, citation: Citation, reference: Reference, place: Place) -> Edit | None:
    """Add a place to a citation that has none.

    Return None if its syntax cannot hold the place, if it would then read as something else, or if several
    markers share it.
    """
    locator, text = reference.locator, page.text
    if locator.lines or locator.pages or locator.times or len(citation.anchors) > 1 or not place.label:
        return None
    (start, end), at = citation.on_page(reference.at), citation.body_start + reference.range_at
    if not reference.target or citation.syntax == "zotero":
        return None
    if citation.syntax == "numbered" and text[citation.start : citation.body_start].rstrip().endswith("]:"):
        return None  # More words would stop it from defining the link.
    label = re.sub(r"^p(p?)\.(?=\S)", r"p\1. ", place.label)
    if reference.target.kind == "citekey" and citation.syntax == "pandoc":
        return Edit(at, at, f" [{label}]" if citation.in_text else f", {label}")
    if citation.syntax == "link":
        return _pinned_link(page, citation, (start, end), place, label)
    spellings = [f" {place.label}", f" ({place.label})"]
    if citation.syntax == "inline-footnote" and place.lines and text[start:at] == reference.target.value:
        spellings.insert(0, f":{write_ranges([place.lines], '')}")
    for spelling in spellings:
        if _only_adds_a_place(page, citation, at, spelling):
            return Edit(at, at, spelling)
    return None


def _only_adds_a_place(page: Page, citation: Citation, at: int, added: str) -> bool:
    """Read the citation again with `added` in it. A place may join an address, or make a title a quote."""
    inline = citation.syntax in ("inline-footnote", "source-note")
    end = citation.end - 1 if inline else citation.end
    head, tail = page.text[citation.body_start : at], page.text[at:end]
    before = read_footnote(head + tail, None, inline)
    after = read_footnote(head + added + tail, None, inline)
    if before is None:
        return True  # It takes its source from elsewhere, as "Ibid." does.
    if after is None or _meaning(after) != _meaning(before):
        return False
    return any(
        old.locator != new.locator for old, new in zip(before.references, after.references, strict=True)
    )


def _meaning(reading: CitationBody) -> tuple[object, ...]:
    targets = [(reference.target, reference.also) for reference in reading.references]
    return reading.kind, targets, [quote.text for quote in reading.quotes]


def _pinned_link(page: Page, citation: Citation, at: Span, place: Place, label: str) -> Edit | None:
    written = page.text[at[0] : at[1]]
    name = re.search(r"\.pdf(?=\\?\||\]\]$|>?\)$)", written, re.I)
    if place.page and name:
        return Edit(at[0] + name.end(), at[0] + name.end(), f"#page={place.page}")
    is_enclosed = page.text[citation.start] in "(（"
    return Edit(at[1], at[1], f", {label}") if is_enclosed else None


def new_citation(
    page: Page,
    citations: Sequence[Citation],
    at: int,
    source_path: str,
    place: Place,
    usual: str = "footnote",
) -> tuple[Edit, ...]:
    """Cite a place in a source at offset `at`, the end of a sentence. The first edit is the marker.

    The syntax is the page's commonest, or `usual` on a page with no citation. A footnote stands in for a
    syntax that cannot name a file, such as Pandoc's.
    """
    counts = Counter(citation.syntax for citation in citations)
    syntax = counts.most_common(1)[0][0] if counts else usual
    path = f"`{source_path}`" if re.search(r"[\s()\[\],;]", source_path) else source_path
    named = f"{path} {place.label}".rstrip()
    stop = at - (page.text[at - 1 : at] in (".", "。"))
    if syntax == "inline-footnote" and not _BREAKS_A_LINK.search(source_path):
        ranged = f"{path}:{write_ranges([place.lines], '')}" if place.lines else named
        is_spaced = any(page.text[c.start - 1] == " " for c in citations[:1])
        gap = " " if is_spaced else ""
        return (Edit(at, at, f"{gap}^[{ranged}]"),)
    if syntax == "source-note" and not re.search(r"[()]", source_path):
        return (Edit(stop, stop, f" (source: {named})"),)
    if syntax == "link" and not _BREAKS_A_LINK.search(source_path):
        name = source_path.removesuffix(".md") if posixpath.dirname(source_path) else source_path
        inside = f"[[{name}#page={place.page}]]" if place.page else f"[[{name}]], {place.label}".rstrip(", ")
        return (Edit(stop, stop, f" ({inside})"),)
    if syntax == "numbered" and (edits := _new_entry(page, stop, named)):
        return edits
    labels = [note.label for note in page.footnotes] + [marker.label for marker in page.markers]
    number = max((int(label) for label in labels if label.isdecimal() and len(label) < 6), default=0) + 1
    return Edit(at, at, f"[^{number}]"), new_definition(page, f"[^{number}]: {named}")


def listed_source(page: Page, source_path: str) -> Edit | None:
    """Add a file to the list under `sources:`, written as the others are. None if there is no such list."""
    span, listed = page.frontmatter.entry_span("sources"), page.frontmatter.items("sources")
    if not span or not listed or page.frontmatter.error:
        return None
    name = source_path if "/" in listed[-1] else posixpath.basename(source_path)
    if listed[-1].startswith("[["):
        name = f"[[{name.removesuffix('.md')}]]"
    entry = page.text[span[0] : span[1]].rstrip()
    end, quoted = span[0] + len(entry), json.dumps(name, ensure_ascii=False)
    last_item = re.search(r"^[ \t]*- +(?=.*\Z)", entry, re.M)
    if last_item:
        edit = Edit(end, end, f"{page.newline}{last_item[0]}{quoted}")
    else:
        edit = Edit(end - 1, end - 1, f", {quoted}")
    after = read_frontmatter(apply_edits(page.text, [edit]))
    if after.error or after.items("sources") != [*listed, name]:
        return None
    return edit


def new_definition(page: Page, note: str) -> Edit:
    """Put a footnote's definition after the last one, or at the end of the page."""
    if defined := [footnote for footnote in page.footnotes if footnote.label]:
        end = len(page.text[: defined[-1].end].rstrip())
        return Edit(end, end, page.newline + note)
    text, newline = page.text, page.newline
    gap = "" if text.endswith(newline * 2) else newline * (1 if text.endswith("\n") else 2)
    return Edit(len(text), len(text), gap + note + newline)


def _new_entry(page: Page, at: int, named: str) -> tuple[Edit, ...]:
    """Add an entry to the next list, numbered and marked like the last one."""
    own = next((one for one in numbering(page).lists if one.start > at), None)
    if not own:
        return ()
    last, number = list(own.entries.values())[-1], str(max(own.entries) + 1)
    head = page.text[last.start : last.body_start]
    if head.rstrip().endswith("]:") or not re.search("[0-9]", head):
        return ()
    entry = page.newline + re.sub("[0-9]+", number, head) + named
    return Edit(at, at, f" [{number}]"), Edit(last.end, last.end, entry)
