"""Show the evidence at a position, or lead to it."""

import re
from typing import Any

from citewatch.evidence.cards import Card
from citewatch.evidence.difference import Words
from citewatch.evidence.passages import Evidence
from citewatch.lsp.diagnostics import source_location
from citewatch.lsp.documents import Checked
from vault_adapter.formats.source import Place

# What could begin a link, an image, HTML, code, maths or emphasis, and what makes a URL a link by itself.
_MARKUP = re.compile(r"[\\`*_\[\]<>&~|$]|:(?=//)|(?<=www)\.|(?<=\w)@")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def hover(checked: Checked, offset: int, markdown: bool) -> dict[str, Any] | None:
    cards = checked.cards.at(offset) if checked.cards else []
    if not cards:
        return None
    text = "\n\n---\n\n".join(_card(card, markdown) for card in cards)
    start, end = cards[0].span
    where = {"range": checked.positions.range((start, end))} if start <= offset < end else {}
    return {"contents": {"kind": "markdown" if markdown else "plaintext", "value": text}, **where}


def definition(checked: Checked, offset: int) -> list[dict[str, Any]]:
    """Return the passages at an offset or, for a citation with none, the files that it names."""
    cards, location = checked.cards, checked.location
    if not cards or not location:
        return []
    places = [card.evidence for card in cards.at(offset) if card.evidence]
    if not places and (citation := cards.citation_at(offset)):
        places = [
            Evidence(path, Place("", next(iter(reference.locator.lines), None)))
            for reference in citation.reading.references
            if reference.target
            for path in cards.ws.view().locate(reference.target, location.path).paths
        ]
    distinct = {(one.source, one.place): one for one in places}
    return [source_location(location, one) for one in distinct.values()]


def _card(card: Card, markdown: bool) -> str:
    def text(words: str) -> str:
        words = _CONTROL.sub(" ", words)
        return _MARKUP.sub(r"\\\g<0>", words) if markdown else words

    def strong(words: str) -> str:
        return f"**{text(words)}**" if markdown else words

    def quoted(words: Words) -> str:
        # The opening mark also keeps the first word from being read as a heading or a list.
        return "> “" + "".join(strong(piece) if marked else text(piece) for piece, marked in words) + "”"

    judge = f" ({text(card.judge[0].lower() + card.judge[1:])})" if card.judge else ""
    title = card.title if card.standing == "open" else f"{card.title} ({card.standing})"
    parts = [f"{strong(title)}{judge}. {text(card.message)}".strip()]
    if card.evidence:
        if card.words:
            parts.append(f"The page says:\n{quoted(card.words)}")
        where = text(f"{card.evidence.source} {card.evidence.place.label}".strip())
        if card.evidence.heading:
            where += f", under “{text(card.evidence.heading)}”"
        parts.append(f"The source, {where}, says:\n{quoted(card.evidence.words)}")
    return "\n\n".join(parts)
