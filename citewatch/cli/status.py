import time
from pathlib import Path

import click

from citewatch.cli.options import OutputFormat, format_option, root_for, vault_option
from citewatch.cli.output import print_json, say
from daemon.control.status import read_status
from daemon.queue.messages import Message, progress_words
from vault_workflows.reports.escape import count, one_line

_COLOURS = {"clean": "green", "working": "blue", "problems": "red", "paused": "yellow", "stopped": None}


@click.command()
@vault_option
@format_option
def command(vault: Path | None, output: OutputFormat) -> None:
    """Show the daemon's state, its queue, the pages by result, and today's spending."""
    status = read_status(root_for(vault))
    if output == "json":
        print_json("status", status.to_json())
        return
    how = f"process {status.pid}" if status.pid else "`citewatch watch` starts it"
    say(f"{status.root}: {status.state} ({how})", colour=_COLOURS[status.state], bold=True)
    backlog, activity, error = status.backlog, status.activity, status.last_error
    rows = [
        ("Pages", status.page_counts),
        ("Coverage", status.coverage.claims and status.coverage),
        ("Baseline", status.tally.accepted and f"{count(status.tally.accepted, 'finding')} accepted"),
        (
            "Queue",
            f"{count(backlog.queued, 'page')} to audit, {backlog.waiting:,} waiting for quiet or a retry",
        ),
        ("Now", activity and progress_words(Message(**activity))),
        ("Paused", status.paused and "`citewatch resume` goes on"),
        ("Spent today", f"{status.spent_today:.2f} USD"),
        ("Last sweep", _when(status.last_sweep) or "never"),
        ("Next sweep", _when(status.next_sweep)),
        ("Last error", error and f"{_when(error['at'])}: {error['message']}"),
        *(("Trouble", trouble) for trouble in status.troubles),
        *(("Set aside", f"{path}: {why}") for path, why in backlog.set_aside),
    ]
    for label, text in rows:
        if text:
            say(f"  {label:12} {one_line(str(text))}")


def _when(at: float | None) -> str:
    return "" if at is None else time.strftime("%Y-%m-%d %H:%M", time.localtime(at))
