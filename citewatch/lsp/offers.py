"""Work out what can be done about a finding or a claim. It may search the vault, so it is done on request."""

from typing import NamedTuple

from citewatch.evidence.cards import Card, PageCards
from vault_workflows.fixes.repairs import Repair, repairs_for


class Offers(NamedTuple):
    repairs: list[Repair]
    marks: list[Repair]
    """The ways to mark the claim as the owner's, the narrowest first."""
    can_ask: bool


def offers_for(cards: PageCards, card: Card) -> Offers:
    if card.standing != "open":
        return Offers([], [], can_ask=False)
    if card.finding is None:
        repairs = [Repair(fix.title, cards.page, fix.edits) for fix in card.fixes]
    else:
        repairs = repairs_for(cards.ws, cards.page, card.finding, judged=False)
    return Offers(repairs, [], can_ask=False)


def is_local(cards: PageCards, repair: Repair) -> bool:
    """Say whether a repair only edits the open page, and so is the editor's to make."""
    return repair.page is cards.page and not repair.url
