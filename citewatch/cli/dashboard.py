from pathlib import Path

import click

from citewatch.cli.options import vault_option, workspace_for
from citewatch.cli.output import progress, say
from citewatch.tray.availability import has_display
from vault_adapter.errors import CitewatchError

_MARK = b'<meta name="generator" content="citewatch">'


@click.command()
@click.option(
    "--output",
    "file",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Where to write it, with its evidence views in a folder beside it. By default it goes with "
    "citewatch's state, outside the vault.",
)
@click.option("--no-open", is_flag=True, help="Do not open it in the browser.")
@vault_option
def command(file: Path | None, no_open: bool, vault: Path | None) -> None:
    """Write one HTML file about the whole vault, and open it. It needs no network.

    Pages that are out of date are first given the checks that need no model.
    """
    import webbrowser

    from citewatch.dashboard.page import render_dashboard
    from vault_workflows.audit.parallel import bring_up_to_date
    from vault_workflows.audit.staleness import out_of_date
    from vault_workflows.reports.files import forget

    ws = workspace_for(vault)
    file = (file or ws.state_dir / "dashboard.html").absolute()
    if not file.parent.is_dir():
        raise CitewatchError(f"There is no folder at {file.parent}.", "Make it, or give another --output.")
    if file.is_file() and file.stat().st_size and _MARK not in file.read_bytes()[:1000]:
        raise CitewatchError(
            f"{file} was not written by citewatch, so it is left alone.", "Give another --output."
        )
    stale = out_of_date(ws)
    outdated = [*stale.changed, *stale.affected]
    with progress("Auditing", len(outdated)) as advance:
        for _ in bring_up_to_date(ws, outdated, judged=False, advance=advance):
            pass
    for path in stale.gone:
        forget(ws, path)
    html = render_dashboard(ws, file)
    file.touch(mode=0o600)
    file.write_text(html, encoding="utf-8")
    say(str(file))
    if not no_open and has_display():
        webbrowser.open(file.as_uri())
