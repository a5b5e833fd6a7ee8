import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewatch.cli.diffs import print_diff
from citewatch.cli.options import command_for, judge_option, vault_option, workspace_for
from citewatch.cli.output import exit_for, progress, say
from vault_adapter.errors import CitewatchError
from vault_audit.judges.registry import JUDGES
from vault_workflows.reports.escape import count, one_line
from vault_workflows.reports.phrases import headline
from vault_workflows.state.tally import Tally

if TYPE_CHECKING:
    from vault_workflows.fixes.session import FixRun
    from vault_workflows.settings.schema import JudgeName

_SAFE_ROUNDS = 3


@click.command()
@click.argument("pages", metavar="[PAGE]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Go through every page.")
@click.option("--safe", is_flag=True, help="Apply the fixes that change no meaning, without asking.")
@click.option("--diff", "only_diff", is_flag=True, help="Print what would change, and write nothing.")
@click.option(
    "--ask",
    type=click.Choice([name for name, judge in JUDGES.items() if judge.is_paid]),
    help="The large model that the key `l` asks, if it is not the judge. It is sent nothing else.",
)
@judge_option
@vault_option
def command(
    pages: tuple[str, ...],
    everything: bool,
    safe: bool,
    only_diff: bool,
    ask: "JudgeName | None",
    judge: "JudgeName | None",
    vault: Path | None,
) -> None:
    """Go through the findings, the worst first, each with its passage and its repair as a diff.

    One key fixes it, marks the words as your own, dismisses it, skips it, asks the large model, or undoes.

    With no PAGE it takes them all. With no terminal, and neither --safe nor --diff, nothing is written.
    `citewatch undo` takes a run back.
    """
    from citewatch.cli.review_queue import review
    from vault_workflows.fixes.session import FixRun

    # The queue asks before each change, so it may take the whole vault unasked.
    if (pages and everything) or (safe and not pages and not everything):
        raise CitewatchError("Say what to fix.", "Give pages, or --all.")
    write = not only_diff and (safe or sys.stdin.isatty())
    ws = workspace_for(vault, pages[0] if pages else None, judge=judge, write=write)
    paths = list(dict.fromkeys(map(ws.vault.find_page, pages))) or ws.vault.pages()
    run = FixRun(ws)
    with progress("Auditing", len(paths), slow=ws.judge.is_paid) as advance:
        run.read(paths, judged=not safe and bool(pages or judge), advance=advance)
    try:
        if safe:
            _apply_safe(run, briefly=everything and write)
        elif write:
            review(run, workspace_for(ws.vault.root, judge=ask, quiet=True) if ask else None)
        else:
            _print_all(run, not pages)
    finally:
        run.finish()

    left = Tally.total(result.tally for result in run.results.values())
    if write:
        fixed = sum(codes.total() for codes in run.fixed.values())
        undo = f" {command_for(ws.vault.root, 'undo')} takes that back." if fixed else ""
        say(f"Fixed {count(fixed, 'finding')} in {count(len(run.fixed), 'file')}.{undo}", bold=True)
        say(f"Left: {headline(left)}.")
    elif not only_diff:
        say("Nothing was written, as there is no terminal to ask in. Use --safe, or run it in one.", err=True)
    exit_for(left.severities)


def _apply_safe(run: "FixRun", briefly: bool) -> None:
    """`briefly` gives a line to each page, since a vault's diffs run to thousands. --diff shows them."""
    for path in run.results:
        for _ in range(_SAFE_ROUNDS):
            if not (found := run.safe_repair(path)):
                break
            repair, codes = found
            if not briefly:
                print_diff(repair.page, repair.edits)
            if not run.ws.may_edit:
                break
            try:
                run.apply(path, repair, codes)
            except CitewatchError as error:
                say(str(error), err=True, colour="yellow")
                break
        if briefly and path in run.fixed:
            mended = ", ".join(f"{number:,} {code}" for code, number in run.fixed[path].items())
            say(f"{one_line(path)}: {mended}")


def _print_all(run: "FixRun", whole: bool) -> None:
    from vault_workflows.fixes.queue import ReviewQueue, open_items
    from vault_workflows.fixes.repairs import schema_repair

    queue = ReviewQueue(run)
    # Many citations may lack one source, and its repair is shown once.
    shown: set[object] = set()
    for item in open_items(run.results.values()):
        finding = item.finding
        page = run.current_page(item.path) if item.path in run.results else None
        if page is None or finding not in run.results[item.path].findings:
            continue
        if finding.fixes and (item.path, finding.fixes[0].edits) in shown:
            continue
        for repair in queue.repairs(item, page)[:1]:
            keys = {part.url or (part.page.path, part.edits) for part in (repair, *repair.others)}
            if not keys <= shown:
                say(f"# {one_line(f'{item.path}:{finding.line} {finding.code}: {repair.title}')}", bold=True)
                for part in (repair, *repair.others):
                    print_diff(part.page, part.edits)
            shown |= keys
    if whole and (schema := schema_repair(run.ws)):
        say(f"# {schema.title}", bold=True)
        print_diff(schema.page, schema.edits)
