"""Estimate how much of a vault is unbacked, by judging claims that are drawn at random."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span
from vault_audit.citations.claims.assistant import Answered, AssistantVerdicts
from vault_audit.core.finding import Finding
from vault_audit.core.reasons import Reason
from vault_audit.core.result import ClaimResult
from vault_audit.judges.claude.spending import Usage
from vault_audit.judges.prompting import digest
from vault_workflows.audit.estimate import Estimate, estimate
from vault_workflows.audit.parallel import audit_pages
from vault_workflows.audit.pipeline import audit_snapshot
from vault_workflows.state.assistant_verdicts import load_verdicts
from vault_workflows.workspace.workspace import Workspace

_Z = 1.96
"""For an interval of 95%."""
_PAGES_PRICED = 60
_FOR_A_JUDGE = (Reason.NO_JUDGE, Reason.DOUBT)


class Drawn(NamedTuple):
    path: str
    outcome: str
    """`supported`, `flagged`, `commentary` or `undecided`."""
    findings: list[Finding]


class FolderShare(NamedTuple):
    folder: str
    drawn: int
    flagged: int


@dataclass(frozen=True)
class Sample:
    judge: str
    claims: int
    """Those with a source at hand, from which the sample is drawn."""
    left_out: int
    """Those that cite nothing, or whose source is not at hand."""
    drawn: list[Drawn]
    rest: Estimate | None
    """What judging all the others would cost. None for a judge that costs nothing."""

    @property
    def outcomes(self) -> Counter[str]:
        return Counter(one.outcome for one in self.drawn)

    @property
    def interval(self) -> tuple[float, float]:
        """The share of the claims that is unbacked. Each undecided claim may be, or may not."""
        flagged, size = self.outcomes["flagged"], len(self.drawn)
        low, _ = wilson(flagged, size, self.claims)
        _, high = wilson(flagged + self.outcomes["undecided"], size, self.claims)
        return low, high

    @property
    def folders(self) -> list[FolderShare]:
        """Those with a flagged claim. The worst is the one whose share is surely highest, not by luck."""
        drawn = Counter(_folder(one.path) for one in self.drawn)
        flagged = Counter(_folder(one.path) for one in self.drawn if one.outcome == "flagged")
        shares = [FolderShare(folder, drawn[folder], flagged[folder]) for folder in sorted(flagged)]
        return sorted(shares, key=lambda one: -wilson(one.flagged, one.drawn, self.claims)[0])

    def to_json(self) -> dict[str, Any]:
        low, high = self.interval
        share = self.outcomes["flagged"] / max(len(self.drawn), 1)
        return {
            "judge": self.judge,
            "claims": self.claims,
            "left_out": self.left_out,
            "drawn": len(self.drawn),
            **{name: self.outcomes[name] for name in ("supported", "flagged", "commentary", "undecided")},
            "unbacked": {"share": round(share, 4), "low": round(low, 4), "high": round(high, 4)},
            "folders": [one._asdict() for one in self.folders],
            "findings": [{"path": one.path} | each.to_json() for one in self.drawn for each in one.findings],
            "rest": self.rest and self.rest.to_json(),
        }


def wilson(hits: int, size: int, population: int) -> tuple[float, float]:
    """Return Wilson's interval for a share, narrowed as the sample nears the whole population."""
    if not size:
        return 0.0, 1.0
    share = hits / size
    if size >= population:
        return share, share
    spread = _Z**2 * (population - size) / (size * (population - 1))
    middle = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return max(middle - half, 0.0), min(middle + half, 1.0)


def sample(ws: Workspace, size: int, advance: Callable[[int], object]) -> Sample:
    """Give it a workspace that does not write. A large model's answers are kept, and later audits use them.

    The draw depends on the text of every page. So asking again costs nothing, and mending what one sample
    found does not flatter the next.
    """
    claims: list[tuple[str, Span]] = []
    waiting: Counter[str] = Counter()
    hashes, left_out = [], 0
    for entry in audit_pages(ws, ws.vault.pages(), judged=False, advance=advance):
        hashes.append(entry.basis.sha)
        for claim in entry.unpack().claims:
            if _outcome(claim) == "undecided" and claim.reason not in _FOR_A_JUDGE:
                left_out += 1
            else:
                claims.append((entry.path, claim.span))
                waiting[entry.path] += claim.reason in _FOR_A_JUDGE
    seed = digest(*hashes)
    spans: dict[str, set[Span]] = {}
    for path, span in sorted(heapq.nsmallest(size, claims, key=lambda one: digest(seed + repr(one)))):
        spans.setdefault(path, set()).add(span)
    drawn = _judged(ws, spans)
    rest = _cost_of_rest(ws, waiting, seed) if ws.judge.is_paid else None
    return Sample(ws.judges.label, len(claims), left_out, drawn, rest)


def _judged(ws: Workspace, spans: dict[str, set[Span]]) -> list[Drawn]:
    pages = {path: ws.vault.read_page(path) for path in spans}
    given = {path: load_verdicts(ws.store, path) for path in spans}
    questions = {
        (path, one.key): one.asked.question
        for path, page in pages.items()
        for one in _open_questions(ws, page)
        if one.asked.span in spans[path] and one.key not in given[path]
    }
    # Nobody stands in for a large model here: a mixture of judges would measure nothing.
    if judge := ws.judges.large() if ws.judge.is_paid else ws.judges.citation:
        for (path, key), answer in zip(questions, judge.support(list(questions.values())), strict=True):
            given[path][key] = answer

    drawn = []
    for path, page in pages.items():
        result = audit_snapshot(ws, page, judged=False, assistant=AssistantVerdicts(given[path]))
        for claim in result.claims:
            if claim.span in spans[path]:
                drawn.append(Drawn(path, _outcome(claim), _findings_on(claim, result.findings)))
    return drawn


def _open_questions(ws: Workspace, page: Page) -> list[Answered]:
    recorder = AssistantVerdicts({})
    audit_snapshot(ws, page, judged=False, assistant=recorder)
    return recorder.seen


def _outcome(claim: ClaimResult) -> str:
    if claim.status in ("supported", "flagged"):
        return claim.status
    return "commentary" if claim.reason is Reason.COMMENTARY else "undecided"


def _findings_on(claim: ClaimResult, findings: Sequence[Finding]) -> list[Finding]:
    if claim.status != "flagged":
        return []
    faults = (one for one in findings if one.severity != "info")
    return [one for one in faults if one.span and one.span[0] < claim.end and claim.start < one.span[1]]


def _cost_of_rest(ws: Workspace, waiting: Counter[str], seed: str) -> Estimate:
    """Plan the calls for some pages that are drawn at random, and scale that by the number of claims."""
    some = heapq.nsmallest(_PAGES_PRICED, +waiting, key=lambda path: digest(seed, path))
    part = estimate(ws, sorted(some), None)
    scale = waiting.total() / max(sum(waiting[path] for path in some), 1)
    calls, read, written = part.usage.calls, part.usage.input_tokens, part.usage.output_tokens
    return replace(
        part,
        pages=len(+waiting),
        claims=round(part.claims * scale),
        usage=Usage(
            round(calls * scale), round(read * scale), round(written * scale), 0, part.usage.usd * scale
        ),
        program_calls=round(part.program_calls * scale),
    )


def _folder(path: str) -> str:
    return PurePosixPath(path).parent.as_posix()
