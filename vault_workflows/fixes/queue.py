"""Walk a vault's findings, the worst first, and let each step be taken back."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from vault_adapter.errors import CitewatchError
from vault_adapter.markdown.page import Page
from vault_audit.core.finding import SEVERITIES, Finding
from vault_audit.core.result import ClaimResult
from vault_audit.judges.registry import is_triage
from vault_workflows.audit.ask import ask_about
from vault_workflows.fixes.dismiss import dismiss, withdraw
from vault_workflows.fixes.mine import mark_repairs
from vault_workflows.fixes.repairs import Repair, repairs_for
from vault_workflows.fixes.session import FixRun
from vault_workflows.reports.priorities import concern_of
from vault_workflows.state.results import PageResult
from vault_workflows.workspace.workspace import Workspace


class Item(NamedTuple):
    path: str
    finding: Finding

    @property
    def rank(self) -> tuple[int, int, str, int]:
        """Truth before form, then the gravest, then page by page."""
        finding = self.finding
        return concern_of(finding), SEVERITIES.index(finding.severity), self.path, finding.line

    @property
    def name(self) -> tuple[str, str]:
        """What stays the same when the lines above it change."""
        return self.path, self.finding.id


def open_items(results: Iterable[PageResult]) -> list[Item]:
    """List the errors and warnings, and the lesser findings that have a fix, the worst first."""
    items = [
        Item(result.path, finding)
        for result in results
        for finding in result.findings
        if finding.severity != "info" or finding.fixes
    ]
    return sorted(items, key=lambda item: item.rank)


class _Step(NamedTuple):
    item: Item
    take_back: Callable[[], object]


class ReviewQueue:
    """The open findings of a run's pages. A step that cannot be taken raises CitewatchError."""

    def __init__(self, run: FixRun, large: Workspace | None = None) -> None:
        """`large` is the vault with the judge that `ask` goes to, if that is not the run's own."""
        self.run = run
        self._large = large
        self.left = 0
        """How many findings are in the queue, the present one included."""
        self._steps: list[_Step] = []
        self._passed: set[tuple[str, str]] = set()
        self._passed_kinds: set[str] = set()
        self._again: Item | None = None

    @property
    def has_steps(self) -> bool:
        return bool(self._steps)

    def next(self) -> tuple[Item, Page] | None:
        """Return the worst finding that is left, with its page as that now stands."""
        while True:
            items = open_items(self.run.results.values())
            items = [item for item in items if item.finding.code not in self._passed_kinds]
            items = [item for item in items if not self._passed or item.name not in self._passed]
            self.left = len(items)
            if not items:
                return None
            again = self._again
            item = next((one for one in items if again and one.name == again.name), items[0])
            page = self.run.current_page(item.path)
            if page and item.finding in self.run.results[item.path].findings:
                return item, page

    def resting_on(self, item: Item, page: Page) -> list[str]:
        """Return the sentences that cite the footnote in which a finding is, other than its own claim."""
        if not any(note.label and page.line_of(note.start) == item.finding.line for note in page.footnotes):
            return []
        citations = self.run.results[item.path].citations
        citing = [one.claim for one in citations if one.line == item.finding.line]
        return [claim for claim in citing if claim and claim != item.finding.claim]

    def repairs(self, item: Item, page: Page) -> list[Repair]:
        return repairs_for(self.run.ws, page, item.finding, judged=self.run.results[item.path].was_judged)

    def marks(self, item: Item, page: Page) -> list[Repair]:
        return mark_repairs(page, item.finding, self.run.results[item.path].claims)

    def apply(self, item: Item, repair: Repair) -> None:
        """Make a repair or a mark. A finding that outlasts it is not shown again."""
        before = self._copies(item)
        take_back = self.run.apply(item.path, repair, [item.finding.code])
        if self._copies(item) >= before:
            self._passed.add(item.name)
        self._done(item, take_back)

    def dismiss(self, item: Item, reason: str) -> None:
        dismissal = dismiss(self.run.ws, item.path, item.finding, reason)
        self.run.audit_again(item.path)

        def take_back() -> None:
            withdraw(self.run.ws, [dismissal])
            self.run.audit_again(item.path)

        self._done(item, take_back)

    def can_ask(self, item: Item) -> bool:
        """A large model may overturn the local judge, and never code."""
        claim = self._claim_of(item)
        return claim is not None and claim.status == "flagged" and is_triage(claim.judge)

    def ask(self, item: Item, page: Page) -> str:
        """Ask the large model about the finding's claim, and word its answer."""
        assert item.finding.span
        if not (self._large or self.run.ws).judge.is_paid:
            raise CitewatchError("No large model is chosen.", "Name one with `citewatch fix --ask JUDGE`.")
        self.run.results[item.path] = ask_about(self._large or self.run.ws, page, item.finding.span)
        claim = self._claim_of(item)
        assert claim
        answer = f"By {claim.judge}, the claim is {claim.status}. {claim.explanation}".strip()
        if not self._large:
            self.run.audit_again(item.path, judged=True)
        elif claim.status != "flagged":
            # The next audit goes to the local judge again, which knows nothing of this answer.
            self.dismiss(item, answer)
            return f"{answer} So the finding is dismissed."
        again = [one for one in open_items([self.run.results[item.path]]) if self._claim_of(one) == claim]
        self._again = next(iter(again), None)
        return answer

    def skip(self, item: Item) -> None:
        self._passed.add(item.name)
        self._done(item, lambda: None)

    def skip_kind(self, item: Item) -> None:
        self._passed_kinds.add(item.finding.code)
        self._done(item, lambda: self._passed_kinds.discard(item.finding.code))

    def take_back(self) -> Item | None:
        """Undo the last step, and make its finding the next. Return None if no step is left."""
        if not self._steps:
            return None
        step = self._steps.pop()
        step.take_back()
        self._passed.discard(step.item.name)
        self._again = step.item
        return step.item

    def _done(self, item: Item, take_back: Callable[[], object]) -> None:
        self._steps.append(_Step(item, take_back))
        self._again = None

    def _claim_of(self, item: Item) -> ClaimResult | None:
        start, end = item.finding.span or (0, 0)
        claims = self.run.results[item.path].claims
        return next((claim for claim in claims if claim.start < end and start < claim.end), None)

    def _copies(self, item: Item) -> int:
        return sum(one.id == item.finding.id for one in self.run.results[item.path].findings)
