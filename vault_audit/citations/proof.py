"""Prove each fix before it is offered: code checks the page as the fix would leave it.

A fix stands only if its fault is gone, no new one has come, and no citation marker is lost. Fixes that
are far apart are tried together, so that a page is checked again only a few times.
"""

from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from vault_adapter.markdown.edits import Edit, apply_edits
from vault_adapter.markdown.ranges import Span
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.observation import Observation
from vault_audit.core.finding import Finding, Fix

Recheck = Callable[[str, Sequence[Span]], tuple[Cover, Sequence[Observation]]]
"""Run code's checks on these spans of a new text of the page."""

_CHARACTERS_CHECKED = 2_000_000
_FEWEST_ROUNDS = 6
"""A long page gets fewer rounds. A fix that is left untried is not offered."""


class _Trial(NamedTuple):
    finding: Finding
    fix: Fix
    region: list[Span]
    """All that the fix may bear on: its edits, its claims and their citations."""


def with_proven_fixes(
    cover: Cover, seen: Sequence[Observation], reported: Sequence[Observation], recheck: Recheck
) -> list[Finding]:
    """Return the findings of `reported`, less the fixes that fail. `seen` is all that code saw."""
    waiting = _trials(cover, reported)
    proven: set[tuple[Finding, Fix]] = set()
    for _ in range(max(_FEWEST_ROUNDS, _CHARACTERS_CHECKED // (len(cover.page.text) + 1))):
        if not waiting:
            break
        trials, waiting = _apart(waiting)
        proven.update((trial.finding, trial.fix) for trial in _passing(cover, seen, trials, recheck))
    findings = [one.finding for one in reported if one.finding]
    return [one._replace(fixes=tuple(fix for fix in one.fixes if (one, fix) in proven)) for one in findings]


def _trials(cover: Cover, reported: Sequence[Observation]) -> list[_Trial]:
    with_fixes = [(one, one.finding) for one in reported if one.finding and one.finding.fixes]
    covered = defaultdict(list)
    if with_fixes:
        for claim in cover.claims:
            for number in claim.citations:
                covered[number].append(claim)
    trials = []
    for one, finding in with_fixes:
        spans = [finding.span or cover.page.line_span(finding.line)]
        claims, citations = [], []
        if one.claim is not None:
            claims, citations = [cover.claims[one.claim]], list(cover.claims[one.claim].carried)
        if one.citation is not None:
            claims, citations = [*claims, *covered[one.citation]], [*citations, one.citation]
        spans += [(claim.sentence.start, claim.sentence.stop) for claim in claims]
        spans += [(cover.citations[number].start, cover.citations[number].end) for number in citations]
        for fix in finding.fixes:
            trials.append(
                _Trial(finding, fix, _merged([*spans, *((edit.start, edit.end) for edit in fix.edits)]))
            )
    return trials


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _apart(waiting: Sequence[_Trial]) -> tuple[list[_Trial], list[_Trial]]:
    """Take the trials whose regions do not touch, and leave the rest."""
    taken: list[Span] = []
    now, later = [], []
    for trial in waiting:
        if any(_touched(taken, span) is not None for span in trial.region):
            later.append(trial)
        else:
            now.append(trial)
            for span in trial.region:
                insort(taken, span)
    return now, later


def _touched(spans: Sequence[Span], span: Span) -> int | None:
    """Return the index of one of these sorted, separate spans that touches `span`."""
    at = bisect_right(spans, span[1], key=lambda one: one[0]) - 1
    return at if at >= 0 and spans[at][1] >= span[0] else None


def _passing(
    cover: Cover, seen: Sequence[Observation], trials: Sequence[_Trial], recheck: Recheck
) -> list[_Trial]:
    edits = sorted(edit for trial in trials for edit in trial.fix.edits)
    owned = sorted((span, number) for number, trial in enumerate(trials) for span in trial.region)
    spans, owners = [span for span, _ in owned], [number for _, number in owned]
    moved = _moved(spans, edits)
    fixed, seen_after = recheck(apply_edits(cover.page.text, edits), moved)
    before, after = _count(cover, seen, spans, owners), _count(fixed, seen_after, moved, owners)

    passing = []
    for number, trial in enumerate(trials):
        own = trial.finding.code
        # A finding may have got its fixes, and more words, after code's checks made it.
        fault = own, trial.finding.span, trial.finding.line
        allowed = Counter(
            one.code for one in before.findings[number] if (one.code, one.span, one.line) != fault
        )
        left = Counter(
            finding.code
            for finding in after.findings[number]
            if finding.code == own or finding not in after.matters_of_form
        )
        if left <= allowed and after.markers[number] >= before.markers[number]:
            passing.append(trial)
    return passing


class _Count(NamedTuple):
    findings: dict[int, list[Finding]]
    markers: Counter[int]
    matters_of_form: set[Finding]


def _count(cover: Cover, seen: Sequence[Observation], spans: Sequence[Span], owners: Sequence[int]) -> _Count:
    """Sort findings and markers by the trial in whose region they stand."""
    count = _Count(defaultdict(list), Counter(), set())
    for one in seen:
        finding = one.finding
        at = _touched(spans, finding.span or cover.page.line_span(finding.line)) if finding else None
        if finding and at is not None:
            count.findings[owners[at]].append(finding)
            if one.verdict is None and finding.severity == "info":
                count.matters_of_form.add(finding)
    for citation in cover.citations:
        for anchor in citation.anchors:
            if (at := _touched(spans, anchor)) is not None:
                count.markers[owners[at]] += 1
    return count


def _moved(spans: Sequence[Span], edits: Sequence[Edit]) -> list[Span]:
    """Return where the spans stand once the edits are made. Each edit lies within one of them."""
    starts = [edit.start for edit in edits]
    shifts = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in edits)]
    return [
        (start + shifts[bisect_left(starts, start)], end + shifts[bisect_right(starts, end)])
        for start, end in spans
    ]
