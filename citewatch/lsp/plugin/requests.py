"""Answer the plugin's own requests."""

import asyncio
from typing import Any

from citewatch.evidence.cards import Card
from citewatch.evidence.passages import in_context
from citewatch.lsp.actions import all_safe_edits
from citewatch.lsp.answering import AnsweringServer
from citewatch.lsp.documents import Checked, Location
from citewatch.lsp.offers import Offered
from citewatch.lsp.plugin.page_view import card_view, offers_view
from citewatch.lsp.plugin.vault_view import has_outdated_pages, queue_view, vault_view
from vault_adapter.errors import CitewatchError
from vault_adapter.markdown.edits import Edit


def add_page_requests(server: AnsweringServer) -> None:
    checker = server.checker

    @server.feature("citewatch/ping")
    async def ping(params: Any) -> None:
        # By way of the worker thread, which is the one that may hang.
        await server.work(lambda: None)

    @server.feature("citewatch/cards")
    async def cards(params: Any) -> Any:
        def views(checked: Checked, at: int) -> Any:
            return [card_view(checked, card) for card in _cards_at(checked, at)]

        return await server.work_at(params.uri, params.position, views) or []

    @server.feature("citewatch/offers")
    async def offers(params: Any) -> Any:
        def view(checked: Checked, at: int) -> Any:
            named = [card for card in _cards_at(checked, at) if _id_of(card) == params.id]
            if not named:
                return {"fixes": [], "marks": [], "canAsk": False}
            return offers_view(checked, server.offered.for_card(checked, named[0]))

        return await server.work_at(params.uri, params.position, view)

    @server.feature("citewatch/confirm")
    async def confirm(params: Any) -> bool:
        """Say whether these edits are still offered, now that the disk has been looked at again."""
        checked = await checker.fresh_result(params.uri)
        return bool(checked) and await server.work(_is_offered, checked, params.id, params.edits)

    @server.feature("citewatch/excerpt")
    async def excerpt(params: Any) -> Any:
        def words() -> Any:
            source = _locate(server, params.uri).live.ws.sources.read(params.source)
            return in_context(source, [(start, end) for start, end in params.spans])

        return await server.work(words)


def add_vault_requests(server: AnsweringServer) -> None:
    checker, auditing = server.checker, asyncio.Lock()

    @server.feature("citewatch/vault")
    async def vault(params: Any) -> Any:
        location = await server.work(_locate, server, params.uri)
        documents = list(checker.documents.values())
        is_due = params.check == "all"
        if params.check == "changed":
            is_due = await server.work(has_outdated_pages, location, documents)
        if is_due:
            async with auditing:
                await server.reporting(checker.do_aside(location, {"do": "vault"}))
            await server.work(location.live.current)
        return await server.work(vault_view, location, list(checker.documents.values()))

    @server.feature("citewatch/queue")
    async def queue(params: Any) -> Any:
        location = await server.work(_locate, server, params.uri)
        return await server.work(queue_view, location, list(checker.documents.values()))


def _locate(server: AnsweringServer, uri: str | None) -> Location:
    """Find the vault of a file, or else that of the folder that was given."""
    vaults = server.checker.vaults
    if uri is None and vaults.given:
        uri = (vaults.given / "page.md").as_uri()
    location = vaults.locate(uri) if uri else None
    if location is None:
        raise CitewatchError("That file is in no vault.", "Open a page of one.")
    return location


def _cards_at(checked: Checked, at: int) -> list[Card]:
    if checked.cards is None:
        return []
    return checked.cards.at(at) or checked.cards.at(at - 1)


def _id_of(card: Card) -> str:
    return card.finding.id if card.finding else ""


def _is_offered(checked: Checked, finding_id: str, edits: list[Any]) -> bool:
    cards = checked.cards
    if cards is None:
        return False

    def offset(position: Any) -> int:
        return checked.positions.offset(position.line, position.character)

    wanted = [Edit(offset(edit.range.start), offset(edit.range.end), edit.newText) for edit in edits]
    if finding_id:
        about = [card for card in cards.findings if _id_of(card) == finding_id]
    else:
        about = _cards_at(checked, wanted[0].start)
    offered = [all_safe_edits(checked), *(fix.edits for fix in cards.pins((0, len(cards.page.text))))]
    for card in about:
        offered += [fix.edits for fix in card.fixes]
        offers = Offered().for_card(checked, card)
        offered += [offer.edits for offer in (*offers.repairs, *offers.marks)]
    return any(sorted(one) == sorted(wanted) for one in offered)
