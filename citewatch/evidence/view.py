"""Write one self-contained HTML file that shows a page beside its sources. It is made to be sent on."""

import re
from collections import defaultdict
from collections.abc import Iterable
from html import escape
from pathlib import Path, PurePosixPath

from citewatch.evidence.cards import Card, PageCards
from citewatch.evidence.difference import Words
from citewatch.evidence.message import message_pieces
from citewatch.evidence.page_html import Mark, PageHtml
from citewatch.evidence.passages import Evidence, stretches
from citewatch.evidence.source_html import Shown, source_html
from citewatch.html_file import fill_template
from vault_adapter.errors import UnreadableError
from vault_adapter.markdown.page import Page
from vault_audit.citations.places import place_of
from vault_audit.core.finding import Finding
from vault_audit.core.result import ClaimResult, Coverage
from vault_workflows.audit.evidence import page_evidence
from vault_workflows.state.results import PageResult
from vault_workflows.workspace.workspace import Workspace

_STANDINGS = {"accepted": "Accepted in the baseline", "dismissed": "Dismissed by the owner"}


def anchor_of(finding: Finding) -> str:
    """Return the fragment that opens a view at a finding."""
    return f"finding-{finding.id}-{finding.line}"


def render_evidence(ws: Workspace, page: Page, result: PageResult, *, at_length: bool = False) -> str:
    """`result` must be that of this very text. With `at_length`, far more of each source goes in."""
    cards = PageCards(ws, page, result)
    groups: dict[str, list[Card]] = {}
    marks = []
    for number, claim in enumerate(page_evidence(ws, page, result), 1):
        shown = cards.against(claim.result) or [cards.verdict(claim.result)]
        groups[f"claim-{number}"] = shown + [
            card for card in cards.within(claim.result.span) if card not in shown
        ]
        marks.append(Mark(claim.result.span, f"claim {claim.result.status}", f"claim-{number}"))
    for card in (*cards.findings, *cards.silenced):
        assert card.finding
        groups.setdefault(anchor_of(card.finding), []).append(card)
        marks.append(Mark(card.span, f"finding {card.tone} {card.standing}", anchor_of(card.finding)))
    markers = {
        anchor: citation.label or f"{number}"
        for number, citation in enumerate(cards.citations, 1)
        for anchor in citation.anchors
        if not citation.in_text
    }
    markers |= {(note.start, note.body_start): f"{note.label} " for note in page.footnotes if note.label}
    passages = _passages_by_source(groups)
    folders = _Folders(ws, result, passages)
    sections = "\n".join(
        f'<section id="{name}" class="cards">{"".join(_card(card, folders) for card in group)}</section>'
        for name, group in groups.items()
    )
    sources = "\n".join(
        f'<section class="source"><h2>{escape(folders.hide(path))}</h2>'
        f"{_source(ws, path, shown, at_length)}</section>"
        for path, shown in passages.items()
    )
    return fill_template(
        "citewatch.evidence",
        "view",
        title=escape(page.title),
        path=escape(page.path),
        made=ws.now().strftime("%Y-%m-%d %H:%M"),
        legend=_legend(result),
        meter="".join(f'<i class="{claim.status}"></i>' for claim in sorted(result.claims, key=_by_status)),
        notes="".join(f"<p>{_message(folders.hide(note))}</p>" for note in result.not_run),
        page=PageHtml(page, marks, markers),
        cards=sections,
        sources=sources or '<p class="hint">No passage of any source was found for this page.</p>',
    )


class _Folders:
    """Where things are on the owner's computer, which a message or a source's path may tell."""

    def __init__(self, ws: Workspace, result: PageResult, shown: Iterable[str]) -> None:
        findings = (*result.findings, *result.accepted, *result.dismissed)
        files = {*shown, *(one.source or "" for one in result.citations), *(one.source for one in findings)}
        outside = {str(PurePosixPath(path).parent) for path in files if path.startswith("../")}
        own = {str(folder) for folder in (ws.vault.root, ws.state_dir, Path.home())}
        self._folders = sorted(outside | own, key=len, reverse=True)

    def hide(self, text: str) -> str:
        for folder in self._folders:
            if folder.strip("./"):
                text = text.replace(folder, "…")
        return re.sub(r"(?<!\S)\.\./\S*/", "…/", text)


def _legend(result: PageResult) -> str:
    counts = result.coverage._asdict()
    del counts["claims"]
    html = "".join(f'<li class="{status}" data-count="{n}">{n} {status}</li>' for status, n in counts.items())
    for standing, findings in (("accepted", result.accepted), ("dismissed", result.dismissed)):
        if findings:
            html += f'<li class="{standing}">{len(findings)} {standing}</li>'
    return html


def _by_status(claim: ClaimResult) -> int:
    return Coverage._fields.index(claim.status)


def _card(card: Card, folders: _Folders) -> str:
    html = f"<h2>{escape(card.title)}<small>{escape(card.judge)}</small></h2>"
    if card.standing in _STANDINGS:
        html += f'<p class="standing">{_STANDINGS[card.standing]}</p>'
    sides = ""
    if card.words:
        sides += _side("Page", "", card.words)
    if evidence := card.evidence:
        sides += _side(
            "Source",
            f"{folders.hide(evidence.source)} {evidence.place.label}",
            evidence.words,
            evidence.heading,
        )
    html += f'<p>{_message(folders.hide(card.message))}</p><div class="sides">{sides}</div>'
    return f'<div class="card {card.tone}">{html}</div>'


def _message(message: str) -> str:
    return "".join(f"<{element}>{escape(text)}</{element}>" for text, element in message_pieces(message))


def _side(kind: str, where: str, words: Words, heading: str = "") -> str:
    text = "".join(f"<mark>{escape(piece)}</mark>" if marked else escape(piece) for piece, marked in words)
    caption = f"<figcaption><b>{kind}</b>{escape(where)}</figcaption>"
    if heading:
        caption += f'<h3 dir="auto">{escape(heading)}</h3>'
    return f'<figure class="from-{kind.lower()}">{caption}<p dir="auto">{text}</p></figure>'


def _passages_by_source(groups: dict[str, list[Card]]) -> dict[str, list[tuple[str, Evidence]]]:
    passages = defaultdict(list)
    for name, group in groups.items():
        for card in group:
            if card.evidence:
                passages[card.evidence.source].append((name, card.evidence))
    return passages


def _source(ws: Workspace, path: str, passages: list[tuple[str, Evidence]], at_length: bool) -> str:
    try:
        source = ws.sources.read(path)
    except UnreadableError:
        return ""
    shown = [
        Shown(span, place_of(source, [span]), card)
        for card, evidence in passages
        for span in stretches(source, evidence.place.spans)
    ]
    return source_html(source, shown, at_length=at_length)
