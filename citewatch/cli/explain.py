import textwrap

import click

from citewatch.cli.options import OutputFormat, format_option, vault_option
from citewatch.cli.output import COLOURS, print_json, say
from vault_audit.catalog import all_codes, find_code


@click.command()
@click.argument("name", metavar="[CODE]", required=False)
@vault_option
@format_option
def command(name: str | None, vault: object, output: OutputFormat) -> None:
    """Say what a finding code means and what to do about it. With no CODE, list them all."""
    codes = [find_code(name)] if name else list(all_codes().values())
    if output == "json":
        explained = [
            {
                "code": c.name,
                "severity": c.severity,
                "finds": c.finds,
                "matters": c.matters,
                "remedy": c.remedy,
            }
            for c in codes
        ]
        print_json("explain", {"codes": explained})
    elif name:
        (code,) = codes
        say(f"{code.name} ({code.severity})", colour=COLOURS[code.severity], bold=True)
        for title, text in (
            ("What it finds", code.finds),
            ("Why it matters", code.matters),
            ("What to do", code.remedy),
        ):
            say(f"\n{title}", bold=True)
            say(textwrap.fill(text, 78, initial_indent="  ", subsequent_indent="  "))
        if code.example:
            say("\nExample", bold=True)
            say(textwrap.indent(code.example.page, "  "))
        if code.example and code.example.source:
            say("\nwhere raw/source.md says", bold=True)
            say(textwrap.indent(code.example.source, "  "))
    else:
        for code in codes:
            say(f"{code.name:30} {code.severity:8} {textwrap.shorten(code.finds, 78, placeholder='…')}")
