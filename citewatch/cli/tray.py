from pathlib import Path

import click

from citewatch.cli.options import root_for, vault_option
from citewatch.tray.availability import FALLBACK, tray_problem
from daemon.control.instance_lock import HeldError, hold
from vault_adapter.errors import CitewatchError


@click.command()
@vault_option
def command(vault: Path | None) -> None:
    """Show the daemon's state in the system tray. It needs the `tray` extra."""
    root = root_for(vault)
    if problem := tray_problem():
        raise problem
    try:
        from citewatch.tray.app import show_tray
    except ImportError as error:
        raise CitewatchError(f"Qt cannot be loaded: {error}.", f"Install that library. {FALLBACK}") from error
    try:
        with hold(root, "tray"):
            show_tray(root)
    except HeldError as held:
        raise CitewatchError(
            f"Process {held.holder.pid} shows this vault's tray already.", "Use that one."
        ) from None
