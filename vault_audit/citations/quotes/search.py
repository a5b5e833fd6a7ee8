"""Look for one quote: at the cited place, in the rest of its source, and in the other sources."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple, get_args

from vault_adapter.citations.locator import Locator
from vault_adapter.citations.model import Citation, Quote, Reference
from vault_adapter.errors import UnreadableError
from vault_adapter.files.read import MB
from vault_adapter.formats.registry import may_hold_text
from vault_adapter.formats.source import Source
from vault_adapter.formats.text import CODE
from vault_adapter.markdown.prose import blank
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.citations import places
from vault_audit.citations.cited import PageSources
from vault_audit.core.quotes.diff import Near, nearest_passage
from vault_audit.core.quotes.floats import is_parted_by_a_float
from vault_audit.core.quotes.holes import why_unsure
from vault_audit.core.quotes.matcher import Fault, Found, find_quote, has_words, rarest_words
from vault_audit.core.quotes.speakers import changes_speaker

Outcome = Literal["here", "misleading", "elsewhere", "near", "near-elsewhere", "unknown", "absent"]
"""`unknown` is a miss that proves nothing, such as one in a scan."""
_BEST_FIRST = get_args(Outcome)
LONGEST_QUOTE = 20_000
_OTHER_SOURCES_READ = 64 * MB
_SAME_PASSAGE = 0.8
_CODE_SIGNS = lazy(r"[-*/!%^&|]")


class QuoteMatch(NamedTuple):
    quote: Quote
    reference: Reference
    source: Source
    outcome: Outcome
    spans: tuple[Span, ...] = ()
    fault: Fault | None = None
    near: Near | None = None
    note: str = ""
    """Why the outcome is `unknown`."""
    at_a_hole: bool = False

    @property
    def locator(self) -> Locator:
        return self.reference.locator

    @property
    def is_verbatim(self) -> bool:
        return self.outcome in ("here", "elsewhere")


def match_quotes(
    cited: PageSources, citations: Mapping[int, Citation], literal: bool
) -> dict[int, list[QuoteMatch]]:
    """Look for the quotes of these citations, which are given and returned by their numbers."""
    numbers, matches = [], []
    for number, citation in citations.items():
        for quote in citation.reading.quotes:
            is_searched = len(quote.text) <= LONGEST_QUOTE and has_words(quote.text)
            if is_searched and (match := search_quote(quote, cited, literal)):
                numbers.append(number)
                matches.append(match)
    by_citation: dict[int, list[QuoteMatch]] = {}
    for number, match in zip(numbers, with_page_offsets(matches), strict=True):
        by_citation.setdefault(number, []).append(match)
    return by_citation


def search_quote(quote: Quote, cited: PageSources, literal: bool) -> QuoteMatch | None:
    """Return the best match in the sources that the quote names, or None if none of them can be read."""
    tries = [
        (reference, source)
        for reference in quote.references
        for source in places.best_suited(cited.lead(reference).sources, reference.locator)
    ]
    return search_sources(quote, tries, literal)


def search_sources(
    quote: Quote, tries: Sequence[tuple[Reference, Source]], literal: bool
) -> QuoteMatch | None:
    """Return the best match in these sources, each searched first where its reference points."""
    # A quote at the wrong lines of a text twin must not pass for standing somewhere in the PDF.
    placed = [(r, source) for r, source in tries if source.has_text and _within(source, r.locator)]
    matches: list[QuoteMatch] = []
    for reference, source in tries:
        match = _search_source(quote, reference, source, literal)
        excused = any(r is reference for r, _ in placed) and not _within(source, reference.locator)
        if match.outcome == "here" and not (excused and any(s.is_verbatim for s in matches)):
            return match
        if match.outcome != "here":
            matches.append(match)
    return min(matches, key=rank, default=None)


def with_page_offsets(matches: Sequence[QuoteMatch]) -> list[QuoteMatch]:
    """Accept printed page numbers: an offset holds if it fits most quotes of a PDF, on two pages or more."""
    shifts: dict[str, list[tuple[int, int]]] = {}
    for one in matches:
        page = one.source.page_at(one.spans[0][0]) if one.is_verbatim else None
        if page and one.locator.pages and one.locator.pages[0].isdecimal():
            shift = 0 if one.outcome == "here" else page.number - int(one.locator.pages[0])
            shifts.setdefault(one.source.path, []).append((shift, page.number))
    held = {}
    for path, seen in shifts.items():
        shift, quotes = Counter(shift for shift, _ in seen).most_common(1)[0]
        if quotes * 3 >= len(seen) * 2 and len({page for other, page in seen if other == shift}) > 1:
            held[path] = shift
    return [
        one._replace(outcome="here")
        if one.outcome == "elsewhere"
        and one.source.path in held
        and one.source.page_at(one.spans[0][0])
        in places.cited_pages(one.source, one.locator, held[one.source.path])
        else one
        for one in matches
    ]


def every_source(view: TrackedVault) -> Iterator[Source]:
    """Yield the vault's sources that can be read, up to a limit on their size in all."""
    budget = _OTHER_SOURCES_READ
    for path in view.source_paths():
        size = int(view.vault.files.signature(path).partition(":")[0] or 0)
        if not may_hold_text(path) or size > budget:
            continue
        budget -= size
        with suppress(UnreadableError):
            yield view.sources.read(path)


def in_another_source(quote: str, view: TrackedVault, searched: set[str]) -> tuple[Source, Found] | None:
    """Find another source that has the quote word for word. A few words would be found by chance."""
    words = rarest_words(quote)
    if len(words) < 3 or not view.may_search:
        return None
    for source in every_source(view):
        if source.path in searched:
            continue
        lower = source.text.lower()
        if (
            sum(word not in lower for word in words[:4]) <= 1
            and sum(word not in lower for word in words) <= 2
        ):
            found = find_quote(quote, source.text, loose=source.has_pages)
            if found and not found.misleads and not why_unsure(quote, source, found.spans, None):
                return source, found
    return None


def rank(match: QuoteMatch) -> tuple[int, float]:
    """Return a key that sorts the best match first."""
    return _BEST_FIRST.index(match.outcome), -match.near.share if match.near else 0


def _within(source: Source, locator: Locator) -> list[Span]:
    pages = places.cited_pages(source, locator)
    return places.cited_lines(source, locator) or [(page.start, page.end) for page in pages]


def _search_source(
    quote: Quote, reference: Reference, source: Source, literal: bool, rendered: bool = False
) -> QuoteMatch:
    def unsure(spans: Sequence[Span], near: Near | None = None) -> QuoteMatch | None:
        note = why_unsure(quote.text, source, spans, near)
        return QuoteMatch(quote, reference, source, "unknown", note=note, at_a_hole=True) if note else None

    def placed_as(outcome: Outcome, found: Found) -> QuoteMatch:
        if match := unsure(found.spans):
            return match
        fault = found.fault or _fault_in_this_source(quote, source, found, literal)
        return QuoteMatch(quote, reference, source, "misleading" if fault else outcome, found.spans, fault)

    def missed(match: QuoteMatch) -> QuoteMatch:
        if excused := unsure(match.spans, match.near):
            return excused
        note = _why_a_miss_proves_nothing(match)
        return QuoteMatch(quote, reference, source, "unknown", note=note) if note else match

    if not source.has_text:
        return missed(QuoteMatch(quote, reference, source, "absent"))
    locator, text, loose = reference.locator, source.text, source.has_pages
    within = _within(source, locator)
    placed = bool(locator.pages if loose else locator.lines and source.has_lines)
    section = places.cited_section(source, locator)
    first = within or places.cited_times(source, locator) or ([section] if section else [])
    if first and (found := find_quote(quote.text, text, first, loose=loose)):
        return placed_as("here", found)
    found = find_quote(quote.text, text, loose=loose)
    if not found and (loose or source.asides):
        found = find_quote(quote.text, _without_asides(source), loose=loose)
        if found and first and not loose and all(_overlaps(span, first) for span in found.spans):
            return placed_as("here", found)
    render = source.format.render
    if not (found or rendered) and render and (as_read := render(quote.text)) != quote.text:
        # The quote may have been copied from the file as it is written, with its commands or escapes.
        again = _search_source(quote._replace(text=as_read), reference, source, literal, rendered=True)
        if again.at_a_hole or (again.spans and not again.near):
            return again._replace(quote=quote)
    if found:
        # A quote that runs over a page break is rightly cited by either page.
        touches = loose and _overlaps((found.start, found.end), within)
        return placed_as("elsewhere" if placed and not (touches and len(found.spans) == 1) else "here", found)
    near = nearest_passage(quote.text, text, first) if first else None
    wider = nearest_passage(quote.text, text) if not near or near.share < 0.9 else None
    outcome: Outcome = "near"
    if wider and (not near or wider.share > near.share + 0.1):
        overlaps = _overlaps((wider.start, wider.end), within)
        near, outcome = wider, "near-elsewhere" if placed and not overlaps else "near"
    if near is None:
        return missed(QuoteMatch(quote, reference, source, "absent"))
    return missed(QuoteMatch(quote, reference, source, outcome, near.spans, near=near))


def _overlaps(span: Span, others: list[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def _why_a_miss_proves_nothing(match: QuoteMatch) -> str:
    source, near = match.source, match.near
    if not near and _is_scanned(source, match.locator):
        return f"{source.path} has no text there, so it may be a scan."
    if source.has_pages and is_parted_by_a_float(match.quote.text, source.text):
        return f"The quote's words are in {source.path}, but a figure or a table stands among them."
    # Every encoding reads ASCII alike.
    differing = [change.quoted + change.original for change in near.changes] if near else [match.quote.text]
    if source.guessed_encoding and not all(map(str.isascii, differing)):
        return (
            f"The quote was not found, but {source.path} is not UTF-8, and {source.guessed_encoding} "
            "is only a guess. Save it as UTF-8."
        )
    if source.partial and not (near and near.altered and near.share > _SAME_PASSAGE):
        return f"{source.path} holds only a part of the work, and the quote may be in the rest."
    return ""


def _fault_in_this_source(quote: Quote, source: Source, found: Found, literal: bool) -> Fault | None:
    """Apply the rules that hold only for captions, for code, or with `quotes = "literal"`."""
    whole = 0, len(quote.text)
    if (
        source.is_transcript
        and not re.search(r">>|(?:^|\s)[-–—]", quote.text)
        and changes_speaker(source.text, (found.start, found.end))
    ):
        return Fault("it joins the words of two speakers", whole, rewords=source.automatic)
    around = source.text[max(0, found.start - 40) : found.end + 40]
    if literal and " ".join(quote.text.replace('\\"', '"').split()) not in " ".join(around.split()):
        return Fault('it is not the same to the letter, as `quotes = "literal"` asks', whole)
    if quote.code and source.format is CODE and len(found.spans) == 1:
        inner = (
            re.sub(r"^\W+|\W+$", "", quote.text),
            re.sub(r"^\W+|\W+$", "", source.text[found.start : found.end]),
        )
        if "\n" not in inner[1] and _CODE_SIGNS.findall(inner[0]) != _CODE_SIGNS.findall(inner[1]):
            return Fault("its operators differ", whole)
    return None


def _is_scanned(source: Source, locator: Locator) -> bool:
    """Tell whether a quote may stand on a page that is only a picture."""
    if not (pages := places.cited_pages(source, locator)):
        # A cover or a plate is a picture too, and must not excuse every quote from the book.
        return source.is_mostly_unread or (source.has_pages and not source.has_text)
    blank_pages = not any(source.text[page.start : page.end].strip() for page in pages)
    return blank_pages or any(page.number in source.unread_pages for page in pages)


def _without_asides(source: Source) -> str:
    """Blank what may interrupt a sentence: notes, repeated speakers' names, running heads, page numbers."""
    edges: list[re.Match[str]] = []
    for page in source.pages:
        lines = list(re.compile(r"[^\n]*\S[^\n]*").finditer(source.text, page.start, page.end))
        edges += {line.span(): line for line in (*lines[:2], *lines[-2:])}.values()
    shapes = Counter(re.sub(r"\d+", "0", line[0]) for line in edges)
    often = min(3, max(2, len(source.pages)))
    heads = [line.span() for line in edges if shapes[re.sub(r"\d+", "0", line[0])] >= often]
    return blank(source.text, [*heads, *source.asides])
