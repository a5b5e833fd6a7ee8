"""Showing exactly what a change would do."""

import difflib
import re
from collections.abc import Iterable

import click

from citewatch.cli.output import printable
from vault_adapter.markdown.edits import Edit, apply_edits
from vault_adapter.markdown.page import Page

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_WORD = re.compile(r"\w+(?:[.,]\d+)*|\W")


def print_diff(page: Page, edits: Iterable[Edit], *, err: bool = False) -> None:
    old, new = (text.replace("\r\n", "\n").split("\n") for text in (page.text, apply_edits(page.text, edits)))
    if old[-1] == new[-1] == "":
        old, new = old[:-1], new[:-1]
    diff = difflib.unified_diff(old, new, f"a/{page.path}", f"b/{page.path}", n=1, lineterm="")
    lines = list(map(printable, diff))
    twins = _twins(lines)
    for number, line in enumerate(lines):
        click.echo(_coloured(line, twins.get(number, line)), err=err)


def _twins(lines: list[str]) -> dict[int, str]:
    """Pair each line that is rewritten with its other version, by its number in the diff."""
    twins = {}
    # The first two lines name the file.
    for run in re.compile(r"(-+)(\++)").finditer("".join(line[0] for line in lines), 2):
        if len(run[1]) == len(run[2]):
            for old, new in zip(range(*run.span(1)), range(*run.span(2)), strict=True):
                twins[old], twins[new] = lines[new], lines[old]
    return twins


def _coloured(line: str, twin: str) -> str:
    """Make the words that differ stand out, since a line of Markdown is often a whole paragraph."""
    colour = _COLOURS.get(line[0])
    if line == twin:
        return click.style(line, fg=colour)
    words, others = _WORD.findall(line[1:]), _WORD.findall(twin[1:])
    start = _shared(words, others)
    end = len(words) - _shared(words[start:][::-1], others[start:][::-1])
    return (
        click.style(line[0] + "".join(words[:start]), fg=colour)
        + click.style("".join(words[start:end]), fg=colour, reverse=True)
        + click.style("".join(words[end:]), fg=colour)
    )


def _shared(words: list[str], others: list[str]) -> int:
    """Count the words with which both begin."""
    for at, (word, other) in enumerate(zip(words, others, strict=False)):
        if word != other:
            return at
    return min(len(words), len(others))
