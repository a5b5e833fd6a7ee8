"""What an editor can have the server do. Only the checker's worker thread calls this."""

from citewatch.evidence.cards import Card, PageCards
from citewatch.lsp.documents import Checked
from vault_adapter.errors import CitewatchError
from vault_workflows.fixes.dismiss import dismiss, restore
from vault_workflows.fixes.repairs import Repair, carry_out
from vault_workflows.fixes.undo import undo_since

DISMISS, RESTORE = "citewatch.dismiss", "citewatch.restore"
REPAIR, ASK, TAKE_BACK = "citewatch.repair", "citewatch.ask", "citewatch.takeBack"
RETRY = "citewatch.retry"


def dismiss_finding(checked: Checked | None, finding_id: str) -> None:
    cards = _cards_of(checked)
    finding = _card_with(cards.findings, finding_id).finding
    assert finding
    dismiss(cards.ws, cards.page.path, finding, "")


def restore_finding(checked: Checked | None, finding_id: str) -> None:
    cards = _cards_of(checked)
    finding = _card_with(cards.silenced, finding_id).finding
    assert finding
    restore(cards.ws, cards.page.path, finding)


def repair_others(checked: Checked | None, repair: Repair, run: str) -> None:
    """Make a repair on pages that the editor does not hold: on all of them, or else on none."""
    ws = _cards_of(checked).ws
    try:
        carry_out(ws, repair, run)
    except CitewatchError:
        undo_since(ws, run, 0)
        raise


def take_back(checked: Checked | None, run: str) -> None:
    undo_since(_cards_of(checked).ws, run, 0)


def _cards_of(checked: Checked | None) -> PageCards:
    if checked is None or checked.cards is None:
        raise CitewatchError("That page is not open, or could not be checked.", "Nothing was changed.")
    return checked.cards


def _card_with(cards: list[Card], finding_id: str) -> Card:
    for card in cards:
        if card.finding and card.finding.id == finding_id:
            return card
    raise CitewatchError("That finding is no longer on the page.", "Nothing was changed.")
