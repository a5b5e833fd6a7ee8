"""The code actions: each repair and mark, asking, dismissing, restoring, and all the safe fixes at once."""

from collections.abc import Iterable, Sequence
from typing import Any

from citewatch.evidence.cards import Card
from citewatch.lsp.commands import ASK, DISMISS, REPAIR, RESTORE
from citewatch.lsp.diagnostics import diagnostic
from citewatch.lsp.documents import Checked
from citewatch.lsp.offers import Offered
from vault_adapter.markdown.edits import Edit
from vault_adapter.markdown.ranges import Span
from vault_workflows.audit.safe_fixes import safe_edits

QUICK_FIX, FIX_ALL = "quickfix", "source.fixAll.citewatch"


def code_actions(
    uri: str, checked: Checked, selected: Span, only: Sequence[str] | None, offered: Offered
) -> list[dict[str, Any]]:
    """List the actions for the selected findings or, if there are none, for those on the selected lines."""
    cards = checked.cards
    if cards is None:
        return []
    actions = []
    if _is_wanted(QUICK_FIX, only):
        page = cards.page
        first_line, last_line = (page.line_of(offset) for offset in selected)
        lines = page.line_starts[first_line - 1], max(page.line_span(last_line)[1], selected[1])
        near = [card for card in (*cards.findings, *cards.silenced) if _touches(card, lines)]
        chosen = [card for card in near if _touches(card, selected)] or near or cards.at(selected[0])
        for card in chosen:
            actions += _for_card(uri, checked, card, offered)
        if not any(card.finding is None for card in chosen):
            actions += [
                {"title": fix.title, "edit": _edit(uri, checked, fix.edits)} for fix in cards.pins(lines)
            ]
        if first_line == 1:
            # What is set aside has no underline, so the page's first line lists it all.
            actions += [_restoring(uri, card) for card in cards.silenced if card not in chosen]
        actions = [action | {"kind": QUICK_FIX} for action in actions]
    if _is_wanted(FIX_ALL, only) and (safe := all_safe_edits(checked)):
        actions.append({"title": "Apply the safe fixes", "kind": FIX_ALL, "edit": _edit(uri, checked, safe)})
    return actions


def _for_card(uri: str, checked: Checked, card: Card, offered: Offered) -> list[dict[str, Any]]:
    if card.standing != "open":
        return [_restoring(uri, card)]
    offers, actions = offered.for_card(checked, card), []
    for repair, edits, rest in (*offers.repairs, *offers.marks):
        action: dict[str, Any] = {"title": repair.title, "isPreferred": repair.safe}
        if edits:
            action["edit"] = _edit(uri, checked, edits)
        if rest:
            action |= _command(repair.title, REPAIR, uri, rest)
        actions.append(action)
    if offers.can_ask:
        claim = checked.positions.range(next(iter(card.related), card.span))
        actions.append(_command("Ask the large model", ASK, uri, claim))
    if card.finding is None:
        return actions
    actions.append(_command(f"Dismiss this {card.finding.code}", DISMISS, uri, card.finding.id))
    return [action | {"diagnostics": [diagnostic(checked, card)]} for action in actions]


def _restoring(uri: str, card: Card) -> dict[str, Any]:
    assert card.finding
    title = f"Restore the {card.standing} {card.finding.code} on line {card.finding.line}"
    return _command(title, RESTORE, uri, card.finding.id)


def _command(title: str, name: str, *arguments: object) -> dict[str, Any]:
    return {"title": title, "command": {"title": title, "command": name, "arguments": arguments}}


def _edit(uri: str, checked: Checked, edits: Iterable[Edit]) -> dict[str, Any]:
    # With the version, an editor refuses the edit if the text has changed since.
    document = {"uri": uri, "version": checked.version}
    return {"documentChanges": [{"textDocument": document, "edits": text_edits(checked, edits)}]}


def _touches(card: Card, span: Span) -> bool:
    return any(first <= span[1] and span[0] <= last for first, last in (card.span, *card.related))


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    return not only or any(f"{kind}.".startswith(f"{wanted}.") for wanted in only)


def all_safe_edits(checked: Checked) -> Sequence[Edit]:
    cards = checked.cards
    return safe_edits(cards.page, cards.result.findings, cards.ws.vault.link_style)[0] if cards else ()


def text_edits(checked: Checked, edits: Iterable[Edit]) -> list[dict[str, Any]]:
    return [
        {"range": checked.positions.range((start, end)), "newText": text}
        for start, end, text in sorted(edits, key=lambda edit: edit[:2])
    ]
