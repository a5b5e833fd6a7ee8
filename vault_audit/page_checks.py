"""The checks that need no model and run on every save, beside the citation audit."""

from collections.abc import Callable, Iterable

from vault_adapter.markdown.page import Page
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.citations.checks.form import check_numbers
from vault_audit.citations.fences import check_fences
from vault_audit.citations.source_hashes import check_source_hashes
from vault_audit.core.finding import Finding
from vault_audit.core.frontmatter_check import check_contradiction_flag, check_frontmatter
from vault_audit.gates.on_save import check_on_save

PageCheck = Callable[[Page, TrackedVault], Iterable[Finding]]


def _frontmatter(page: Page, view: TrackedVault) -> Iterable[Finding]:
    is_plain = view.vault.layout == "plain" and not view.vault.is_wiki
    invalid = check_frontmatter(page, "info" if is_plain else None, view.vault.stamp_key)
    return [*invalid, *check_contradiction_flag(page)]


PAGE_CHECKS: tuple[PageCheck, ...] = (
    _frontmatter,
    check_on_save,
    check_source_hashes,
    check_numbers,
    check_fences,
)
