"""Render the report on the whole vault from the stored results."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from vault_audit.catalog import all_codes
from vault_audit.core.finding import SEVERITIES
from vault_workflows.reports.confidence import confidences
from vault_workflows.reports.deep_results import all_results
from vault_workflows.reports.escape import code, count, escape, sections
from vault_workflows.reports.files import write_report
from vault_workflows.reports.page import claim_and_evidence
from vault_workflows.reports.phrases import (
    assistant_words,
    citation_counts,
    coverage_words,
    headline,
    judge_words,
    page_counts,
    pages_by_kind,
    silenced_counts,
    unread_words,
)
from vault_workflows.reports.priorities import Priorities, concern_of
from vault_workflows.reports.unchecked import unchecked_lines
from vault_workflows.state.store import DERIVED, Store
from vault_workflows.state.tally import Tally
from vault_workflows.workspace.workspace import Workspace

_PAGES_LISTED = 200
_SOURCES_LISTED = 20


@dataclass(frozen=True)
class Summary:
    pages: int
    tally: Tally
    report: str | None


def write_summary(ws: Workspace) -> Summary:
    """Write the summary, and note today's health."""
    states = ws.store.pages_by_state()
    if not ws.write:
        return Summary(sum(states.values()), ws.store.tally(), None)
    tally, parts = _stored_sections(ws)
    body = sections(parts | _expiry_sections(ws))
    ws.store.put_record("health", ws.today, pages_by_kind(states, tally))
    return Summary(sum(states.values()), tally, write_report(ws, "vault", "", "Audit of the vault", body))


def _stored_sections(ws: Workspace) -> tuple[Tally, dict[str, list[str]]]:
    """Return the tally and the sections that come from the results, rendered again only after a change.

    Rendering reads every result. The text also depends on the names of the files, through its links.
    """
    names = "\n".join(path for path in ws.vault.files if "audit-vault-" not in path)
    inputs = hashlib.sha256(repr((names, ws.context(""), ws.vault.warnings)).encode()).hexdigest()
    stored = ws.store.record(*DERIVED)
    if stored and stored.get("inputs") == inputs:
        return Tally(stored["tally"]), stored["parts"]
    # Another process that stores a result meanwhile drops this mark, and then the text is not kept.
    mark = {"rendering": os.urandom(8).hex()}
    ws.store.put_record(*DERIVED, mark)
    with ws.store.database.snapshot():
        tally = ws.store.tally()
        parts = _render_sections(ws, ws.store.pages_by_state(), tally)
    with ws.store.database.transaction():
        if ws.store.record(*DERIVED) == mark:
            ws.store.put_record(*DERIVED, {"inputs": inputs, "tally": tally.stored, "parts": parts})
    return tally, parts


def _render_sections(ws: Workspace, states: dict[str, int], tally: Tally) -> dict[str, list[str]]:
    priorities = Priorities(ws.store.entries())
    return {
        "Most Worth Doing": list(_tasks(ws, priorities, tally)),
        "Links, Form and Slight Doubts": [
            f"- `{chore.code}`: {chore.size}. {escape(chore.remedy)}" for chore in priorities.chores()
        ],
        "Summary": list(_overview(ws, states, tally)),
        "Worst Pages First": list(_worst_pages(ws, states["error"] + states["warning"])),
        "Findings by Kind": list(_kinds(tally)),
        "Sources Most Often Missing": [
            f"- {code(source) or 'No source is named'}: {count(citations, 'citation')}"
            for source, citations in priorities.missing_sources().most_common(_SOURCES_LISTED)
        ],
    }


def unread_example(store: Store) -> tuple[str, str] | None:
    """Return a page, and something on it that looks like a citation and was not read."""
    results = filter(None, map(store.result, store.pages_with("unread")))
    return next(((result.path, result.unread[0]) for result in results if result.unread), None)


def _tasks(ws: Workspace, priorities: Priorities, tally: Tally) -> Iterator[str]:
    tasks = priorities.top()
    if tasks:
        first = f" These {len(tasks)} come first." if len(priorities) > len(tasks) else ""
        yield f"**{headline(tally).capitalize()}**: {count(len(priorities), 'thing')} to do.{first}\n"
    for number, task in enumerate(tasks, 1):
        finding = task.example
        size = f"**{task.size}**, such as " if task.size else ""
        where = f"{ws.vault.link_to(task.path)}, line {finding.line}"
        yield f"{number}. {size}{where}: {escape(finding.message, 400)} (`{finding.code}`)"
        yield from (f"    - {line}" for line in claim_and_evidence(finding, 250))
        yield f"    - What to do: {escape(task.remedy)}"
    if len(priorities) > len(tasks) and not tally.accepted:
        yield "\nToo much for today? After `citewatch baseline`, only new findings show and fail."


def _overview(ws: Workspace, states: dict[str, int], tally: Tally) -> Iterator[str]:
    yield f"{count(sum(states.values()), 'page')}: **{headline(tally)}**.\n"
    yield f"- {coverage_words(tally)}."
    yield from (f"    - {line}" for line in unchecked_lines(tally))
    yield f"- Pages: {page_counts(states, tally) or 'none'}."
    yield f"- {citation_counts(tally)}."
    if example := unread_example(ws.store):
        yield f"- {unread_words(tally.unread, code(example[1]), ws.vault.link_to(example[0]))}."
    yield from (f"- {words}." for words in silenced_counts(tally))
    for judge, pages in ws.store.pages_by_judge().items():
        yield f"- Judge of {count(pages, 'page')}: {escape(judge_words(judge))}."
    yield from (f"- {escape(words)}." for words in assistant_words(tally))
    yield from (f"- {escape(warning)}" for warning in ws.vault.warnings)
    if tally.errors or tally.warnings:
        yield "\n`citewatch audit PAGE` writes a page's own report, and `citewatch fix --all` offers repairs."


def _worst_pages(ws: Workspace, troubled: int) -> Iterator[str]:
    for trouble in ws.store.worst(_PAGES_LISTED):
        if result := ws.store.result(trouble.path):
            yield f"- {ws.vault.link_to(trouble.path)}: {headline(result.tally)}"
            first = min(result.findings, key=lambda f: (concern_of(f), SEVERITIES.index(f.severity)))
            yield f"  - Line {first.line}: {escape(first.message, 200)}"
    if troubled > _PAGES_LISTED:
        yield f"\nAnd {count(troubled - _PAGES_LISTED, 'more page')}, which `citewatch dashboard` lists."


def _kinds(tally: Tally) -> Iterator[str]:
    known = [(all_codes()[name], number) for name, number in tally.codes.most_common()]
    if known:
        yield "| Count | Code | What it is |\n|--:|---|---|"
    for kind, number in sorted(known, key=lambda entry: SEVERITIES.index(entry[0].severity)):
        yield f"| {number:,} | `{kind.name}` | {escape(kind.finds)} |"


def _expiry_sections(ws: Workspace) -> dict[str, list[str]]:
    today = ws.now().date()
    soon = today + timedelta(days=ws.settings.confidence.warn_days)
    marks = [each for each in confidences(ws, ws.store.pages_with("marked")) if each.reason != "expired"]
    expiring = sorted((each.expires, each.path) for each in marks if each.expires and each.expires <= soon)
    return {
        "Marks About to Expire": [f"- {ws.vault.link_to(path)}: on {day}" for day, path in expiring],
        "Passes That No Longer Hold": [
            f"- {code(result.subject)}, {result.kind}: {escape(result.lapsed)}"
            for result in all_results(ws)
            if result.lapsed
        ],
    }
