import sys
import textwrap
from pathlib import Path

import click

from citewatch.cli.options import vault_option, workspace_for
from citewatch.cli.output import say
from vault_adapter.errors import CitewatchError
from vault_adapter.files.git_process import programs_of_a_commit
from vault_workflows.reports.escape import one_line


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Commit without asking.")
@click.option(
    "--run-hooks",
    is_flag=True,
    help="With --yes, let git run the hooks and filters that the repository names.",
)
@vault_option
def command(yes: bool, run_hooks: bool, vault: Path | None) -> None:
    """Commit the files that citewatch changed, and no others. Your staged work stays."""
    from vault_workflows.fixes.commit import commit, message_for, pending

    ws = workspace_for(vault)
    found = pending(ws)
    for file in found:
        if file.staged:
            say(f"{one_line(file.path)} is left out, since you have staged it.", colour="yellow")
    files = [file for file in found if not file.staged]
    if not files:
        say("There is nothing to commit.")
        return
    for file in files:
        mixed = " also holds your own uncommitted edits, which would go in too" if file.mixed else ""
        say(f"  {one_line(file.path)}{mixed}", colour="yellow" if mixed else None)
    message = message_for(ws, files)
    say("\n" + textwrap.indent(message, "    "))
    programs = one_line(", ".join(programs_of_a_commit(ws.vault.root)), 600)
    if programs and yes and not run_hooks:
        raise CitewatchError(
            f"Nothing was committed, since git would run what this repository names: {programs}.",
            "If those are your own, add --run-hooks.",
        )
    if programs:
        say(f"Git will run what this repository names: {programs}.", colour="yellow")
    if yes or (sys.stdin.isatty() and click.confirm("Commit?")):
        say(f"Committed as {commit(ws, [file.path for file in files], message)}.")
    else:
        say(
            "Nothing was committed."
            + ("" if sys.stdin.isatty() else " With no terminal to ask in, pass --yes.")
        )
