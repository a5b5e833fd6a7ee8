"""Find the passage that an inexact quote was made from, and list the differences."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.quotes.parts import Part, parts_of
from vault_audit.core.quotes.spelling import UNITS, Words, differences
from vault_audit.core.quotes.token_index import TokenIndex, comparable
from vault_audit.core.quotes.windows import SearchText, search_text
from vault_audit.core.text.languages import clauses, vocabulary_of
from vault_audit.core.text.markup import without_markup
from vault_audit.core.text.numbers import readings
from vault_audit.core.text.polarity import NEGATIONS, are_opposed
from vault_audit.core.text.tokens import CURRENCIES, Token, tokens_of

_RECOGNISABLE = 0.55
"""The share of a quote's letters that must stand in the passage."""
_FRAGMENT = 0.4
_SHORT_CHANGE = 3
_BAND = 8
_CANDIDATES = 3
_MOST_TOKENS = 600
_COMPARISONS = frozenset("<>≤≥=≠±+×÷-") | {"=="}
_UNSEEN = lazy(r"\[(?=[^\[\]]*\0)|[\0\u00ad]")
"""What hidden markup leaves behind."""
_BROKEN_WORD = lazy(r"(?<=[^\W\d])[-‐\u00ad]\n\s*(?=[^\W\d])")
_HELPERS = frozenset(["do", "does", "did", "is", "are", "was", "were", "a", "any", "can", "will"])

Block = tuple[int, int, int]


class Change(NamedTuple):
    quoted: str
    original: str
    alters: bool
    """A figure, sign, comparison or negation differs."""
    at: Span
    """Where it is in the quote. For words that were dropped, it is their two neighbours."""


class Near(NamedTuple):
    spans: tuple[Span, ...]
    """The passage of each part of the quote that has one, in the quote's order."""
    changes: tuple[Change, ...]
    diff: str
    """The quote, with `[-the source's words-]` and `{+its own+}`."""
    share: float

    @property
    def start(self) -> int:
        return min(span[0] for span in self.spans)

    @property
    def end(self) -> int:
        return max(span[1] for span in self.spans)

    @property
    def altered(self) -> list[Change]:
        return [change for change in self.changes if change.alters]


class _Alignment(NamedTuple):
    """One part of a quote, set against one window of the text."""

    credit: float
    steps: list[tuple[list[Token], list[Token]]]
    text: TokenIndex
    window: Span
    resume: int
    """The offset from which the next part is looked for."""


def nearest_passage(quote: str, text: str, within: Sequence[Span] | None = None) -> Near | None:
    """Return the passage most like the quote, or None where nothing in the text is recognisably the quote."""
    within = within or [(0, len(text))]
    searched, offset = search_text(text, within)
    allowed = min(start for start, _ in within) - offset, max(end for _, end in within) - offset
    spans: list[Span] = []
    changes: list[Change] = []
    diffs, matched, total = [], 0.0, 0
    last: _Alignment | None = None
    for part in parts_of(quote).parts[:40]:
        wanted = tokens_of(part.text)
        weight = _weight(wanted)
        total += weight
        windows = dict.fromkeys([*([last.window] if last else []), *searched.likely_windows(wanted)])
        tries = [
            _set_against(wanted, searched, window, allowed, last.resume if last else 0) for window in windows
        ]
        best = max(filter(None, tries), key=lambda alignment: alignment.credit, default=None)
        if not best or best.credit < _FRAGMENT * weight:
            changes.append(Change(_words(part.text, wanted), "", False, part.span_of(wanted)))
            diffs.append(f"{{+{changes[-1].quoted}+}}")
            continue
        matched, last = matched + best.credit, best
        passage, shift = [token for _, theirs in best.steps for token in theirs], offset + best.window[0]
        spans.append((shift + passage[0].start, shift + passage[-1].end))
        own, diff = _changes(part, best, best.credit > _RECOGNISABLE * weight)
        changes += own
        diffs.append(diff)
    if not spans or matched < _RECOGNISABLE * total:
        return None
    return Near(tuple(spans), tuple(changes), " … ".join(diffs), matched / total)


def _set_against(
    wanted: list[Token], searched: SearchText, window: Span, allowed: Span, resume: int
) -> _Alignment | None:
    index = searched.index(window)
    bounds = index.between(allowed[0] - window[0], allowed[1] - window[0])
    after = max(index.between(resume - window[0], 0)[0], bounds[0])
    if not (blocks := _align(wanted[:_MOST_TOKENS], index, bounds, after)):
        return None
    steps = list(_steps(wanted, index.tokens, blocks, bounds))
    credit = sum(_credit(mine, theirs, index, bounds) for mine, theirs in steps)
    return _Alignment(credit, steps, index, window, window[0] + index.tokens[blocks[-1][1]].start)


def _changes(part: Part, alignment: _Alignment, recognised: bool) -> tuple[list[Change], str]:
    """List how one part differs from its passage, and write it with the differences marked."""
    steps, index, visible = alignment.steps, alignment.text, without_markup(part.text)
    wanted, passage = ([token for step in steps for token in step[side]] for side in (0, 1))
    vocabulary = vocabulary_of(clauses(index.text[max(passage[0].start - 80, 0) : passage[-1].end + 80]))
    # A Japanese or Korean negation is part of a word, and may end just past the passage.
    inside, tail = vocabulary.pattern("inside"), index.visible[passage[-1].end : passage[-1].end + 2]
    inflected = len(inside.findall(visible)) != len(inside.findall(_words(index.visible, passage) + tail))
    changes, pieces = [], []
    for number, (mine, theirs) in enumerate(steps):
        quoted, original = _words(visible, mine), _words(index.visible, theirs)
        if list(map(comparable, mine)) == list(map(comparable, theirs)):
            done, marked = mine[0].start, ""
            for (start, end), there, alters in differences(
                Words(visible, mine), Words(index.visible, theirs)
            ):
                own, other = (
                    " ".join(words.split()) for words in (part.text[start:end], index.text[slice(*there)])
                )
                changes.append(Change(own, other, alters, (part.shift + start, part.shift + end)))
                marked, done = f"{marked}{part.text[done:start]}[-{other}-]{{+{own}+}}", end
            pieces.append(
                " ".join((marked + part.text[done : mine[-1].end]).split()) if marked else _abridged(quoted)
            )
            continue
        if _BROKEN_WORD.sub("", _written(index.visible, theirs)).split() == quoted.split():
            pieces.append(quoted)
            continue
        before = steps[number - 1][0][-1:] if number else []
        after = steps[number + 1][0][:1] if number + 1 < len(steps) else []
        # The same words may be read as two figures, where a neighbour joins one of them.
        differs = quoted.casefold() != original.casefold()
        alters = _alters(mine, theirs, before, wanted, passage, vocabulary.negation_keys)
        if inflected and max(len(mine), len(theirs)) <= 2 * _SHORT_CHANGE:
            ending = "" if after else tail
            alters |= bool(inside.search(quoted)) != bool(inside.search(original + ending))
        alters &= differs and recognised
        changes.append(Change(quoted, original, alters, part.span_of(mine or before + after)))
        pieces.append((f"[-{_abridged(original)}-]" if theirs else "") + (f"{{+{quoted}+}}" if mine else ""))
    return changes, " ".join(pieces)


def _align(wanted: list[Token], index: TokenIndex, bounds: Span, after: int) -> list[Block]:
    """Find the runs of tokens that the two share, in order, around the place where most of them gather."""
    votes: dict[int, float] = defaultdict(float)
    for at, token in enumerate(wanted):
        places = index.positions.get(token.key, ())
        if len(places) < 300:
            worth = len(token.key) / math.log(3 + len(places))
            for band in {(place - at) // _BAND for place in places if bounds[0] <= place < bounds[1]}:
                votes[band] += worth
                votes[band - 1] += worth * 0.9
    best: tuple[tuple[int, bool, int], list[Block]] = ((0, False, 0), [])
    bands = sorted(votes, key=lambda band: (-round(votes[band], 3), abs(band * _BAND - after)))
    reach = len(wanted) + 40
    for band in bands[:_CANDIDATES]:
        blocks = _blocks(wanted, index, bounds, band * _BAND - reach, band * _BAND + len(wanted) + reach)
        if blocks:
            # Again in a tight window, since a common word at either end may have matched far away.
            (head, first, _), (tail, last, _) = blocks[0], blocks[-1]
            blocks = _blocks(wanted, index, bounds, first - head - 3, last + len(wanted) - tail + 3) or blocks
            weight = sum(_weight(wanted[at : at + size]) for at, _, size in blocks)
            best = max(best, ((weight, first >= after, -abs(first - after)), blocks))
    return best[1]


def _blocks(wanted: list[Token], index: TokenIndex, bounds: Span, first: int, stop: int) -> list[Block]:
    first, stop = max(first, bounds[0]), max(min(stop, bounds[1]), 0)
    matcher = SequenceMatcher(None, _keys(wanted), _keys(index.tokens[first:stop]), autojunk=False)
    blocks = [(at, first + place, size) for at, place, size in matcher.get_matching_blocks() if size]
    # A word or two beyond a long jump is chance.
    groups = [blocks[:1]] if blocks else []
    for before, block in pairwise(blocks):
        if (block[1] - before[1]) - (block[0] - before[0]) > 5:
            groups.append([])
        groups[-1].append(block)
    kept = [group for group in groups if sum(size for _, _, size in group) > 2]
    if not kept and groups:
        kept = [max(groups, key=lambda group: sum(_weight(wanted[at : at + n]) for at, _, n in group))]
    return [block for group in kept for block in group]


def _steps(
    wanted: list[Token], tokens: list[Token], blocks: list[Block], bounds: Span
) -> Iterator[tuple[list[Token], list[Token]]]:
    """Pair the quote with the passage, in runs that are by turns the same and different."""
    head, first, _ = blocks[0]
    before = tokens[max(first - 2 * head, bounds[0]) : first]
    done, place = 0, first - _tokens_for(wanted[:head][::-1], before[::-1])
    for at, first, size in blocks:
        if at > done or first > place:
            yield wanted[done:at], tokens[place:first]
        yield wanted[at : at + size], tokens[first : first + size]
        done, place = at + size, first + size
    if done < len(wanted):
        after = tokens[place : min(place + 2 * (len(wanted) - done), bounds[1])]
        yield wanted[done:], after[: _tokens_for(wanted[done:], after)]


def _tokens_for(mine: list[Token], theirs: list[Token]) -> int:
    """Count the tokens that stand for one end of a quote, outwards. A line's end may have broken a word."""
    count = 0
    for token in mine:
        halves = _keys(theirs[count : count + 2])
        count += 2 if token.key in ("".join(halves), "".join(reversed(halves))) else 1
    return min(count, len(theirs))


def _credit(mine: list[Token], theirs: list[Token], index: TokenIndex, bounds: Span) -> float:
    """Weigh how much of `mine` is the source's: as it stands, with other endings, or moved from elsewhere."""
    keys = _keys(mine)
    if keys == _keys(theirs):
        return _weight(mine)
    if len(mine) > 2 and any(
        bounds[0] <= at < bounds[1] and _keys(index.tokens[at : at + len(keys) - 1]) == keys[1:]
        for at in index.positions.get(keys[1], ())[:300]
    ):
        return _weight(mine)
    from rapidfuzz.fuzz import ratio

    likeness = ratio("".join(keys), "".join(_keys(theirs))) / 100
    if len(mine) == len(theirs) == 1 and mine[0].is_figure and theirs[0].is_figure:
        likeness = 0.7
    return _weight(mine) * likeness if likeness >= 0.7 else 0


def _alters(
    mine: list[Token],
    theirs: list[Token],
    before: list[Token],
    quote: list[Token],
    passage: list[Token],
    local: frozenset[str],
) -> bool:
    short = max(len(mine), len(theirs)) <= _SHORT_CHANGE
    figures = [token for token in mine if token.is_figure]
    others = [token for token in theirs if token.is_figure]
    swapped = len(mine) == len(theirs) == len(figures) == len(others)
    known = {
        value for token in (others if swapped else passage) if token.is_figure for value in _values(token)
    }
    new = [token for token in figures if known.isdisjoint(_values(token))]
    if new and (others or (short and any(token.kind == "digits" for token in new))):
        return True
    currencies = [{token.key[-1] for token in side} & set(CURRENCIES) for side in (figures, others)]
    if swapped and all(currencies) and currencies[0] != currencies[1]:
        return True
    if not short:
        return False
    quoted, original = _keys(mine), _keys(theirs)
    if "".join(quoted) == "".join(original):
        return False
    negations = NEGATIONS - {"no"} | local
    rest = [[key for key in keys if key not in negations | _HELPERS] for keys in (quoted, original)]
    denials = [
        sum(key in negations for key in keys) for keys in (quoted, original, _keys(quote), _keys(passage))
    ]
    # A word that is put before a quote is paired with whatever the source has there.
    is_alone = len(rest[0]) == len(rest[1]) <= 1 or (denials[0] and not (before or rest[0]))
    if bool(denials[0]) != bool(denials[1]) and denials[2] != denials[3] and is_alone:
        # A speaker's "no, no" loses nothing by being quoted once.
        return not (before and before[0].key in negations)
    signs = [[key for key in keys if key in _COMPARISONS] for keys in (quoted, original)]
    if signs[0] != signs[1] and (all(signs) or not any(set(keys) - _COMPARISONS for keys in rest)):
        return True
    if before and (before[0].is_figure or before[0].key == "°") and quoted and original:
        units = quoted[0].rstrip("s"), original[0].rstrip("s")
        if units[0][:1] + units[0][-1:] != units[1][:1] + units[1][-1:] and _other_unit(
            quoted[0], original[0]
        ):
            return True
    return any(are_opposed(one, other) for one in quoted for other in original)


def _other_unit(one: str, other: str) -> bool:
    """Tell whether both are units, and neither spells the other, as `km` does `kilometres`."""
    short, long = sorted((one, other), key=len)
    spelled_out = len(long) > 3 and short[0] == long[0] and re.search(".*".join(map(re.escape, short)), long)
    same = spelled_out or sorted(one) == sorted(other)
    return bool(UNITS.fullmatch(one) and UNITS.fullmatch(other) and not same)


def _values(token: Token) -> set[str]:
    """List what a figure may mean. An ordinal's ending or an implied currency does not make it another."""
    sign, number, unit = re.split(r"([\d.]+)", token.key, maxsplit=1)
    units = {unit.replace("th", "")} | ({""} if unit in CURRENCIES else set())
    return {sign + value + each for value in readings(number) for each in units}


def _keys(tokens: Sequence[Token]) -> list[str]:
    return [token.key for token in tokens]


def _weight(tokens: Sequence[Token]) -> int:
    return sum(len(token.key) + 1 for token in tokens)


def _words(text: str, tokens: Sequence[Token]) -> str:
    return " ".join(_UNSEEN.sub("", _written(text, tokens)).split())


def _written(text: str, tokens: Sequence[Token]) -> str:
    return text[tokens[0].start : tokens[-1].end] if tokens else ""


def _abridged(words: str) -> str:
    split = words.split(" ")
    return words if len(split) <= 12 else " ".join([*split[:5], "…", *split[-5:]])
