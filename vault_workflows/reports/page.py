"""Render one page's citation report as Markdown."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from vault_adapter.vault.vault import Vault
from vault_audit.catalog import all_codes
from vault_audit.core.finding import Finding
from vault_workflows.reports.checks import Check, checks_of
from vault_workflows.reports.escape import code, count, escape, sections
from vault_workflows.reports.phrases import (
    citation_counts,
    coverage_words,
    headline,
    judge_words,
    silenced_counts,
    unread_words,
)
from vault_workflows.state.results import PageResult, Review

T = TypeVar("T")

_MOST_LISTED = 1000
_LINES_LISTED = 12
_STARTS_LISTED = 3


def render_page_report(result: PageResult, vault: Vault) -> str:
    findings = _grouped(result.findings, _section_of)
    checks = _grouped(checks_of(result, vault), lambda check: check.status)
    parts: dict[str, Iterable[str]] = {
        "Summary": _summary(result, vault),
        "🆘 Uncited Claims": _findings(findings.get("uncited", [])),
        "❌ Unsupported": _findings(findings.get("unsupported", [])),
        "⚠️ Partial": _findings(findings.get("partial", [])),
        "🚫 Source Missing": _missing(findings.get("source-missing", [])),
        "Other Findings": _findings(findings.get("other", [])),
        **_review(result.review),
        "Not Checked": _unchecked(checks.get("unchecked", [])),
        "✅ Supported": _bounded([_supported(check) for check in checks.get("supported", [])]),
        "Matters of Form": _form(findings.get("form", [])),
    }
    return sections(parts)


def _section_of(finding: Finding) -> str:
    verdict = all_codes()[finding.code].verdict
    if finding.code == "uncited-claim":
        return "uncited"
    if verdict in ("unsupported", "partial"):
        return "unsupported" if finding.severity == "error" else "partial"
    return verdict or ("form" if finding.severity == "info" else "other")


def _summary(result: PageResult, vault: Vault) -> Iterator[str]:
    tally = result.tally
    yield f"{vault.link_to(result.path)}: **{headline(tally)}**.\n"
    yield f"- {coverage_words(tally)}."
    yield f"- {citation_counts(tally)}."
    if result.unread:
        yield f"- {unread_words(len(result.unread), code(result.unread[0]))}."
    if review := result.review:
        found = f", {count(len(review.disagreements), 'disagreement')}" if review.disagreements else ""
        yield f"- Cross-model review by {_reviewer(review)}: {review.status}{found}."
    yield from (f"- {words}." for words in silenced_counts(tally))
    yield f"- Judge: {escape(judge_words(result.basis.judge or result.judge, result.tally))}."
    yield from (f"- {escape(reason)}" for reason in result.not_run)
    errors = [finding for finding in result.findings if finding.severity == "error"]
    # Uncited claims come first, and there may be a screenful of them.
    if errors and tally.codes["uncited-claim"]:
        yield "\nStart with:\n"
        yield from (f"- Line {error.line}: {escape(error.message, 200)}" for error in errors[:_STARTS_LISTED])
    if mendable := sum(bool(finding.fixes) for finding in result.findings):
        yield f"\n`citewatch fix` has a repair for {count(mendable, 'finding')}."


def _findings(findings: Sequence[Finding]) -> Iterator[str]:
    """List findings. A remedy that they all share is given once."""
    remedies = {_remedy(finding) for finding in findings}
    shared = len(findings) > 1 and len(remedies) == 1
    if shared:
        yield f"What to do: {remedies.pop()}\n"
    yield from _bounded(["\n".join(_finding(finding, not shared)) for finding in findings])


def _finding(finding: Finding, with_remedy: bool) -> Iterator[str]:
    yield f"- **Line {finding.line}**: {escape(finding.message, 900)} ({_name(finding)})"
    yield from (f"  - {line}" for line in claim_and_evidence(finding, 700))
    if with_remedy:
        yield f"  - What to do: {_remedy(finding)}"


def claim_and_evidence(finding: Finding, limit: int) -> Iterator[str]:
    """Yield the page's words and the source's passage with its place, unless the message has them."""
    if finding.claim and finding.claim not in finding.message:
        yield f"Claim: {escape(finding.claim, limit)}"
    place = f" {escape(finding.place.label)}" if finding.place and finding.place.label else ""
    if finding.evidence and (place or finding.evidence not in finding.message):
        # A missing figure has no passage of its own, only a likeliest one.
        verb = "comes nearest with" if finding.code == "figure-not-in-source" else "says"
        yield f"{code(finding.source) or 'The source'}{place} {verb}: {escape(finding.evidence, limit)}"


def _remedy(finding: Finding) -> str:
    if finding.fixes and finding.fixes[0].safe:
        return f"{escape(finding.fixes[0].title)}. `citewatch fix --safe` does that."
    return escape(all_codes()[finding.code].remedy)


def _name(finding: Finding) -> str:
    """Give the code and id, which `explain` and `dismiss` take."""
    return f"`{finding.code}` `{finding.id}`"


def _missing(findings: Sequence[Finding]) -> Iterator[str]:
    for remedy in dict.fromkeys(map(_remedy, findings)):
        yield f"What to do: {remedy}\n"
    for source, group in _grouped(findings[:_MOST_LISTED], lambda finding: finding.source).items():
        yield f"- {code(source) or 'No source is named'}"
        for message, same in _grouped(group, lambda finding: finding.message).items():
            yield f"  - {escape(message, 500)}"
            yield from (f"    - Line {f.line}: {escape(f.claim, 120)} (`{f.id}`)" for f in same)
    yield from _more(len(findings))


def _review(review: Review | None) -> dict[str, list[str]]:
    if review is None:
        return {}
    lines = [
        f"- **{escape(entry.type)}**, {escape(entry.where, 200)}: {escape(entry.detail, 1500)}"
        for entry in review.disagreements
    ]
    if not lines:
        lines = [
            "The review failed, so there is no second opinion." if review.failed else "No disagreements."
        ]
    return {
        f"🧪 Cross-Model Review ({_reviewer(review)})": [*lines, *(f"\n{escape(n)}" for n in review.notes)]
    }


def _reviewer(review: Review) -> str:
    return escape(f"{review.model} / {review.provider}")


def _unchecked(checks: Sequence[Check]) -> Iterator[str]:
    for reason, group in _grouped(checks[:_MOST_LISTED], lambda check: check.note).items():
        yield f"- {escape(reason[:1].upper() + reason[1:], 400) or 'No reason was given'}"
        yield from (f"  - {_check(check)}" for check in group)
    yield from _more(len(checks))


def _supported(check: Check) -> str:
    line = f"- {_check(check)}" + (f" — {escape(check.note, 200)}" if check.note else "")
    if passage := check.passage:
        line += (
            f"\n  - {code(passage.source)} {escape(passage.place.label)} says: {escape(passage.text, 300)}"
        )
    return line


def _check(check: Check) -> str:
    claim = f": {escape(check.words, 120)}" if check.words else ""
    source = f" ({code(check.source)})" if check.source and not check.passage else ""
    return f"Line {check.line}{claim}{source}"


def _form(findings: Sequence[Finding]) -> Iterator[str]:
    for name, group in _grouped(findings, lambda finding: finding.code).items():
        if len(group) == 1:
            yield f"- Line {group[0].line}: {escape(group[0].message, 400)} (`{name}`)"
            continue
        numbers = list(dict.fromkeys(str(finding.line) for finding in group))
        lines = ", ".join(numbers[:_LINES_LISTED]) + (", …" if len(numbers) > _LINES_LISTED else "")
        yield f"- {len(group):,} × `{name}`, at lines {lines}. {escape(all_codes()[name].finds)}"


def _bounded(items: Sequence[str]) -> list[str]:
    return [*items[:_MOST_LISTED], *_more(len(items))]


def _more(total: int) -> list[str]:
    left = total - _MOST_LISTED
    return [f"\nAnd {left:,} more, which `citewatch audit --format json` lists."] if left > 0 else []


def _grouped(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
