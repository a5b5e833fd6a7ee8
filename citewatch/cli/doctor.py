from pathlib import Path

import click

from citewatch.cli.options import OutputFormat, format_option, vault_option
from citewatch.cli.output import print_json, say
from vault_workflows.reports.escape import one_line

_COLOURS = {"ok": None, "note": "yellow", "problem": "red"}


@click.command()
@vault_option
@format_option
def command(vault: Path | None, output: OutputFormat) -> None:
    """Check the vault, settings, model, key, reviewers, watch limits, service and tray.

    The exit status is 1 if there is a problem. A note is only something that you could set up.
    """
    from citewatch.doctor import run_checks

    checks = []
    # Each is printed as it comes, since loading the model and reading the pages take a while.
    for check in run_checks(vault):
        checks.append(check)
        if output == "text":
            say(f"{check.state:8}{check.name:14}{one_line(check.found)}", colour=_COLOURS[check.state])
            if check.remedy:
                say(f"{'':22}{one_line(check.remedy)}")
    if output == "json":
        print_json("doctor", {"checks": [check._asdict() for check in checks]})
    click.get_current_context().exit(any(check.state == "problem" for check in checks))
