from pathlib import Path

import click

from citewatch.cli.options import root_for, vault_option
from citewatch.cli.output import say
from daemon.control import commands


@click.command()
@vault_option
def command(vault: Path | None) -> None:
    """Go on after a pause, with whatever was saved meanwhile."""
    heard = commands.set_paused(root_for(vault), False)
    say("Resumed." if heard else "No daemon is running. `citewatch watch` starts one.")
