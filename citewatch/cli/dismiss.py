import dataclasses
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewatch.cli.named_finding import called, page_and_name, page_with, was_judged
from citewatch.cli.options import OutputFormat, format_option, judge_option, vault_option, workspace_for
from citewatch.cli.output import print_findings, print_json, say
from vault_adapter.errors import CitewatchError
from vault_adapter.vault.dismissals import DISMISSALS_FILE, holds, read_dismissals
from vault_workflows.reports.escape import one_line

if TYPE_CHECKING:
    from vault_workflows.settings.schema import JudgeName
    from vault_workflows.workspace.workspace import Workspace


@click.command()
@click.argument("words", metavar="[PAGE] FINDING", nargs=-1)
@click.option("--reason", help="Why it is no fault. It is kept with the dismissal.")
@click.option("--line", type=int, help="The finding's line, where the page has several of its code.")
@click.option("--list", "listing", is_flag=True, help="List the dismissals.")
@click.option("--undo", is_flag=True, help="Take the finding's dismissal back.")
@judge_option
@vault_option
@format_option
def command(
    words: tuple[str, ...],
    reason: str | None,
    line: int | None,
    listing: bool,
    undo: bool,
    judge: "JudgeName | None",
    vault: Path | None,
    output: OutputFormat,
) -> None:
    """Silence one finding until its claim or source changes.

    FINDING is the id that reports give, such as 3fa91c0e, or with a PAGE, a code. Dismissals are kept
    in the vault, in .citewatch-dismissed.jsonl.
    """
    from vault_workflows.audit.recording import refresh
    from vault_workflows.fixes.dismiss import dismiss

    ws = workspace_for(vault, words[0] if len(words) == 2 else None, judge=judge, write=not listing)
    if listing:
        _list(ws, output)
        return
    path, name = page_and_name(ws, words)
    if undo:
        _undo(ws, path, name, line, output)
        return

    path = path or page_with(ws, name, "findings")
    result = refresh(ws, path, judged=was_judged(ws, path))
    if not called(name, None, (*result.findings, *result.dismissed, *result.accepted)):
        result = refresh(ws, path, judged=True)
    found = {finding.id: finding for finding in called(name, line, (*result.findings, *result.accepted))}
    if len(found) != 1:
        print_findings(path, found.values() if output == "text" else ())
        raise CitewatchError(
            f"{path} has {len(found) or 'no'} open findings that match {name}.",
            "Give one's id, or its --line." if found else "It may have changed, or be dismissed already.",
        )
    reason = reason or (click.prompt("Why is it no fault", err=True) if sys.stdin.isatty() else "")
    if not reason.strip():
        raise CitewatchError("A dismissal needs a reason.", "Give one with --reason.")
    (finding,) = found.values()
    dismiss(ws, path, finding, reason.strip())
    refresh(ws, path, judged=result.was_judged)
    done = f"Dismissed {finding.code} at {path}:{finding.line}, in {DISMISSALS_FILE}."
    _report(output, done, {"dismissed": [{"path": path, **finding.to_json()}]})


def _undo(ws: "Workspace", path: str | None, name: str, line: int | None, output: OutputFormat) -> None:
    from vault_workflows.audit.recording import refresh
    from vault_workflows.fixes.dismiss import entry_for, withdraw

    standing = read_dismissals(ws.vault).standing
    gone = [one for one in standing if name in (one.id, one.code) and path in (None, one.page) and not line]
    if not gone and not path:
        path = page_with(ws, name, "dismissed")
    if path:
        # The page, or the finding, may have had another name when it was dismissed.
        dismissed = refresh(ws, path, judged=was_judged(ws, path)).dismissed
        entries = [entry_for(ws, path, finding) for finding in called(name, line, dismissed)]
        gone += [one.dismissal for one in entries if one and one.dismissal and one.dismissal not in gone]
    if not gone:
        raise CitewatchError(f"{name} is not dismissed.", "`citewatch dismiss --list` shows what is.")
    withdraw(ws, gone)
    for page in {path or one.page for one in gone}:
        if page in ws.vault.files:
            refresh(ws, page, judged=was_judged(ws, page))
    _report(output, f"{name} is no longer dismissed.", {"withdrawn": [one.id for one in gone]})


def _list(ws: "Workspace", output: OutputFormat) -> None:
    entries = [(entry, holds(ws.vault, entry)) for entry in read_dismissals(ws.vault).standing]
    lines = [
        one_line(
            f"{e.page} [{e.id}] {e.code}, {e.date}: "
            f"{e.reason}{'' if held else ' (lapsed: its source has changed)'}"
        )
        for e, held in entries
    ]
    listed = [dataclasses.asdict(entry) | {"holds": held} for entry, held in entries]
    for one in listed:
        del one["turn"], one["format"]
    _report(output, "\n".join(lines) or "Nothing is dismissed.", {"dismissals": listed})


def _report(output: OutputFormat, text: str, data: dict[str, object]) -> None:
    if output == "json":
        print_json("dismiss", data)
    else:
        say(text)
