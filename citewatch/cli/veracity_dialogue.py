"""What the author sees and is asked between the panel's runs. It all goes to stderr."""

import sys
from collections.abc import Sequence
from itertools import groupby

import click

from citewatch.cli.diffs import print_diff
from citewatch.cli.output import say
from vault_adapter.markdown.page import Page
from vault_audit.veracity.issues import Disposition, Issue, IssueDecision
from vault_workflows.deep.veracity_report import headline_of
from vault_workflows.deep.veracity_runs import NoPrompts, PanelAudit, edits_for
from vault_workflows.reports.escape import count, one_line

_KEYS: dict[str, Disposition] = {"a": "accept", "m": "modify", "r": "reject", "d": "defer"}


class _Onlooker(NoPrompts):
    def answered(self) -> None:
        if sys.stderr.isatty():
            click.echo(".", nl=False, err=True)

    def show(self, audit: PanelAudit) -> None:
        say(f"\n{headline_of(audit)}", err=True, bold=True)
        ratings = ", ".join(f"{number} {rating}" for rating, number in audit.counts["rating"].items())
        scores = " → ".join("none" if run.score is None else f"{run.score:g}" for run in audit.runs)
        say(f"  Claims: {ratings or 'none'}\n  Scores: {scores}", err=True)


class _AtTerminal(_Onlooker):
    name = "the author"

    def decide(self, issues: Sequence[Issue], page: Page | None) -> list[IssueDecision]:
        while True:
            decisions = [
                decision
                for level, group in groupby(issues, lambda issue: issue.level)
                for decision in _of_level(level, list(group), page is not None)
            ]
            if all(decision.disposition == "defer" for decision in decisions):
                return decisions
            edits = edits_for(page, issues, decisions) if page else {}
            if page:
                print_diff(page, edits.values(), err=True)
            rejected = sum(decision.disposition == "reject" for decision in decisions)
            if click.confirm(
                f"Make {count(len(edits), 'edit')}, and reject {count(rejected, 'finding')}?", err=True
            ):
                return decisions
            if not click.confirm("Decide again? Otherwise all are deferred.", err=True):
                return super().decide(issues, page)

    def stop_early(self) -> bool:
        return click.confirm("The score has settled. Stop here?", default=True, err=True)


def author_here() -> NoPrompts:
    return _AtTerminal() if sys.stdin.isatty() else _Onlooker()


def _of_level(level: str, issues: list[Issue], editable: bool) -> list[IssueDecision]:
    say(f"\n{level}: {count(len(issues), 'finding')}", err=True, bold=True)
    decisions, for_all = [], ""
    for issue in issues:
        _print(issue)
        keys = (
            ("a" if editable and issue.replacement is not None else "")
            + ("m" if editable and issue.words else "")
            + "rd"
        )
        key = for_all or _ask(keys, len(issues) > 1)
        for_all = key if key.isupper() else ""
        disposition = _KEYS[key.lower()] if key.lower() in keys else "defer"
        replacement = click.prompt("Your text", err=True) if disposition == "modify" else issue.replacement
        decisions.append(
            IssueDecision(issue.id, disposition, replacement if disposition in ("accept", "modify") else None)
        )
    return decisions


def _print(issue: Issue) -> None:
    say(
        one_line(f"Line {issue.line}: {issue.detail}" + (f" Votes: {issue.votes}." if issue.votes else "")),
        err=True,
    )
    rows = [
        ("Text", issue.words),
        *((piece.stance.capitalize(), f"{piece.place}: {piece.quote}") for piece in issue.evidence),
    ]
    for label, text in (
        *rows,
        ("Fix", "" if issue.replacement is None else issue.replacement or "remove it"),
    ):
        if text:
            say(f"    {label}: {one_line(text, 600)}", err=True)


def _ask(keys: str, several: bool) -> str:
    choices = ", ".join(f"[{key}]{_KEYS[key][1:]}" for key in keys)
    hint = "; in capitals, for the rest of this severity too" if several else ""
    allowed = click.Choice([*keys, *keys.replace("m", "").upper()])
    return str(click.prompt(f"{choices}{hint}", type=allowed, default="d", show_choices=False, err=True))
