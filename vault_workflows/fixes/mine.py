"""Offer to mark a finding's sentence, section or page as the owner's own."""

from collections.abc import Sequence

from vault_adapter.markdown.own_marks import page_mark, section_mark, sentence_mark
from vault_adapter.markdown.page import Page
from vault_audit.core.finding import Finding
from vault_audit.core.result import ClaimResult
from vault_workflows.fixes.repairs import Repair
from vault_workflows.reports.priorities import disputes_claim


def mark_repairs(page: Page, finding: Finding, claims: Sequence[ClaimResult]) -> list[Repair]:
    """List the marks that would answer a finding, the narrowest first. `claims` are those of its audit."""
    if not finding.span or not (finding.code == "uncited-claim" or disputes_claim(finding)):
        return []
    start, end = finding.span
    held = [claim for claim in claims if claim.start < end and start < claim.end]
    in_a_footnote = any(note.start <= start < note.end for note in page.footnotes)
    if not held or in_a_footnote:
        return []
    edits = tuple(sentence_mark(page, claim.span) for claim in held)
    repairs = [Repair("Mark the sentence as mine", page, edits)]
    if any(claim.citations for claim in held):
        return repairs
    heading = page.heading_above(start)
    if heading and heading.level > 1:
        repairs.append(Repair("Mark the section as mine", page, (section_mark(page, heading),)))
    return [*repairs, Repair("Mark the page as mine", page, (page_mark(page),))]
