"""Run the `veracity` panel, with decisions and fixes between runs, until the score settles."""

import contextlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from vault_adapter.errors import CitewatchError
from vault_adapter.files.git import in_git
from vault_adapter.files.git_process import ask_git
from vault_adapter.markdown.edits import Edit, apply_edits
from vault_adapter.markdown.page import Page
from vault_audit.core.protocols import UnavailableError
from vault_audit.facts.costs import cost_of_rating, cost_of_splitting, likely_claims
from vault_audit.facts.document import Draft, read_document
from vault_audit.judges.claude.asker import Asker
from vault_audit.judges.claude.spending import Usage
from vault_audit.judges.registry import LOCAL, NO_JUDGE
from vault_audit.veracity.issues import Issue, IssueDecision, carried_forward, unattended
from vault_audit.veracity.panel import waves_of
from vault_audit.veracity.reviewer import CLAIMS_A_CALL, CLAIMS_A_SEARCH
from vault_audit.veracity.run import Run, RunInProgress, run_locally
from vault_audit.veracity.votes import LEVELS, SERIOUS, has_converged
from vault_workflows.audit.recording import refresh
from vault_workflows.deep.documents import file_name, open_case, open_desk, read_again
from vault_workflows.deep.veracity_trail import Folder, Trail
from vault_workflows.workspace.recorded_edits import apply_changes, new_run
from vault_workflows.workspace.workspace import Workspace


class NoPrompts:
    """The default for scheduled runs: it asks nothing and edits nothing."""

    name = "nobody"

    def answered(self) -> None:
        """Report that one more reviewer has answered."""

    def show(self, audit: "PanelAudit") -> None:
        """Report that a run has ended."""

    def decide(self, issues: Sequence[Issue], page: Page | None) -> list[IssueDecision]:
        """Decide on each finding. `page` is None where the target cannot be edited."""
        return [IssueDecision(issue.id, "defer") for issue in issues]

    def stop_early(self) -> bool:
        return True


@dataclass(frozen=True)
class Decided:
    by: str
    decisions: list[IssueDecision]


@dataclass
class PanelAudit:
    ws: Workspace
    document: Draft
    trail: Trail
    runs: list[Run] = field(default_factory=list)
    serious: list[int] = field(default_factory=list)
    """For each run, the CRITICAL and HIGH findings that were open after it."""
    issues: list[Issue] = field(default_factory=list)

    @property
    def open_issues(self) -> list[Issue]:
        return [issue for issue in self.issues if issue.is_open]

    @property
    def converged(self) -> bool:
        return has_converged(
            [(run.score if run.complete else None, n) for run, n in zip(self.runs, self.serious, strict=True)]
        )

    @property
    def counts(self) -> dict[str, dict[str, int]]:
        levels = Counter(issue.level for issue in self.open_issues)
        return {
            "severity": {level: levels[level] for level in LEVELS if levels[level]},
            **self.runs[-1].counts,
        }

    def run_all(self, asker: Asker | None, author: NoPrompts) -> None:
        """Carry out the runs. A resumed audit replays its saved steps, and asks only for the others."""
        options, undo = self.trail.options, new_run()
        self.trail.begin()
        for number in range(1, options["runs"] + 1):
            folder = self.trail.run(number)
            document = self._text_before(folder)
            try:
                run = folder.get_or_compute(
                    "result", Run, partial(self._run, number, document, folder, asker, author)
                )
            except UnavailableError as error:
                self.trail.commit(f"Paused in run {number}")
                raise CitewatchError(
                    f"The panel is paused in run {number}. {error.reason}", "--resume goes on from here."
                ) from error
            text = document.page.text + document.text
            self.issues = carried_forward(self.issues, run.raised, self.trail.rejected, text, number)
            self.runs.append(run)
            self.serious.append(sum(issue.level in SERIOUS for issue in self.open_issues))
            entry = self.log_entry(number)
            is_new = not folder.has("decisions.json")
            if is_new:
                author.show(self)
            last = number == options["runs"] or (
                is_new and self.converged and (options["unattended"] or author.stop_early())
            )
            mended = not last and self._between_runs(number, folder, author, undo)
            if not folder.has(f"after{self._suffix}"):
                folder.put(f"after{self._suffix}", read_again(self.ws, self.document).data)
            self.trail.log(entry | {"findings": [issue.to_json() for issue in self.issues]})
            # Without a panel, the same text would only give the same result.
            if last or (asker is None and not mended):
                break
        self.trail.finish(self.log_entry(None))

    def log_entry(self, run: int | None) -> dict[str, Any]:
        score, *before = [each.score for each in reversed(self.runs)]
        earlier = (before[0] if run else before[-1]) if before else None
        root = self.ws.vault.root
        return {
            "run": run,
            "at": self.ws.now().isoformat(timespec="seconds"),
            "target": self.document.name,
            "commit": (
                in_git(root) and (ask_git(root, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()
            )
            or None,
            "unattended": self.trail.options["unattended"],
            "score": score,
            "change": None if score is None or earlier is None else round(score - earlier, 1),
            "converged": self.converged,
            "counts": self.counts,
            "findings": [issue.to_json() for issue in self.issues],
        }

    @property
    def _suffix(self) -> str:
        return PurePosixPath(self.document.page.path).suffix

    def _text_before(self, folder: Folder) -> Draft:
        """Return the text that a run began with, saving it if the run is new."""
        name, first = f"before{self._suffix}", self.document
        if not folder.has(name):
            folder.put(name, read_again(self.ws, first).data)
        return read_document(
            first.name, first.page.path, (folder.path / name).read_bytes(), self.ws.vault.link_style
        )

    def _run(
        self, number: int, document: Draft, folder: Folder, asker: Asker | None, author: NoPrompts
    ) -> Run:
        ws, web = self.ws, self.trail.options["web"]
        case = open_case(ws, document, web=web)
        if asker is None:
            return run_locally(number, case, ws.judges.local_judge)
        history = ""
        if document.name in ws.vault.files and in_git(ws.vault.root):
            plain = ("--no-ext-diff", "--no-textconv", "--no-show-signature", "--format=%as")
            history = (
                ask_git(ws.vault.root, "log", "-10", "-p", "-U0", *plain, "--", f":(literal){document.name}")
                or ""
            )
        questioner = open_desk(ws, asker, "veracity", document)
        return RunInProgress(
            number, case, questioner, folder, web, self.runs, self.issues, history, author.answered
        ).run()

    def _between_runs(self, number: int, folder: Folder, author: NoPrompts, undo: str) -> bool:
        """Take the decisions and make the edits. True if the text changed."""
        ws, page = self.ws, self._editable()

        def decide() -> Decided:
            if self.trail.options["unattended"]:
                return Decided("--unattended", unattended(self.open_issues))
            return Decided(author.name, author.decide(self.open_issues, page))

        decisions = {one.issue: one for one in folder.get_or_compute("decisions", Decided, decide).decisions}

        def mend() -> list[str]:
            edits = edits_for(page, self.open_issues, list(decisions.values())) if page else {}
            if page and edits:
                apply_changes(ws, page, edits.values(), summary="Mend what the panel found", run=undo)
                if ws.vault.is_page(page.path):
                    refresh(ws, page.path, judged=False)
            return list(edits)

        fixed = folder.get_or_compute("fixes", list[str], mend)
        self.trail.reject([one.issue for one in decisions.values() if one.disposition == "reject"])
        for at, issue in enumerate(self.issues):
            if decision := decisions.get(issue.id):
                if issue.id in fixed:
                    issue = replace(
                        issue,
                        disposition=decision.disposition,
                        replacement=decision.replacement,
                        fixed=number,
                    )
                else:
                    issue = replace(
                        issue, disposition="reject" if decision.disposition == "reject" else "defer"
                    )
                self.issues[at] = issue
        folder.get_or_compute("deferred", list[Issue], lambda: self.open_issues)
        return bool(fixed)

    def _editable(self) -> Page | None:
        """Return the page to edit, or None for a URL, a PDF, a source or a file outside the vault."""
        vault, name = self.ws.vault, self.document.name
        editable = (
            self.ws.write
            and self.document.kind != "pdf"
            and name in vault.files
            and not vault.is_source(name)
        )
        return vault.read_page(name) if editable else None


def edits_for(page: Page, issues: Sequence[Issue], decisions: Sequence[IssueDecision]) -> dict[str, Edit]:
    """Return the edits that can be made, by issue. Words that are gone or already edited are skipped."""
    chosen = {one.issue: one.replacement for one in decisions if one.disposition in ("accept", "modify")}
    edits: dict[str, Edit] = {}
    for issue in issues:
        replacement, text, words = chosen.get(issue.id), page.text, issue.words
        if replacement is None or not words.strip() or replacement == words:
            continue
        body = page.frontmatter.body_start
        start = text.find(words, body)
        if text.count(words, body) > 1:
            start = text.find(words, page.line_starts[min(issue.line, len(page.line_starts)) - 1])
            start = start if page.line_of(start) == issue.line else -1
        edit = Edit(start, start + len(words), replacement.replace("\r\n", "\n").replace("\n", page.newline))
        with contextlib.suppress(ValueError):
            apply_edits(text, [*edits.values(), edit])
            edits[issue.id] = edit
    return edits


def open_audit(
    ws: Workspace,
    document: Draft,
    asker: Asker | None,
    *,
    runs: int | None,
    web: bool,
    unattended: bool,
    resume: bool,
) -> PanelAudit:
    options = {
        "target": document.name,
        "runs": runs or (10 if unattended else 3),
        "web": web,
        "unattended": unattended,
    }
    judge = asker.model if asker else (LOCAL if ws.judge.is_on else NO_JUDGE).name
    trail = Trail(ws.state_dir, file_name(document), options | {"judge": judge}, resume=resume)
    # Consent to edit and to use the web is given for one command, and is not resumed.
    trail.options |= {"unattended": unattended, "web": web, "runs": runs or trail.options["runs"]}
    if trail.options["judge"] != judge:
        raise CitewatchError(
            f"That audit was begun with the judge {trail.options['judge']}.", "Resume it with the same."
        )
    return PanelAudit(ws, document, trail)


def estimate_panel(audit: PanelAudit, asker: Asker) -> Usage:
    """Estimate the cost of the runs that have no result yet."""
    options = audit.trail.options
    case, questioner = (
        open_case(audit.ws, audit.document, web=False),
        open_desk(audit.ws, asker, "veracity", audit.document),
    )
    claims, usage = likely_claims(case), Usage()
    for number in range(1, options["runs"] + 1):
        if not audit.trail.run(number).has("result.json"):
            usage += cost_of_splitting(case, questioner)
            for reviewer in (reviewer for wave in waves_of(number) for reviewer in wave):
                own = claims if reviewer.picks == "passed" else [c for c in claims if reviewer.reads(c, None)]
                searches = options["web"] and reviewer.searches
                usage += cost_of_rating(
                    questioner, own, CLAIMS_A_SEARCH if searches else CLAIMS_A_CALL, searches
                )
    return usage
