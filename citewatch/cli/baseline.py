import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewatch.cli.named_finding import called, page_and_name, page_with, was_judged
from citewatch.cli.options import (
    OutputFormat,
    format_option,
    judge_option,
    no_write_option,
    vault_option,
    workspace_for,
)
from citewatch.cli.output import print_findings, print_json, progress, say
from vault_adapter.errors import CitewatchError
from vault_adapter.vault.baseline import BASELINE_FILE, size_of
from vault_workflows.reports.escape import count
from vault_workflows.reports.phrases import severity_counts

if TYPE_CHECKING:
    from vault_workflows.fixes.baseline import Survey
    from vault_workflows.settings.schema import JudgeName
    from vault_workflows.workspace.workspace import Workspace


@click.command()
@click.argument("words", metavar="[[PAGE] FINDING]", nargs=-1)
@click.option("--yes", "-y", is_flag=True, help="Do it without asking.")
@click.option("--list", "listing", is_flag=True, help="List the accepted findings that the pages still have.")
@click.option(
    "--prune", is_flag=True, help="Drop the findings that have been mended, and accept no new ones."
)
@click.option("--remove", is_flag=True, help="Delete the baseline, so that every finding shows again.")
@click.option("--undo", is_flag=True, help="Take FINDING, an id or a code, out of the baseline.")
@judge_option
@no_write_option
@vault_option
@format_option
def command(
    words: tuple[str, ...],
    yes: bool,
    listing: bool,
    prune: bool,
    remove: bool,
    undo: bool,
    judge: "JudgeName | None",
    no_write: bool,
    vault: Path | None,
    output: OutputFormat,
) -> None:
    """Accept today's findings, so that only new ones show and fail.

    They stay counted, and their pages are not called clean. Commit .citewatch-baseline.jsonl to share it.
    A judge is asked only with --judge; otherwise the findings that it has left are used.
    """
    from vault_workflows.fixes.baseline import Survey, entries_for, survey, write_baseline

    if listing + prune + remove + undo > 1:
        raise CitewatchError("--list, --prune, --remove and --undo do not go together.", "Give one of them.")
    if words and not undo:
        raise CitewatchError("A baseline is made of the whole vault.", "Only --undo takes a finding.")
    ws = workspace_for(vault, judge=judge, write=not (no_write or listing))
    if undo:
        _undo(ws, words, output)
        return
    old, found = ws.silenced().baseline.pages, Survey()
    if not remove:
        with progress("Auditing", len(ws.vault.pages())) as advance:
            found = survey(ws, judged=judge is not None, advance=advance)
    if listing:
        _list(found, output)
        return
    pages = {} if remove else entries_for(ws, found, prune=prune)
    added = 0 if prune else sum(map(len, found.new.values()))
    dropped = max(size_of(old) + added - size_of(pages), 0)
    due = pages != old or bool(remove and ws.vault.files.signature(BASELINE_FILE))

    def tell(text: str) -> None:
        say(text, err=output == "json")

    for line in _plan(ws, found, added, dropped):
        tell(line)
    write = due and ws.write and (yes or (sys.stdin.isatty() and click.confirm("Go ahead?", err=True)))
    if write:
        write_baseline(ws, pages)
        done = f"{BASELINE_FILE} now holds {count(size_of(pages), 'finding')}. Commit it to share it."
        tell(done if pages else f"Removed {BASELINE_FILE}.")
    elif not due:
        tell("The baseline is up to date." if old else "There is no baseline, and nothing to change.")
    else:
        unasked = ws.write and not sys.stdin.isatty()
        tell("Nothing was written." + " With no terminal to ask in, pass --yes." * unasked)
    if output == "json":
        held = size_of(pages if write else old)
        counts = {"new": added, "dropped": dropped, "accepted": held}
        print_json("baseline", {"file": BASELINE_FILE, "written": write, **counts})


def _undo(ws: "Workspace", words: tuple[str, ...], output: OutputFormat) -> None:
    from vault_workflows.audit.recording import refresh
    from vault_workflows.fixes.dismiss import entry_for, restore

    path, name = page_and_name(ws, words)
    path = path or page_with(ws, name, "accepted")
    judged = was_judged(ws, path)
    findings = called(name, None, refresh(ws, path, judged=judged).accepted)
    if not findings:
        raise CitewatchError(
            f"{name} is not accepted on {path}.", "`citewatch baseline --list` shows what is."
        )
    for finding in findings:
        # Copies of one finding share their entry.
        if ws.write and entry_for(ws, path, finding):
            restore(ws, path, finding)
    refresh(ws, path, judged=judged)
    if output == "json":
        restored = [{"path": path, **finding.to_json()} for finding in findings]
        print_json("baseline", {"file": BASELINE_FILE, "written": ws.write, "restored": restored})
        return
    print_findings(path, findings)
    say(
        f"Took {count(len(findings), 'finding')} out of the baseline." if ws.write else "Nothing was written."
    )


def _plan(ws: "Workspace", found: "Survey", added: int, dropped: int) -> list[str]:
    lines = []
    if added:
        kinds = severity_counts([finding.severity for page in found.new.values() for finding in page])
        lines.append(f"This accepts {count(added, 'finding')} on {count(len(found.new), 'page')}: {kinds}.")
    if dropped:
        lines.append(f"This drops {count(dropped, 'finding')} from the baseline.")
    if found.unjudged and ws.judge.is_on:
        lines.append(
            f"The judge has not read {count(len(found.unjudged), 'page')}, so its findings there are new. "
            f"`--judge {ws.judge.name}` asks it first."
        )
    return lines


def _list(found: "Survey", output: OutputFormat) -> None:
    pages = sorted(found.accepted.items())
    listed = [{"path": path, **finding.to_json()} for path, findings in pages for finding in findings]
    if output == "json":
        print_json("baseline", {"file": BASELINE_FILE, "accepted": len(listed), "findings": listed})
        return
    for path, findings in pages:
        print_findings(path, findings)
    say(f"{count(len(listed), 'finding')} accepted, on {count(len(pages), 'page')}.", bold=True)
