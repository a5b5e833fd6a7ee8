"""Check how citations are written, apart from whether their sources back them."""

from collections.abc import Iterator, Sequence

from vault_adapter.citations.find import Citation
from vault_adapter.citations.reference_lists import numbering
from vault_adapter.markdown.page import Page
from vault_adapter.patterns import lazy
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.citations.cited import PageSources
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.observation import Observation
from vault_audit.citations.quotes import fixes as quote_fixes
from vault_audit.citations.quotes.search import QuoteMatch
from vault_audit.core.finding import Code, Example, Finding

FOOTNOTE_UNDEFINED = Code(
    "footnote-undefined",
    "warning",
    finds="A footnote marker with no definition, or a number that the list of references lacks.",
    matters="The claim looks cited, and is not.",
    remedy="Write the footnote, or remove the marker.",
    example=Example("It is old.[^1]"),
)
FOOTNOTE_DUPLICATE = Code(
    "footnote-duplicate",
    "warning",
    finds="A second definition of the same footnote label.",
    matters="Only one of them is shown, perhaps beside the wrong claim.",
    remedy="Give it a label of its own, or remove it.",
    example=Example("It is old.[^1]\n\n[^1]: A remark.\n\n[^1]: Another."),
)
FOOTNOTE_UNUSED = Code(
    "footnote-unused",
    "info",
    finds="A footnote that no sentence refers to.",
    matters="The claim that it was written for may have lost its marker.",
    remedy="Put the marker after its claim, or remove the footnote.",
    example=Example("It is old.\n\n[^1]: A remark."),
)
NO_LOCATOR = Code(
    "no-locator",
    "info",
    finds="A citation that names no section, page, time or other place in its source.",
    matters="A reader must search the whole source.",
    remedy="Add a locator, such as §Results, p.7 or [12:30].",
    example=Example('It is old.[^1]\n\n[^1]: raw/source.md — "The mill is old"', "The mill is old."),
)
NO_RANGE = Code(
    "no-range",
    "info",
    finds="A citation of a text file with no line range.",
    matters="The whole file stands in for the passage, so less can be checked.",
    remedy="Add the lines, such as L12-14. `citewatch fix --safe` does that for a quote.",
    example=Example('It is old.[^1]\n\n[^1]: raw/source.md §Age — "The mill is old"', "The mill is old."),
)
NO_QUOTE = Code(
    "no-quote",
    "info",
    finds="A citation with neither a quote nor a [synthesis] tag.",
    matters="Code can check a quote. Anything else needs a judge.",
    remedy="Quote the source, or tag the footnote [synthesis] and say what the passage shows.",
    example=Example("It is old.[^1]\n\n[^1]: raw/source.md L1", "The mill is old."),
)

_CHARACTER_CLASS = lazy(r"(?:a-z|A-Z|0-9|\W|_)++")
"""`[^0-9]` in prose is a pattern, and no footnote."""


def check_labels(cover: Cover) -> Iterator[Observation]:
    return map(Observation.of_form, _labels(cover.cited))


def check_form(cover: Cover, number: int) -> Iterator[Observation]:
    """Check a footnote for what the wiki convention asks of it."""
    citation = cover.citations[number]
    if cover.view.vault.layout == "convention" and citation.label and citation.syntax == "footnote":
        yield from map(Observation.of_form, _form(cover.cited, citation, cover.quotes.get(number, ())))


def _labels(cited: PageSources) -> Iterator[Finding]:
    page = cited.page
    used = {marker.label.casefold() for marker in page.markers}
    defined: dict[str, int] = {}
    for footnote in page.footnotes:
        if footnote.label:
            label, line = footnote.label.casefold(), page.line_of(footnote.start)
            body = _opening(page, footnote.body_start, footnote.body_end)
            span = footnote.start, footnote.start + len(footnote.label) + 3
            if label in defined:
                message = f"[^{footnote.label}] is defined already, at line {defined[label]}."
                yield FOOTNOTE_DUPLICATE.at(line, message, claim=body, span=span)
            elif label not in used:
                yield FOOTNOTE_UNUSED.at(
                    line, f"No sentence refers to [^{footnote.label}].", claim=body, span=span
                )
            defined.setdefault(label, line)
    for label, start, end in page.markers:
        if label.casefold() not in defined and not _CHARACTER_CLASS.fullmatch(label):
            line = defined[label.casefold()] = page.line_of(start)
            claim = _opening(page, *cited.sentence((start, end)))
            yield FOOTNOTE_UNDEFINED.at(
                line, f"[^{label}] has no definition.", claim=claim, span=(start, end)
            )


def check_numbers(page: Page, _: TrackedVault) -> Iterator[Finding]:
    """Report each number that the page's list of references lacks, at its first marker."""
    reported = set()
    for start, end, number, entry in numbering(page).markers:
        if not entry and number not in reported:
            reported.add(number)
            message = f"The list of references has no entry {number}."
            yield FOOTNOTE_UNDEFINED.at(page.line_of(start), message, claim=f"[{number}]", span=(start, end))


def _form(cited: PageSources, citation: Citation, sightings: Sequence[QuoteMatch]) -> Iterator[Finding]:
    page, reading = cited.page, citation.reading
    line, words = page.line_of(citation.start), _opening(page, citation.body_start, citation.end)
    span = citation.body_start, citation.end
    references = [*reading.references, *(r for quote in reading.quotes for r in quote.references)]
    if not any(reference.locator.names_a_place for reference in references):
        yield NO_LOCATOR.at(line, "The footnote names no place in its source.", claim=words, span=span)
    sources = [source for reference in references for source in cited.lead(reference).sources]
    by_line = sources and all(source.has_lines and not source.is_transcript for source in sources)
    if by_line and not any(reference.locator.lines or reference.locator.times for reference in references):
        whole = sightings and all(one.is_verbatim for one in sightings) and len(reading.references) == 1
        one_file = len({one.source for one in sightings}) == 1
        fixes = (
            quote_fixes.right_range(cited, citation, sightings[0], sightings) if whole and one_file else ()
        )
        yield NO_RANGE.at(line, "The footnote gives no line range.", claim=words, fixes=fixes, span=span)
    if reading.kind == "bare":
        yield NO_QUOTE.at(
            line, "The footnote has neither a quote nor a [synthesis] tag.", claim=words, span=span
        )


def _opening(page: Page, start: int, end: int) -> str:
    return page.plain((start, min(end, start + 600)))
