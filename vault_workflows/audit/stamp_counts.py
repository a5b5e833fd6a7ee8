"""Count what a review stamp must disclose beside its status, so that `clean` never says too much."""

from typing import NamedTuple

from vault_adapter.markdown.page import Page
from vault_adapter.markdown.stamps import Stamp, read_stamp
from vault_audit.citations.review.codes import STAMP_OUTDATED
from vault_audit.core.finding import Finding
from vault_audit.core.frontmatter_check import at_key
from vault_workflows.reports.priorities import disputes_claim
from vault_workflows.state.results import PageResult


class Counts(NamedTuple):
    open: int
    """Errors, and warnings that a source does not back a claim. The baseline hides none from a stamp."""
    unchecked: int


def counts_of(result: PageResult) -> Counts:
    tally, coverage = result.tally, result.coverage
    citations = tally.unchecked_citations + tally.citations("source-missing")
    unchecked = max(coverage.unchecked + coverage.uncited, citations)
    return Counts(sum(map(_is_open, (*result.findings, *result.accepted))), unchecked + tally.unread)


def hides_faults(stamp: Stamp, result: PageResult) -> bool:
    """Say whether the page has more faults than its stamp admits, or has lost a source since."""
    lost_source = result.tally.citations("source-missing") > 0 and not (stamp.unchecked or stamp.open)
    return lost_source or counts_of(result).open > stamp.open


def check_stamp(page: Page, result: PageResult, key: str) -> list[Finding]:
    stamp = read_stamp(page, key) if key in page.frontmatter.yaml else None
    if stamp is None or stamp.digest != result.digest or not hides_faults(stamp, result):
        return []
    message = f"The stamp of {stamp.date or 'no date'} leaves out faults that have been found since."
    return [at_key(STAMP_OUTDATED, page, key, message).on(page)]


def _is_open(finding: Finding) -> bool:
    return finding.severity == "error" or (finding.severity == "warning" and disputes_claim(finding))
