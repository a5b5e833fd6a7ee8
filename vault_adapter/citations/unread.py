"""Find text that looks like a citation but was not read as one, so that its page is not called clean."""

import re
from collections.abc import Iterator, Sequence

from vault_adapter.citations.citekeys import KEY, linked_key
from vault_adapter.citations.model import Citation
from vault_adapter.citations.quote_marks import quotations
from vault_adapter.citations.reference_lists import numbering
from vault_adapter.citations.syntaxes.footnotes import anchors_by_label, ibid_in
from vault_adapter.citations.titles import is_reference, names_a_work
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.prose import blank
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy

_NAME = r"(?:(?:van|von|de|der) ){0,2}[A-ZÀ-ÞА-Я][a-zß-žа-я'’][\w'’-]{0,40}+"
_YEAR = r"(?:1[6-9]|20)\d\d[a-z]?"
_PAGE = r"(?:(?:, ?pp?\. ?|: ?|, )\d[\d–-]*)"
_OTHERS = rf"(?: et al\.?|(?:, {_NAME})*,? (?:&|and) {_NAME})"
_NOT_AN_AUTHOR = (
    r"(?!(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|January|February|March|April|May|June|July|August"
    r"|September|October|November|December|Spring|Summer|Autumn|Fall|Winter|Since|Updated|Early|Late)\b)"
)
_WORK = rf"{_NAME}{_OTHERS}?,? {_YEAR}{_PAGE}?"
_AUTHOR_YEAR = lazy(rf"[(\[](?:(?:see|cf\.|e\.g\.,?)(?: also)? )?{_NOT_AN_AUTHOR}{_WORK}(?:; {_WORK})*[)\]]")
_CENTURIES = (lazy(r" 20\d\d"), lazy(r" 1[6-9]\d\d"))
_SURELY_A_WORK = lazy(rf"et al|&|;|{_YEAR}{_PAGE}")
_ENDS_SENTENCE = lazy(r"[.;](?!\w)")
_FORMS = (
    # Each has a word that is looked for first, which is far quicker than the pattern.
    ("et al", rf"{_NAME} et al\.?,? \({_YEAR}{_PAGE}?\)"),
    ("cite", r"\\[a-z]{0,5}cite[a-z]{0,6}\*?(?:\[[^\]\n]{0,60}\]){0,2}\{[^{}\n]{1,300}\}"),
    (
        "cite",
        r"\ue200?(?:file)?cite(?:\ue202?turn\d+[a-z]+\d+)+\ue201?|:contentReference\[oaicite:\d+\](?:\{index=\d+\})?",
    ),
    ("cite", r"\\?\[cite: ?\d[\d, -]*\\?\]|\{\{cite [^{}]{1,500}\}\}"),
    ("†", r"[【\[][\d:]{1,20}†[^】\]\n]{0,200}[】\]]"),
    ("web:", r"\[web:\d+\]"),
    (
        "@",
        rf"\[(?:see |cf\. )?-?@(?=[^\]\[\s]{{0,60}}\d{{2}}|{KEY}[,;] ?(?:pp?\.|@)){KEY}[^\[\]\n]{{0,300}}\]",
    ),
    ("ource:", r"[(\[][Ss]ource: [^()\[\]\n]{2,200}[)\]]"),
    ("bid", r"\([Ii]bid\b[^()\n]{0,40}\)"),
    (
        "[1]",
        r"(?:(?<=[a-z]{2}[.,])|(?<=[a-z]{2}\. ))(?:\[[1-9]\d?\])+|(?<=[a-z]{4})(?:\[[1-9]\d?\]){2,}(?=\.)"
        r"|(?<=\w )(?:\[[1-9]\d?\])+(?=\.(?!\w))",
    ),
)
_PATTERNS = [(word, lazy(pattern)) for word, pattern in _FORMS]
_WORDS = {word for word, _ in _FORMS}
_SHORT_FORM = lazy(rf"^\[?@{KEY}(?:\]|, pp?\.)|@[^\W\d]{{1,40}}\d{{4}}|\b(?i:op\. ?cit\b|supra note)")
_URL_AFTER_SENTENCE = lazy(r"\((?<=\w \()https?://[^\s()/]+/\w[^\s()]*\)(?=\.(?!\w))")


def unread_citations(page: Page, citations: Sequence[Citation]) -> list[Span]:
    """Return the look-alikes in the page's prose, in text order. An ordinary note has none."""
    found = sorted({*_unread_notes(page, citations), *_by_pattern(page)})
    if not found:
        return []
    read = [span for citation in citations for span in (*citation.anchors, *citation.extent)]
    read += [note.span for note in page.footnotes if note.label]
    lists, markers = numbering(page)
    # A number that its list lacks has a finding of its own.
    read += [marker[:2] for marker in markers if not marker.entry] + [(one.start, one.end) for one in lists]
    free = blank("x" * len(page.text), read)
    unread: list[Span] = []
    for start, end in found:
        if " " not in free[start:end] and not (unread and start < unread[-1][1]):
            unread.append((start, end))
    return unread


def _unread_notes(page: Page, citations: Sequence[Citation]) -> Iterator[Span]:
    """Find the markers of footnotes and numbered entries that name a work but lead to no text."""
    read = {citation.start for citation in citations}
    notes = [note for note in page.footnotes if note.start not in read]
    anchors = anchors_by_label(page) if notes else {}
    for note in notes:
        label, start, end, body_start, body_end = note
        body = page.text[body_start : min(body_end, body_start + 1000)]
        quotes_a_work = quotations(body) and names_a_work(body)
        if is_reference(body) or quotes_a_work or ibid_in(page, note) or _SHORT_FORM.search(body):
            yield from anchors.get(label.casefold(), ()) if label else [(start, end)]
    markers = numbering(page).markers
    yield from (marker[:2] for marker in markers if marker.entry and marker.entry.start not in read)


def _by_pattern(page: Page) -> Iterator[Span]:
    prose = page.prose
    present = {word for word in _WORDS if word in prose}
    if present:
        for word, pattern in _PATTERNS:
            if word in present:
                yield from (match.span() for match in pattern.finditer(page.masked))
    yield from (match.span() for match in _URL_AFTER_SENTENCE.finditer(prose))
    if "@" in present:
        yield from (link.span for link in page.links if re.search(r"\D\d{4}", linked_key(link.target)))
    works = list(_AUTHOR_YEAR.finditer(page.masked)) if any(year.search(prose) for year in _CENTURIES) else []
    for work in works:
        # "(Berlin 2019)" is a place. One name and a year cite only with a comma, at the end of a sentence.
        ends = (
            _ENDS_SENTENCE.match(prose, work.end()) or prose[max(0, work.start() - 2) : work.start()] == ". "
        )
        if _SURELY_A_WORK.search(work[0]) or (ends and ("," in work[0] or len(works) > 2)):
            yield work.span()
