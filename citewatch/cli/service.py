import dataclasses
from pathlib import Path

import click

from citewatch.cli.options import OutputFormat, format_option, root_for, vault_option
from citewatch.cli.output import print_json, say
from citewatch.tray.availability import tray_problem
from daemon.service import install as service
from vault_adapter.files.listing import path_on_disk


@click.group()
def command() -> None:
    """Start the daemon at each login, through systemd, launchd or Task Scheduler."""


@command.command()
@click.option("--print", "only_print", is_flag=True, help="Show the file, and install nothing.")
@click.option(
    "--manager", type=click.Choice(list(service.MANAGERS)), help="With --print: whose file to show."
)
@click.option(
    "--tray/--no-tray",
    default=None,
    help="Whether the tray starts at login too; by default, where it can. With --print, show its file.",
)
@vault_option
def install(only_print: bool, manager: str | None, tray: bool | None, vault: Path | None) -> None:
    """Install the service for this user and vault, and start it."""
    root = root_for(vault)
    if only_print:
        chosen = service.MANAGERS[manager or service.manager_here()]
        click.echo(chosen.service_file(root, "tray" if tray else "daemon").text, nl=False)
        return
    if manager:
        raise click.UsageError("--manager goes with --print.")
    for file in service.install(root, tray=tray_problem() is None if tray is None else tray):
        say(f"Wrote {file}")
    say("The daemon is running, and starts at each login.")


@command.command()
@vault_option
def uninstall(vault: Path | None) -> None:
    """Stop the service and remove its files. Results and the queue stay."""
    # A vault that has been deleted may still have a service.
    removed = service.uninstall(path_on_disk(vault) if vault else root_for(None))
    say("\n".join(f"Removed {file}" for file in removed) or "No service is installed for this vault.")


@command.command()
@vault_option
@format_option
def status(vault: Path | None, output: OutputFormat) -> None:
    """Say whether the service is installed and running."""
    state = service.service_state(root_for(vault))
    if output == "json":
        print_json("service", dataclasses.asdict(state) | {"file": str(state.file)})
    elif not state.installed:
        say("No service is installed for this vault. `citewatch service install` does that.")
    else:
        say(f"{state.name} is installed and {'running' if state.running else 'not running'}: {state.file}")
        say(f"The tray {'starts' if state.tray else 'does not start'} at login.")
        if state.outdated:
            say(
                "It starts another citewatch than this one. Run `citewatch service install` again.",
                colour="yellow",
            )
