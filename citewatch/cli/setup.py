from pathlib import Path

import click

from citewatch.cli.options import root_for, vault_option
from citewatch.cli.output import say
from citewatch.setup import TARGETS, load_target
from vault_adapter.errors import CitewatchError


@click.command(epilog="\b\n" + "\n".join(f"{name:13}{summary}" for name, summary in TARGETS.items()))
@click.argument("target", metavar="TARGET", type=click.Choice(list(TARGETS)))
@click.option("--print", "only_print", is_flag=True, help="Print what would be written, and write nothing.")
@click.option("--remove", is_flag=True, help="Take it out again.")
@vault_option
def command(target: str, only_print: bool, remove: bool, vault: Path | None) -> None:
    """Connect citewatch to another program, for this vault. All else in that program's settings stays."""
    if only_print and remove:
        raise CitewatchError("--print and --remove do not go together.", "Give one of them.")
    root, module = root_for(vault), load_target(target)
    if only_print:
        say(module.preview(root).rstrip("\n"))
    elif remove:
        say("\n".join(module.remove(root)) or f"{target} is not set up, so nothing was removed.")
    else:
        say("\n".join(module.install(root)) or f"{target} is set up already.")
