"""Complete what a finding's id is made from, so that accepting it covers what was seen and no more."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

from vault_adapter.citations.model import Citation
from vault_adapter.citations.reference_lists import numbering
from vault_adapter.citations.target import Target
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span
from vault_adapter.sources.source_page import declared_sources
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.catalog import all_codes
from vault_audit.core.finding import Finding, short_hash
from vault_audit.core.reasons import Reason
from vault_audit.core.result import ClaimResult


def identified(
    findings: Sequence[Finding],
    page: Page,
    citations: Sequence[Citation],
    claims: Sequence[ClaimResult],
    view: TrackedVault,
) -> list[Finding]:
    """Fill in the `sources` and `scope` of findings that have their spans."""
    citing = _Citing(page, citations, claims, view)
    return [citing.identified(finding) for finding in findings]


class _Citing:
    """Which sentences of a page rest on which citations and files."""

    def __init__(
        self, page: Page, citations: Sequence[Citation], claims: Sequence[ClaimResult], view: TrackedVault
    ) -> None:
        self.page, self.citations, self.claims, self.view = page, citations, claims, view

    def identified(self, finding: Finding) -> Finding:
        assert finding.span
        if finding.code == "footnote-undefined":
            return finding._replace(scope=self._hash(self._with_the_same_marker(finding.span)))
        if finding.code == "uncited-claim":
            return finding._replace(scope=self._hash(self._uncited_beside(finding.span)))
        if not finding.source:
            return finding
        held = self._claims_in(finding.span)
        number = self._citation_at(finding.span[0])
        if number is None:
            numbers = [at for claim in held for at in claim.citations]
        else:
            numbers = [number]
            # A fault in a citation is reported once, however many sentences rest on it.
            held = self._covered.get(number, [])
        if finding.claim:
            finding = finding._replace(scope=finding.scope or self._hash(held))
        if all_codes()[finding.code].verdict == "source-missing":
            return finding
        return finding._replace(sources=self._files(numbers))

    def _files(self, numbers: Sequence[int]) -> tuple[str, ...]:
        """List the files that these citations lead to or, with none, those of the page's own sources."""
        references = [one for at in numbers for one in self.citations[at].reading.references]
        targets = [name for one in references for name in (one.target, *one.also) if name]
        if not numbers:
            targets = [name for one in declared_sources(self.page) for name in (one.target, *one.also)]
        return tuple(dict.fromkeys(path for target in targets for path in self._paths(target)))

    def _paths(self, target: Target) -> tuple[str, ...]:
        if target.kind == "citekey":
            return self.view.locate_key(target.value, self.page).paths
        return self.view.locate(target, self.page.path).paths

    def _hash(self, claims: Sequence[ClaimResult]) -> str:
        """Hash the claims' words, in whatever order they stand and however their citations are written."""
        sentences = {self.page.plain(claim.span, self._anchors_in(claim.span)) for claim in claims}
        return short_hash(*sorted(sentences))

    def _with_the_same_marker(self, marker: Span) -> list[ClaimResult]:
        text = self.page.text
        spans = [(one.start, one.end) for one in self.page.markers]
        spans += [(start, end) for start, end, _, _ in numbering(self.page).markers]
        written = text[marker[0] : marker[1]].casefold()
        same = [(start, end) for start, end in spans if text[start:end].casefold() == written]
        return [claim for start, end in same for claim in self._claims_in((start - 1, end))]

    def _uncited_beside(self, span: Span) -> list[ClaimResult]:
        """One finding stands for all the uncited claims of its block."""
        block = self.page.block_at(span[0])
        if block:
            span = block.start, block.end
        return [
            claim for claim in self._claims_in(span) if not claim.citations and claim.reason is not Reason.OWN
        ]

    def _claims_in(self, span: Span) -> Sequence[ClaimResult]:
        first = bisect_right(self.claims, span[0], key=lambda claim: claim.end)
        return self.claims[first : bisect_left(self.claims, span[1], key=lambda claim: claim.start)]

    def _anchors_in(self, span: Span) -> list[Span]:
        return self._anchors[
            bisect_left(self._anchors, (span[0], 0)) : bisect_left(self._anchors, (span[1], 0))
        ]

    def _citation_at(self, offset: int) -> int | None:
        index = bisect_right(self._extents, offset, key=lambda extent: extent[0]) - 1
        if index < 0 or offset >= self._extents[index][1]:
            return None
        return self._extents[index][2]

    @cached_property
    def _extents(self) -> list[tuple[int, int, int]]:
        return sorted((one.start, one.end, number) for number, one in enumerate(self.citations))

    @cached_property
    def _anchors(self) -> list[Span]:
        return sorted(anchor for one in self.citations if not one.in_text for anchor in one.anchors)

    @cached_property
    def _covered(self) -> dict[int, list[ClaimResult]]:
        covered: dict[int, list[ClaimResult]] = {}
        for claim in self.claims:
            for number in claim.citations:
                covered.setdefault(number, []).append(claim)
        return covered
