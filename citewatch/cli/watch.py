import os
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewatch.cli.options import judge_option, root_for, vault_option
from citewatch.cli.output import say

if TYPE_CHECKING:
    from vault_workflows.settings.schema import JudgeName


@click.command()
@click.argument("folder", metavar="[VAULT]", required=False, type=click.Path(path_type=Path))
@judge_option
@click.option("--tray", is_flag=True, help="Show the tray icon too.")
@vault_option
def command(folder: Path | None, judge: "JudgeName | None", tray: bool, vault: Path | None) -> None:
    """Audit each page as it is saved, and sweep the vault on a schedule. Ctrl-C ends it."""
    from citewatch.cli.watch_view import WatchView
    from daemon.loop import Loop
    from daemon.workers.checks import any_still_running
    from vault_adapter.writing.safe_write import finish_writes

    root = root_for(folder or vault)
    view = WatchView(lambda: loop.ws)
    loop = Loop(root, judge, view.show)
    icon = _start_tray(root) if tray else None
    try:
        loop.run()
    finally:
        view.close()
        if icon:
            icon.terminate()
            icon.wait()
    if any_still_running():
        # An ordinary exit would unload the PDF library under a check that is still using it.
        finish_writes()
        os._exit(0)


def _start_tray(root: Path) -> "subprocess.Popen[bytes] | None":
    from citewatch.tray.availability import tray_problem
    from daemon.service.command_line import citewatch_command

    if problem := tray_problem():
        say(str(problem), err=True, colour="yellow")
        return None
    return subprocess.Popen(citewatch_command("tray", "--vault", str(root)), stdin=subprocess.DEVNULL)
