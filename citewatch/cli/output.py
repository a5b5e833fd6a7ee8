"""What commands print. A vault's text is untrusted, so no control character reaches the terminal."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from vault_workflows.reports.escape import one_line

if TYPE_CHECKING:
    from vault_audit.core.finding import Finding, Severity

COLOURS = {
    "error": "red",
    "warning": "yellow",
    "info": "blue",
    "accepted": "blue",
    "unchecked": "blue",
    "clean": "green",
}

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NAME_COPIES = "citewatch.name_copies"


def name_copies_with(with_urls: Callable[[str], str]) -> None:
    """Say how `by_url` works, for the rest of the command."""
    click.get_current_context().meta[_NAME_COPIES] = with_urls


def by_url(text: str) -> str:
    """Call each fetched copy in the state folder by the URL that the page cites."""
    with_urls: Callable[[str], str] = click.get_current_context().meta.get(_NAME_COPIES, str)
    return with_urls(text)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def inert(text: str) -> str:
    """Spell text so that GitHub's runner, which reads both streams, finds no workflow command in it."""
    return re.sub(r"^(\s*):(?=:)", r"\1: ", text, flags=re.M).replace("##[", "## [")


def _in_a_github_job() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def _echo(line: str) -> None:
    """Print a line that has its colours already."""
    if _in_a_github_job():
        line = inert(click.unstyle(line))
    click.echo(line)


def say(text: str = "", *, err: bool = False, colour: str | None = None, bold: bool = False) -> None:
    """Print a line of plain text: to stdout, or with `err` to stderr."""
    text = printable(text)
    if err or _in_a_github_job():
        text = inert(text)
    click.echo(click.style(text, fg=colour, bold=bold) if colour or bold else text, err=err)


def print_json(name: str, data: Mapping[str, Any]) -> None:
    """Print `data` under the schema `citewatch/<name>/v1`.

    A value that is an iterator is streamed as a list, and one that is a function is called in its turn.
    """
    write = sys.stdout.write
    write(f'{{"schema": "citewatch/{name}/v1"')
    for key, value in data.items():
        if key == "schema":
            continue
        write(f", {json.dumps(key)}: ")
        if isinstance(value, Iterator):
            write("[")
            for number, item in enumerate(value):
                write(("," if number else "") + "\n" + json.dumps(item))
            write("]")
        else:
            write(json.dumps(value() if callable(value) else value))
    write("}\n")
    sys.stdout.flush()


@contextmanager
def progress(description: str, total: int, *, slow: bool = False) -> Iterator[Callable[[float], object]]:
    """A bar on stderr, where that is a terminal. Call what it yields with the number of steps just done.

    One step gets a bar only if it is `slow`, as a large model's answer is.
    """
    if not sys.stderr.isatty() or (total < 2 and not slow):
        yield lambda steps: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn

    columns = (SpinnerColumn("line"), *Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda steps: bar.advance(task, steps)


def print_findings(path: str, findings: Iterable["Finding"], *, ids: bool = True) -> None:
    """Each finding under `path:line`, a form that editors and terminals make a link of."""
    for finding in findings:
        place = click.style(f"{one_line(path)}:{finding.line}", bold=True)
        kind = click.style(f"{finding.severity} {finding.code}", fg=COLOURS[finding.severity])
        _echo(f"{place}: {kind}" + (click.style(f" [{finding.id}]", dim=True) if ids else ""))
        _echo(f"    {one_line(by_url(finding.message), 600)}")
        source = "Nearest:" if finding.code == "figure-not-in-source" else "Source:"
        where = f" ({one_line(f'{by_url(finding.source)} {finding.place.label}')})" if finding.place else ""
        for label, text, after in (("Page:", finding.claim, ""), (source, finding.evidence, where)):
            if text and (after or text not in finding.message):
                label, after = (click.style(part, dim=True) for part in (label.ljust(len(source)), after))
                _echo(f"    {label} {one_line(text, 300)}{after}")


def exit_for(severities: Iterable[str], fail_on: "Severity" = "error") -> None:
    """End the command with status 1 if any severity is `fail_on` or worse."""
    failing = ("error", "warning", "info")
    if not set(failing[: failing.index(fail_on) + 1]).isdisjoint(severities):
        click.get_current_context().exit(1)
