from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewatch.cli.options import OutputFormat, format_option, judge_option, vault_option, workspace_for
from citewatch.cli.output import COLOURS, exit_for, print_json, say

if TYPE_CHECKING:
    from citewatch.cli.watch_view import WatchView
    from daemon.queue.messages import Message
    from vault_workflows.settings.schema import JudgeName


@click.command()
@judge_option
@click.option(
    "--batch/--no-batch",
    default=None,
    help="Send Claude's work as a batch, at half the price. A later sweep collects the answers.",
)
@vault_option
@format_option
def command(judge: "JudgeName | None", batch: bool | None, vault: Path | None, output: OutputFormat) -> None:
    """Audit whatever is out of date, and write the vault's summary.

    A sweep that is stopped loses nothing: the next one goes on from there.
    """
    from daemon.workers.sweep import sweep
    from vault_workflows.reports.escape import count
    from vault_workflows.reports.phrases import citation_counts, headline

    ws = workspace_for(vault, None, judge=judge)
    if batch:
        from vault_workflows.audit.batches import require_batches

        require_batches(ws)
    view: WatchView | None = None

    def tell(news: "Message") -> None:
        nonlocal view
        from citewatch.cli.watch_view import WatchView

        view = view or WatchView(lambda: ws, stderr=True)
        view.show(news)

    try:
        audited, summary, batches = sweep(ws, tell, batch=batch)
    finally:
        if view:
            view.close()
    tally = summary.tally
    if output == "json":
        swept = {"audited": audited, "pages": ws.store.pages_by_state(), "summary": summary.report}
        print_json("sweep", swept | {"batches": batches and batches.to_json()})
    else:
        say(f"Audited {count(audited, 'page')}; {summary.pages - audited:,} had not changed.")
        say(f"{count(summary.pages, 'page')}: {headline(tally)}", colour=COLOURS[tally.state], bold=True)
        say(f"  {citation_counts(tally)}")
        say(f"  Summary: {summary.report}")
        if batches and (batches.sent or batches.collected or batches.waiting):
            say(f"  {batches}")
    exit_for(tally.severities)
