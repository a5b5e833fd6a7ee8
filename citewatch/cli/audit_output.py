"""Print the results of `audit` as text."""

from collections import Counter

from citewatch.cli.output import COLOURS, print_findings, say
from vault_audit.citations.allowances import NEWER_COPY
from vault_audit.core.finding import SEVERITIES, Finding, Severity
from vault_audit.core.reasons import Reason
from vault_workflows.reports.escape import count, one_line
from vault_workflows.reports.phrases import (
    citation_counts,
    coverage_words,
    headline,
    judge_words,
    page_counts,
    silenced_counts,
    unread_words,
)
from vault_workflows.reports.priorities import LISTED, Chore, Priorities, Task, concern_of
from vault_workflows.reports.unchecked import absent_submodules, unchecked_lines
from vault_workflows.state.results import PageResult, StoredResult, worst_first
from vault_workflows.state.tally import Tally

NO_PAGE = "No page was checked, so this run shows nothing about the vault."
_FINDINGS_SHOWN = 20
_PAGES_SHOWN = 5
_SOURCES_SHOWN = 5


def print_page(result: PageResult, report: str | None) -> None:
    """Print one page's result. The worst findings come last, where the eye is when the command ends."""
    shown = [finding for finding in result.findings if finding.severity != "info"]
    shown.sort(key=lambda one: (-concern_of(one), one.severity == "error"))
    _print_with_one_caveat(result.path, shown)
    if shown:
        say()
    say(f"{one_line(result.path)}: {headline(result.tally)}", colour=COLOURS[result.state], bold=True)
    _print_counts(result.tally, result.basis.judge or result.judge)
    _print_submodules(absent_submodules(result))
    if result.unread:
        say(f"  {unread_words(len(result.unread), one_line(result.unread[0], 80))}")
    if form := Counter(finding.code for finding in result.findings if finding.severity == "info"):
        say("  Matters of form: " + ", ".join(f"{number} {name}" for name, number in form.items()))
    for reason in result.not_run:
        say(f"  {one_line(reason)}")
    if review := result.review:
        say(f"  Cross-model review ({one_line(f'{review.model} / {review.provider}')}): {review.status}")
        for entry in review.disagreements:
            say(f"    {one_line(f'{entry.type}, {entry.where}: {entry.detail}', 900)}", colour="yellow")
        for note in review.notes:
            say(f"    {one_line(note)}")
    if report:
        say(f"  Report: {one_line(report)}")


def _print_with_one_caveat(path: str, findings: list[Finding]) -> None:
    of_newer_copies = sum(bool(NEWER_COPY.search(one.message)) for one in findings)
    if of_newer_copies < 2:
        print_findings(path, findings)
        return
    print_findings(path, [one._replace(message=NEWER_COPY.sub("", one.message)) for one in findings])
    say(f"\nFor {of_newer_copies} of these the copy is newer than the claim, so the source may have changed.")


def _print_submodules(sentences: set[str]) -> None:
    for sentence in sorted(sentences):
        say(f"  {one_line(sentence)}")


class Run:
    """What a run over many pages has found so far. Of a whole vault, only the worst is shown."""

    def __init__(self, whole: bool, fail_on: Severity, keep: bool) -> None:
        self.tally = Tally()
        self._whole, self._keep = whole, keep
        self._shown = SEVERITIES[: max(SEVERITIES.index(fail_on), 0 if whole else 1) + 1]
        self._states: Counter[str] = Counter()
        self._priorities = Priorities()
        self._unread: tuple[str, str] | None = None
        self._troubled: list[StoredResult] = []
        self._findings: list[tuple[str, list[Finding]]] = []
        self._not_run: dict[str, None] = {}
        self._submodules: set[str] = set()

    def add(self, entry: StoredResult) -> None:
        self._states[entry.state] += 1
        self.tally.add(entry.tally)
        if not self._keep:
            return
        if self._whole:
            self._priorities.add(entry)
        if entry.tally.unread and not self._unread:
            self._unread = one_line(entry.unpack().unread[0], 80), one_line(entry.path)
        if Reason.NO_SUBMODULE in entry.tally.reasons:
            self._submodules |= absent_submodules(entry.unpack())
        if entry.state in ("error", "warning"):
            self._troubled.append(entry._replace(body="", facts=frozenset()))
        room = not self._whole or sum(len(found) for _, found in self._findings) < _FINDINGS_SHOWN + LISTED
        wanted = room and entry.tally.findings(*self._shown)
        if wanted or (entry.basis.retry and len(self._not_run) < _PAGES_SHOWN):
            result = entry.unpack()
            self._not_run.update(dict.fromkeys(result.not_run if entry.basis.retry else ()))
            if wanted:
                self._findings.append((entry.path, [f for f in result.findings if f.severity in self._shown]))

    def print(self, report: str | None, judge: str) -> None:
        tasks = self._priorities.top()
        _print_tasks(tasks, len(self._priorities))
        self._print_findings({(task.path, task.example) for task in tasks})
        _print_missing(self._priorities.missing_sources(), tasks)
        _print_chores(self._priorities.chores())
        if self._whole and len(self._troubled) > 1:
            say("Worst pages", bold=True)
            for entry in sorted(self._troubled, key=worst_first)[:_PAGES_SHOWN]:
                say(f"  {one_line(entry.path)}: {headline(entry.tally)}")
            say()
        self.print_counts(judge)
        _print_submodules(self._submodules)
        if self._unread:
            say(f"  {unread_words(self.tally.unread, *self._unread)}")
        if codes := self.tally.codes.most_common():
            say("  Findings: " + ", ".join(f"{number:,} {name}" for name, number in codes))
        for reason in self._not_run:
            say(f"  {one_line(reason)}")
        if report:
            say(f"  Summary: {one_line(report)}")
        if len(self._priorities) > len(tasks) and not self.tally.accepted:
            say("Too much for today? After `citewatch baseline`, only new findings show and fail.")

    def print_counts(self, judge: str, err: bool = False) -> None:
        if not self._states:
            say(f"0 pages: {NO_PAGE}", err=err, colour="yellow", bold=True)
            return
        total = f"{count(self._states.total(), 'page')}: {headline(self.tally)}"
        say(total, err=err, colour=COLOURS[self.tally.state], bold=True)
        say(f"  Pages: {page_counts(self._states, self.tally)}", err=err)
        _print_counts(self.tally, judge, err)

    def _print_findings(self, printed: set[tuple[str, Finding]]) -> None:
        rest = [(path, f) for path, findings in self._findings for f in findings if (path, f) not in printed]
        rest = rest[:_FINDINGS_SHOWN] if self._whole else rest
        left = self.tally.findings(*self._shown) - len(rest)
        left -= sum(finding.severity in self._shown for _, finding in printed)
        if printed and rest:
            say("Other errors" if len(self._shown) == 1 else "Other findings", bold=True)
        for path, finding in rest:
            print_findings(path, [finding])
        if left:
            say(f"… and {left:,} more.")
        if rest or left:
            say()


def _print_tasks(tasks: list[Task], total: int) -> None:
    if tasks:
        share = f"{len(tasks)} of " if total > len(tasks) else ""
        say(f"Most worth doing ({share}{count(total, 'thing')} to do)\n", bold=True)
    for number, task in enumerate(tasks, 1):
        say(f"{number}. {task.size and f'{task.size}. '}{task.remedy}", bold=True)
        print_findings(task.path, [task.example])
        say()


def _print_missing(missing: Counter[str], tasks: list[Task]) -> None:
    """False claims rank first, so the list of tasks may leave out a source for which many claims wait."""
    if missing.keys() <= {task.example.source for task in tasks}:
        return
    say(f"Missing sources ({len(missing):,}). `citewatch sources --missing` says how to get each.", bold=True)
    for source, citations in missing.most_common(_SOURCES_SHOWN):
        say(f"  {one_line(source, 300)}: {count(citations, 'citation')}")
    say()


def _print_chores(chores: list[Chore]) -> None:
    if not chores:
        return
    say("Links, form and slight doubts", bold=True)
    for chore in chores:
        say(f"  {chore.code} ({chore.severity}): {chore.size}. {chore.remedy}")
    say()


def _print_counts(tally: Tally, judge: str, err: bool = False) -> None:
    say(f"  {coverage_words(tally)}", err=err)
    for line in unchecked_lines(tally):
        say(f"    {line}", err=err)
    for line in (citation_counts(tally), *silenced_counts(tally)):
        say(f"  {line}", err=err)
    say(f"  Judge: {judge_words(judge, tally)}.", err=err)
