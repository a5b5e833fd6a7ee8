"""Search all of a vault's sources for a claim, and write a citation for each passage that is found."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Set
from typing import Any
from unicodedata import normalize

from vault_adapter.errors import CitewatchError, UnreadableError
from vault_adapter.formats.source import Source
from vault_audit.citations import places
from vault_audit.citations.quotes.fixes import reference_to
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.text.terms import terms
from vault_workflows.audit.pipeline import audit_footnote
from vault_workflows.workspace.workspace import Workspace

_LONGEST_CLAIM = 4000
_SOURCES_SEARCHED = 40
_LEAST_SHARE = 0.25


def find_evidence(ws: Workspace, claim: str, limit: int) -> list[dict[str, Any]]:
    if len(claim) > _LONGEST_CLAIM or not (wanted := set(terms(claim))):
        raise CitewatchError(
            "That is not a claim.", f"Give a sentence of up to {_LONGEST_CLAIM:,} characters."
        )
    held = dict(_terms_held(ws, wanted))
    counts = Counter(term for some in held.values() for term in some)
    weight = {term: math.log(1 + len(held) / (counts[term] or 1)) for term in wanted}

    def share(some: Set[str]) -> float:
        return sum(weight[term] for term in some & wanted) / sum(weight.values())

    found = []
    for path in sorted(held, key=lambda path: -share(held[path]))[:_SOURCES_SEARCHED]:
        source = ws.sources.read(path)
        for hit in Document.of_source(source).index.best(wanted, limit + 3):
            if hit.sentence.kind != "heading":
                found.append((share(hit.sentence.terms), source, hit.sentence))
    found.sort(key=lambda entry: (-entry[0], len(entry[2].text)))
    return [_cited(ws, claim, *entry) for entry in found[:limit] if entry[0] >= _LEAST_SHARE]


def _terms_held(ws: Workspace, wanted: set[str]) -> Iterator[tuple[str, set[str]]]:
    """Yield each readable source with the terms that it seems to hold. This only picks where to look."""
    for path in ws.vault.source_paths():
        try:
            text = ws.sources.read(path).text.lower()
        except UnreadableError:
            continue
        # A stem is the start of its word, unless accents were dropped from it.
        plain = text if text.isascii() else re.sub("[\u0300-\u036f]", "", normalize("NFD", text)) + text
        yield path, {term for term in wanted if term in plain}


def _cited(ws: Workspace, claim: str, score: float, source: Source, sentence: Sentence) -> dict[str, Any]:
    spans = [sentence.span]
    words = places.words_at(source, spans)
    quote = re.sub(r'["“”„«»]', "'", words)
    citation = f'{reference_to(source, spans)} — "{quote}"'
    try:
        audited = audit_footnote(ws, citation, claim, judged=False)
        faults = [one["message"] for one in audited["findings"] if one["severity"] != "info"]
        problem = (
            audited["note"] or "The quote could not be checked." if audited["verdict"] != "supported" else ""
        )
    except CitewatchError as error:
        faults, problem = [], error.cause
    problem = problem or next(iter(faults), "")
    return {
        "source": source.path,
        "place": places.place_of(source, spans),
        "text": words,
        "score": round(score, 2),
        "citation": None if problem else citation,
        "problem": problem or None,
    }
