from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewatch.cli.options import judge_option, vault_option, workspace_for
from citewatch.cli.output import by_url, exit_for, print_json, say
from vault_workflows.reports.escape import one_line
from vault_workflows.reports.unchecked import WANTS_A_SOURCE

if TYPE_CHECKING:
    from vault_workflows.audit.evidence import ClaimEvidence
    from vault_workflows.settings.schema import JudgeName
    from vault_workflows.workspace.workspace import Workspace

_COLOURS = {"supported": "green", "flagged": "red", "unchecked": "blue", "uncited": "yellow"}


@click.command()
@click.argument("page")
@judge_option
@vault_option
@click.option("--no-write", is_flag=True, hidden=True, expose_value=False)
@click.option(
    "--format",
    "output",
    type=click.Choice(["text", "json", "html"]),
    default="text",
    help="How to print the result. `html` is one file that shows the page beside its sources.",
)
@click.option(
    "--long-excerpts",
    is_flag=True,
    help="With `html`, show some pages of each source around a passage, and not just a line or two.",
)
def command(
    page: str, judge: "JudgeName | None", vault: Path | None, output: str, long_excerpts: bool
) -> None:
    """List each claim of a page beside its best passage. It writes nothing in the vault."""
    from vault_workflows.audit.evidence import page_evidence
    from vault_workflows.audit.pipeline import audit_snapshot

    ws = workspace_for(vault, page, judge=judge, write=False)
    parsed = ws.vault.read_page(ws.vault.find_page(page))
    result = audit_snapshot(ws, parsed)
    if output == "html":
        from citewatch.evidence.view import render_evidence

        html = render_evidence(ws, parsed, result, at_length=long_excerpts)
        # As bytes, so that the file is UTF-8 whatever the terminal's encoding is.
        click.echo(html.encode(errors="replace"), nl=False)
    elif output == "json":
        listed = [claim.to_json() for claim in page_evidence(ws, parsed, result)]
        print_json(
            "evidence",
            {"path": result.path, "coverage": result.tally.coverage_json(), "claims": listed},
        )
    else:
        for claim in page_evidence(ws, parsed, result):
            _print_claim(result.path, claim)
        say(f"{one_line(result.path)}: {result.coverage}", bold=True)
        for reason in result.not_run:
            say(f"  {one_line(reason)}")
    exit_for(result.tally.severities)


def open_evidence(ws: "Workspace", path: str) -> None:
    """Write a page's evidence file into the state folder, and show it if there is a display."""
    import webbrowser

    from citewatch.evidence.view import render_evidence
    from citewatch.tray.availability import has_display
    from vault_workflows.audit.pipeline import audit_snapshot

    page = ws.vault.read_page(path)
    file = ws.state_dir / "evidence.html"
    file.write_bytes(render_evidence(ws, page, audit_snapshot(ws, page)).encode(errors="replace"))
    say(f"The page beside its sources: {file}", err=True)
    if has_display():
        webbrowser.open(file.as_uri())


def _print_claim(path: str, claim: "ClaimEvidence") -> None:
    result, passage = claim.result, claim.result.evidence
    by = f" ({one_line(result.judge)})" if result.status in ("supported", "flagged") else ""
    place = click.style(f"{one_line(path)}:{claim.range.line}", bold=True)
    click.echo(f"{place}: {click.style(result.status + by, fg=_COLOURS[result.status])}")
    say(f"    Page:   {one_line(claim.text, 600)}")
    if passage:
        say(f"    Source: {one_line(passage.text, 600)}")
        say(f"            {one_line(f'{by_url(passage.source)} {passage.place.label}')}")
    elif result.status != "uncited" and result.reason not in WANTS_A_SOURCE:
        say("    Source: no passage was found.")
    if result.status in ("flagged", "unchecked"):
        say(f"    {one_line(by_url(result.explanation), 600)}")
    say()
