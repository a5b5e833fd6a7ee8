"""Prove that a fix is safe, by parsing the page as the fix would leave it.

A check only proposes that its fix is safe. Three kinds of edit can be proved so: putting a frontmatter value
in quotes, escaping a punctuation mark, and correcting the lines or page that a citation gives.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress

import pyromark

from link_styles.style import LinkStyle
from vault_adapter.citations.find import Citation, citations_of
from vault_adapter.citations.scan import Surroundings
from vault_adapter.markdown.edits import Edit, apply_edits
from vault_adapter.markdown.frontmatter import read_frontmatter
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.parse import parse_page
from vault_audit.core.finding import Finding, Fix

_MOST_PARSED = 1_000_000
"""Characters for one page's proofs. A fix that is left over is not called safe."""
_TRIED_ALONE = 10
_WITHOUT_MATHS = (
    pyromark.Options.ENABLE_FOOTNOTES | pyromark.Options.ENABLE_WIKILINKS | pyromark.Options.ENABLE_TABLES
)
_LOCATOR = re.compile(r"(?:[\d\s,:#=.L~–—-]|pp?\b|page|lines?)*+", re.I)
_PLACE_IN_LINK = re.compile(r"(?<![^#])(?:L\d+(?:-L?\d+)?|page=\d+)$")
_LINES_OF_CODE = re.compile(r"[:#]L?\d[\dL, –-]*(?=`?$)")
_ADDRESS = re.compile(r"(?:://|www\.)\S++|\]\([^()\n]*+|^ *\[[^\[\]\n^]++\]:.*", re.M)
"""Where a renderer may take a backslash literally: a bare address, and a link's destination."""


def with_proved_fixes(page: Page, findings: Sequence[Finding], style: LinkStyle) -> list[Finding]:
    """Take `safe` from each fix for which it cannot be proved.

    The whole page is parsed once with all the fixes, and each fix by itself on only the blocks that it edits.
    """
    proposed = list(
        dict.fromkeys(fix.edits for finding in findings for fix in finding.fixes if fix.safe and fix.edits)
    )
    if not proposed:
        return list(findings)
    together = is_safe(page, list(dict.fromkeys(edit for edits in proposed for edit in edits)), style)
    proved, room = set(proposed) if together and len(proposed) == 1 else set(), _MOST_PARSED
    if len(proposed) > 1:
        for edits in proposed:
            part, moved = _excerpt(page, edits, style) if together else (page, edits)
            room -= len(part.text)
            if room < 0:
                break
            if is_safe(part, moved, style):
                proved.add(edits)
            elif part is not page:
                # The blocks may need the rest of the page, as a list of references needs its heading.
                room -= len(page.text)
                proved.update([edits] if is_safe(page, edits, style) else [])

    def checked(fix: Fix) -> Fix:
        return fix._replace(safe=False) if fix.safe and fix.edits not in proved else fix

    return [f._replace(fixes=tuple(map(checked, f.fixes))) if f.fixes else f for f in findings]


def safe_edits(
    page: Page, findings: Sequence[Finding], style: LinkStyle
) -> tuple[tuple[Edit, ...], list[str]]:
    """Combine the findings' safe fixes as far as they are safe together. Also return the codes they mend."""
    safe = [(finding.code, fix.edits) for finding in findings for fix in finding.fixes[:1] if fix.safe]
    chosen: dict[Edit, None] = {}
    taken: set[int] = set()
    codes = []
    for code, edits in safe:
        offsets = {at for edit in edits if edit not in chosen for at in range(edit.start, edit.end + 1)}
        if taken.isdisjoint(offsets):
            taken |= offsets
            chosen.update(dict.fromkeys(edits))
            codes.append(code)
    if not chosen or is_safe(page, list(chosen), style):
        return tuple(chosen), codes
    # A result that an older release stored has not been proved, so even one fix alone is tried first.
    alone = ((edits, [code]) for code, edits in safe[:_TRIED_ALONE] if is_safe(page, edits, style))
    return next(alone, ((), []))


def is_safe(page: Page, edits: Sequence[Edit], style: LinkStyle) -> bool:
    """Say whether the edits leave links, prose, quotes and frontmatter values as they were."""
    try:
        text = apply_edits(page.text, edits)
    except ValueError:
        return False
    quoting = [edit for edit in edits if edit.start < page.frontmatter.body_start]
    in_body = [edit for edit in edits if edit.start >= page.frontmatter.body_start]
    escapes = [edit for edit in in_body if edit.text == "\\" and edit.start == edit.end]
    locators = [edit for edit in in_body if edit.text != "\\" or edit.start != edit.end]
    vault = Surroundings(style, is_known=lambda target: target.kind == "code")
    after, citations = parse_page(page.path, text, page.encoding, style), citations_of(page, vault)
    return (
        (not quoting or _only_quotes_values(page, quoting))
        and (not escapes or _only_escapes(page, after, escapes))
        and _only_changes_locators(page, citations, locators)
        and _structure(page, citations) == _structure(after, citations_of(after, vault))
    )


def _only_quotes_values(page: Page, edits: list[Edit]) -> bool:
    """Each edit must replace the rest of a line with a YAML scalar that reads as that very text."""
    import yaml

    after = read_frontmatter(apply_edits(page.text, edits))
    if not page.frontmatter.error or not after.present or after.error:
        return False
    scalars = {}
    with suppress(yaml.YAMLError):
        events = yaml.parse(after.yaml, Loader=yaml.BaseLoader)
        scalars = {
            e.start_mark.index: e.value for e in events if isinstance(e, yaml.ScalarEvent) and e.start_mark
        }
    shift = -after.start
    for edit in sorted(edits):
        rest = page.text[edit.start : page.text.find("\n", edit.start)].rstrip()
        if not scalars.get(edit.start + shift) == page.text[edit.start : edit.end] == rest:
            return False
        shift += len(edit.text) - (edit.end - edit.start)
    return True


def _only_escapes(page: Page, after: Page, edits: list[Edit]) -> bool:
    """Rendered without maths, the page must be the same. Only a formula that opens with a price may go."""
    start = page.frontmatter.body_start
    bodies = page.text[start:], apply_edits(page.text, edits)[start:]
    before, now = ({each.text[span.start : span.end] for span in each.verbatim} for each in (page, after))
    return (
        len({pyromark.html(body, options=_WITHOUT_MATHS) for body in bodies}) == 1
        and _ADDRESS.findall(bodies[0]) == _ADDRESS.findall(bodies[1])
        and now <= before
        and all(re.match(r"\$\.?\d", gone) for gone in before - now)
    )


def _only_changes_locators(page: Page, citations: list[Citation], edits: list[Edit]) -> bool:
    starts = [citation.start for citation in citations]
    for edit in edits:
        index = bisect_right(starts, edit.start) - 1
        if index < 0 or edit.end > citations[index].end:
            return False
        if not (_LOCATOR.fullmatch(edit.text) and _LOCATOR.fullmatch(page.text, edit.start, edit.end)):
            return False
    return True


def _structure(page: Page, citations: list[Citation]) -> tuple[object, ...]:
    """Collect all that a safe fix must leave as it is."""

    def words(text: str) -> str:
        return text.replace("\\$", "$")

    return (
        [(block.kind, block.quoted, block.depth) for block in page.blocks],
        [heading.text for heading in page.headings],
        [
            (
                link.target,
                _PLACE_IN_LINK.sub("", link.fragment),
                _LINES_OF_CODE.sub("", words(link.text)),
                link.embed,
            )
            for link in page.links
        ],
        [marker.label for marker in page.markers],
        [footnote.label for footnote in page.footnotes],
        [
            _LINES_OF_CODE.sub("", page.text[span.start : span.end])
            for span in page.verbatim
            if span.kind in ("code", "comment")
        ],
        [
            (
                reading.kind,
                [(reference.target, reference.also) for reference in reading.references],
                [words(quote.text) for quote in reading.quotes],
                words(reading.description),
            )
            for reading in (citation.reading for citation in citations)
        ],
    )


def _excerpt(page: Page, edits: Sequence[Edit], style: LinkStyle) -> tuple[Page, Sequence[Edit]]:
    """Cut out the blocks that the edits touch, and move the edits to match."""
    first, last = (page.block_at(at) or page.block_at(at - 1) for at in (min(edits).start, max(edits).start))
    if first is None or last is None or max(edit.end for edit in edits) > last.end:
        return page, edits
    moved = [Edit(edit.start - first.start, edit.end - first.start, edit.text) for edit in edits]
    return parse_page(page.path, page.text[first.start : last.end], style=style), moved
