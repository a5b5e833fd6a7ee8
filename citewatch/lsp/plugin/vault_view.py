"""The vault as the plugin's pane lists it: its worst pages, and the queue of its findings."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from citewatch.lsp.documents import Document, Location
from vault_workflows.audit.staleness import needs_judge, out_of_date
from vault_workflows.fixes.queue import open_items
from vault_workflows.state.results import PageResult
from vault_workflows.state.tally import Tally

_WORST = 10
_MOST_SILENCED = 100


def has_outdated_pages(location: Location, documents: Iterable[Document]) -> bool:
    """Say whether a vault that was checked before has a closed page whose result no longer holds."""
    ws = location.live.current()
    if not ws.store.has_results():
        return False
    stale = out_of_date(ws)
    return bool({*stale.changed, *stale.affected} - _open_results(location, documents).keys())


def vault_view(location: Location, documents: Iterable[Document]) -> dict[str, Any]:
    """List the pages by their stored results, and by the newest for those that are open."""
    ws = location.live.ws
    pages, opened = set(ws.vault.pages()), _open_results(location, documents)
    bases = ws.store.bases()
    tallies = ws.store.tallies() | {path: result.tally for path, result in opened.items()}
    rows = [_row(location, path, tallies[path]) for path in sorted(pages & tallies.keys())]
    faulty = [row for row in rows if row["errors"] or row["warnings"]]
    faulty.sort(key=lambda row: (-row["errors"], -row["warnings"]))
    bases |= {path: result.basis for path, result in opened.items()}
    return {
        "unchecked": len(pages - tallies.keys()),
        "unjudged": sum(needs_judge(ws, bases[path]) for path in pages & bases.keys()),
        "worst": faulty[:_WORST],
        "silenced": [row for row in rows if row["dismissed"] or row["accepted"]][:_MOST_SILENCED],
    }


def queue_view(location: Location, documents: Iterable[Document]) -> list[dict[str, str]]:
    ws = location.live.ws
    pages = set(ws.vault.pages())
    results = {
        entry.path: entry.unpack()
        for entry in ws.store.entries()
        if entry.path in pages and entry.tally.findings()
    }
    results |= _open_results(location, documents)
    return [
        {"uri": location.uri_of(path), "name": PurePosixPath(path).stem, "id": finding.id}
        for path, finding in open_items(results.values())
    ]


def _open_results(location: Location, documents: Iterable[Document]) -> dict[str, PageResult]:
    results = {}
    for document in documents:
        checked = document.checked
        if checked and checked.cards and checked.location and checked.location.live is location.live:
            results[checked.location.path] = checked.cards.result
    return results


def _row(location: Location, path: str, tally: Tally) -> dict[str, Any]:
    return {
        "uri": location.uri_of(path),
        "name": PurePosixPath(path).stem,
        "errors": tally.errors,
        "warnings": tally.warnings,
        "dismissed": tally.dismissed,
        "accepted": tally.accepted,
    }
