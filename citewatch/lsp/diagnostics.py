"""Turn a document's findings into the protocol's diagnostics."""

from typing import Any

from citewatch.evidence.cards import Card
from citewatch.evidence.passages import Evidence
from citewatch.lsp.documents import Checked, Location

_LEVELS = {"error": 1, "warning": 2, "info": 3}


def diagnostics(checked: Checked, judge_problem: str) -> list[dict[str, Any]]:
    """List the findings and, on the first line, whatever kept a check from running."""
    found = [diagnostic(checked, card) for card in checked.cards.findings] if checked.cards else []
    first_line = checked.positions.range((0, checked.positions.offset(0, 200)))
    return found + [
        {"range": first_line, "severity": _LEVELS[severity], "source": "citewatch", "message": problem}
        for severity, problem in (("error", checked.problem), ("warning", judge_problem))
        if problem
    ]


def diagnostic(checked: Checked, card: Card) -> dict[str, Any]:
    assert card.finding and checked.location
    related = []
    if evidence := card.evidence:
        place = source_location(checked.location, evidence)
        related.append({"location": place, "message": f"{evidence.place.label} {evidence.text}".strip()})
    return {
        "range": checked.positions.range(card.span),
        "severity": _LEVELS[card.tone],
        "code": card.finding.code,
        "source": "citewatch",
        "message": card.message,
        "relatedInformation": related,
        "data": {"id": card.finding.id},
    }


def source_location(location: Location, evidence: Evidence) -> dict[str, Any]:
    """Return a passage as the protocol's location: its very words, or its lines, or its source's start."""
    first, last = evidence.place.lines or (1, 0)
    points = evidence.selection or ((first - 1, 0), (last, 0))
    start, end = ({"line": line, "character": column} for line, column in points)
    return {"uri": location.uri_of(evidence.source), "range": {"start": start, "end": end}}
