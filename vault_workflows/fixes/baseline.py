"""Accept a vault's present findings, so that only new ones show and fail."""

import contextlib
import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from vault_adapter.files.read import SOURCE_LIMIT, read_bytes
from vault_adapter.vault.baseline import BASELINE_FILE, Accepted, PageBaseline, render_baseline
from vault_adapter.vault.renames import fingerprint_of, read_shingles
from vault_adapter.vault.silenced import Entry
from vault_audit.citations import codes
from vault_audit.citations.checks.uncited import UNCITED_CLAIM
from vault_audit.core.finding import Finding
from vault_audit.judges.registry import NO_JUDGE
from vault_workflows.audit.parallel import audit_pages, bring_up_to_date
from vault_workflows.audit.pipeline import is_fresh
from vault_workflows.audit.recording import publish
from vault_workflows.audit.silencing import covering_entries, with_findings
from vault_workflows.audit.staleness import out_of_date
from vault_workflows.reports.files import current_report, forget
from vault_workflows.reports.summary import write_summary
from vault_workflows.state.results import StoredResult, pack
from vault_workflows.workspace.workspace import Workspace, open_workspace

_NOT_FAULTS = ("citation-unpinned", "stamp-outdated")
"""Offers and notices, which come and go without an edit."""
_JUDGES_CODES = {
    codes.CLAIM_UNSUPPORTED.name,
    codes.CLAIM_OVERSTATED.name,
    codes.CLAIM_CONTRADICTS_QUOTE.name,
    UNCITED_CLAIM.name,
}


@dataclasses.dataclass
class Survey:
    """The findings of every page, dismissed ones aside."""

    new: dict[str, list[Finding]] = dataclasses.field(default_factory=dict)
    accepted: dict[str, list[Finding]] = dataclasses.field(default_factory=dict)
    unjudged: set[str] = dataclasses.field(default_factory=set)
    """The pages that the chosen judge has yet to read, and on which it may find more."""


def survey(ws: Workspace, *, judged: bool, advance: Callable[[int], object]) -> Survey:
    """Collect what code finds, and what the judge finds. Without `judged`, that is only what it has left.

    Both are kept, so that the baseline also holds in a CI job that has no judge.
    """
    paths, stale = ws.vault.pages(), out_of_date(ws)
    outdated = {*stale.changed, *stale.affected, *(stale.unjudged if judged else ())}
    entries = {entry.path: entry for entry in ws.store.entries() if entry.path not in stale.gone}
    advance(len(paths) - len(outdated))
    entries |= {e.path: e for e in bring_up_to_date(ws, sorted(outdated), judged=judged, advance=advance)}
    by_judge = [path for path, entry in entries.items() if entry.basis.judge not in ("", NO_JUDGE.name)]
    with contextlib.closing(
        open_workspace(ws.vault.root, NO_JUDGE.name, False, settings=ws.settings)
    ) as reader:
        by_code = list(audit_pages(reader, by_judge))
    found = Survey()
    code_alone = judged and not ws.judge.is_on
    for path, entry in entries.items():
        if not code_alone and (entry.basis.judge == NO_JUDGE.name or entry.basis.retry):
            found.unjudged.add(path)
    for entry in filter(_has_findings, (*entries.values(), *by_code)):
        result = entry.unpack()
        for by_path, findings in ((found.new, result.findings), (found.accepted, result.accepted)):
            known = {finding.id for finding in by_path.get(entry.path, ())}
            if more := [
                finding for finding in findings if finding.id not in known and finding.code not in _NOT_FAULTS
            ]:
                by_path.setdefault(entry.path, []).extend(more)
    return found


def entries_for(ws: Workspace, found: Survey, *, prune: bool) -> dict[str, PageBaseline]:
    """Work out the baseline to write. With `prune`, no new finding goes in, and those that are gone go out.

    Otherwise an entry stays while its page does: another device's judge may still give that finding.
    For the same reason, nothing that a judge may have found is pruned from a page that none has read here.
    """
    old = ws.silenced().baseline.pages
    kept, new = {}, {}
    if prune:
        kept = {path: _from_a_judge(old[path]) for path in found.unjudged if path in old}
    else:
        kept = {path: page.findings for path, page in old.items() if path in ws.vault.files}
        new = found.new
    pages = {}
    for path in {*kept, *found.accepted, *new}:
        accepted = found.accepted.get(path, [])
        # An entry of format 1 is written again, under its finding's present id.
        matched = {entry.id for entry in covering_entries(ws, path, accepted).entries.values()}
        findings = {id_: entry for id_, entry in kept.get(path, {}).items() if id_ not in matched}
        findings |= _counted([*accepted, *new.get(path, ())])
        if findings:
            pages[path] = PageBaseline(fingerprint_of(read_shingles(ws.vault, path)), findings)
    return pages


def drop_entry(ws: Workspace, entry: Entry) -> None:
    """Take one finding out of the baseline."""
    pages = dict(ws.silenced().baseline.pages)
    page = pages.pop(entry.page)
    findings = {id_: one for id_, one in page.findings.items() if id_ != entry.id}
    if findings:
        pages[entry.page] = PageBaseline(page.fingerprint, findings)
    _write_file(ws, pages)


def write_baseline(ws: Workspace, pages: Mapping[str, PageBaseline]) -> None:
    """Write the file, or remove it if it would be empty, and bring stored results and reports into line."""
    stale = out_of_date(ws)
    _write_file(ws, pages)
    for path in stale.gone:
        forget(ws, path)
    _sort_out_again(ws, {*stale.changed, *stale.affected})
    if current_report(ws, "vault", ""):
        write_summary(ws)


def _write_file(ws: Workspace, pages: Mapping[str, PageBaseline]) -> None:
    exists = ws.vault.files.signature(BASELINE_FILE)
    old = read_bytes(ws.vault.file(BASELINE_FILE), SOURCE_LIMIT, BASELINE_FILE) if exists else None
    new = render_baseline(ws.silenced().baseline.replaced_by(pages)).encode(errors="replace")
    if old is not None and not pages:
        ws.writer.take_back(BASELINE_FILE, old)
    elif old is not None:
        ws.writer.rewrite(BASELINE_FILE, old, new.replace(b"\n", b"\r\n") if b"\r\n" in old else new)
    elif pages:
        ws.writer.add(BASELINE_FILE, new)


def _sort_out_again(ws: Workspace, outdated: set[str]) -> None:
    """Apply the new baseline to the stored results, so that no page need be audited or judged again."""
    results = []
    for entry in ws.store.entries():
        context = ws.context(entry.path)
        if entry.path not in outdated and (_has_findings(entry) or context != entry.basis.context):
            old = dataclasses.replace(entry.unpack(), basis=entry.basis._replace(context=context))
            results.append(with_findings(ws, old, [*old.findings, *old.dismissed, *old.accepted]))
    with ws.store.database.transaction():
        results = [result for result in results if is_fresh(ws, result.path, result.basis)]
        ws.store.save(list(map(pack, results)), same_dependencies=True)
    for result in results:
        publish(ws, result, create=False)


def _from_a_judge(page: PageBaseline) -> dict[str, Accepted]:
    return {id_: entry for id_, entry in page.findings.items() if entry.code in _JUDGES_CODES}


def _has_findings(entry: StoredResult) -> bool:
    return bool(entry.tally.findings() or entry.tally.accepted)


def _counted(findings: Iterable[Finding]) -> dict[str, Accepted]:
    counts = Counter((finding.id, finding.code, finding.severity) for finding in findings)
    return {id_: Accepted(code, severity, times) for (id_, code, severity), times in counts.items()}
