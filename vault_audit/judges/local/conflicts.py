"""Finds sentences that contradict each other: code proposes a pair, and the local model must agree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vault_adapter.markdown.page import Page
from vault_audit.core.document.clashes import Clash, Gist, clash_between, gist_of
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.text.language import is_english
from vault_audit.core.text.terms import terms
from vault_audit.judges.local.nli import LocalModel, TooLongError

_LONGEST = 600
_MOST_ALIKE = 40
"""More sentences than this with the same rare words are a template, filled in for different things."""
_AGREED = 0.5
_STANDS_ALONE = 6
"""With fewer terms than this, a sentence may lean on its heading for what it speaks of."""


class Said(NamedTuple):
    page: Page
    statement: Sentence
    gist: Gist


class Conflict(NamedTuple):
    left: Said
    right: Said
    clash: Clash


class Conflicts(NamedTuple):
    found: list[Conflict]
    sentences: int
    candidates: int
    unread: int
    """Sentences that are not in English."""


def find_conflicts(pages: Sequence[Page], model: LocalModel, *, only_with_first: bool = False) -> Conflicts:
    """Find contradictions. Raise UnavailableError if the model is missing, even when no pair needs it."""
    model.download.folder()
    statements = [
        (page, one)
        for page in pages
        for one in Document.of_page(page).statements
        if len(one.text) <= _LONGEST
    ]
    english = [(page, one) for page, one in statements if is_english(one.text)]
    said = [Said(page, one, gist_of(one)) for page, one in english if _asserts(one)]
    candidates = [
        Conflict(left, right, clash)
        for left, right in _pairs(said)
        if (not only_with_first or left.page is pages[0])
        and (clash := clash_between(left.gist, right.gist))
        and _same_circumstances(left, right, clash)
    ]
    found = [conflict for conflict in candidates if _agrees(model, conflict)]
    return Conflicts(found, len(said), len(candidates), len(statements) - len(english))


def _asserts(statement: Sentence) -> bool:
    text = statement.text
    return not statement.block.quoted and not text.endswith((":", "?")) and text.count(" ") > 1


def _pairs(said: Sequence[Said]) -> Iterator[tuple[Said, Said]]:
    """Yield the pairs in which one holds the other's two rarest words, or both name a thing's owner."""
    uses = Counter(word for one in said for word in one.gist.words)
    holders: dict[object, set[int]] = defaultdict(set)
    for number, one in enumerate(said):
        for key in (*one.gist.words, one.gist.owned):
            holders[key].add(number)
    seen = set()
    for number, one in enumerate(said):
        rarest = sorted(one.gist.words, key=lambda word: (uses[word], word))[:2]
        alike = holders[rarest[0]] & holders[rarest[1]] if len(rarest) == 2 else set()
        alike |= holders[one.gist.owned] if one.gist.owned else set()
        for other in sorted(alike) if len(alike) <= _MOST_ALIKE else ():
            pair = min(number, other), max(number, other)
            if other != number and pair not in seen:
                seen.add(pair)
                yield said[pair[0]], said[pair[1]]


def _same_circumstances(left: Said, right: Said, clash: Clash) -> bool:
    one, other = left.statement, right.statement
    same_page = left.page is right.page
    # The items of one list and the rows of one table are its different cases.
    if same_page and one.group == other.group and one.block.kind != "paragraph":
        return False
    for mine, theirs in ((one.header, other.header), (one.lead_in, other.lead_in)):
        if mine and theirs and mine.text.casefold() != theirs.text.casefold():
            return False
    fewest = min(len(left.gist.words), len(right.gist.words))
    is_row = "row" in (one.block.kind, other.block.kind)
    if clash.kind == "owner" or (fewest >= _STANDS_ALONE and not is_row):
        return True
    if is_row:
        return fewest >= _STANDS_ALONE or one.section == other.section
    # A fragment, or a label with its value, takes its subject from what stands around it.
    if not all(each.text.endswith(".") and ":" not in each.text for each in (one, other)):
        return False
    # Among so few words, one more makes another case.
    if left.gist.words != right.gist.words:
        return False
    # Two words with no figure are a remark on the sentence before.
    if fewest < 3 and not left.gist.amounts and one.before and other.before:
        return False
    if same_page and one.heading is other.heading:
        return True
    # "Free plan" and "Paid plan" are two cases of one thing.
    titles = [set(terms(each.section)) - left.gist.words for each in (one, other)]
    parallel = titles[0] & titles[1] and titles[0] != titles[1]
    return not (parallel or one.refers_back or other.refers_back)


def _agrees(model: LocalModel, conflict: Conflict) -> bool:
    one, other = conflict.left.statement.text, conflict.right.statement.text
    try:
        return any(model.entail([pair])[0].contradict >= _AGREED for pair in ((one, other), (other, one)))
    except TooLongError:
        return False
