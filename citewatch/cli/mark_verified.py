import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewatch.cli.options import (
    OutputFormat,
    accept_unchecked_option,
    format_option,
    judge_option,
    profile_option,
    vault_option,
    workspace_for,
)
from citewatch.cli.output import print_findings, print_json, say
from vault_workflows.reports.escape import one_line

if TYPE_CHECKING:
    from vault_audit.gates.settings import Profile
    from vault_workflows.settings.schema import JudgeName


@click.command()
@click.argument("pages", metavar="PAGE...", nargs=-1, required=True)
@click.option("--verifier", metavar="NAME", help="Who vouches for the pages. By default, your name in git.")
@click.option("--query", default="", help="The search that should find the page.")
@accept_unchecked_option
@profile_option
@judge_option
@vault_option
@format_option
def command(
    pages: tuple[str, ...],
    verifier: str | None,
    query: str,
    accept_unchecked: bool,
    profile: "Profile | None",
    judge: "JudgeName | None",
    vault: Path | None,
    output: OutputFormat,
) -> None:
    """Run the gates, and mark each page that passes. The exit status is 1 if any is refused."""
    from vault_workflows.verify.verifier import Verifier, default_verifier

    ws = workspace_for(vault, pages[0], judge=judge)
    with contextlib.closing(
        Verifier(ws, accept_unchecked=accept_unchecked, query=query, profile=profile)
    ) as gates:
        markings = gates.mark(pages, default_verifier(ws) if verifier is None else verifier)
    if output == "json":
        print_json("mark-verified", {"pages": [marking.to_json() for marking in markings]})
    else:
        for marking in markings:
            if marking.confidence:
                done = (
                    f"{marking.page}: marked, and {marking.confidence.tier}. {marking.confidence.explanation}"
                )
                say(one_line(done), colour="green")
                continue
            findings = marking.verification.findings if marking.verification else []
            print_findings(
                marking.page, [finding for finding in findings if finding.severity == "error"], ids=False
            )
            say(one_line(f"{marking.page}: not marked. {marking.refusal}"), colour="red")
    click.get_current_context().exit(any(marking.refusal for marking in markings))
