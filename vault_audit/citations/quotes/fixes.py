"""Make the edits that mend a quote's footnote."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePosixPath

from vault_adapter.citations.find import Citation
from vault_adapter.citations.locator import write_ranges, write_time
from vault_adapter.formats.source import HOLE, REFERENCE, Source
from vault_adapter.formats.text import CODE
from vault_adapter.markdown.edits import Edit
from vault_adapter.markdown.plain_text import plain_text
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.citations import places
from vault_audit.citations.cited import PageSources
from vault_audit.citations.quotes.captions import is_automatic
from vault_audit.citations.quotes.search import QuoteMatch
from vault_audit.core.finding import Fix
from vault_audit.core.text.markup import BRACKETED

_NEAR_LINES = 10
_WRITTEN_OUT = ("footnote", "inline-footnote", "source-note")
"""The syntaxes that have room for a range or a [synthesis] tag."""
_CLAUSE = 120
_MOST_ADDED = 100
_IN_CLAUSE = r"(?:[^.!?;。！？；।|\n]|\.(?=\d)|\n(?=[^\WA-Z\d]))"
_CLAUSE_BEFORE = lazy(rf"(?:(?<!\S)|(?<=[。！？；])){_IN_CLAUSE}*\Z")
_CLAUSE_AFTER = lazy(rf"{_IN_CLAUSE}*(?!\w)")
_TIME = lazy(r"\b\d{1,2}(?::\d\d){1,2}\b")


def right_range(
    cited: PageSources, citation: Citation, one: QuoteMatch, matches: Sequence[QuoteMatch]
) -> tuple[Fix, ...]:
    """Correct or add the range. One range may serve several quotes, and must then hold them all."""
    sharing = [other for other in matches if other.source is one.source and _shares_range(one, other)]
    lines = [span for other in sharing for span in places.lines_of(other.source, other.spans)]
    if any(not other.spans for other in sharing):
        lines += [span for span in one.locator.lines if span[1] <= one.source.line_count]
    if not lines or (not one.locator.lines_at and (one.locator.lines or citation.syntax not in _WRITTEN_OUT)):
        return ()
    edit = _range_edit(cited, citation, one, lines)
    title = f"{'Cite' if one.locator.lines else 'Add'} {edit.text.strip()}"
    # Parts that lie far apart may have been stitched together, and a range for each would only hide that.
    own = places.lines_of(one.source, one.spans)
    stitched = one.outcome != "here" and any(b[0] - a[1] > _NEAR_LINES for a, b in pairwise(own))
    return (Fix(title, (edit,), safe=one.is_verbatim and not stitched),)


def right_page(citation: Citation, one: QuoteMatch) -> tuple[Fix, ...]:
    page, at = one.source.page_at(one.spans[0][0]), one.locator.pages_at
    if not page or not at:
        return ()
    printed = page.label or str(page.number - places.printed_offset(one.source))
    name = str(page.number) if one.locator.physical else printed
    return (Fix(f"Cite page {name}", (_edit(citation, at, name),)),)


def right_time(cited: PageSources, citation: Citation, one: QuoteMatch) -> tuple[Fix, ...]:
    """Correct the time of a footnote that has just one quote and one time."""
    written = list(
        _TIME.finditer(cited.page.text, citation.body_start, citation.body_start + one.quote.at[0])
    )
    seconds = one.source.time_at(one.spans[0][0])
    if seconds is None or len(written) != 1 or len(citation.reading.quotes) != 1:
        return ()
    return (Fix(f"Cite [{write_time(seconds)}]", (Edit(*written[0].span(), write_time(seconds)),)),)


def real_words(
    cited: PageSources, citation: Citation, one: QuoteMatch, matches: Sequence[QuoteMatch]
) -> tuple[Fix, ...]:
    """Put in the source's words. Those of automatic captions may be misheard, and are never offered."""
    if is_automatic(one.source):
        return ()
    spans = [uncut(one)] if one.fault else sorted(one.spans)
    words = _without_readers_marks(places.words_at(one.source, spans), one)
    # Much more than the quote has is most often a page's head or footnote, or the rest of a loose match.
    longest = 3 * len(one.quote.text) + 300 if one.fault else len(one.quote.text) + _MOST_ADDED
    if not words or len(words) > longest or HOLE in words:
        return ()
    # Where words have no spaces, a match may begin within one.
    if unicodedata.category(words[0]).startswith("M"):
        return ()
    if not one.quote.code and one.quote.marked_at != one.quote.at:
        words = re.sub(r'["“”„«»]', "'", words)
    edits = [_edit(citation, one.quote.at, words)]
    if one.locator.lines and one.source.has_lines:
        moved = one._replace(spans=tuple(spans))
        allowed = places.cited_lines(one.source, one.locator)
        if not all(any(a <= start and end <= b for a, b in allowed) for start, end in spans):
            fixes = right_range(cited, citation, moved, [moved if s is one else s for s in matches])
            edits += [edit for fix in fixes for edit in fix.edits]
    in_claim = _same_quote_in_claim(cited, citation, one, words)
    in_claim = in_claim or _same_figures_in_claim(cited, citation, one)
    fixes = (Fix("Put in the source's words", tuple(edits)),)
    if in_claim:
        return (Fix("Put in the source's words, and correct the sentence", (*edits, *in_claim)), *fixes)
    return fixes


def _without_readers_marks(words: str, one: QuoteMatch) -> str:
    """Leave out what laying a source out has added to its words: references, note marks and cells' bars."""
    if one.source.format.hash_headings or one.source.format is CODE:
        return words
    words = re.sub(rf" ?{re.escape(REFERENCE)}", "", words)
    if not re.search(BRACKETED, one.quote.text):
        words = re.sub(rf" ?{BRACKETED}", "", words)
    if "|" not in one.quote.text:
        words = re.sub(r"(?: +\|)+ +", ", ", words)
    return words


def as_synthesis(citation: Citation, one: QuoteMatch) -> tuple[Fix, ...]:
    at = one.reference.range_at
    if len(citation.reading.quotes) > 1 or at > one.quote.marked_at[0] or not _is_in_footnote(citation, one):
        return ()
    edits = (_edit(citation, (at, at), " [synthesis]"), _edit(citation, one.quote.marked_at, one.quote.text))
    return (Fix("Tag it [synthesis], without quotation marks", edits),)


def other_source(
    citation: Citation, one: QuoteMatch, source: Source, spans: Sequence[Span]
) -> tuple[Fix, ...]:
    start, end = one.reference.at[0], one.reference.range_at
    if (
        len(citation.reading.quotes) > 1
        or len(citation.reading.references) > 1
        or (end > one.quote.marked_at[0] and _is_in_footnote(citation, one))
        or citation.syntax not in _WRITTEN_OUT
    ):
        return ()
    written = reference_to(source, spans)
    if one.locator.section and "§" not in written:
        head, _, place = written.rpartition(" ")
        written = f"{head} §{_section_name(PurePosixPath(source.path).stem)} {place}"
    return (Fix(f"Cite {source.path}", (_edit(citation, (start, end), written),)),)


def reference_to(source: Source, spans: Sequence[Span], target: str = "") -> str:
    """Write a footnote's head: the target, a locator and a range."""
    target = target or (f"`{source.path}`" if re.search(r"[\s()\[\]]", source.path) else source.path)
    section = source.section_at(spans[0][0]) if source.has_lines and not source.is_transcript else None
    name = _section_name(section.title) if section else ""
    return " ".join(filter(None, (target, name and f"§{name}", places.place_of(source, spans))))


def uncut(one: QuoteMatch) -> Span:
    """Return the source's words from the quote's first to its last, and the rest of a clause that it cuts."""
    text, start, end = one.source.text, one.spans[0][0], one.spans[-1][1]
    side = one.fault.side if one.fault else 0
    if side < 0 and (before := _CLAUSE_BEFORE.search(text[max(0, start - _CLAUSE) : start])):
        start -= len(before[0].lstrip())
    if side > 0 and (after := _CLAUSE_AFTER.match(text, end, end + _CLAUSE)):
        end += len(after[0].rstrip())
    return start, end


def _is_in_footnote(citation: Citation, one: QuoteMatch) -> bool:
    return (
        citation.syntax in _WRITTEN_OUT and citation.start <= citation.on_page(one.quote.at)[0] < citation.end
    )


def _section_name(title: str) -> str:
    return " ".join(re.findall(r"[^\W_]+(?:[.'’][^\W_]+)*", plain_text(title))[:8])


def _shares_range(one: QuoteMatch, other: QuoteMatch) -> bool:
    return (one.locator.lines_at, one.reference.at) == (other.locator.lines_at, other.reference.at)


def _range_edit(cited: PageSources, citation: Citation, one: QuoteMatch, lines: list[Span]) -> Edit:
    at, text = one.locator.lines_at, cited.page.text
    whole = [(min(span[0] for span in lines), max(span[1] for span in lines))]
    if at is None:
        return _edit(citation, (one.reference.range_at,) * 2, f" {write_ranges(lines)}")
    start = citation.body_start + at[0]
    if text[start - 1] in ":#":
        return _edit(citation, at, write_ranges(whole, "L" if text[start] == "L" else ""))
    return _edit(citation, at, write_ranges(lines))


def _same_quote_in_claim(cited: PageSources, citation: Citation, one: QuoteMatch, words: str) -> list[Edit]:
    """Correct the quote where a sentence repeats it from its footnote."""
    repeated = re.compile(r"\s+".join(map(re.escape, one.quote.text.rstrip(".").split())), re.I)
    own = citation.on_page(one.quote.at)[0]
    edits = {}
    for anchor in citation.anchors:
        start, end = cited.sentence(anchor)
        for found in repeated.finditer(cited.page.text, start, end):
            if found.start() != own:
                # The sentence may need a capital where the source has none, or the other way round.
                first = found[0][0] if found[0][0].casefold() == words[0].casefold() else words[0]
                edits[found.start()] = Edit(*found.span(), first + words[1:])
    return list(edits.values())


def _same_figures_in_claim(cited: PageSources, citation: Citation, one: QuoteMatch) -> list[Edit]:
    """Correct the sentence too, which usually repeats its quote's wrong figure."""
    edits = {}
    changes = one.near.altered if one.near else ()
    for change in changes:
        if all(re.fullmatch(r"[-−$€£]*\d[\d., ]*%?", words) for words in (change.quoted, change.original)):
            alone = re.compile(rf"(?<![\w.,^]){re.escape(change.quoted)}(?![.,]?\d)")
            for anchor in citation.anchors:
                start, end = cited.sentence(anchor)
                found = list(alone.finditer(cited.page.prose, start, min(end, anchor[0])))
                first, last = citation.on_page(one.quote.at)
                if len(found) == 1 and not first <= found[0].start() < last:
                    edits[found[0].start()] = Edit(*found[0].span(), change.original)
    return list(edits.values())


def _edit(citation: Citation, at: Span, text: str) -> Edit:
    return Edit(*citation.on_page(at), text)
