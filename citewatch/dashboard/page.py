"""Fill the dashboard's template with its data, which the script shows only as text."""

import dataclasses
import heapq
import json
from collections import Counter
from pathlib import Path
from typing import Any

from citewatch.dashboard.views import write_views
from citewatch.evidence.message import message_pieces
from citewatch.evidence.view import anchor_of
from citewatch.html_file import fill_template
from citewatch.obsidian import open_link
from vault_audit.catalog import all_codes
from vault_audit.citations.offers import CITATION_UNPINNED
from vault_audit.core.finding import Finding
from vault_workflows.reports.confidence import confidences
from vault_workflows.reports.deep_results import all_results
from vault_workflows.reports.escape import count, one_line
from vault_workflows.reports.phrases import (
    PAGE_KINDS,
    citation_counts,
    coverage_words,
    headline,
    judge_words,
    pages_by_kind,
    silenced_counts,
    unread_words,
)
from vault_workflows.reports.priorities import Priorities
from vault_workflows.reports.summary import unread_example
from vault_workflows.reports.unchecked import why_unchecked
from vault_workflows.state.ledger import spending_by_day
from vault_workflows.state.results import PageResult
from vault_workflows.workspace.workspace import Workspace

_LONGEST = 700
_SOURCES_LISTED = 50
_VIEWS = 30


def render_dashboard(ws: Workspace, file: Path) -> str:
    """Return what to write to `file`. The views that it links to are written beside that."""
    # No `<` is left in the data, so nothing in it can end its element.
    data = json.dumps(_data(ws, file), separators=(",", ":")).replace("<", "\\u003c")
    return fill_template("citewatch.dashboard", "dashboard", data=data)


def _data(ws: Workspace, file: Path) -> dict[str, Any]:
    pages, findings, ranks, priorities = [], [], [], Priorities()
    for entry in ws.store.entries():
        tally, coverage = entry.tally, entry.tally.claims
        kind = "nothing" if tally.nothing_to_check else entry.state
        counts = [tally.errors, tally.warnings, *coverage[1:]]
        pages.append({"path": entry.path, "result": kind, "counts": counts})
        priorities.add(entry)
        if coverage.claims or entry.state != "clean":
            ranks.append((-tally.errors, -tally.warnings, -coverage.flagged, entry.path))
        if tally.findings() or tally.accepted or tally.dismissed:
            findings += _findings_of(entry.unpack())
    tasks = priorities.top()
    viewed = {task.path for task in tasks} | {rank[-1] for rank in heapq.nsmallest(_VIEWS, ranks)}
    tally, unread = ws.store.tally(), unread_example(ws.store)
    states = pages_by_kind(ws.store.pages_by_state(), tally)
    facts = [headline(tally).capitalize(), citation_counts(tally), *silenced_counts(tally)]
    facts += [unread_words(tally.unread, one_line(unread[1], 80), unread[0])] if unread else []
    marks = confidences(ws, ws.store.pages_with("marked"))
    return {
        "name": ws.vault.root.name,
        "link": open_link(ws.vault.root, ""),
        "evidence": write_views(ws, sorted(viewed), file),
        "made": ws.now().strftime("%Y-%m-%d %H:%M"),
        "headline": message_pieces(" ".join(f"{fact}." for fact in facts)),
        "coverage": {"words": f"{coverage_words(tally)}.", **tally.claims._asdict()},
        "reasons": [
            [message_pieces(reason.why), message_pieces(reason.remedy), number]
            for reason, number in why_unchecked(tally).items()
        ],
        "kinds": PAGE_KINDS,
        "tasks": [
            _linked(task.path, task.example) | {"size": task.size, "remedy": message_pieces(task.remedy)}
            for task in tasks
        ],
        "chores": [
            {
                "code": one.code,
                "severity": one.severity,
                "size": one.size,
                "remedy": message_pieces(one.remedy),
            }
            for one in priorities.chores()
        ],
        "judges": [
            message_pieces(f"Judge of {count(n, 'page')}: {judge_words(judge)}.")
            for judge, n in ws.store.pages_by_judge().items()
        ],
        "states": states,
        "health": ws.store.records("health") | {ws.today: states},
        "pages": pages,
        "findings": findings,
        "remedies": {name: message_pieces(code.remedy) for name, code in all_codes().items()},
        "missing": _missing_sources(findings),
        "spending": [dataclasses.asdict(day) for day in spending_by_day()],
        "confidence": [
            {
                "path": each.path,
                "tier": each.tier,
                "why": message_pieces(each.explanation),
                "expires": str(each.expires or ""),
            }
            for each in marks
            if each.reason != "never-verified"
        ],
        "deep": [
            dataclasses.asdict(result)
            | {
                "body": "",
                "basis": {},
                "report": ws.store.report_of(result.kind, result.subject),
                "findings": [_finding(found.get("path", result.subject), found) for found in result.findings],
            }
            for result in all_results(ws)
        ],
    }


def _findings_of(result: PageResult) -> list[dict[str, Any]]:
    by_standing = {"open": result.findings, "accepted": result.accepted, "dismissed": result.dismissed}
    return [
        _linked(result.path, finding) | {"standing": standing}
        for standing, findings in by_standing.items()
        for finding in findings
    ]


def _linked(path: str, finding: Finding) -> dict[str, Any]:
    """Add where the page's view shows the finding. An offer to add a place is no fault, and is not there."""
    listed = _finding(path, finding.to_json())
    if finding.code != CITATION_UNPINNED.name:
        listed["anchor"] = anchor_of(finding)
    return listed


def _finding(path: str, finding: dict[str, Any]) -> dict[str, Any]:
    listed = {key: finding[key] for key in ("line", "severity", "code", "id")}
    for key in ("claim", "source", "evidence", "fix", "place"):
        if finding.get(key):
            listed[key] = one_line(finding[key], _LONGEST)
    return listed | {"path": path, "message": message_pieces(one_line(finding["message"], _LONGEST))}


def _missing_sources(findings: list[dict[str, Any]]) -> list[tuple[str, int]]:
    """Count the citations of each. A source is no less missing for its finding having been accepted."""
    codes = {name for name, code in all_codes().items() if code.verdict == "source-missing"}
    missing = Counter(finding.get("source", "") for finding in findings if finding["code"] in codes)
    return missing.most_common(_SOURCES_LISTED)
