"""Recognise a finding by the id that 0.1.0 or 0.2.0 gave it, in a baseline or dismissal of format 1.

That id is a hash of the code, the claim, a source, the passage that was shown, and the subject, and its line
records only the code. A search or a judge chose the passage, so each likely stretch of the sources is tried.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import combinations, product

from vault_adapter.errors import UnreadableError
from vault_adapter.formats.source import Source
from vault_adapter.markdown.plain_text import plain_text
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_adapter.sources.cache import Sources
from vault_audit.core.document.document import Document
from vault_audit.core.finding import Finding, short_hash
from vault_workflows.workspace.workspace import Workspace

_PIECE = lazy(r"""\S.*?(?:[.!?…][)\]"'”’»*_`]*(?=\s)|[,;](?=\s)|[。！？；，]|$)""", re.M)
"""Words up to a place where a passage may have ended."""
_ONCE_CALLED = {
    "quote-edited": ("quote-altered", "quote-not-found"),
    "quote-altered": ("quote-not-found",),
    "claim-overstated": ("claim-unsupported",),
    "name-not-in-source": ("claim-overstated", "claim-unsupported"),
}
"""The codes, as grave or graver, that the same fault may have had."""
_NUMBER = lazy(r"\d+(?:[.,]\d+)*[%kKMB]?")
_LONGEST_PASSAGE = 430
_AROUND = 600
_TABLE_RULES = lazy(r"\|(?: ?-{3,})?")
_PIECES_TRIED = 40
_PIECES_QUOTED = 4
_SOURCES_OF_THE_OLD_SEARCH = 9
_MOST_SEARCHED = 500_000


def among(ids: Mapping[str, Collection[str]], finding: Finding, path: str, ws: Workspace) -> str:
    """Return the id that this finding, on the page at `path`, had. `ids` has the known ones, by code."""
    codes = [code for code in (finding.code, *_ONCE_CALLED.get(finding.code, ())) if code in ids]
    if not codes:
        return ""
    names = list(product(codes, _claims(finding, path, ws), _subjects(finding)))
    for source, passage in _shown(finding, ws.sources):
        for code, claim, subject in names:
            old_id = short_hash(code, claim, source, passage, subject)
            if old_id in ids[code]:
                return old_id
    return ""


def _claims(finding: Finding, path: str, ws: Workspace) -> list[str]:
    claims = [finding.claim or finding.message]
    if not finding.span or not finding.code.startswith(("uncited-", "quote-")):
        return claims
    try:
        page = ws.vault.read_page(path)
    except UnreadableError:
        return claims
    block = page.block_at(finding.span[0])
    if block and finding.code == "uncited-claim":
        # The finding for a block's uncited claims may have named another of them.
        claims += [one.text for one in Document.of_page(page).within((block.start, block.end))]
    elif block and block.quoted:
        # A block quote took in the place or the speaker after it.
        claims.append(page.text[block.start : block.end].lstrip(" >*_").rstrip(" \r\n*_.,;:"))
    return claims


def _subjects(finding: Finding) -> list[str]:
    """A date, a range or an amount may have been named by another part of it."""
    if not finding.code.startswith("figure-"):
        return list({finding.subject, ""})
    written = [word for word in finding.claim.split() if finding.subject in word]
    parts = [part for word in (finding.subject, *written) for part in _NUMBER.findall(word)]
    return list(dict.fromkeys([finding.subject, *parts, *(part.rstrip("%kKMB") for part in parts)]))


def _shown(finding: Finding, sources: Sources) -> Iterator[tuple[str, str]]:
    """Yield each source and passage that the finding may have shown, the likeliest first."""
    paths = dict.fromkeys([finding.source, *finding.sources])
    for path in paths:
        yield path, finding.evidence
        yield path, ""
    # A quote that took in its place was matched with as many more words of the source.
    if finding.code.startswith("quote-") and finding.place and finding.place.spans:
        with suppress(UnreadableError):
            end = finding.place.spans[-1][1]
            after = sources.read(finding.source).text[end : end + 80]
            for word in re.finditer(r"\w+", after):
                yield finding.source, finding.evidence + after[: word.end()]
    searched = []
    if finding.sources:
        for path in paths:
            try:
                searched.append(_Search(sources.read(path), finding.claim))
            except UnreadableError:
                continue
    for rank in range(_PIECES_TRIED):
        for search in searched:
            yield from ((search.source.path, passage) for passage in search.around(rank))
    # The old search may have gone by one common word.
    for search in searched[:_SOURCES_OF_THE_OLD_SEARCH]:
        text = search.source.text
        yield from ((search.source.path, text[start:end]) for start, end in search.pieces)
    # A passage of a judge or a quote may begin at any word. So may one of a text that is now laid out anew.
    for search in searched[:_SOURCES_OF_THE_OLD_SEARCH]:
        if not (finding.code.startswith("figure-") and search.source.is_markdown):
            yield from ((search.source.path, passage) for passage in search.quoted())


class _Search:
    """A source cut into pieces, which are ranked by the rare words that they share with a claim."""

    def __init__(self, source: Source, claim: str) -> None:
        self.source = source
        self.pieces = [piece.span() for piece in _PIECE.finditer(source.text, 0, _MOST_SEARCHED)]
        wanted = _stems(claim)
        held = [wanted & _stems(source.text[start:end]) for start, end in self.pieces]
        holders = {stem: sum(stem in stems for stems in held) for stem in wanted}
        scores = [sum(holders[stem] ** -0.5 for stem in stems) for stems in held]
        self.best = sorted(range(len(held)), key=lambda number: -scores[number])
        self._tried: set[Span] = set()

    def around(self, rank: int) -> Iterator[str]:
        """Yield the runs of pieces that hold the piece of this rank, as written and as plain text."""
        for number in self.best[rank : rank + 1]:
            start, end = self.pieces[number]
            near = self.pieces[max(number - 20, 0) : number + 20]
            runs = {(first, last) for first, _ in near if first <= start for _, last in near if last >= end}
            for first, last in runs - self._tried:
                if last - first <= _LONGEST_PASSAGE or (first, last) == (start, end):
                    self._tried.add((first, last))
                    yield self.source.text[first:last]
                    yield plain_text(self.source.text[first:last])

    def quoted(self) -> Iterator[str]:
        """Yield each run of words near the best pieces."""
        for number in self.best[:_PIECES_QUOTED]:
            start, end = self.pieces[number]
            text = self.source.text[max(start - _AROUND, 0) : min(end, start + _AROUND) + _AROUND]
            without_bars = _TABLE_RULES.sub(" ", text)
            for words in {tuple(one.split()) for one in (text, plain_text(text), without_bars)}:
                for first, last in combinations(range(len(words) + 1), 2):
                    run = " ".join(words[first:last])
                    if len(run) <= _AROUND:
                        yield from {run, run.rstrip(".,;:")}


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[\u3040-\u9fff]|[^\W_]{2,}", text.lower())}
