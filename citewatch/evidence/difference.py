"""Mark where a page's words differ from its source's, or agree with them."""

from collections.abc import Iterable
from difflib import SequenceMatcher

import regex

from citewatch.evidence.message import Pieces
from vault_adapter.markdown.edits import Edit
from vault_adapter.markdown.ranges import Span
from vault_audit.core.text.letters import UNSPACED
from vault_audit.core.text.terms import terms, words_of

Words = tuple[tuple[str, bool], ...]
"""A text in pieces, each with whether it is marked."""

# Scripts that are written without spaces are compared character by character.
_TOKEN = regex.compile(
    rf"[{UNSPACED}]|\d+(?:[.,:]\d+)*%?|[^\W{UNSPACED}]+(?:['’][^\W{UNSPACED}]+)*|[<>≤≥±−%$€£]"
)
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]")
_BESIDE_AN_EDIT = 40
_ALIKE = 0.5
"""The share of a quote's words that a passage must have for their differences to be worth marking."""


def unmarked(text: str) -> Words:
    return _pieces(text, ())


def compare_quote(quote: str, passage: str) -> tuple[Words, Words]:
    """Mark each word that was changed, added or dropped. The passage may run on past the quote."""
    changes, share = _changes(quote, passage)
    if share < _ALIKE:
        return unmarked(quote), unmarked(passage)
    return _pieces(quote, (ours for ours, _ in changes)), _pieces(passage, (theirs for _, theirs in changes))


def matching(passage: str, claim: str) -> Words:
    """Mark the words of a passage that the claim has too, in whatever form."""
    claim_terms, claim_words = set(terms(claim)), set(words_of(claim))
    marked: list[Span] = []
    for token in _TOKEN.finditer(passage):
        start, end = token.span()
        # Where no spaces are written, a term is a pair of characters.
        if _IS_UNSPACED.match(token[0]):
            end = min(end + 1, len(passage))
        if claim_terms.isdisjoint(terms(passage[start:end])):
            continue
        if marked:
            between = passage[marked[-1][1] : start]
            if "\n" not in between and claim_words.issuperset(words_of(between)):
                start = marked.pop()[0]
        marked.append((start, end))
    return _pieces(passage, marked)


def compare_claim(claim: str, passage: str, at_fault: str, mended: str = "") -> tuple[Words, Words]:
    """Mark the words `at_fault` in a claim, and in the passage `mended` or the figure in their place."""
    found = _find(at_fault, claim)
    if not found or len(at_fault) > 0.8 * len(claim):
        return unmarked(claim), unmarked(passage)
    if theirs := _find(mended, passage):
        return _pieces(claim, [found.span()]), _pieces(passage, [theirs.span()])
    changes, share = _changes(claim, passage)
    own = set(_TOKEN.findall(claim))
    opposite = [
        token.span()
        for ours, theirs in changes
        if ours[0] < found.end() and found.start() < ours[1]
        for token in _TOKEN.finditer(passage, *theirs)
        if token[0][0].isdigit() and token[0] not in own
    ]
    is_clear = len(opposite) == 1 and share > 0 and regex.search(r"\d", at_fault)
    return _pieces(claim, [found.span()]), _pieces(passage, opposite if is_clear else ())


def preview(text: str, edit: Edit) -> Pieces:
    """Show the words that an edit changes, with a few of the others on their line."""
    line_start = text.rfind("\n", 0, edit.start) + 1
    line_end = text.find("\n", edit.end)
    old, new = (regex.findall(r"\w+|\W", words) for words in (text[edit.start : edit.end], edit.text))
    same_start = _same_at_start(old, new)
    same_end = _same_at_start(old[same_start:][::-1], new[same_start:][::-1])
    before = text[line_start : edit.start] + "".join(old[:same_start])
    after = "".join(old[len(old) - same_end :]) + text[edit.end : line_end if line_end >= 0 else None]
    if len(before) > _BESIDE_AN_EDIT:
        before = "…" + before[-_BESIDE_AN_EDIT:].split(" ", 1)[-1]
    if len(after) > _BESIDE_AN_EDIT:
        after = after[:_BESIDE_AN_EDIT].rsplit(" ", 1)[0] + "…"
    pieces = [
        (before, "span"),
        ("".join(old[same_start : len(old) - same_end]), "del"),
        ("".join(new[same_start : len(new) - same_end]), "ins"),
        (after, "span"),
    ]
    return [(piece, element) for piece, element in pieces if piece]


def _find(words: str, text: str) -> "regex.Match[str] | None":
    """Find words where they are no part of a longer word or figure. Korean joins its particles to both."""
    letter = rf"[^\W{UNSPACED}\p{{Hangul}}]"
    return regex.search(rf"(?<!{letter}|\d[.,]){regex.escape(words)}(?!{letter})", text) if words else None


def _same_at_start(ours: list[str], theirs: list[str]) -> int:
    same = 0
    while same < min(len(ours), len(theirs)) and ours[same] == theirs[same]:
        same += 1
    return same


def _changes(ours: str, theirs: str) -> tuple[list[tuple[Span, Span]], float]:
    """Pair the stretches that differ, and give the share of our words that are in theirs."""
    left, right = list(_TOKEN.finditer(ours)), list(_TOKEN.finditer(theirs))
    a, b = ([token[0].casefold().replace("’", "'") for token in side] for side in (left, right))
    matcher, changes = SequenceMatcher(None, a, b, autojunk=False), []
    for kind, i, i_end, j, j_end in matcher.get_opcodes():
        if kind == "equal":
            continue
        # At either end, only as many of their words as we changed belong to the difference.
        if i == 0:
            j = max(j, j_end - i_end)
        elif i_end == len(left):
            j_end = min(j_end, j + i_end - i)
        changes.append((_extent(left[i:i_end]), _extent(right[j:j_end])))
    return changes, sum(block.size for block in matcher.get_matching_blocks()) / max(len(left), 1)


def _extent(tokens: "list[regex.Match[str]]") -> Span:
    return (tokens[0].start(), tokens[-1].end()) if tokens else (0, 0)


def _pieces(text: str, marked: Iterable[Span]) -> Words:
    pieces, done = [], 0
    for start, end in marked:
        if start < end:
            pieces += [(text[done:start], False), (text[start:end], True)]
            done = end
    return tuple(piece for piece in [*pieces, (text[done:], False)] if piece[0])
