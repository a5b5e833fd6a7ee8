"""Check that cited lines of code are still those that the page speaks of."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vault_adapter.markdown.edits import Edit
from vault_adapter.markdown.ranges import Span
from vault_audit.citations import codes
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.code.cited_lines import CitedLines, cited_lines
from vault_audit.citations.code.moves import Versions
from vault_audit.citations.code.symbols import (
    definitions,
    enclosing_lines,
    uses,
    with_its_comment,
    word_stems,
)
from vault_audit.citations.observation import Observation
from vault_audit.citations.places import passage_at
from vault_audit.core.finding import Code, Fix
from vault_audit.core.reasons import Reason

CODE_MOVED = Code(
    "code-moved",
    "warning",
    finds="Cited lines of code that no longer hold what the page names. A slight shift is only `info`.",
    matters="A reader who follows the citation finds other code.",
    remedy="`citewatch fix --safe` moves the lines where the symbol or git's history leaves no doubt.",
    verdict="source-missing",
)
SYMBOL_MISSING = Code(
    "symbol-missing",
    "warning",
    finds="A symbol, named beside a citation of code, that is nowhere in the cited file.",
    matters="It was renamed, moved to another file or removed, or it never existed.",
    remedy="Read the code, and correct the name or the path.",
    verdict="source-missing",
)

_SLACK = 2
"""A range may end this many lines past the end of its file, as when a last blank line is counted."""


class _Fault(NamedTuple):
    code: Code
    message: str
    to: tuple[Span, ...] = ()
    """Where the cited lines should be."""
    is_certain: bool = False
    is_slight: bool = False


def check_code_lines(cover: Cover) -> Iterator[Observation]:
    versions: dict[tuple[str, str], Versions] = {}
    for cited in cited_lines(cover):
        now = cited.source.text.split("\n")
        if cited.old_text is None:
            fault = _by_symbols(cited, now)
        else:
            old = cited.old_text.split("\n")
            key = cited.source.path, cited.old_text
            if key not in versions:
                versions[key] = Versions(old, now)
            fault = _by_history(cited, old, now, versions[key])
        fault = _with_the_end_in_mind(cited, fault)
        if fault:
            yield from _observed(cover, cited, fault)


def _by_history(cited: CitedLines, old: list[str], now: list[str], versions: Versions) -> _Fault | None:
    ranges = cited.reference.locator.lines
    were_there = [one.name for one in cited.symbols if _is_at(one.name, ranges, old)]
    moves = [move for move in map(versions.move_of, ranges) if move]
    to = tuple(move.to for move in moves)
    if to == ranges or len(moves) < len(ranges) or _vanished(cited, now, were_there):
        return _by_symbols(cited, now, were_there)
    # The lines may have been wrong from the start, or right only for code that was not yet committed.
    if not were_there and any(_is_at(one.name, ranges, now) for one in cited.symbols):
        return None
    if cited.adjacent and not were_there and (fault := _by_symbols(cited, now)):
        return fault
    is_certain = all(move.is_certain for move in moves)
    is_slight = all(_overlap(was, is_now) >= 0.5 for was, is_now in zip(ranges, to, strict=True))
    if is_slight and not is_certain:
        return None
    message = f"The code that was at {_written(ranges)} of {cited.source.path} is now at {_written(to)}."
    return _Fault(CODE_MOVED, message, to, is_certain, is_slight)


def _by_symbols(cited: CitedLines, now: list[str], were_there: Sequence[str] = ()) -> _Fault | None:
    ranges, path = cited.reference.locator.lines, cited.source.path
    if fault := _vanished(cited, now, were_there):
        return fault
    suspects = cited.own
    if cited.adjacent and len(cited.own) == 1 and not cited.is_one_of_several:
        suspects = [cited.adjacent]
    elif _may_be_meant(cited, now):
        return None
    if any(_is_at(one.name, ranges, now) for one in suspects):
        return None
    defined = [(one.name, span) for one in suspects for span in definitions(one.name, now)]
    places = defined
    if not defined and cited.adjacent and cited.adjacent.is_plainly_code:
        places = [(cited.adjacent.name, (line, line)) for line in uses(cited.adjacent.name, now)]
    if not places:
        return None
    first, last = ranges[0]
    name, nearest = min(places, key=lambda place: abs(place[1][0] - first))
    message = f"`{name}` is not at {_written(ranges)} of {path}, but at {_written([nearest])}."
    if len(ranges) > 1:
        return _Fault(CODE_MOVED, message)
    same_size = [one for one in (nearest, with_its_comment(nearest, now)) if one[1] - one[0] == last - first]
    if same_size and last > first:
        return _Fault(CODE_MOVED, message, (same_size[0],), is_certain=len(places) == 1)
    # Where the file uses the symbol elsewhere too, the page may have meant one of those places.
    is_alone = len(places) == 1 and all(nearest[0] <= line <= nearest[1] for line in uses(name, now))
    is_named = cited.adjacent is not None and cited.adjacent.name == name
    if last == first:
        return _Fault(CODE_MOVED, message, ((nearest[0], nearest[0]),), is_certain=is_alone and is_named)
    return _Fault(CODE_MOVED, message, (nearest,), is_certain=is_alone and is_named and bool(defined))


def _may_be_meant(cited: CitedLines, now: list[str]) -> bool:
    """A sentence about a function may cite its helper, so any sign that the lines fit it is enough."""
    ranges = cited.reference.locator.lines
    if cited.is_one_of_several or any(_is_at(one.name, ranges, now) for one in cited.symbols):
        return True
    about = word_stems(cited.words) - word_stems(" ".join(one.name for one in cited.symbols))
    code = " ".join(line for first, last in ranges for line in now[first - 1 : last])
    return len(about & word_stems(code)) > 1


def _vanished(cited: CitedLines, now: list[str], were_there: Sequence[str]) -> _Fault | None:
    for symbol in cited.own:
        is_meant = symbol is cited.adjacent or symbol.name in were_there
        if is_meant and symbol.is_plainly_code and not uses(symbol.name, now):
            return _Fault(SYMBOL_MISSING, f"`{symbol.name}` is not in {cited.source.path}.")
    return None


def _with_the_end_in_mind(cited: CitedLines, fault: _Fault | None) -> _Fault | None:
    size = cited.source.line_count
    outside = [
        (first, last)
        for first, last in cited.reference.locator.lines
        if first > size or last < 1 or last > size + _SLACK
    ]
    if not outside or cited.reference.locator.approximate:
        return fault
    message = (
        f"{cited.source.path} has {size:,} line{'s' * (size != 1)}, and the page cites {_written(outside)}."
    )
    if fault is None:
        return _Fault(codes.RANGE_OUTSIDE, message)
    return fault._replace(code=codes.RANGE_OUTSIDE, message=f"{message} {fault.message}", is_slight=False)


def _is_at(name: str, ranges: Sequence[Span], lines: list[str]) -> bool:
    """Say whether a symbol stands in the cited lines or heads their block, or they help to define it."""
    used = uses(name, lines)
    if used and any(line in used for first, _ in ranges for line in enclosing_lines(first, lines)):
        return True
    spans = [(line, line) for line in used]
    spans += [with_its_comment(one, lines) for one in definitions(name, lines)]
    return any(start <= last and first <= end for first, last in ranges for start, end in spans)


def _overlap(cited: Span, now: Span) -> float:
    shared = min(cited[1], now[1]) - max(cited[0], now[0]) + 1
    return shared / (min(cited[1] - cited[0], now[1] - now[0]) + 1)


def _observed(cover: Cover, cited: CitedLines, fault: _Fault) -> Iterator[Observation]:
    page, citation, source = cover.page, cover.citations[cited.number], cited.source
    locator = cited.reference.locator
    span = citation.on_page(locator.lines_at or cited.reference.at)
    fixes: tuple[Fix, ...] = ()
    if fault.to and locator.lines_at:
        edits = _renumbered(cover, cited, fault.to)
        fixes = (Fix(f"Cite {_written(fault.to)}", edits, safe=fault.is_certain),)
    passage = None
    if fault.to:
        at = source.line_span(fault.to[0][0], fault.to[0][0])
        passage = passage_at(source, [at], source.text[slice(*at)].strip())
    finding = fault.code.at(
        page.line_of(span[0]),
        fault.message,
        claim=cover.citing_words(citation),
        source=source.path,
        evidence=passage.text if passage else "",
        place=passage.place if passage else None,
        fixes=fixes,
        severity="info" if fault.is_slight else None,
        subject=_written(locator.lines),
        span=span,
        cause=f"{source.path} has changed." if fault.code is CODE_MOVED else "",
    )
    if fault.is_slight:
        yield Observation(None, finding=finding, citation=cited.number)
        return
    yield Observation(
        "source-missing", fault.message, finding, source.path, reason=Reason.CODE_MOVED, citation=cited.number
    )
    for claim in cover.claims:
        if cited.number in claim.carried:
            yield Observation("unchecked", fault.message, reason=Reason.CODE_MOVED, claim=claim.number)


def _renumbered(cover: Cover, cited: CitedLines, to: Sequence[Span]) -> tuple[Edit, ...]:
    """Write new ranges as the old ones were written, also in the text of a link that repeats them."""
    text, citation = cover.page.text, cover.citations[cited.number]
    start, end = citation.on_page(cited.reference.locator.lines_at or (0, 0))
    edits = [Edit(start, end, _in_the_style_of(text[start:end], to))]
    name_start = citation.on_page(cited.reference.at)[0]
    repeated = re.compile(r"[:#](L?\d+(?:[-–]L?\d+)?)`?\]\(").search(text, name_start, start)
    if repeated and re.findall(r"\d+", repeated[1]) == re.findall(r"\d+", text[start:end]):
        edits.insert(0, Edit(*repeated.span(1), _in_the_style_of(repeated[1], to)))
    return tuple(edits)


def _in_the_style_of(old: str, to: Sequence[Span]) -> str:
    prefix = re.split(r"\d", old)[0]
    dash = next(iter(re.findall(r"\d([-–]L?)\d", old)), "-")
    comma = next(iter(re.findall(r"\d(, ?L?)\d", old)), ",")
    return prefix + comma.join(f"{first}{dash}{last}" if last > first else f"{first}" for first, last in to)


def _written(ranges: Sequence[Span]) -> str:
    numbers = _in_the_style_of("1-2, 3", ranges)
    return f"line {numbers}" if numbers.isdecimal() else f"lines {numbers}"
