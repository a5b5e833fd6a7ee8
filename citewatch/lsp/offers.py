"""Work out what can be done about a finding or a claim. It may search the vault, so it is done on request."""

from dataclasses import replace
from typing import NamedTuple

from citewatch.evidence.cards import Card, PageCards
from citewatch.lsp.documents import Checked
from vault_adapter.markdown.edits import Edit
from vault_audit.core.reasons import Reason
from vault_audit.judges.registry import is_triage
from vault_workflows.fixes.mine import mark_repairs
from vault_workflows.fixes.repairs import Repair, repairs_for
from vault_workflows.reports.priorities import disputes_claim
from vault_workflows.sources.wanted import hosts_asked, missing_urls
from vault_workflows.workspace.recorded_edits import new_run

_KEPT = 200


class Offer(NamedTuple):
    repair: Repair
    edits: tuple[Edit, ...]
    """Its part in the open page, which is the editor's to make."""
    rest: str
    """The name of what is left for the server: other pages, or a download. Empty if nothing is."""


class Offers(NamedTuple):
    repairs: list[Offer]
    marks: list[Offer]
    """The ways to mark the claim as the owner's, the narrowest first."""
    can_ask: bool


class Offered:
    """Keeps the server's part of each recent offer, until an editor takes it up."""

    def __init__(self) -> None:
        self.rests: dict[str, Repair] = {}

    def for_card(self, checked: Checked, card: Card) -> Offers:
        cards = checked.cards
        if cards is None or card.standing != "open":
            return Offers([], [], can_ask=False)
        if card.finding:
            repairs = repairs_for(cards.ws, cards.page, card.finding, judged=False)
            marks = mark_repairs(cards.page, card.finding, cards.result.claims)
        else:
            repairs, marks = [Repair(fix.title, cards.page, fix.edits) for fix in card.fixes], []
        if card.tone == "unchecked" or any(repair.url for repair in repairs):
            repairs = [*(repair for repair in repairs if not repair.url), *_downloads(cards, card)]
        return Offers(
            [self._split(cards, repair) for repair in repairs],
            [self._split(cards, mark) for mark in marks],
            can_ask=_can_ask(cards, card),
        )

    def _split(self, cards: PageCards, repair: Repair) -> Offer:
        edits: tuple[Edit, ...] = ()
        rest = repair
        if repair.page is cards.page and not repair.url:
            edits = repair.edits
            if not repair.others:
                return Offer(repair, edits, "")
            rest = replace(repair.others[0], title=repair.title, others=repair.others[1:])
        name = new_run()
        self.rests[name] = rest
        if len(self.rests) > _KEPT:
            del self.rests[next(iter(self.rests))]
        return Offer(repair, edits, name)


def _downloads(cards: PageCards, card: Card) -> list[Repair]:
    """Offer to get each source that has no copy, naming the hosts that would be asked."""
    page = cards.page
    lines = {cards.result.citations[at].line for claim in cards.claims_of(card) for at in claim.citations}
    works = {
        work.url: work
        for line in sorted(lines) or [page.line_of(card.span[0])]
        for work in missing_urls(cards.ws, [page], line)
    }
    repairs = []
    for url, work in works.items():
        what = "this source" if len(works) == 1 else url
        repairs.append(Repair(f"Get {what} from {', '.join(hosts_asked(cards.ws, [work]))}", page, url=url))
    return repairs


def _can_ask(cards: PageCards, card: Card) -> bool:
    """A large model never overturns code, and has no more to say on its own verdict."""
    if not cards.ws.judge.is_paid or (card.finding and not disputes_claim(card.finding)):
        return False
    return any(is_triage(one.judge) or one.reason is Reason.JUDGE_FAILED for one in cards.claims_of(card))
