"""What `facts` and `veracity` share: finding the target, and asking for a budget."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewatch.cli.options import OutputFormat, workspace_for
from citewatch.cli.output import print_json, say
from vault_adapter.errors import CitewatchError
from vault_adapter.vault.discovery import find_root
from vault_workflows.reports.escape import count

if TYPE_CHECKING:
    from vault_audit.facts.document import Draft
    from vault_audit.judges.claude.asker import Asker
    from vault_audit.judges.claude.spending import Usage
    from vault_workflows.settings.schema import JudgeName
    from vault_workflows.workspace.workspace import Workspace

web_option = click.option(
    "--web", is_flag=True, help="Also search the web, check links, and look up DOIs and other ids."
)
budget_option = click.option(
    "--budget",
    type=click.FloatRange(min=0),
    metavar="USD",
    help="The most that this may spend, apart from the daily cap.",
)
estimate_option = click.option(
    "--estimate", is_flag=True, help="Print what it would cost, and do not run it."
)

_MARGIN = 1.5
_RESERVED = 1.0
"""Each call sets aside its worst case first, so a budget must be somewhat over what is spent."""
_RESERVED_FOR_FETCHES = 24.0
"""The worst case of a search that fetches pages is PDFs that fill the model's window."""


def open_target(
    target: str, vault: Path | None, judge: "JudgeName | None", write: bool
) -> "tuple[Workspace, Draft]":
    """With no vault around it, a file is checked in its own folder, and a URL in the working one."""
    from vault_workflows.deep.documents import is_url, read_target

    file = None if is_url(target) else Path(target).expanduser()
    try:
        root = find_root(vault, target if file else None)
    except CitewatchError:
        if vault or (file and not file.is_file()):
            raise
        root = file.parent if file else Path()
    ws = workspace_for(root, judge=judge, write=write)
    return ws, read_target(ws, target)


def print_estimate(usage: "Usage", output: OutputFormat, *, err: bool = False) -> None:
    if output == "json" and not err:
        print_json("estimate", usage.to_json())
    else:
        tokens = usage.input_tokens + usage.output_tokens
        say(
            f"Estimated cost: {usage.usd:.2f} USD, for {count(usage.calls, 'call')} and {tokens:,} tokens.",
            err=err,
        )


def asker_within(ws: "Workspace", usage: "Usage", budget: float | None) -> "Asker | None":
    print_estimate(usage, "text", err=True)
    suggested = math.ceil(usage.usd * _MARGIN + (_RESERVED_FOR_FETCHES if usage.searches else _RESERVED))
    if budget is None:
        if not sys.stdin.isatty():
            raise CitewatchError(
                "There is no terminal in which to ask for a budget.", f"Give one, as in --budget {suggested}."
            )
        budget = click.prompt(
            "The most to spend, in USD", type=click.FloatRange(min=0), default=suggested, err=True
        )
    if not budget:
        raise CitewatchError("The budget is 0, so nothing was asked.", "Give more, or use --judge local.")
    if usage.searches and budget < suggested:
        say(f"With less than {suggested} USD, Claude may search without fetching whole pages.", err=True)
    return ws.judges.asker_with_budget(budget)
