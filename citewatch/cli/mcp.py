from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewatch.cli.options import judge_option, vault_option

if TYPE_CHECKING:
    from vault_workflows.settings.schema import JudgeName


@click.command()
@judge_option
@vault_option
def command(judge: "JudgeName | None", vault: Path | None) -> None:
    """Serve the vault to an assistant over MCP, on stdin and stdout."""
    from citewatch.mcp_server import make_server

    make_server(vault, judge).run("stdio")
