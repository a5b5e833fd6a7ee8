"""Tell whether a quote meets a hole in its source, so that it can be neither passed nor accused."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

from vault_adapter.formats.source import HOLE, REFERENCE, Source
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.quotes.diff import Near
from vault_audit.core.quotes.matcher import find_quote
from vault_audit.core.text.markup import BRACKETED
from vault_audit.core.text.tokens import tokens_of

_HOLE = lazy(rf"{HOLE}(?:(?<!\[.)|(?!\]))")
"""One that is not a reference, which a quote may pass over."""
_BEFORE_A_FIGURE = lazy(rf"{HOLE}[^\S\n]?\Z")
_AFTER_A_FIGURE = lazy(rf"[^\S\n]?{HOLE}")
_CITES = lazy(r"\d")
"""However a reference is printed, it has a number or a year."""
_MATHS = lazy(r"\b[^\W\d_][_^][\w{(]|[√∑∫]|\\[a-z]")
_MOST_HOLES = 20_000
_LEAST_WORDS = 3
_REACH = 80
_OVER_A_HOLE = "The quote runs over something in {} that could not be read, such as an equation or a macro."


def why_unsure(quote: str, source: Source, spans: Sequence[Span], near: Near | None) -> str:
    """Say why a search proves nothing, if so. It found the quote at `spans`, `near` them, or not at all."""
    text = source.text
    if spans and not near:
        numbers_a_reference = re.search(BRACKETED, quote) and _has_reference(text, spans)
        return _OVER_A_HOLE.format(source.path) if numbers_a_reference or _is_over_a_hole(text, spans) else ""
    if source.unseen and find_quote(quote, source.unseen):
        return f"The quote stands only in text that {source.path} may not show, or that is not the author's."
    if near:
        is_unsure = _differs_where_unsure(source, near)
    else:
        is_unsure = HOLE in text and _may_fill_a_hole(quote, text)
    # Words that were copied as the file writes them may hold a command that cannot be rendered.
    render = source.format.render
    if is_unsure or (near and render and _HOLE.search(render(quote))):
        return _OVER_A_HOLE.format(source.path)
    return ""


def _is_over_a_hole(text: str, spans: Sequence[Span]) -> bool:
    """Tell whether words that were found hold a hole or touch one. Beside a figure, one may be its sign."""
    for start, end in spans:
        if _has_hole(text, max(start - 1, 0), end + 1):
            return True
        if text[start].isdecimal() and _BEFORE_A_FIGURE.search(text, max(start - 2, 0), start):
            return True
        if text[end - 1].isdecimal() and _AFTER_A_FIGURE.match(text, end):
            return True
    # An ellipsis that stands for nothing else may stand for a "not".
    gaps = (text[before[1] : after[0]] for before, after in pairwise(spans))
    return any(_HOLE.search(gap) and not re.search(r"\w", gap) for gap in gaps)


def _differs_where_unsure(source: Source, near: Near) -> bool:
    """Tell whether an inexact quote runs over a hole, or differs only where the reader guessed."""
    text = source.text
    if _is_over_a_hole(text, near.spans):
        return True
    # A PDF's text has an equation's signs in no sure order, and no trace of what was set lower.
    in_maths = [_MATHS.search(change.quoted + change.original) for change in near.changes]
    if source.has_pages and in_maths and all(in_maths):
        return True
    unsure = [
        text[start:end]
        for start, end in source.guesses
        if any(start <= last + 1 and first - 1 <= end for first, last in near.spans)
    ]
    has_reference = _has_reference(text, near.spans)
    for change in near.changes:
        original = change.original
        is_guess = original and any(guess.strip() in original or original in guess for guess in unsure)
        is_reference = has_reference and (HOLE in original or (not original and _CITES.search(change.quoted)))
        if not (is_guess or is_reference):
            return False
    return bool(near.changes) or has_reference


def _may_fill_a_hole(quote: str, text: str) -> bool:
    """Tell whether a quote that was not found has the words on the sides of a hole, and more between."""
    wanted = [token.key for token in tokens_of(quote)]
    letters = quote.lower()
    for hole in islice(re.finditer(HOLE, text), _MOST_HOLES):
        before = text[max(hole.start() - _REACH, 0) : hole.start()].rpartition(HOLE)[2]
        after = text[hole.end() : hole.end() + _REACH].partition(HOLE)[0]
        nearest = re.findall(r"\w+", before)[-1:] + re.findall(r"\w+", after)[:1]
        if not any(word[-2:].lower() in letters for word in nearest):
            continue
        ending = _longest_run([token.key for token in tokens_of(before)][::-1], wanted[::-1])
        beginning = _longest_run([token.key for token in tokens_of(after)], wanted)
        if ending + beginning >= _LEAST_WORDS:
            return True
    return False


def _has_reference(text: str, spans: Sequence[Span]) -> bool:
    return any(REFERENCE in text[max(start - 4, 0) : end + 4] for start, end in spans)


def _has_hole(text: str, start: int, end: int) -> bool:
    # The search reads one character more, to see the bracket that closes a reference.
    hole = _HOLE.search(text, start, end + 1)
    return hole is not None and hole.start() < end


def _longest_run(beside: list[str], wanted: list[str]) -> int:
    """Count the words, from the hole outward, that stand together in the quote up to its end or theirs."""
    for start in range(len(wanted)):
        size = min(len(beside), len(wanted) - start)
        if wanted[start : start + size] == beside[:size]:
            return size
    return 0
