"""Pass a claim that says just what a sentence of its source says, or just what its own quote says.

A part of a sentence is passed only if the rest can take nothing from it, since the rest may deny it, doubt it
or set a condition. Whatever is not certain is left to the judge.
"""

from collections.abc import Iterator, Sequence

from vault_adapter.formats.source import has_hole
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.citations.claims.cover import Cover, Nearby
from vault_audit.citations.claims.find import Claim
from vault_audit.citations.observation import Observation
from vault_audit.core.document.alignment import Leftover
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.document.stance import context_of, is_disowned
from vault_audit.core.text.polarity import negations_in
from vault_audit.core.text.terms import terms
from vault_audit.core.text.words import any_of, finder

_FEWEST_TERMS = 3
"""With fewer, the claim is a label or a fragment, whose meaning lies in what stands around it."""
_NEARLY_ALL = 0.7
_QUALIFIES = finder("hedges", "conditions", "disowning", "over", "under", "about")
_ADDS = lazy(rf"[\0*_`)\]]*[,;] *(?i:{any_of('adding')})")
_GLOSS = lazy(rf"\((?:[A-Z]{{2,}}s?|(?:an?|the|{any_of('examples')})[ ,][^()]*)\)")
"""An aside that only names or explains. Any other, such as "(in theory)", may limit the sentence."""
_CODE = lazy(r"`([^`]+)`")
_LABEL_ENDS = lazy(r"[\0*_`)\] ]*(?::|[—–]|- )")


def check_copy(cover: Cover, claim: Claim) -> Iterator[Observation]:
    sentence = claim.sentence
    for nearby, quoted in _candidates(cover, claim):
        document = Document.of_source(nearby.source)
        if not _says_the_same(cover, claim, nearby.sentence, quoted):
            continue
        if is_disowned(document, nearby.sentence) or is_disowned(cover.document, sentence):
            continue
        if _means_the_same(cover.document, sentence, document, nearby.sentence, is_quoted=bool(quoted)):
            note = "It says no more than its quote." if quoted else "The source has this sentence."
            yield Observation(
                "supported", note, source=nearby.source.path, passage=nearby.passage, support=1.0
            )
            return


def _candidates(cover: Cover, claim: Claim) -> Iterator[tuple[Nearby, Sequence[Span]]]:
    """Yield the sentences that the claim may be a copy of, each with the part of it that the claim quotes."""
    for number in claim.carried:
        for match in cover.quotes.get(number, ()):
            if match.is_verbatim and len(match.spans) == 1:
                for sentence in Document.of_source(match.source).within(match.spans[0])[:10]:
                    yield Nearby(match.source, sentence, 1), match.spans
    if len(claim.sentence.terms) >= _FEWEST_TERMS:
        for nearby in cover.nearest(claim):
            if nearby.share >= _NEARLY_ALL and nearby.sentence.whole:
                yield nearby, ()


def _says_the_same(cover: Cover, claim: Claim, passage: Sentence, quoted: Sequence[Span]) -> bool:
    if has_hole(passage.text):
        return False
    # Words are compared without their case, but `-f` is not `-F`.
    if any(code not in passage.text for code in _CODE.findall(claim.sentence.written)):
        return False
    if "row" in (claim.sentence.kind, passage.kind):
        return _is_the_same_row(claim.sentence, passage)
    alignment = cover.aligned(claim, passage)
    if alignment.shared < 2:
        return False
    return all(_weighs_nothing(claim.sentence, passage, one, quoted) for one in alignment.leftovers)


def _is_the_same_row(claim: Sentence, passage: Sentence) -> bool:
    """Each cell must be the source's, in a column of the same name."""
    theirs = {(cell.header.casefold(), cell.text.rstrip(".")) for cell in passage.cells}
    mine = [(cell.header.casefold(), cell.text.rstrip(".")) for cell in claim.cells if cell.text]
    has_its_name = bool(mine and passage.cells) and passage.cells[0].text.rstrip(".") in (
        text for _, text in mine
    )
    return has_its_name and theirs.issuperset(mine)


def _weighs_nothing(claim: Sentence, passage: Sentence, leftover: Leftover, quoted: Sequence[Span]) -> bool:
    if leftover.mine and leftover.theirs:
        return leftover.is_first and _names_the_subject(claim, passage, leftover)
    if leftover.mine:
        return leftover.is_first and _is_a_label(claim, passage, leftover)
    start, end = leftover.their_span
    words = passage.visible
    if _QUALIFIES.search(words, start, end) or negations_in(words[start:end], passage.text):
        return False
    if quoted and not any(
        first < passage.start + end and passage.start + start < last for first, last in quoted
    ):
        return True
    for aside in _GLOSS.finditer(words):
        if aside.start() < start and end < aside.end():
            return not terms(words[aside.start() : start] + words[end : aside.end()])
    before = len(words[:start].rstrip("\0*_`,; "))
    return leftover.is_last and bool(_ADDS.match(words, before))


def _is_a_label(claim: Sentence, passage: Sentence, leftover: Leftover) -> bool:
    """Tell whether the claim opens with a label, such as `**Cooling:**`, in the source's words."""
    label = claim.visible[: leftover.my_span[1]]
    known = passage.terms.union(*(one.terms for one in (passage.heading, passage.lead_in) if one))
    is_plain = not negations_in(label) and not any(word.is_figure for word in leftover.mine)
    return bool(_LABEL_ENDS.match(claim.visible, len(label))) and is_plain and known.issuperset(terms(label))


def _names_the_subject(claim: Sentence, passage: Sentence, leftover: Leftover) -> bool:
    """Tell whether the claim has, for the source's "it", the words that open the sentence before."""
    if [word.key for word in leftover.theirs] not in (["it"], ["they"], ["he"], ["she"]):
        return False
    before = passage.before
    while before and before.refers_back:
        before = before.before
    if before is None or any(word.is_figure for word in leftover.mine):
        return False
    subject, opening = [word.key for word in leftover.mine], before.words
    if [word.key for word in opening[: len(subject)]] != subject or len(opening) == len(subject):
        return False
    # In "The kiln door leaks. It is old." the subject goes on after "kiln".
    following = opening[len(subject)]
    verb = before.visible[following.start : following.end]
    return verb.endswith(("s", "ed")) or not terms(verb)


def _means_the_same(
    page: Document, claim: Sentence, source: Document, passage: Sentence, *, is_quoted: bool
) -> bool:
    """Tell whether the sentence has the same subject, and a like lead-in, on the page and in the source."""
    mine, theirs = context_of(page, claim), context_of(source, passage)
    if passage.refers_back and not claim.refers_back:
        theirs = passage.lead_in
    if is_quoted:
        return not (theirs and theirs.introduces) or _qualifiers(theirs) <= _qualifiers(mine)
    if not _has_a_like_heading(claim, source, passage, is_introduced=mine is not None):
        return False
    if mine is None or theirs is None:
        return mine is theirs
    return _keys(mine) == _keys(theirs)


def _qualifiers(sentence: Sentence | None) -> set[str]:
    if sentence is None:
        return set()
    return {*sentence.negations, *(word.lower() for word in _QUALIFIES.findall(sentence.text))}


def _keys(sentence: Sentence | None) -> list[str]:
    return [word.key for word in sentence.words] if sentence else []


def _has_a_like_heading(claim: Sentence, source: Document, passage: Sentence, *, is_introduced: bool) -> bool:
    """A heading may deny what stands below it, complete a fragment, or name another subject."""
    mine, theirs = _keys(claim.heading), _keys(passage.heading)
    if mine == theirs:
        return True
    is_fragment = claim.kind == "item" and not is_introduced and not passage.text.endswith((".", "。"))
    if is_fragment or _qualifiers(claim.heading) != _qualifiers(passage.heading):
        return False
    if passage.heading is None or set(mine) <= set(theirs):
        return True
    level = passage.heading.block.info
    return not any(one.block.info == level and _keys(one) == mine for one in source.headings)
