"""The `citewatch` command. Each subcommand is imported only when it is run."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from vault_adapter.errors import CitewatchError

COMMANDS = {
    "Every day": {
        "watch": "Audit each page as it is saved.",
        "audit": "Audit pages now.",
        "evidence": "List each claim beside its best passage.",
        "sources": "List the cited works, and which are not at hand.",
        "fetch": "Get the cited web pages and papers.",
        "fix": "Go through the findings, and apply repairs.",
        "status": "Show the vault's state, and what the daemon is doing.",
    },
    "Set up": {
        "init": "Set up a vault, step by step.",
        "setup": "Connect citewatch to Obsidian, git or a coding agent.",
        "baseline": "Accept today's findings, so that only new ones show.",
        "service": "Start the daemon at each login.",
        "doctor": "Check the set-up.",
    },
    "Deal with findings": {
        "explain": "Say what a finding code means.",
        "dismiss": "Silence a finding until its claim or source changes.",
        "undo": "Take back the last run of fixes.",
        "commit": "Commit what citewatch changed.",
        "dashboard": "Write and open a page about the whole vault.",
    },
    "Look deeper": {
        "verify": "Run the verification gates.",
        "mark-verified": "Mark the pages that pass the gates.",
        "confidence": "Say how far pages can be trusted.",
        "search": "Search the vault by section.",
        "coherence": "Find where pages contradict each other.",
        "facts": "Review whether each claim is true, read cold.",
        "veracity": "Run a panel of reviewers until the score settles.",
    },
    "The daemon": {
        "sweep": "Audit whatever is out of date.",
        "pause": "Stop auditing, and keep the queue.",
        "resume": "Go on after a pause.",
        "stop": "End the daemon.",
        "tray": "Show the daemon's state in the system tray.",
    },
    "For other programs to run": {
        "lsp": "Serve findings to an editor, as a language server.",
        "mcp": "Serve the vault to an assistant over MCP.",
        "hook": "Tell a coding agent of the faults that it has just written.",
    },
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in COMMANDS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        # To an agent, exit status 2 means "block", and the hook has no need of the daemon's package.
        if cmd_name != "hook":
            _check_packages()
        command: click.Command = import_module(f"citewatch.cli.{cmd_name.replace('-', '_')}").command
        command.name = cmd_name
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in self.list_commands(ctx) and not ctx.resilient_parsing:
            import difflib

            nearest = difflib.get_close_matches(args[0], self.list_commands(ctx), n=1)
            ctx.fail(f"No such command {args[0]!r}." + (f" Did you mean {nearest[0]!r}?" if nearest else ""))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(13), summary) for name, summary in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        """The one error boundary: whatever goes wrong, one message and exit status 2."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except (KeyboardInterrupt, click.Abort):
            click.echo("\nStopped.", err=True)
            sys.exit(130)
        except Exception as error:
            _fail(error)


def _show_version(ctx: click.Context, _parameter: click.Parameter, wanted: bool) -> None:
    if wanted:
        _check_packages()
        from vault_workflows.state.version import VERSION

        click.echo(f"citewatch {VERSION}")
        ctx.exit()


@click.group("citewatch", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--version", is_flag=True, expose_value=False, callback=_show_version, help="Show the version and exit."
)
def group() -> None:
    """Check the citations of an Obsidian vault against their sources.

    Exit status: 0 for no errors, 1 for some, 2 if the command could not run.
    """


def main() -> None:
    # Imports and audits make many small objects and almost no cycles, and none needs collecting at exit.
    gc.set_threshold(50_000)
    if sys.argv[1:2] == ["hook"]:
        # An agent waits for it, and it mostly ends before it has made this many.
        gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # Windows would write a pipe or a file in the system's code page, which lacks most letters.
    encoding = "utf-8" if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        # A narrow locale must not make a page's name or a dash fatal.
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding=encoding, errors="replace")
    group(prog_name="citewatch")


def _check_packages() -> None:
    try:
        ours = import_module("daemon.queue") and not hasattr(import_module("daemon"), "DaemonContext")
    except ImportError:
        ours = False
    if not ours:
        click.echo(
            "citewatch: Another package here owns the import name `daemon`, most likely python-daemon. "
            "Install citewatch in an environment of its own, with pipx or `uv tool`.",
            err=True,
        )
        sys.exit(2)


def _fail(error: Exception) -> NoReturn:
    import sqlite3

    from citewatch.cli.output import say
    from vault_audit.core.protocols import UnavailableError

    if isinstance(error, CitewatchError):
        message = str(error)
    elif isinstance(error, UnavailableError):
        message = f"{error.reason} `citewatch doctor` checks the set-up."
    elif isinstance(error, OSError | sqlite3.OperationalError):
        message = f"{error}. Check the free space and permissions of the vault and of citewatch's state."
    elif os.environ.get("CITEWATCH_TRACEBACK"):
        raise error
    else:
        message = f"citewatch failed with {error!r}. Please report it; CITEWATCH_TRACEBACK=1 shows where."
    say(f"citewatch: {message}", err=True)
    sys.exit(2)
