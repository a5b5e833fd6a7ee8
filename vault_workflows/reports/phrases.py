"""Word the sentences about results that reports and the terminal share."""

from collections.abc import Mapping, Sequence

from vault_audit.core.finding import SEVERITIES, Severity
from vault_audit.core.result import Verdict
from vault_audit.judges.registry import JUDGES
from vault_workflows.reports.escape import count
from vault_workflows.state.tally import Tally

VERDICTS: dict[Verdict, str] = {
    "supported": "supported",
    "unsupported": "unsupported",
    "partial": "partial",
    "source-missing": "source missing",
    "unchecked": "not checked",
}
PAGE_KINDS = {
    "error": "with errors",
    "warning": "with warnings",
    "accepted": "with accepted findings",
    "unchecked": "not fully checked",
    "clean": "clean",
    "nothing": "with nothing to check",
}


def headline(tally: Tally) -> str:
    """Sum up a tally, as "2 errors, 1 warning". What was not all checked is never called clean."""
    faults = [
        count(tally.findings(severity), severity) for severity in tally.severities if severity != "info"
    ]
    if faults:
        return ", ".join(faults)
    if tally.accepted_faults:
        return f"no new faults, {tally.accepted:,} accepted"
    if tally.claims.unchecked:
        return f"no faults found, {count(tally.claims.unchecked, 'claim')} not checked"
    if left := tally.unchecked_citations + tally.unread:
        return f"no faults found, {count(left, 'citation')} not checked"
    is_empty = tally.nothing_to_check and not (tally.citations("supported") or tally.claims.supported)
    return "no faults found, and nothing cited to check" if is_empty else "no faults found"


def pages_by_kind(states: Mapping[str, int], tally: Tally) -> dict[str, int]:
    """Count pages by their result, with those that cite nothing apart from the clean ones."""
    counts = {kind: states.get(kind, 0) for kind in PAGE_KINDS}
    return counts | {
        "clean": counts["clean"] - tally.nothing_to_check,
        "nothing": tally.nothing_to_check,
    }


def page_counts(states: Mapping[str, int], tally: Tally) -> str:
    """Word the pages' results, as "2 with errors, 5 clean, 3 with nothing to check"."""
    counts = pages_by_kind(states, tally)
    return ", ".join(f"{number:,} {PAGE_KINDS[kind]}" for kind, number in counts.items() if number)


def coverage_words(tally: Tally) -> str:
    """Word the coverage, as "Of 212 claims, 140 supported, 6 flagged, 51 unchecked, 15 uncited"."""
    words = str(tally.claims)
    return words[0].upper() + words[1:]


def silenced_counts(tally: Tally) -> list[str]:
    """Word how many findings are dismissed and accepted."""
    kinds = {
        "dismissed": tally.dismissed,
        "accepted in the baseline (`citewatch baseline --list`)": tally.accepted,
    }
    return [f"{count(number, 'finding')} {words}" for words, number in kinds.items() if number]


def unread_words(number: int, example: str, where: str = "") -> str:
    """Say how much looks like a citation and was not read. `example` and `where` are shown as given."""
    things = (
        "1 thing looks like a citation and was"
        if number == 1
        else f"{number:,} things look like citations and were"
    )
    return f"{things} not read{':' if number == 1 else ', such as'} {example}{where and f' in {where}'}"


def severity_counts(severities: Sequence[Severity]) -> str:
    """Word some findings by their severities, as "2 errors, 1 warning, 5 matters of form"."""
    parts = [count(severities.count(name), name) for name in SEVERITIES[:2] if name in severities]
    if "info" in severities:
        parts.append(f"{count(severities.count('info'), 'matter')} of form")
    return ", ".join(parts)


def citation_counts(tally: Tally) -> str:
    """Word the verdicts, as "7 citations: 5 supported, 2 unsupported"."""
    total = sum(tally.citations(verdict) for verdict in VERDICTS)
    parts = [
        f"{tally.citations(verdict):,} {words}"
        for verdict, words in VERDICTS.items()
        if tally.citations(verdict)
    ]
    if tally.likely:
        parts[0] += f" ({tally.likely:,} only likely, by the local model)"
    if total:
        return f"{count(total, 'citation')}: {', '.join(parts)}"
    coverage = tally.claims
    return "No citations" + (", apart from page-wide sources" if coverage.claims > coverage.uncited else "")


def assistant_words(tally: Tally) -> list[str]:
    """Word what assistants judged, as "3 claims judged by claude-code (assistant)"."""
    return [f"{count(number, 'claim')} judged by {name}" for name, number in tally.assistants.items()]


def judge_words(judge: str, tally: Tally | None = None) -> str:
    """Say who judged, from a judge's name or from its name and model."""
    name, _, model = judge.partition(" ")
    words = JUDGES[name].in_reports.format(model=model or name.title())
    assistants = assistant_words(tally) if tally else []
    return (
        f"{words}, apart from {' and '.join(assistants)}"
        if assistants and not JUDGES[name].is_on
        else ". ".join([words, *assistants])
    )
