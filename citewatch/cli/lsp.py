from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewatch.cli.options import judge_option
from vault_adapter.vault.discovery import find_root

if TYPE_CHECKING:
    from vault_workflows.settings.schema import JudgeName


@click.command()
@judge_option
@click.option(
    "--vault",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Check only the files in this folder. By default, each file is checked in the vault around it.",
)
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always pass this.")
def command(judge: "JudgeName | None", vault: Path | None) -> None:
    """Run the language server on stdin and stdout, for an editor to start. The editor edits the open page."""
    from citewatch.lsp.server import serve

    serve(find_root(vault) if vault else None, judge)
