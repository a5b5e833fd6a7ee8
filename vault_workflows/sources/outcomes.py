"""Put what fetching gave into words."""

from collections import Counter
from collections.abc import Sequence

from vault_adapter.sources.fetch_records import FetchRecord, Outcome
from vault_audit.core.web.client import host_of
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
_CAUSES_TOLD = 5
_MANY_HOSTS = 3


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


def unanswered(records: Sequence[FetchRecord]) -> list[str]:
    """Say why some works got no answer, each cause once."""
    failed = [record for record in records if record.outcome == "no-answer"]
    if not failed:
        return []
    causes = list(dict.fromkeys(record.note for record in failed))
    # What citewatch itself refused says nothing of the network.
    is_all = all(record.outcome in ("no-answer", "refused") for record in records)
    if is_all and len({host_of(record.url) for record in failed}) >= _MANY_HOSTS:
        return [causes[0], "No host answered, so this machine may be offline. Run this again when it is not."]
    lines = causes[:_CAUSES_TOLD]
    if causes[_CAUSES_TOLD:]:
        lines.append(
            f"And {count(len(causes) - _CAUSES_TOLD, 'other cause')}, which `citewatch sources` lists."
        )
    return [*lines, "Those with no answer are tried again on the next run."]
