"""The code actions: each fix, dismissing, and all the safe fixes at once. The editor makes the edits."""

from collections.abc import Iterable, Sequence
from typing import Any

from citewatch.lsp.commands import DISMISS
from citewatch.lsp.diagnostics import diagnostic
from citewatch.lsp.documents import Checked
from vault_adapter.markdown.edits import Edit
from vault_adapter.markdown.ranges import Span
from vault_workflows.audit.safe_fixes import safe_edits

QUICK_FIX, FIX_ALL = "quickfix", "source.fixAll.citewatch"


def code_actions(
    uri: str, checked: Checked, selected: Span, only: Sequence[str] | None
) -> list[dict[str, Any]]:
    """List the actions for the selected findings or, if there are none, for those on the selected lines."""
    cards = checked.cards
    if cards is None:
        return []

    def edit(edits: Iterable[Edit]) -> dict[str, Any]:
        # With the version, an editor refuses the edit if the text has changed since.
        document = {"uri": uri, "version": checked.version}
        return {"documentChanges": [{"textDocument": document, "edits": text_edits(checked, edits)}]}

    def touches(spans: Iterable[Span], start: int, end: int) -> bool:
        return any(first <= end and start <= last for first, last in spans)

    page = cards.page
    lines = (
        page.line_starts[page.line_of(selected[0]) - 1],
        max(page.line_span(page.line_of(selected[1]))[1], selected[1]),
    )
    near = [card for card in cards.findings if touches((card.span, *card.related), *lines)]
    actions: list[dict[str, Any]] = []
    for card in [card for card in near if touches((card.span, *card.related), *selected)] or near:
        assert card.finding
        common = {"kind": QUICK_FIX, "diagnostics": [diagnostic(checked, card)]}
        actions += [
            {"title": fix.title, "edit": edit(fix.edits), "isPreferred": fix.safe, **common}
            for fix in card.fixes
        ]
        title = f"Dismiss this {card.finding.code}"
        command = {"title": title, "command": DISMISS, "arguments": [uri, card.finding.id]}
        actions.append({"title": title, "command": command, **common})
    actions += [{"title": fix.title, "kind": QUICK_FIX, "edit": edit(fix.edits)} for fix in cards.pins(lines)]
    if safe := all_safe_edits(checked):
        actions.append({"title": "Apply the safe fixes", "kind": FIX_ALL, "edit": edit(safe)})
    return [
        action
        for action in actions
        if not only or any(f"{action['kind']}.".startswith(f"{kind}.") for kind in only)
    ]


def all_safe_edits(checked: Checked) -> Sequence[Edit]:
    cards = checked.cards
    return safe_edits(cards.page, cards.result.findings, cards.ws.vault.link_style)[0] if cards else ()


def text_edits(checked: Checked, edits: Iterable[Edit]) -> list[dict[str, Any]]:
    return [
        {"range": checked.positions.range((start, end)), "newText": text}
        for start, end, text in sorted(edits, key=lambda edit: edit[:2])
    ]
