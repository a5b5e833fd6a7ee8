"""Look through the vault for another source that backs a disputed or uncited claim, and offer to cite it."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from vault_adapter.citations.edits import listed_source, new_citation
from vault_adapter.files.read import MB
from vault_adapter.formats.registry import may_hold_text
from vault_adapter.formats.source import Source
from vault_adapter.markdown.edits import Edit
from vault_adapter.vault.vault import Vault
from vault_audit.citations.claims.cover import Cover, Nearby
from vault_audit.citations.claims.find import Claim
from vault_audit.citations.observation import Observation
from vault_audit.citations.quotes.search import every_source
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.document.stance import is_disowned
from vault_audit.core.finding import Finding, Fix
from vault_audit.core.quotes.matcher import rarest_words
from vault_audit.core.text.amounts import backs
from vault_audit.core.text.terms import terms
from vault_audit.core.text.words import finder

_OF_A_DETAIL = ("figure-not-in-source", "name-not-in-source")
_OF_A_CLAIM = ("claim-unsupported", "claim-overstated", "uncited-claim")
MAY_BE_BACKED_ELSEWHERE = (*_OF_A_DETAIL, *_OF_A_CLAIM)
_AROUND_A_DETAIL, _OF_THE_WHOLE = 0.4, 0.8
"""The share of a claim's terms that a sentence must hold, to back one figure or name of it, or all of it."""
_FEWEST_TERMS = 2
_LONGEST = 500
_WINDOW = 300
_PLACES_TRIED = 20
_SOURCES_CUT = 3
_MOST_ON_A_PAGE = 50
_SMALL_FILES, _SMALL_BYTES = 500, 4 * MB
"""A vault with no more files, and no larger sources, is searched whole in every audit."""
_HEDGE = finder("hedges", "conditions", "partial")
_STRONG = finder("required", "universal")


class _Wanted(NamedTuple):
    claim: Claim
    finding: Finding
    anchors: list[str]
    """Words that a source which backs it must have one of."""
    stems: set[str]


def with_other_sources(
    cover: Cover, reported: Sequence[Observation], *, everywhere: bool = False
) -> list[Observation]:
    """Add to each finding the source that backs its claim, where one does, with a fix that cites it.

    In a large vault only the sources that the page cites are searched, unless `everywhere`.
    """
    wanted: dict[int, _Wanted] = {}
    for at, one in enumerate(reported):
        finding = one.finding
        if finding and one.claim is not None and finding.code in MAY_BE_BACKED_ELSEWHERE:
            is_answered = finding.code == "uncited-claim" and finding.fixes
            if not is_answered and len(wanted) < _MOST_ON_A_PAGE:
                wanted[at] = _wanted(cover.claims[one.claim], finding)
    offered = list(reported)
    if not wanted:
        return offered
    searched: Iterable[Source] = cover.every_source
    if everywhere or (cover.view.may_search and _is_small(cover.view.vault)):
        searched = every_source(cover.view)
    for at, paths in _likely_sources(cover, wanted, searched).items():
        sources = [cover.view.sources.read(path) for path in paths]
        backing = [nearby for source in sources for nearby in _backing(wanted[at], source)]
        best = max(backing, key=lambda nearby: nearby.share, default=None)
        if best and not _own_source_is_nearer(cover, wanted[at], best):
            offered[at] = offered[at]._replace(finding=_with_citation(cover, wanted[at], best))
    return offered


def _is_small(vault: Vault) -> bool:
    if len(vault.files) > _SMALL_FILES:
        return False
    texts = filter(may_hold_text, vault.source_paths())
    return sum(int(vault.files.signature(path).partition(":")[0] or 0) for path in texts) <= _SMALL_BYTES


def _wanted(claim: Claim, finding: Finding) -> _Wanted:
    words = claim.sentence.prose
    anchors = rarest_words(words)[:3]
    if finding.code in _OF_A_DETAIL and finding.subject:
        anchors = [finding.subject]
    stems = {word[:5] for word in re.findall(r"[^\W\d_]{4,}|[\u3040-\u9fff]{2}", words.lower())}
    return _Wanted(claim, finding, anchors, stems)


def _likely_sources(
    cover: Cover, wanted: dict[int, _Wanted], searched: Iterable[Source]
) -> dict[int, list[str]]:
    """Choose a few sources for each claim by plain search, since cutting all into sentences takes long."""
    scores: dict[int, list[tuple[int, str]]] = {at: [] for at in wanted}
    tried = {at: {source.path for source in cover.covering(one.claim).sources} for at, one in wanted.items()}
    for source in searched:
        for at, one in wanted.items():
            if source.path in tried[at] and one.finding.code != "uncited-claim":
                continue
            shared = max(_shared_stems(one, source.text), default=0)
            if shared >= max(2, len(one.stems) / 4):
                scores[at].append((shared, source.path))
    return {at: [path for _, path in heapq.nlargest(_SOURCES_CUT, some)] for at, some in scores.items()}


def _shared_stems(wanted: _Wanted, text: str) -> Iterator[int]:
    """For each place where the text has an anchor, count the claim's words around it."""
    for anchor in wanted.anchors:
        at = -1
        for _ in range(_PLACES_TRIED):
            at = text.find(anchor, at + 1)
            if at < 0:
                break
            around = text[max(at - _WINDOW, 0) : at + _WINDOW].lower()
            yield sum(stem in around for stem in wanted.stems)


def _backing(wanted: _Wanted, source: Source) -> Iterator[Nearby]:
    claim, document = wanted.claim.sentence, Document.of_source(source)
    detail = set(terms(wanted.finding.subject))
    for figure in claim.figures:
        if figure.written == wanted.finding.subject:
            detail.update(terms(claim.visible[figure.quantity[0] : figure.quantity[1]]))
    for sentence, share, rank in document.index.best(claim.terms, 5):
        # A detail is found in many places by chance, so the words around it have to agree.
        shared = (claim.terms - detail) & sentence.terms
        words = sum(not term[0].isdigit() for term in shared)
        if words < _FEWEST_TERMS or len(sentence.text) > _LONGEST or is_disowned(document, sentence):
            continue
        if wanted.finding.code in _OF_A_DETAIL:
            is_backed = max(share, rank) >= _AROUND_A_DETAIL and _has_the_detail(wanted, sentence)
        else:
            is_backed = (
                share >= _OF_THE_WHOLE and len(shared) > _FEWEST_TERMS and _says_as_much(claim, sentence)
            )
        if is_backed:
            yield Nearby(source, sentence, share)


def _has_the_detail(wanted: _Wanted, passage: Sentence) -> bool:
    claim, finding = wanted.claim.sentence, wanted.finding
    if passage.negations and not claim.negations:
        return False
    if not finding.code.startswith("figure-"):
        return finding.subject.casefold() in passage.text.casefold()
    figures = [one for one in claim.figures if one.written == finding.subject]
    return any(backs(theirs, mine) for mine in figures for theirs in passage.figures)


def _says_as_much(claim: Sentence, passage: Sentence) -> bool:
    if bool(claim.negations) != bool(passage.negations):
        return False
    if _HEDGE.search(passage.text) and not _HEDGE.search(claim.text):
        return False
    if _STRONG.search(claim.text) and not _STRONG.search(passage.text):
        return False
    stated = [one for one in claim.figures if not one.is_spelled]
    return all(any(backs(theirs, mine) for theirs in passage.figures) for mine in stated)


def _own_source_is_nearer(cover: Cover, wanted: _Wanted, other: Nearby) -> bool:
    """If the cited source has the sentence with another figure or name, the page has most likely erred."""
    nearest = cover.nearest(wanted.claim)
    return bool(wanted.finding.fixes and nearest and nearest[0].share > other.share)


def _with_citation(cover: Cover, wanted: _Wanted, backing: Nearby) -> Finding:
    finding, passage = wanted.finding, backing.passage
    where = f"{passage.source} {passage.place.label}"
    fixes = []
    marker = _marker(cover, wanted, backing)
    if marker:
        fixes.append(Fix(f"Cite {where}", marker))
    if cover.declared and not wanted.claim.citations and finding.code != "uncited-claim":
        edit = listed_source(cover.page, passage.source)
        if edit:
            # A page that cites only in its frontmatter goes on doing so.
            fixes.insert(
                len(fixes) if cover.citations else 0, Fix(f"Add {passage.source} to sources", (edit,))
            )
    message = f"{finding.message} {where} has: “{passage.text}”"
    return finding._replace(message=message, fixes=tuple(fixes) or finding.fixes)


def _marker(cover: Cover, wanted: _Wanted, backing: Nearby) -> tuple[Edit, ...]:
    """Cite the passage, in a place where the new marker takes no sentence away from its own sources."""
    claim = wanted.claim
    sentence = claim.sentence
    at = sentence.stop
    if sentence.kind == "row":
        at = sentence.start + len(cover.page.text[sentence.start : at].rstrip("| \t"))
    if not claim.anchors and wanted.finding.code != "uncited-claim":
        anchors = [
            one for number in claim.citations if number >= 0 for one in cover.citations[number].anchors
        ]
        later = [end for _, end in anchors if sentence.end < end <= sentence.block.end]
        if later:
            at = min(later)
        elif sentence.before:
            return ()
    usual = "inline-footnote" if cover.view.vault.layout == "other" else "footnote"
    place = backing.passage.place
    return new_citation(cover.page, cover.citations, at, backing.source.path, place, usual)
