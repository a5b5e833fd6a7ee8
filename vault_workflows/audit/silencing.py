"""Finish a page's findings: prove their safe fixes, and set aside those that the owner has silenced."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from vault_adapter.markdown.page import Page
from vault_adapter.tracking.dependencies import dependency
from vault_adapter.vault.renames import fingerprint_of, read_shingles, shingles_of
from vault_adapter.vault.silenced import SILENCING_FILES, Entry
from vault_audit.core.finding import Finding
from vault_workflows.audit import format_1_ids
from vault_workflows.audit.safe_fixes import with_proved_fixes
from vault_workflows.audit.stamp_counts import check_stamp
from vault_workflows.state.results import PageResult
from vault_workflows.workspace.workspace import Workspace


class Covered(NamedTuple):
    entries: dict[int, Entry]
    """The entry that silences a finding, by that finding's index."""
    lookalikes: set[str]
    """The other pages whose entries were looked at as this one's. What becomes of them bears on it."""


def with_findings(
    ws: Workspace, result: PageResult, findings: list[Finding], page: Page | None = None
) -> PageResult:
    """Return `result` with these findings. `page` is given when they come fresh from an audit of it."""
    if page is None:
        return _sorted_out(ws, result, findings, None)
    findings = with_proved_fixes(page, findings, ws.vault.link_style)
    result = _sorted_out(ws, result, findings, page.text)
    outdated = check_stamp(page, result, ws.vault.stamp_key)
    return _sorted_out(ws, result, [*findings, *outdated], page.text) if outdated else result


def covering_entries(
    ws: Workspace, path: str, findings: Sequence[Finding], text: str | None = None
) -> Covered:
    """Find the dismissal or baseline entry of each finding. `text` is the page's, if it is at hand."""
    silenced = ws.silenced()
    if not findings or not any(silenced.signatures):
        return Covered({}, set())
    left = dict(enumerate(findings))
    own = silenced.under_name(path)
    entries = _take(ws, path, own, left)
    if not left:
        return Covered(entries, set())
    words = read_shingles(ws.vault, path) if text is None else shingles_of(text)
    fingerprint = fingerprint_of(words)
    unchanged = [entry for entry in own if entry.format_1 and entry.fingerprint in ("", fingerprint)]
    entries |= _take_by_code(unchanged, Counter(entries.values()), left)
    others = silenced.of_lookalikes(path, words, {finding.code for finding in left.values()})
    has_left = cache(silenced.has_left)
    entries |= _take(ws, path, [entry for entry in others if has_left(entry.page, entry.fingerprint)], left)
    return Covered(entries, {entry.page for entry in others})


def _take(ws: Workspace, path: str, entries: Sequence[Entry], left: dict[int, Finding]) -> dict[int, Entry]:
    """Take out of `left` the findings that have one of these entries' ids."""
    by_id: dict[str, list[Entry]] = {}
    old_ids: dict[str, set[str]] = {}
    for entry in entries:
        by_id.setdefault(entry.id, []).append(entry)
        if entry.format_1:
            old_ids.setdefault(entry.code, set()).add(entry.id)
    taken = {}
    used: Counter[tuple[Entry, str]] = Counter()
    for index, finding in list(left.items()):
        named = by_id.get(finding.id, [])
        old_id = format_1_ids.among(old_ids, finding, path, ws)
        for entry in sorted([*named, *by_id.get(old_id, ())], key=lambda entry: not entry.dismissal):
            if entry.dismissal or used[entry, finding.id] < entry.times:
                used[entry, finding.id] += 1
                taken[index] = entry
                del left[index]
                break
    return taken


def _take_by_code(
    entries: Sequence[Entry], used: Counter[Entry], left: dict[int, Finding]
) -> dict[int, Entry]:
    """Take out of `left` the findings with no claim that these entries of format 1 were made for.

    Such an id came from the message, which has since been reworded, so the code and the count must do.
    """
    taken = {}
    for index, finding in list(left.items()):
        spare = [one for one in entries if one.code == finding.code and used[one] < max(one.times, 1)]
        if spare and not finding.claim:
            used[spare[0]] += 1
            taken[index] = spare[0]
            del left[index]
    return taken


def _sorted_out(ws: Workspace, result: PageResult, findings: list[Finding], text: str | None) -> PageResult:
    findings = [finding for finding in findings if finding.code not in ws.vault.conventions.disable]
    findings.sort(key=lambda finding: finding.line)
    covered = covering_entries(ws, result.path, findings, text)
    shown, dismissed, accepted = [], [], []
    for index, finding in enumerate(findings):
        if index not in covered.entries:
            shown.append(finding)
        elif covered.entries[index].dismissal:
            dismissed.append(finding)
        else:
            accepted.append(finding)
    facts = result.facts
    if covered.lookalikes:
        files = (*covered.lookalikes, *SILENCING_FILES)
        facts = facts.union(dependency("file", path, ws.vault.files.signature(path)) for path in files)
    return dataclasses.replace(
        result, findings=tuple(shown), dismissed=tuple(dismissed), accepted=tuple(accepted), facts=facts
    )
