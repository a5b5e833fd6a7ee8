from pathlib import Path

import click

from citewatch.cli.options import root_for, vault_option
from citewatch.cli.output import say
from daemon.control import commands


@click.command()
@vault_option
def command(vault: Path | None) -> None:
    """Stop auditing until `resume`, also across restarts. Saves are still noted in the queue."""
    heard = commands.set_paused(root_for(vault), True)
    say("Paused." if heard else "No daemon is running. The next one starts paused.")
