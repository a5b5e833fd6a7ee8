import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewatch.cli.options import command_for, judge_option, vault_option, workspace_for
from citewatch.cli.output import progress, say
from link_styles.style import STOCK
from vault_adapter.errors import CitewatchError
from vault_adapter.files.listing import path_on_disk
from vault_adapter.vault.discovery import find_root
from vault_audit.judges.registry import CLAUDE, JUDGES, LOCAL, NO_JUDGE
from vault_workflows.state.tally import Tally

if TYPE_CHECKING:
    from vault_workflows.settings.schema import JudgeName


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path, file_okay=False))
@judge_option
@click.option(
    "--budget", type=click.FloatRange(min=0), metavar="USD", help="The most to spend on Claude in a day."
)
@click.option(
    "--link-style", type=click.Choice(list(STOCK)), default="obsidian", help="How links are written."
)
@click.option(
    "--wiki/--no-wiki", default=None, help="Whether to make it a wiki, which gets stamps and a log too."
)
@click.option("--service/--no-service", default=None, help="Whether to start the daemon at each login.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing, and take the default for what no flag gives.")
@vault_option
def command(
    folder: Path | None,
    judge: "JudgeName | None",
    budget: float | None,
    link_style: str,
    wiki: bool | None,
    service: bool | None,
    yes: bool,
    vault: Path | None,
) -> None:
    """Set up a folder, by default this one, step by step. Nothing that is there is overwritten.

    It shows what the folder holds, and then offers a wiki's files, a judge, the Obsidian plugin, the hooks
    for coding agents, and the service. With --yes it makes the folder a wiki, and only names the rest.
    --judge holds for this vault alone.
    """
    from citewatch.tray.availability import tray_problem
    from daemon.service.install import install

    root = path_on_disk(folder or vault or Path())
    root.mkdir(parents=True, exist_ok=True)
    root = find_root(root)
    asking = not yes and sys.stdin.isatty()
    ws = workspace_for(root)
    faults = _show_what_is_there(root)
    if wiki is not False and ws.vault.pages() and not ws.vault.is_wiki:
        _show_what_a_wiki_adds(root, faults)
        if wiki is None and asking:
            wiki = click.confirm("Make it a wiki?", default=ws.vault.layout != "plain")
    if wiki is not False:
        _make_wiki(root, link_style)
    _choose_judge(root, judge, budget, asking)
    _connect(root, asking)
    if service or (service is None and asking and click.confirm("Start citewatch at each login?")):
        install(root, tray=tray_problem() is None)
        say(f"\n{root} is set up, and is being watched.", bold=True)
    else:
        say(f"\n{root} is set up. {command_for(root, 'watch')} audits each page as you save it.", bold=True)
    if faults:
        audit, baseline = command_for(root, "audit --all"), command_for(root, "baseline")
        say(f"{audit} lists what to mend first, and {baseline} accepts the rest.")
    elif not ws.vault.source_paths():
        say("Put your sources in raw/, and cite them in your pages.")


def _show_what_is_there(root: Path) -> int:
    """Audit the vault by code without writing, say what was found, and count the errors and warnings."""
    from vault_workflows.audit.parallel import audit_pages
    from vault_workflows.reports.escape import count
    from vault_workflows.reports.phrases import coverage_words, headline

    ws = workspace_for(root, write=False, quiet=True)
    if not (pages := ws.vault.pages()):
        return 0
    say(f"Found {count(len(pages), 'page')} and {count(len(ws.vault.source_paths()), 'source')}.", bold=True)
    tally = Tally()
    with progress("Auditing", len(pages)) as advance:
        for entry in audit_pages(ws, pages, judged=False, advance=advance):
            tally.add(entry.tally)
    say(f"  Code alone finds {headline(tally)}.\n  {coverage_words(tally)}.")
    return tally.errors + tally.warnings


def _show_what_a_wiki_adds(root: Path, faults: int) -> None:
    from vault_workflows.fixes.init import has_its_own_layout, tally_as_a_wiki
    from vault_workflows.reports.escape import count
    from vault_workflows.reports.phrases import headline

    ws = workspace_for(root, write=False, quiet=True)
    files = "SCHEMA.md, raw/ and wiki/pages/"
    if has_its_own_layout(ws.vault):
        files = "one file, .citewatch.toml"
    with progress("Auditing as a wiki", len(ws.vault.pages())) as advance:
        tally = tally_as_a_wiki(ws, advance)
    added = tally.errors + tally.warnings - faults
    say("\nAny vault gets reports. A wiki also gets a log, and a `review:` stamp in each edited page.")
    if added > 0:
        say(f"Making this one adds {files}, and {count(added, 'finding')}: it would have {headline(tally)}.")
    else:
        say(f"Making this one adds {files}, and no finding.")


def _make_wiki(root: Path, link_style: str) -> None:
    from vault_adapter.writing.gitignore import ensure_ignored
    from vault_workflows.fixes.init import make_wiki

    for path in make_wiki(workspace_for(root, quiet=True), STOCK[link_style]):
        say(f"Added {path.removesuffix('.gitkeep')}")
    ws = workspace_for(root, quiet=True)
    if ensure_ignored(ws.vault, ws.writer):
        say("Added the line for reports to .gitignore")


def _choose_judge(root: Path, judge: "JudgeName | None", budget: float | None, asking: bool) -> None:
    from citewatch.recommend import WHAT_IS_SENT, installed_judges, no_program, recommendation
    from vault_audit.judges.claude.api_key import find_key, key_remedy
    from vault_audit.judges.claude.endpoint import Endpoint
    from vault_workflows.fixes.init import add_settings
    from vault_workflows.settings.schema import load_settings
    from vault_workflows.state.paths import config_file

    installed = installed_judges(load_settings(root))
    for_all = asking and judge is None and not config_file().exists()
    if for_all:
        say("\nWho should judge meaning, in all your vaults? Code checks quotes and figures either way.")
        offered = [NO_JUDGE, LOCAL, CLAUDE, *(one.judge for one in installed)]
        for entry in offered:
            say(f"  {entry.name:<13}{entry.summary}")
        if installed:
            say(recommendation(installed[0]))
        # The default sends nothing, since a mere Enter is no consent.
        judge = click.prompt("Judge", type=click.Choice([one.name for one in offered]), default=LOCAL.name)
    if asking and judge and JUDGES[judge].asks_claude and budget is None:
        budget = click.prompt("The most to spend in a day, in USD", type=click.FloatRange(min=0), default=1.0)
    for line in add_settings(judge, None if for_all else root, budget):
        say(line)
    settings = load_settings(root)
    if judge is None:
        say(f"The judge of meaning is `{settings.judge}`: {settings.chosen_judge.summary}.")
        if installed and not settings.chosen_judge.is_paid:
            say(recommendation(installed[0]))
            say(f"Choose it with `citewatch init --judge {installed[0].judge.name}`.")
    elif JUDGES[judge].is_program and not for_all:
        say(WHAT_IS_SENT)
        if JUDGES[judge] not in [one.judge for one in installed]:
            say(" ".join(no_program(settings, judge)), colour="yellow")
    endpoint = Endpoint(settings.claude)
    if judge and JUDGES[judge].asks_claude and endpoint.is_anthropic and not find_key(endpoint):
        say(f"No Anthropic key was found. {key_remedy(endpoint)}", colour="yellow")


def _connect(root: Path, asking: bool) -> None:
    """Offer each program that the vault is used with. Name the command for those that are not offered."""
    from citewatch.setup import TARGETS, load_target

    hints = []
    for name, summary in TARGETS.items():
        target = load_target(name)
        if target.is_installed(root):
            continue
        if asking and target.is_in_use(root) and click.confirm(f"\n{summary} Set that up?", default=True):
            try:
                say("\n".join(target.install(root)))
            except CitewatchError as error:
                say(str(error), colour="yellow")
        elif name != "git" or target.is_in_use(root):
            hints.append(f"  citewatch setup {name:<13}{summary}")
    if hints:
        say("\n".join(["\nYou can connect other programs at any time:", *hints]))
