"""Put what fetching gave into words."""

from collections import Counter
from collections.abc import Sequence

from vault_adapter.sources.fetch_records import FetchRecord, Outcome
from vault_workflows.reports.escape import count

LABELS: dict[Outcome, str] = {
    "saved": "saved",
    "gone": "dead link",
    "no-such-work": "no such work",
    "another-work": "another work",
    "closed": "not open",
    "unreadable": "unreadable",
    "refused": "refused",
    "no-answer": "no answer",
}


def remark(record: FetchRecord) -> str:
    """Say what was learned of a work on the way. It is empty for a copy that simply came."""
    retraction = f"It was retracted: {record.retraction}." if record.retraction else ""
    manuscript = "It is an author's manuscript." if record.manuscript else ""
    return " ".join(filter(None, (record.note, manuscript, retraction)))


def totals(records: Sequence[FetchRecord], wanted: int) -> str:
    outcomes = Counter(record.outcome for record in records)
    said = f"Got {outcomes.pop('saved', 0):,} of {count(wanted, 'source')}"
    if partial := sum(record.partial for record in records):
        said += f", {partial:,} only in part"
    rest = [f"{LABELS[outcome]} {number:,}" for outcome, number in outcomes.most_common()]
    if wanted > len(records):
        rest.append(f"left for the next run {wanted - len(records):,}")
    if not rest:
        return f"{said}."
    return f"{said}. The rest: {', '.join(rest)}."
