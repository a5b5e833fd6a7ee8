from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewatch.cli.options import OutputFormat, format_option, typed, vault_option, workspace_for
from citewatch.cli.output import print_json, progress, say
from vault_workflows.reports.escape import count, one_line

if TYPE_CHECKING:
    from vault_workflows.sources.works import Work

_STATES = {"at-hand": ("at hand", "green"), "partial": ("in part", "yellow"), "missing": ("missing", "red")}


@click.command()
@click.argument("pages", metavar="[PAGE]...", nargs=-1)
@click.option("--missing", is_flag=True, help="Leave out the works whose whole text is at hand.")
@vault_option
@format_option
def command(pages: tuple[str, ...], missing: bool, vault: Path | None, output: OutputFormat) -> None:
    """List each cited work, whether its text is at hand, and how many claims wait for it.

    It reads every page unless some are named. It writes nothing in the vault, and does not use the network.
    """
    from vault_workflows.reports.unchecked import WANTS_A_SOURCE, why_unchecked
    from vault_workflows.sources.works import cited_works

    ws = workspace_for(vault, pages[0] if pages else None, write=False, loose=True)
    paths = list(dict.fromkeys(map(ws.vault.find_page, pages))) or ws.vault.pages()
    with progress("Reading", len(paths)) as advance:
        works, tally = cited_works(ws, paths, advance)
    listed = [work for work in works if not missing or work.state != "at-hand"]
    if output == "json":
        unchecked = [
            {"reason": reason, "claims": number, "why": reason.why, "remedy": reason.remedy}
            for reason, number in why_unchecked(tally).items()
        ]
        sources = [work.to_json() for work in listed]
        print_json("sources", {"sources": sources, "coverage": tally.coverage_json(), "unchecked": unchecked})
        return
    if listed:
        say("Waiting  Claims  Text     Work", bold=True)
        for work in listed:
            _print_work(work)
        say()
    states = Counter(_STATES[work.state][0] for work in works)
    by_state = ", ".join(f"{number:,} {state}" for state, number in states.most_common())
    say(f"{count(len(works), 'work')} cited: {by_state or 'none'}.", bold=True)
    if fetchable := sum(work.can_be_fetched for work in works):
        named = " ".join(typed(ws.vault.root / path) for path in paths) if pages else "--all"
        say(f"  `citewatch fetch {named}` would try to get {fetchable:,} of them.")
    # No judge runs here, so the other reasons could differ from those of the last audit.
    waiting = {reason: number for reason, number in why_unchecked(tally).items() if reason in WANTS_A_SOURCE}
    claims = count(tally.claims.claims, "claim")
    say(f"Of {claims}, {sum(waiting.values()):,} unchecked for want of a source.", bold=True)
    for reason, number in waiting.items():
        say(f"  {number:,}: {reason.why}")


def _print_work(work: "Work") -> None:
    label, colour = _STATES[work.state]
    step = f"  ({work.step.rstrip('.')})" if work.can_be_fetched else ""
    state = click.style(label, fg=colour)
    click.echo(f"{work.waiting:>7,}  {work.claims:>6,}  {state}  {one_line(work.name, 300)}{step}")
    more = work.note if work.can_be_fetched else f"{work.note} {work.step}"
    if more.strip():
        say(f"{'':26}{one_line(more, 700)}")
