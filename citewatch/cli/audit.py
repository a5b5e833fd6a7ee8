from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

import click

from citewatch.cli.options import (
    judge_option,
    loose_folder,
    no_write_option,
    root_for,
    typed,
    vault_option,
    workspace_for,
)
from citewatch.cli.output import exit_for, print_json, printable, progress, say
from vault_adapter.errors import CitewatchError
from vault_adapter.files.git import staged_deletions
from vault_adapter.vault.discovery import code_by_vault, files_by_vault
from vault_audit.judges.settings import ReviewerName
from vault_workflows.reports.unchecked import WANTS_A_SOURCE
from vault_workflows.state.tally import Tally

if TYPE_CHECKING:
    from vault_audit.core.finding import Severity
    from vault_audit.judges.protocols import CitationJudge
    from vault_workflows.settings.schema import JudgeName
    from vault_workflows.state.results import PageResult, StoredResult
    from vault_workflows.workspace.workspace import Workspace

AuditFormat = Literal["text", "json", "sarif", "github"]
_MANY_PAGES = 200


@click.command()
@click.argument("pages", metavar="[PAGE]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Audit every page, and write one summary.")
@click.option(
    "--changed",
    is_flag=False,
    flag_value="HEAD",
    metavar="[REV]",
    help="Audit the pages that differ from REV in git (HEAD by default), or whose sources or settings do.",
)
@click.option(
    "--files",
    is_flag=True,
    help="Take any file names, as a pre-commit hook gives them. A source stands for the pages that cite it, "
    "and other files are skipped.",
)
@judge_option
@click.option(
    "--strong", is_flag=True, help="Add a second opinion from another provider, and stamp the page."
)
@click.option(
    "--reviewer",
    type=click.Choice(get_args(ReviewerName)),
    help="Who gives the second opinion, in place of the setting. It implies --strong.",
)
@click.option(
    "--fetch",
    is_flag=True,
    help="First get the cited web pages and papers, into the state folder. The page need not be in a vault.",
)
@click.option("--open", "show", is_flag=True, help="Then open the page beside its sources in the browser.")
@click.option(
    "--sample",
    type=click.IntRange(min=1),
    metavar="N",
    help="With --all: judge N claims drawn at random, and say how much of the vault is unbacked.",
)
@click.option("--estimate", is_flag=True, help="Print what the audit would cost, and do not run it.")
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "info"]),
    default="error",
    show_default=True,
    help="The mildest severity that gives exit status 1.",
)
@no_write_option
@vault_option
@click.option(
    "--format",
    "output",
    type=click.Choice(get_args(AuditFormat)),
    default="text",
    help="How to print the result. sarif and github are for CI.",
)
def command(
    pages: tuple[str, ...],
    everything: bool,
    changed: str | None,
    files: bool,
    judge: "JudgeName | None",
    strong: bool,
    reviewer: str | None,
    fetch: bool,
    show: bool,
    sample: int | None,
    estimate: bool,
    fail_on: "Severity",
    no_write: bool,
    vault: Path | None,
    output: AuditFormat,
) -> None:
    """Check that each claim is cited, and that the source says it.

    A PAGE is a slug, a file name or a path, and gets a report of its own.
    `audit strong PAGE` is another spelling of `audit --strong PAGE`.
    """
    from vault_adapter.vault.silenced import damage
    from vault_workflows.audit.touched import touched_by, touched_since

    if pages[:1] == ("strong",) and not files and (len(pages) > 1 or everything or changed):
        pages, strong = pages[1:], True
    if sum(map(bool, (pages or files, everything, changed))) != 1:
        raise CitewatchError(
            "Say what to audit.", "Give pages, or --all, or --changed, and only one of them."
        )
    if sample and (not everything or strong or reviewer or estimate or output in ("sarif", "github")):
        raise CitewatchError(
            "--sample draws from the whole vault, and prints text or JSON.",
            "Give it with --all, and without --strong, --reviewer or --estimate.",
        )
    if files:
        # pre-commit names no deleted file.
        pages = (*pages, *map(str, staged_deletions((vault or Path()).absolute())))
    if show and (files or len(pages) != 1):
        raise CitewatchError("--open shows one page.", "Name one.")
    first = pages[0] if pages and not files else None
    loose = loose_folder(vault, first, allowed=fetch)
    one_vault = output in ("json", "sarif")
    vaults = _by_vault(pages, vault, one_vault) if files else {loose or root_for(vault, first): []}
    if len(vaults) > 1 and one_vault:
        raise CitewatchError("Those files lie in several vaults.", "Choose one with --vault DIR.")
    tally = Tally()
    for root, given in vaults.items():
        if loose:
            ws = workspace_for(None, first, judge=judge, write=False, loose=True)
        else:
            ws = workspace_for(root, judge=judge, write=not (no_write or estimate or sample))
        if files:
            paths = touched_by(ws, given)
        elif pages:
            paths = list(dict.fromkeys(map(ws.vault.find_page, pages)))
        else:
            paths = touched_since(ws, changed) if changed else ws.vault.pages()
        second = reviewer or (ws.settings.review.reviewer if strong else None)
        if fetch:
            from citewatch.cli.fetch import fetch_for_audit

            fetch_for_audit(ws, paths)
        if estimate:
            _estimate(ws, paths, second, output)
            continue
        for message in damage(ws.vault):
            say(message, err=True, colour="yellow")
        if sample:
            exit_for(_sample(ws, sample, output), fail_on)
            return
        _check_while_downloading(ws, paths)
        if output in ("sarif", "github"):
            tally.add(_audit_for_ci(ws, paths, second, output))
        elif pages and not files:
            tally.add(_audit_named(ws, paths, second, output))
        else:
            tally.add(_audit_many(ws, paths, second, output, everything, fail_on))
        if show:
            from citewatch.cli.evidence import open_evidence

            open_evidence(ws, paths[0])
    exit_for(tally.severities, fail_on)


def _by_vault(names: Sequence[str], vault: Path | None, one_vault: bool) -> dict[Path, list[str]]:
    """Sort the files into their vaults. A file of code goes to each vault of its repository."""
    vaults, code = files_by_vault(names, vault), code_by_vault(names, vault)
    if not any(vaults.values()):
        return code or vaults
    for root, paths in code.items():
        if root in vaults or not one_vault:
            vaults.setdefault(root, []).extend(paths)
    return vaults


def _check_while_downloading(ws: "Workspace", paths: Sequence[str]) -> None:
    """On the first run, what code finds does not wait for the local model."""
    from vault_workflows.audit.parallel import audit_pages
    from vault_workflows.reports.phrases import headline

    model = ws.judges.local if ws.judge.is_triage and ws.vault.wants_citations else None
    if model and not model.is_downloaded():
        model.download.start()
        if model.download.running:
            tally = Tally.total(entry.tally for entry in audit_pages(ws, paths, judged=False))
            say(f"Code has checked the quotes and figures: {headline(tally)}.", err=True)


def _audit_named(ws: "Workspace", paths: Sequence[str], reviewer: str | None, output: AuditFormat) -> Tally:
    from citewatch.cli.audit_output import print_page
    from vault_workflows.audit.on_request import audit_named

    audited, judge = [], _judge_for(ws, paths)
    with progress("Auditing", len(paths)) as advance:
        for path in paths:
            audited.append(audit_named(ws, path, reviewer, judge))
            _pass_on_notices(ws)
            advance(1)
    if output == "json":
        print_json("audit", {"pages": [result.to_json() | {"report": report} for result, report in audited]})
    else:
        for result, report in audited:
            print_page(result, report)
        _print_next_step(ws, [result for result, _ in audited])
    return Tally.total(result.tally for result, _ in audited)


def _print_next_step(ws: "Workspace", results: "Sequence[PageResult]") -> None:
    """The remedies name commands for a vault, which a file that is in none cannot run as they stand."""
    if not ws.is_loose:
        return
    file = typed(ws.vault.root / results[0].path)
    say("This file is in no vault, so name it in each command:")
    say(f"  citewatch evidence {file}    each claim beside its passage")
    if any(result.tally.findings("error", "warning") for result in results):
        say(f"  citewatch fix {file}         go through the findings, and mend them")
    if any(reason in WANTS_A_SOURCE for result in results for reason in result.tally.reasons):
        say(f"  citewatch sources {file}     what is not at hand, and how to get it")


def _audit_many(
    ws: "Workspace",
    paths: Sequence[str],
    reviewer: str | None,
    output: AuditFormat,
    whole: bool,
    fail_on: "Severity",
) -> Tally:
    from citewatch.cli.audit_output import NO_PAGE, Run
    from vault_workflows.audit.on_request import audit_many, sum_up

    if ws.judge.is_on and len(paths) > _MANY_PAGES:
        say(
            f"Judging {len(paths):,} pages takes a while. `--judge none` checks the quotes in seconds.",
            err=True,
        )
    run = Run(whole, fail_on, keep=output == "text")

    def entries() -> "Iterator[StoredResult]":
        judge = _judge_for(ws, paths)
        with progress("Auditing", len(paths)) as advance:
            for entry in audit_many(ws, paths, reviewer, advance, judge):
                run.add(entry)
                _pass_on_notices(ws)
                yield entry

    def finish() -> str | None:
        return sum_up(ws).report if whole and ws.write else None

    if output == "json":
        pages = (entry.unpack().to_json() | {"report": _report(ws, entry.path)} for entry in entries())
        print_json("audit", {"pages": pages, "summary": finish})
        if not paths:
            say(NO_PAGE, err=True, colour="yellow")
    else:
        for _ in entries():
            pass
        run.print(finish(), ws.judge_id)
    return run.tally


def _audit_for_ci(ws: "Workspace", paths: Sequence[str], reviewer: str | None, output: AuditFormat) -> Tally:
    """Print the findings for a CI system, and the counts on stderr for whoever reads its log."""
    import json

    from citewatch.cli.audit_output import NO_PAGE, Run
    from vault_workflows.audit.on_request import audit_many
    from vault_workflows.reports.ci import CiReport

    run, report = Run(whole=False, fail_on="error", keep=False), CiReport(ws.vault.root)
    not_run: dict[str, None] = {}
    for entry in audit_many(ws, paths, reviewer, lambda done: None, _judge_for(ws, paths)):
        run.add(entry)
        if entry.basis.retry or entry.tally.findings():
            result = entry.unpack()
            report.add(entry.path, result.findings)
            not_run.update(dict.fromkeys(result.not_run if entry.basis.retry else ()))
    _pass_on_notices(ws)
    notices = list(not_run) if paths else [NO_PAGE]
    for line in [json.dumps(report.sarif(notices))] if output == "sarif" else report.annotations(notices):
        click.echo(printable(line))
    run.print_counts(ws.judge_id, err=True)
    return run.tally


def _judge_for(ws: "Workspace", paths: Sequence[str]) -> "CitationJudge | None":
    """Have a large model answer for all the pages at once. Any other judge goes page by page."""
    from vault_workflows.audit.ask import judge_ahead

    if not ws.judge.is_paid:
        return None
    with progress(f"Asking {ws.judges.label}", len(paths), slow=True) as advance:
        return judge_ahead(ws, paths, advance)


def _sample(ws: "Workspace", size: int, output: AuditFormat) -> "list[Severity]":
    from citewatch.cli.sample_output import print_sample
    from vault_workflows.audit.sample import sample

    # The last step is the judge's, so that the bar does not stand at its end while that works.
    with progress("Drawing and judging", len(ws.vault.pages()) + 1) as advance:
        found = sample(ws, size, advance)
    _pass_on_notices(ws)
    if output == "json":
        print_json("sample", found.to_json())
    else:
        print_sample(found, is_triage=ws.judge.is_triage)
    return [finding.severity for one in found.drawn for finding in one.findings]


def _report(ws: "Workspace", path: str) -> str | None:
    return ws.store.report_of("citations", path) if ws.write else None


def _estimate(ws: "Workspace", paths: Sequence[str], reviewer: str | None, output: AuditFormat) -> None:
    from vault_workflows.audit.estimate import estimate

    cost = estimate(ws, paths, reviewer)
    if output == "json":
        print_json("estimate", cost.to_json())
    else:
        say(str(cost))


def _pass_on_notices(ws: "Workspace") -> None:
    for notice in ws.notices():
        say(notice, err=True, colour="yellow")
