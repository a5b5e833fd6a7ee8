"""Numbered references with their list, as papers have them and chatbots export them."""

import re
from collections.abc import Iterator

from vault_adapter.citations.locator import NOWHERE, Locator, locator_run, locators_in
from vault_adapter.citations.model import Citation, CitationBody, Reference
from vault_adapter.citations.reference_lists import Entry, numbering, places_in
from vault_adapter.citations.scan import Scan, Syntax
from vault_adapter.citations.target_syntax import links_in
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy

_NAMED_IN_SENTENCE = lazy(r"\b(?:in|by|from|of|per|to|see|refs?\.?|references?)\s\Z", re.I)
_LINK_DEFINITION = lazy(r"(?<=\]:)[ \t]*(?:<[^<>\n]+>|\S+)(?=\s+[\"'(])")


def _find(scan: Scan) -> Iterator[Citation]:
    page = scan.page
    anchors: dict[tuple[int, Entry, Locator], list[Span]] = {}
    for start, end, number, entry in numbering(page).markers:
        if entry:
            place = places_in(page.prose, start, end).get(number, NOWHERE)
            anchors.setdefault((number, entry, place), []).append((start, end))
    for (number, entry, place), spans in anchors.items():
        if reading := _read_entry(scan, entry):
            if place.names_a_place:
                reading = _at_place(reading, place, entry.body_start)
            in_text = all(_NAMED_IN_SENTENCE.search(page.prose, max(0, at - 12), at) for at, _ in spans)
            whole = (entry.start, entry.end)
            yield Citation(
                str(number), *whole, entry.body_start, reading, tuple(spans), "numbered", in_text, (whole,)
            )


def _at_place(reading: CitationBody, place: Locator, body_start: int) -> CitationBody:
    """Give an entry's sources the place that its marker names, as `[1, p. 2]` does."""

    def from_entry(at: Span | None) -> Span | None:
        return None if at is None else (at[0] - body_start, at[1] - body_start)

    place = place._replace(lines_at=from_entry(place.lines_at), pages_at=from_entry(place.pages_at))
    return reading._replace(references=tuple(one._replace(locator=place) for one in reading.references))


def _read_entry(scan: Scan, entry: Entry) -> CitationBody | None:
    """Read an entry as a footnote if it begins with its source. Otherwise only its links count."""
    text = scan.page.text
    untitled = _LINK_DEFINITION.search(text, max(entry.start, entry.body_start - 4), entry.end)
    end = untitled.end() if untitled else entry.end
    reading = scan.read(entry.body_start, end, inline=True)
    if not reading or not reading.references[0].target:
        return None
    first = reading.references[0]
    body = text[entry.body_start : end]
    links = links_in(body, scan.vault.style)
    # Beside a link, a name such as en.example.org is the title of the site.
    is_placed = (
        first.locator.lines
        or first.locator.pages
        or first.locator.times
        or body[first.at[1] :].lstrip().startswith("§")
    )
    if first.at[0] == 0 and (not links or links[0].start == 0 or is_placed):
        return reading._replace(tentative=False)
    if not links:
        # In a title, "Node.js" is a word.
        is_file = bool(first.target and re.search(r"/|\.(?:md|pdf|txt|epub|docx)$", first.target.value))
        return CitationBody("bare", reading.references, tentative=reading.tentative and not is_file)
    # A file in the vault is a better copy than the address beside it.
    best, *others = sorted(links, key=lambda link: link.target.kind == "url")
    for place in locators_in(body, best.end, locator_run(body, best.end)):
        best = best._replace(locator=best.locator.joined(place.locator))
    also = tuple(link.target for link in others[:8])
    return CitationBody(
        "bare", (Reference(best.target, (best.start, best.end), best.locator, best.end, also),)
    )


SYNTAX = Syntax(lambda page: numbering(page).markers, _find)
