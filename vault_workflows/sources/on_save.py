"""Fetch what a saved page newly cites, where `web.fetch_on_save` asks for that."""

from collections.abc import Iterable, Iterator

from vault_adapter.sources.fetch_records import FetchRecord
from vault_workflows.state.results import PageResult
from vault_workflows.workspace.workspace import Workspace

_NEWLY_CITED = "newly cited"
_FETCHED = "fetched\0"


def note_newly_cited(ws: Workspace, result: PageResult) -> None:
    """Note the URLs of a result that the stored one lacks. It must not yet have replaced that one."""
    cited = _urls_in(result.facts)
    new = cited - _urls_in(ws.store.facts_beginning(_FETCHED, page=result.path))
    # An address that was still being typed at the last save drops out here.
    new |= cited.intersection(ws.store.record(_NEWLY_CITED, result.path) or ())
    if new:
        ws.store.put_record(_NEWLY_CITED, result.path, sorted(new))
    else:
        ws.store.drop_record(_NEWLY_CITED, result.path)


def has_newly_cited(ws: Workspace, path: str) -> bool:
    return ws.settings.web.fetch_on_save and bool(ws.store.record(_NEWLY_CITED, path))


def fetch_newly_cited(ws: Workspace, path: str) -> Iterator[FetchRecord]:
    """Try each URL once. One that fails is left for `citewatch fetch`."""
    from vault_workflows.sources.fetching import fetch_all
    from vault_workflows.sources.wanted import missing_urls, pages_at

    new = ws.store.record(_NEWLY_CITED, path) or []
    missing = missing_urls(ws, pages_at(ws, [path]))
    untried = [one for one in missing if one.url in new and not ws.sources.fetched.of_url(one.url)]
    yield from fetch_all(ws, untried, in_vault=True)
    if ws.store.record(_NEWLY_CITED, path) == new:
        ws.store.drop_record(_NEWLY_CITED, path)


def _urls_in(facts: Iterable[str]) -> set[str]:
    return {fact.split("\0")[1] for fact in facts if fact.startswith(_FETCHED)}
