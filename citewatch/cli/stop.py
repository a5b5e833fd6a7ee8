from pathlib import Path

import click

from citewatch.cli.options import root_for, vault_option
from citewatch.cli.output import say
from daemon.control import commands


@click.command()
@vault_option
def command(vault: Path | None) -> None:
    """End the daemon, and wait until it has gone. Its queue is kept."""
    ended = commands.stop(root_for(vault))
    say(f"Stopped process {ended.pid}." if ended else "No daemon is running.")
