"""What ages beside the citation audit: marks, passes of the deeper audits, and the search index."""

import contextlib
from collections.abc import Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING

from daemon.deep_results import DeepResult, all_results, latest, set_lapsed
from daemon.home import vault_dir
from daemon.markdown import code, escape
from daemon.news import News, Tell
from daemon.workspace import Workspace
from vault_adapter.errors import CitewatchError, UnreadableError
from vault_audit.gates.confidence import Confidence, confidence_of

if TYPE_CHECKING:
    from daemon.deep_results import Kind


def confidences(ws: Workspace, paths: Sequence[str]) -> list[Confidence]:
    found, now = [], ws.now()
    for path in paths:
        try:
            found.append(
                confidence_of(ws.vault.read_page(path), ws.settings.confidence, now, ws.vault.stamp_key)
            )
        except UnreadableError as error:
            found.append(Confidence(path, "stale", "never-verified", f"Never verified: {error.cause}"))
    return found


def recheck_passes(ws: Workspace, path: str | None = None) -> list[str]:
    """Look again at the passes that an edit to `path` could void, or at all, and say which have lapsed."""
    notices = []
    for result in all_results(ws):
        files = [file["path"] for file in result.basis.get("files", ())]
        if (
            result.basis
            and path in (None, result.subject, *files)
            and (why := _lapse(ws, result)) != result.lapsed
        ):
            set_lapsed(ws, result, why)
            if why and not result.lapsed:
                notices.append(f"{result.title}: its PASS no longer holds, as {why}.")
    return notices


def refresh_search(ws: Workspace, *, complete: bool) -> None:
    """Keep the index current, once a search has made one."""
    if (vault_dir(ws.vault.root) / "search.db").exists():
        from daemon.search import Searcher

        with contextlib.closing(Searcher(ws.vault, ws.settings)) as searcher:
            searcher.refresh(complete=complete, download=complete and ws.settings.judge != "none", threads=1)


def during_sweep(ws: Workspace, tell: Tell, *, background: bool) -> None:
    for notice in recheck_passes(ws):
        tell(News("note", notice))
    refresh_search(ws, complete=background)
    for kind, settings in (("facts", ws.settings.facts), ("veracity", ws.settings.veracity)):
        for path in ws.vault.pages_matching(settings.pages):
            try:
                _run_if_due(ws, "facts" if kind == "facts" else "veracity", path, settings.every_days, tell)
            except CitewatchError as error:
                tell(News("trouble", f"The scheduled {kind} check of {path} did not finish: {error}"))


def summary_sections(ws: Workspace) -> dict[str, list[str]]:
    today = ws.now().date()
    soon = today + timedelta(days=ws.settings.confidence.warn_days)
    marks = [each for each in confidences(ws, ws.store.pages_with("marked")) if each.reason != "expired"]
    expiring = sorted((each.expires, each.path) for each in marks if each.expires and each.expires <= soon)
    return {
        "Marks About to Expire": [f"- {ws.vault.link_to(path)}: on {day}" for day, path in expiring],
        "Passes That No Longer Hold": [
            f"- {code(result.subject)}, {result.kind}: {escape(result.lapsed)}"
            for result in all_results(ws)
            if result.lapsed
        ],
    }


def _lapse(ws: Workspace, result: DeepResult) -> str:
    if result.kind != "facts":
        from vault_audit.coherence.certificate import what_voids

        return "; ".join(what_voids(result.basis, ws.vault))
    from daemon.targets import read_vault_file
    from vault_audit.facts.reopening import reason_to_reopen

    try:
        now = read_vault_file(ws, result.subject)
    except CitewatchError:
        return "it can no longer be read"
    return reason_to_reopen(result.basis["words"], result.basis["sections"], now.word_count, now.headings)


def _run_if_due(ws: Workspace, kind: "Kind", path: str, every_days: float, tell: Tell) -> None:
    from daemon.deep_runs import run_scheduled

    last = latest(ws, kind, path)
    if last is None or last.lapsed or (ws.now().date() - date.fromisoformat(last.date)).days >= every_days:
        result = run_scheduled(ws, kind, path)
        tell(News("note", f"{result.title}: {result.headline}"))
