"""Apply a run of fixes, and audit each page again after it changes."""

from collections import Counter
from collections.abc import Callable, Sequence

from vault_adapter.errors import CitewatchError, UnreadableError
from vault_adapter.markdown.page import Page
from vault_workflows.audit import recording
from vault_workflows.audit.parallel import bring_up_to_date
from vault_workflows.audit.safe_fixes import safe_edits
from vault_workflows.audit.staleness import out_of_date
from vault_workflows.fixes.repairs import Repair, carry_out
from vault_workflows.fixes.undo import last_change, undo_since
from vault_workflows.reports import wiki_log
from vault_workflows.reports.files import current_report
from vault_workflows.reports.summary import write_summary
from vault_workflows.state.results import PageResult
from vault_workflows.workspace.recorded_edits import new_run
from vault_workflows.workspace.workspace import Workspace

_LOGGED_SINGLY = 10


class FixRun:
    def __init__(self, ws: Workspace) -> None:
        self.ws = ws
        self.results: dict[str, PageResult] = {}
        self.fixed: dict[str, Counter[str]] = {}
        """By page, the codes of what was mended."""
        self._run = new_run()
        self._doubted: set[str] = set()

    def read(self, paths: Sequence[str], *, judged: bool, advance: Callable[[int], object]) -> None:
        """Collect the pages' results. Without `judged`, no page goes to the judge for the first time."""
        ws, stale = self.ws, out_of_date(self.ws)
        outdated = set(paths) if judged else {*stale.changed, *stale.affected}
        entries = list(
            bring_up_to_date(ws, [p for p in paths if p in outdated], judged=judged, advance=advance)
        )
        current = set(paths) - outdated
        entries += [entry for entry in ws.store.entries() if entry.path in current] if current else []
        for entry in sorted(entries, key=lambda entry: entry.path):
            if entry.tally.findings():
                self.results[entry.path] = entry.unpack()

    def current_page(self, path: str) -> Page | None:
        """Read a page, and see that its result is of that text. One that cannot be read leaves the run."""
        try:
            page = self.ws.vault.read_page(path)
        except UnreadableError:
            del self.results[path]
            return None
        if page.sha != self.results[path].basis.sha or path in self._doubted:
            self.audit_again(path)
        return page

    def safe_repair(self, path: str) -> tuple[Repair, list[str]] | None:
        """Combine a page's safe fixes into one repair, and return it with their findings' codes."""
        result = self.results[path]
        if not any(fix.safe for finding in result.findings for fix in finding.fixes[:1]):
            return None
        page = self.ws.vault.read_page(path)
        if page.sha != result.basis.sha:
            return None
        edits, codes = safe_edits(page, result.findings, self.ws.vault.link_style)
        return (
            (Repair(f"Mend {', '.join(dict.fromkeys(codes))}", page, edits, safe=True), codes)
            if edits
            else None
        )

    def apply(self, path: str, repair: Repair, codes: Sequence[str]) -> Callable[[], None]:
        """Apply a repair, and return what takes it back.

        If one of its pages has changed or cannot be written, none is changed, and CitewatchError is raised.
        """
        mark = last_change(self.ws)
        paths = [path, *(other.page.path for other in repair.others)]
        try:
            for part in (repair, *repair.others):
                carry_out(self.ws, part, self._run)
        except CitewatchError:
            undo_since(self.ws, self._run, mark)
            raise
        for one in paths:
            self.fixed.setdefault(one, Counter()).update(codes)
        self._after_a_change([*paths, repair.page.path], codes)

        def take_back() -> None:
            undo_since(self.ws, self._run, mark)
            for one in paths:
                self.fixed[one] -= Counter(codes)
                if not self.fixed[one]:
                    del self.fixed[one]
            self._after_a_change([*paths, repair.page.path], codes)

        return take_back

    def audit_again(self, path: str, *, judged: bool = False) -> None:
        """A page that a judge has read goes to it again. A large model only repeats what it has answered."""
        ws, judge = self.ws, None
        judged = judged or self.results[path].was_judged
        if judged and ws.judge.is_paid:
            judge = ws.judges.ladder(ws.judges.paid_answers_only())
        self.results[path] = recording.refresh(ws, path, judged=judged, judge=judge)
        self._doubted.discard(path)

    def _after_a_change(self, paths: Sequence[str], codes: Sequence[str]) -> None:
        if "source-missing" in codes:
            # A download, or a corrected source page, may bring other pages their source too.
            self._doubted.update(self.results)
        for path in dict.fromkeys(paths):
            if path in self.results:
                self.audit_again(path)

    def finish(self) -> None:
        """Bring the summary up to date, and put what was fixed in the log."""
        ws = self.ws
        if not self.fixed:
            return
        report = write_summary(ws).report if current_report(ws, "vault", "") else None
        if len(self.fixed) > _LOGGED_SINGLY:
            wiki_log.log_vault(
                ws,
                len(self.fixed),
                ws.store.tally(),
                report,
                fixed=_listed(sum(self.fixed.values(), Counter())),
            )
            return
        for path, codes in self.fixed.items():
            if path in self.results:
                wiki_log.log_page(
                    ws, self.results[path], ws.store.report_of("citations", path), fixed=_listed(codes)
                )


def _listed(codes: Counter[str]) -> list[str]:
    return [f"{number} {code}" for code, number in codes.items()]
