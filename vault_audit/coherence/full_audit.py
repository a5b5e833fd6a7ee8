"""The coherence audit with Claude: sections, their assertions, candidate pairs, verdicts."""

from collections.abc import Sequence
from dataclasses import asdict

from vault_adapter.markdown.page import Page
from vault_adapter.vault.vault import Vault
from vault_audit.coherence.assertions import read_assertions
from vault_audit.coherence.candidates import ResolvedAssertion, choose_candidates
from vault_audit.coherence.messages import Assertion, CandidatePair, ProofManifest, ProofSide, Side
from vault_audit.coherence.names import Names
from vault_audit.coherence.outcome import Outcome
from vault_audit.coherence.proofs import find_quote, place_at
from vault_audit.coherence.scope import Scope
from vault_audit.coherence.surfaces import Surface, manifest_sha256
from vault_audit.coherence.verdicts import judge_candidates
from vault_audit.judges.claude.asker import Asker

_AROUND = 200


def full_audit(vault: Vault, scope: Scope, surfaces: Sequence[Surface], asker: Asker, limit: int) -> Outcome:
    """Run it. Raises InvalidReplyError for an unusable reply, and UnavailableError for an unread section."""
    manifest, by_id = manifest_sha256(surfaces), {surface.id: surface for surface in surfaces}
    assertions = read_assertions(surfaces, scope.pages, asker)
    homes = [by_id[assertion.source_surface] for assertion in assertions]
    names = Names(vault, scope.pages.values())
    chosen, beyond = choose_candidates(
        [_claim(*each, names) for each in zip(assertions, homes, strict=True)], limit
    )
    sides = {
        index: _side(assertions[index], homes[index], scope.pages[homes[index].path])
        for index in {index for candidate in chosen for index in candidate[:2]}
    }
    pairs = [
        CandidatePair(
            candidate_id=f"C{number}",
            reason=reason,
            left=sides[left][0],
            right=sides[right][0],
            proof_manifest=ProofManifest(left=sides[left][1], right=sides[right][1]),
        )
        for number, (left, right, reason) in enumerate(chosen, 1)
    ]
    judged_pairs, reasons = judge_candidates(pairs, scope.mode, manifest, scope.pages, asker)
    not_run = list(scope.unread.values())
    if reasons:
        not_run.append(
            f"{len(pairs) - len(judged_pairs)} of the candidates got no verdict. {' '.join(reasons)}"
        )
    if beyond:
        not_run.append(
            f"At least {beyond} of the candidates lie beyond the cap of {limit}. Raise "
            "`coherence.max_candidates`."
        )
    return Outcome(
        scope=scope,
        judge=asker.model,
        partial=False,
        manifest=manifest,
        surfaces=len(surfaces),
        assertions=len(assertions),
        candidates=len(pairs) + beyond,
        judged_pairs=tuple(judged_pairs),
        unjudged=len(pairs) - len(judged_pairs) + beyond,
        not_run=tuple(not_run),
    )


def _claim(assertion: Assertion, surface: Surface, names: Names) -> ResolvedAssertion:
    return ResolvedAssertion(
        names.resolve(assertion.subject, surface.path),
        assertion.predicate,
        names.resolve(assertion.object, surface.path),
        assertion.modality,
        (surface.path, assertion.line_start, assertion.quote),
    )


def _side(assertion: Assertion, surface: Surface, page: Page) -> tuple[Side, ProofSide]:
    start = find_quote(page, assertion.quote, assertion.line_start, assertion.line_end)
    assert start is not None
    end = start + len(assertion.quote)
    # The passage stays inside the quote's own block, so that an edit elsewhere keeps the cached verdict.
    block = page.block_at(end - 1)
    low, high = (min(block.start, start), block.end) if block else (start, end)
    passage = page.text[max(low, start - _AROUND) : min(high, end + _AROUND)]
    side = Side(assertion=assertion, headings=list(surface.headings), passage=passage)
    return side, ProofSide(**asdict(place_at(page, start, end)))
