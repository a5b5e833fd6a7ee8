"""The checks that code makes. Of two equally grave findings on the same words, the earlier one stands."""

from collections.abc import Callable, Iterable

from vault_audit.citations.checks.attribution import check_attribution
from vault_audit.citations.checks.code_lines import check_code_lines
from vault_audit.citations.checks.copies import check_copy
from vault_audit.citations.checks.differences import check_differences
from vault_audit.citations.checks.figures import check_described_figures, check_figures
from vault_audit.citations.checks.form import check_form, check_labels
from vault_audit.citations.checks.list_items import check_list_items
from vault_audit.citations.checks.names import check_names
from vault_audit.citations.checks.own import check_own
from vault_audit.citations.checks.quotations import check_quotations
from vault_audit.citations.checks.quotes import check_quotes
from vault_audit.citations.checks.references import check_page_sources, check_references
from vault_audit.citations.checks.works import check_cited_work, check_own_works
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.claims.find import Claim
from vault_audit.citations.observation import Observation
from vault_audit.core.reasons import Reason
from vault_audit.core.text.figures import LONGEST_READ

OF_A_CITATION: tuple[Callable[[Cover, int], Iterable[Observation]], ...] = (
    check_references,
    check_cited_work,
    check_quotes,
    check_described_figures,
    check_form,
)
"""Each is given the citation's number."""

OF_THE_PAGE: tuple[Callable[[Cover], Iterable[Observation]], ...] = (
    check_own,
    check_labels,
    check_page_sources,
    check_own_works,
    check_code_lines,
    check_quotations,
)

OF_A_CLAIM: tuple[Callable[[Cover, Claim], Iterable[Observation]], ...] = (
    check_figures,
    check_differences,
    check_attribution,
    check_names,
    check_list_items,
    check_copy,
)
"""Each is given a claim that has a source with text."""


def run_checks(cover: Cover) -> list[Observation]:
    seen: list[Observation] = []
    for number, citation in enumerate(cover.citations):
        if cover.in_focus((citation.start, citation.end)):
            for of_a_citation in OF_A_CITATION:
                for one in of_a_citation(cover, number):
                    seen.append(one._replace(citation=number))
    for of_the_page in OF_THE_PAGE:
        seen += of_the_page(cover)
    for claim in cover.claims:
        if not cover.in_focus(claim.span) or not cover.covering(claim).sources:
            continue
        if claim.span[1] - claim.span[0] > LONGEST_READ:
            seen.append(Observation("unchecked", reason=Reason.TOO_LONG, claim=claim.number))
            continue
        for of_a_claim in OF_A_CLAIM:
            for one in of_a_claim(cover, claim):
                seen.append(one._replace(claim=claim.number))
    return seen
