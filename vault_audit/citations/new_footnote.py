"""A whole footnote for an uncited claim, from the sources that the page lists."""

import re
from collections.abc import Iterator

from vault_adapter.errors import UnreadableError
from vault_adapter.formats.source import Source
from vault_adapter.markdown.edits import Edit
from vault_adapter.markdown.page import Page
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.citations import places
from vault_audit.citations.checks.uncited import listed_sources
from vault_audit.citations.quotes.fixes import reference_to
from vault_audit.core.document.clashes import clash_with_source
from vault_audit.core.document.document import Document
from vault_audit.core.document.search import Hit
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.finding import Finding, Fix
from vault_audit.core.text.amounts import holds

_BACKS = 0.55
"""The share of a claim's terms, weighted by rarity, that a passage must hold to be offered."""
_OFFERED = 3


def footnotes_for(page: Page, finding: Finding, view: TrackedVault) -> Iterator[Fix]:
    """The likeliest first. The caller audits each before it is offered."""
    claim = Document.of_page(page).sentence_at(finding.span[0]) if finding.span else None
    if claim is None:
        return
    end = _end_of(claim)
    found = []
    for _, located in listed_sources(page, view):
        for path in located.paths:
            try:
                source = view.source(path)
            except UnreadableError:
                continue
            target = view.vault.link_to(located.via) if located.via and len(located.paths) == 1 else ""
            hits = Document.of_source(source).index.best(claim.terms, 2)
            found += [(hit, source, target) for hit in hits if _backs(hit, claim)]
    labels = [note.label for note in page.footnotes] + [marker.label for marker in page.markers]
    label = max((int(label) for label in labels if label.isdecimal() and len(label) < 6), default=0) + 1
    for hit, source, target in sorted(found, key=lambda entry: -entry[0].share)[:_OFFERED]:
        note = f"[^{label}]: {_body(hit.sentence, source, target)}"
        yield Fix(f"Cite {source.path}", (Edit(end, end, f"[^{label}]"), _definition(page, note)))


def _backs(hit: Hit, claim: Sentence) -> bool:
    passage = hit.sentence
    return (
        hit.share >= _BACKS
        and bool(claim.negations) == bool(passage.negations)
        and all(holds(passage.text, one) for one in claim.figures if not one.is_label and not one.is_spelled)
        and not clash_with_source(claim.text, passage.text)
    )


def _body(passage: Sentence, source: Source, target: str) -> str:
    spans = [passage.span]
    words = re.sub(r'["“”„«»]', "'", places.words_at(source, spans))
    return f'{reference_to(source, spans, target)} — "{words}"'


def _end_of(claim: Sentence) -> int:
    """Where the marker goes: after the sentence, or inside a row's last cell."""
    if claim.kind == "row":
        return claim.start + len(claim.written.rstrip("| \t"))
    # A block's id must stay last on its line.
    return claim.start + len(re.sub(r"\s+\^[\w-]+\Z", "", claim.written))


def _definition(page: Page, note: str) -> Edit:
    if defined := [footnote for footnote in page.footnotes if footnote.label]:
        end = len(page.text[: defined[-1].end].rstrip())
        return Edit(end, end, page.newline + note)
    end = len(page.text)
    gap = (
        "" if page.text.endswith(page.newline * 2) else page.newline * (1 if page.text.endswith("\n") else 2)
    )
    return Edit(end, end, gap + note + page.newline)
