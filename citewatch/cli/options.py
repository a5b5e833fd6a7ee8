"""The options that commands share."""

import os
import shlex
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from citewatch.cli.output import name_copies_with, say
from vault_adapter.errors import CitewatchError
from vault_adapter.vault.discovery import NoVaultError, find_root, folder_of_loose
from vault_audit.judges.registry import JUDGES
from vault_workflows.state.paths import fetched_dir

if TYPE_CHECKING:
    from vault_workflows.settings.schema import JudgeName
    from vault_workflows.workspace.workspace import Workspace

OutputFormat = Literal["text", "json"]

vault_option = click.option(
    "--vault",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The vault. By default, the one around the page or the working folder, or else the one in ~/wikis.",
)
format_option = click.option(
    "--format", "output", type=click.Choice(["text", "json"]), default="text", help="How to print the result."
)
judge_option = click.option(
    "--judge",
    type=click.Choice(list(JUDGES)),
    help="Who judges meaning, in place of the setting.",
)
accept_unchecked_option = click.option(
    "--accept-unchecked",
    is_flag=True,
    help="Vouch for the citations that were not checked, or that only the local judge passed.",
)
profile_option = click.option(
    "--profile",
    type=click.Choice(["default", "strict"]),
    help="Which gates must hold, in place of the setting.",
)
no_write_option = click.option("--no-write", is_flag=True, help="Leave the vault untouched.")


def root_for(vault: Path | None, page: str | None = None) -> Path:
    """Find the vault. Where there is none, say what would work from here."""
    try:
        return find_root(vault, page)
    except NoVaultError as error:
        raise CitewatchError(error.cause, _without_a_vault(page)) from error


def _without_a_vault(page: str | None) -> str:
    folder = folder_of_loose(page)
    if page and folder:
        return (
            f"To check that file alone, against the pages and papers that it cites, run `citewatch audit "
            f"{typed(page)} --fetch`. If its folder is a vault, add `--vault {typed(folder)}`."
        )
    # A code base keeps its pages in a folder of their own.
    pages = next((name for name in ("wiki", "docs") if Path(name).is_dir()), ".")
    where = "this folder" if pages == "." else f"{pages}/"
    return (
        f"If your pages are in {where}, give each command `--vault {pages}`, or make it a wiki with "
        f"`citewatch init {pages}`."
    )


def typed(path: str | Path) -> str:
    """Spell a path as it would be typed in the working folder."""
    with suppress(ValueError):  # It is on another drive.
        if not (near := os.path.relpath(path)).startswith(os.path.join("..", "..")):  # noqa: PTH118
            path = near
    if sys.platform == "win32":
        return f'"{path}"' if " " in str(path) else str(path)
    return shlex.quote(str(path))


def command_for(root: Path, words: str) -> str:
    """Spell a command so that it finds this vault from the working folder."""
    with suppress(CitewatchError):
        if find_root() == root:
            return f"`citewatch {words}`"
    return f"`citewatch {words} --vault {typed(root)}`"


def loose_folder(vault: Path | None, page: str | None, *, allowed: bool) -> Path | None:
    """Return the folder of a file in no vault. Once its sources were fetched, any command takes it."""
    folder = None if vault else folder_of_loose(page)
    if folder and (allowed or fetched_dir(folder).is_dir()):
        return folder
    return None


def workspace_for(
    vault: Path | None,
    page: str | None = None,
    *,
    judge: "JudgeName | None" = None,
    write: bool = True,
    quiet: bool = False,
    loose: bool = False,
) -> "Workspace":
    """Open the vault for the running command, and unless `quiet` say what its owner should know of it.

    With `loose`, `page` may be a file in no vault. Its folder then stands in for one, and gets no report.
    """
    from vault_workflows.workspace.workspace import open_workspace

    if folder := loose_folder(vault, page, allowed=loose):
        ws = open_workspace(folder, judge, write=False, loose=True)
        ws.may_edit = write
    else:
        ws = open_workspace(root_for(vault, page), judge, write)
    click.get_current_context().call_on_close(ws.close)
    name_copies_with(ws.sources.fetched.with_urls)
    ws.on_report_error = cache(lambda notice: say(notice, err=True, colour="yellow"))
    for notice in [*(ws.writer.recover() if ws.may_edit else ()), *(() if quiet else ws.vault.warnings)]:
        say(notice, err=True, colour="yellow")
    return ws
