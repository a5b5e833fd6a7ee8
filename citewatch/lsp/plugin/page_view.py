"""An open page's result, its cards, and what can be done about them."""

from typing import Any

from citewatch.evidence.cards import Card, PageCards
from citewatch.evidence.difference import preview
from citewatch.evidence.message import message_pieces
from citewatch.evidence.passages import Evidence
from citewatch.lsp.actions import all_safe_edits, text_edits
from citewatch.lsp.answers import NOT_YET
from citewatch.lsp.diagnostics import source_location
from citewatch.lsp.documents import Checked, Document, Location
from citewatch.lsp.offers import Offer, Offers
from vault_audit.core.result import ClaimResult, Coverage
from vault_workflows.reports.escape import one_line
from vault_workflows.reports.priorities import Concern, concern_of

PROTOCOL = 2
"""Raise it, here and in the plugin, when a change would break an installed plugin."""


def page_view(document: Document, checked: Checked) -> dict[str, Any]:
    view: dict[str, Any] = {
        "uri": document.uri,
        "version": checked.version,
        "state": "failed" if checked.problem else "skipped",
        "notes": [checked.problem or "Sources, system files, reports and excluded files are not checked."],
        "waiting": document.waiting,
        "problem": None,
        "coverage": Coverage()._asdict(),
        "findings": [],
        "silenced": [],
        "claims": [],
        "safeEdits": text_edits(checked, all_safe_edits(checked)),
    }
    if checked.cards is None:
        return view
    result = checked.cards.result
    coverage, state = result.coverage, result.state
    notes = [note for note in result.not_run if not (document.waiting and NOT_YET in note)]
    if cause := document.failure.cause:
        notes = [note for note in notes if cause not in note]
    return view | {
        "state": "empty" if state == "clean" and coverage.claims == coverage.uncited else state,
        "notes": notes,
        "problem": _problem(document, checked),
        "coverage": coverage._asdict(),
        "findings": [card_view(checked, card) for card in checked.cards.findings],
        "silenced": [card_view(checked, card) for card in checked.cards.silenced],
        "claims": [_claim_view(checked, checked.cards, claim) for claim in result.claims],
    }


def _problem(document: Document, checked: Checked) -> dict[str, Any] | None:
    if checked.problem:
        return {"title": "Settings are broken", "cause": checked.problem, "canRetry": False}
    if document.failure.cause:
        return {"title": "The judge failed", "cause": document.failure.cause, "canRetry": True}
    return None


def _claim_view(checked: Checked, cards: PageCards, claim: ClaimResult) -> dict[str, Any]:
    view = {"range": checked.positions.range(claim.span), "status": claim.status}
    block = cards.page.block_at(claim.start)
    if block and block.kind == "row":
        words = cards.page.plain(claim.span).strip("| ").replace(" | ", " · ")
        return view | {"row": one_line(words, 120)}
    return view


def card_view(checked: Checked, card: Card) -> dict[str, Any]:
    assert checked.location
    return {
        "id": card.finding.id if card.finding else "",
        "tone": card.tone,
        "standing": card.standing,
        "isOfForm": card.finding is not None and concern_of(card.finding) is Concern.FORM,
        "title": card.title,
        "message": message_pieces(card.message),
        "judge": card.judge,
        "range": checked.positions.range(card.span),
        "related": [checked.positions.range(span) for span in card.related],
        "citing": card.citing,
        "words": card.words,
        "evidence": card.evidence and _evidence_view(checked.location, card.evidence),
        "fixes": [{"title": fix.title, "edits": text_edits(checked, fix.edits)} for fix in card.fixes],
    }


def _evidence_view(location: Location, evidence: Evidence) -> dict[str, Any]:
    return source_location(location, evidence) | {
        "source": evidence.source,
        "place": evidence.place.label,
        "heading": evidence.heading,
        "spans": evidence.place.spans,
        "page": evidence.place.page,
        "words": evidence.words,
    }


def offers_view(checked: Checked, offers: Offers) -> dict[str, Any]:
    def offer_view(offer: Offer) -> dict[str, Any]:
        repair = offer.repair
        return {
            "title": repair.title,
            "edits": text_edits(checked, offer.edits),
            "rest": offer.rest,
            "previews": [preview(repair.page.text, edit) for edit in sorted(repair.edits)],
        }

    return {
        "fixes": [offer_view(offer) for offer in offers.repairs],
        "marks": [offer_view(offer) for offer in offers.marks],
        "canAsk": offers.can_ask,
    }
