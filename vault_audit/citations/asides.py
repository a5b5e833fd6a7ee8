"""Offer to take out a short aside whose figure or name no source has. Such details often come from memory."""

from collections.abc import Sequence

from vault_adapter.markdown.edits import Edit
from vault_adapter.patterns import lazy
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.observation import Observation
from vault_audit.core.finding import Finding, Fix
from vault_audit.core.text.polarity import negations_in

_ASIDE = lazy(r"(?<=\S) \([^()\[\],;`*_$\n]{1,40}\)(?![\w(\[])")
"""It holds one thing, and no markup or citation."""


def with_asides_offered(cover: Cover, reported: Sequence[Observation]) -> list[Observation]:
    offered = []
    for one in reported:
        finding = one.finding
        is_open = finding and finding.severity != "info" and not finding.fixes
        if finding and is_open and one.claim is not None and finding.code.startswith(("figure-", "name-")):
            one = one._replace(finding=_without_its_aside(cover, one.claim, finding))
        offered.append(one)
    return offered


def _without_its_aside(cover: Cover, number: int, finding: Finding) -> Finding:
    assert finding.span
    sentence = cover.claims[number].sentence
    for aside in _ASIDE.finditer(cover.page.text, sentence.start, sentence.end):
        start, end = aside.span()
        figures = [one for one in sentence.figures if start <= sentence.start + one.start < end]
        if start < finding.span[0] < end and len(figures) <= 1 and not negations_in(aside[0]):
            fix = Fix(f"Take out {aside[0].strip()}, which no source backs", (Edit(start, end, ""),))
            return finding._replace(fixes=(fix,))
    return finding
