import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewatch.cli.options import OutputFormat, command_for, format_option, typed, vault_option, workspace_for
from citewatch.cli.output import print_json, printable, say
from vault_adapter.errors import CitewatchError
from vault_workflows.reports.escape import count, one_line

if TYPE_CHECKING:
    from vault_adapter.sources.fetch_records import FetchRecord
    from vault_workflows.sources.wanted import Missing
    from vault_workflows.workspace.workspace import Workspace


@click.command()
@click.argument("pages", metavar="[PAGE]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Fetch what any page cites.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@vault_option
@format_option
def command(
    pages: tuple[str, ...], everything: bool, yes: bool, vault: Path | None, output: OutputFormat
) -> None:
    """Get the cited web pages and papers that are not at hand, and save them under assets/.

    With no PAGE it takes them all. It first says which hosts it would ask. Ctrl-C stops it, and the next
    run goes on from there.
    """
    import msgspec

    from vault_workflows.sources.wanted import hosts_asked, missing_urls, pages_at, plan

    # It asks first, so it may take the whole vault unasked.
    if (pages and everything) or (yes and not pages and not everything):
        raise CitewatchError("Say what to fetch the sources of.", "Give pages, or --all.")
    ws = workspace_for(vault, pages[0] if pages else None, loose=True)
    paths = list(dict.fromkeys(map(ws.vault.find_page, pages))) or ws.vault.pages()
    missing = missing_urls(ws, pages_at(ws, paths))
    err = output == "json"
    records: list[FetchRecord] = []
    if not missing:
        say(
            "There is nothing to fetch. `citewatch sources --missing` lists what else is not at hand.",
            err=err,
        )
    else:
        say(f"To get {count(len(missing), 'source')}, citewatch would ask:", err=err, bold=True)
        for line in plan(ws, missing):
            say(line, err=err)
        if yes:
            records = fetch_and_tell(ws, missing, in_vault=ws.write, err=err)
        elif not sys.stdin.isatty():
            say("Nothing was fetched, as there is no terminal to ask in. Use --yes.", err=True)
        elif click.confirm("Fetch them?", err=True):
            records = fetch_and_tell(ws, missing, in_vault=ws.write, err=err, confirm=_keep_anyway)
    if output == "json":
        listed = [msgspec.structs.asdict(record) for record in records]
        print_json("fetch", {"hosts": dict(hosts_asked(ws, missing)), "sources": listed})
    elif any(record.outcome == "saved" for record in records):
        say(f"{_audit_command(ws, paths if pages else [])} now checks the claims against them.")


def _audit_command(ws: "Workspace", paths: Sequence[str]) -> str:
    words = f"audit {' '.join(typed(ws.vault.root / path) for path in paths) or '--all'}"
    return f"`citewatch {words}`" if ws.is_loose else command_for(ws.vault.root, words)


def fetch_for_audit(ws: "Workspace", paths: Sequence[str]) -> None:
    """Get what the pages cite into the state folder. The flag is the user's yes."""
    from vault_workflows.sources.wanted import missing_urls, pages_at, plan

    if missing := missing_urls(ws, pages_at(ws, paths)):
        say(f"To get {count(len(missing), 'source')}, citewatch asks:", err=True, bold=True)
        for line in plan(ws, missing):
            say(line, err=True)
        fetch_and_tell(ws, missing, in_vault=False, err=True)


def fetch_and_tell(
    ws: "Workspace",
    missing: "Sequence[Missing]",
    *,
    in_vault: bool,
    err: bool,
    confirm: Callable[[str], bool] | None = None,
) -> "list[FetchRecord]":
    from vault_workflows.sources.fetching import fetch_all
    from vault_workflows.sources.outcomes import LABELS, remark, totals, unanswered
    from vault_workflows.sources.saving import copies_folder

    records = []
    width = len(str(len(missing)))
    try:
        for record in fetch_all(ws, missing, in_vault=in_vault, confirm=confirm):
            records.append(record)
            label = LABELS[record.outcome].ljust(12)
            say(f"{len(records):>{width}}/{len(missing)} {label} {one_line(record.url, 300)}", err=err)
            # Those that got no answer mostly have one cause, which is told at the end.
            if record.outcome != "no-answer" and (said := remark(record)):
                say(f"    {one_line(said, 600)}", err=err, colour="yellow")
    finally:
        say(totals(records, len(missing)), err=err, bold=True)
        for line in unanswered(records):
            say(f"  {one_line(line, 600)}", err=err, colour="yellow")
        if any(record.outcome == "saved" for record in records):
            say(f"The copies are in {f'{copies_folder(ws)}/' if in_vault else ws.fetched_dir}.", err=err)
    return records


def _keep_anyway(doubt: str) -> bool:
    return click.confirm(f"{printable(one_line(doubt, 600))}\nKeep it as the source?", err=True)
