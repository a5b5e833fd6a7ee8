"""Audits that the user asks for: of named pages, of the whole vault, or of what git says has changed."""

from collections.abc import Callable, Iterator, Sequence

from daemon import pipeline, wiki_log
from daemon.batch import audit_pages
from daemon.reports import forget, list_reports
from daemon.results import Packed, PageResult, pack
from daemon.summary import Summary, write_summary
from daemon.workspace import Workspace, open_workspace
from vault_adapter.facts import topic_of_fact, topic_of_path
from vault_adapter.git import changed_since


def audit_named(ws: Workspace, path: str, reviewer: str | None = None) -> tuple[PageResult, str | None]:
    """Audit a page, with a second opinion if `reviewer` is given, and write its report and log entry."""
    result = _audited(ws, path, reviewer)
    if not ws.write:
        return result, None
    pipeline.record(ws, result)
    report = pipeline.publish(ws, result)
    wiki_log.log_page(ws, result, report, if_changed=True)
    return result, report


def audit_many(
    ws: Workspace, paths: Sequence[str], reviewer: str | None, advance: Callable[[int], object]
) -> Iterator[Packed]:
    """Pages that have a report get it updated, and no others get one."""
    if reviewer is None:
        yield from audit_pages(ws, paths, advance=advance)
        return
    for path in paths:
        result = _audited(ws, path, reviewer)
        if ws.write and pipeline.record(ws, result):
            pipeline.publish(ws, result, create=bool(result.review and result.review.disagreements))
        advance(1)
        yield pack(result)


def sum_up(ws: Workspace) -> Summary:
    """After every page has been audited: drop what is gone, and write the one summary and log entry."""
    if not ws.vault.files.denied:
        for path in ws.store.bases().keys() - set(ws.vault.pages()):
            forget(ws, path)
    list_reports(ws)
    summary = write_summary(ws)
    wiki_log.log_vault(ws, summary.pages, summary.tally, summary.report)
    return summary


def touched_since(ws: Workspace, rev: str) -> list[str]:
    """The pages that differ from `rev`, that cite a file which does, or that link to one which is gone.

    The store is not asked, since a CI job has none.
    """
    changed = set(changed_since(ws.vault.root, rev))
    pages = ws.vault.pages()
    if not changed:
        return []
    topics = set(map(topic_of_path, changed))
    gone = {topic_of_path(path) for path in changed if path not in ws.vault.files}
    lost_sources = [path for path in changed if ws.vault.is_source(path) and path not in ws.vault.files]

    def depends(noted: str) -> bool:
        kind, topic = noted.partition("\0")[0], topic_of_fact(noted)
        if kind == "source" and any(path in noted for path in lost_sources):
            return True
        return topic in (topics if kind in ("file", "source") else gone)

    reader = open_workspace(ws.vault.root, "none", write=False, settings=ws.settings)
    try:
        others = audit_pages(reader, [path for path in pages if path not in changed])
        changed.update(entry.path for entry in others if any(map(depends, entry.facts)))
    finally:
        reader.close()
    return [path for path in pages if path in changed]


def _audited(ws: Workspace, path: str, reviewer: str | None) -> PageResult:
    result = pipeline.guarded_audit(ws, path)
    if reviewer is None:
        return result
    from daemon.review import review_page

    return review_page(ws, result, reviewer=reviewer)
