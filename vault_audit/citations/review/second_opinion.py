"""What a second reviewer is shown, how its reply is read, and which of its findings are new."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, get_args

from vault_adapter.markdown.page import Page
from vault_adapter.markdown.stamps import without_stamps
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.citations import places
from vault_audit.citations.cited import PageSources, real_citations
from vault_audit.core.document.document import Document
from vault_audit.core.finding import Finding
from vault_audit.core.result import CitationResult, Disagreement, DisagreementType
from vault_audit.core.text.terms import terms
from vault_audit.judges.local.conflicts import Conflict
from vault_audit.judges.prompting import fenced, prompt_text
from vault_audit.judges.replies import json_values

TYPES = get_args(DisagreementType)
REPLY_SCHEMA: dict[str, Any] = {
    "type": "object",
    "additionalProperties": False,
    "required": ["findings"],
    "properties": {
        "findings": {
            "type": "array",
            "items": {
                "type": "object",
                "additionalProperties": False,
                "required": ["type", "where", "detail"],
                "properties": {
                    "type": {"type": "string", "enum": list(TYPES)},
                    "where": {"type": "string"},
                    "detail": {"type": "string"},
                },
            },
        }
    },
}

LONGEST_PAGE = 200_000
_EXCERPT, _ALL_EXCERPTS = 3000, 80_000
_LINKED_PAGE, _ALL_LINKED = 12_000, 80_000
_SAME_WORDS = 0.6


class Brief(NamedTuple):
    instructions: str
    material: str
    cut: tuple[str, ...]
    """What the reviewer was not shown."""


def brief_for(page: Page, linked: Sequence[Page], findings: Iterable[Finding], view: TrackedVault) -> Brief:
    key = view.vault.stamp_key
    body = page.line_of(page.frontmatter.body_start)
    lines = enumerate(page.text[page.frontmatter.body_start :].split("\n"), body)
    numbered = "\n".join(f"{number}: {line.rstrip()}" for number, line in lines if line.strip())
    excerpts, excerpts_cut = _bounded(_excerpts(page, view), _EXCERPT, _ALL_EXCERPTS)
    pages, pages_cut = _bounded(
        [(each.path, without_stamps(each, key)) for each in linked], _LINKED_PAGE, _ALL_LINKED
    )
    cut = [
        f"The reviewer saw only a part, or nothing, of {len(names)} {what}: {', '.join(names[:5])}"
        + (", …" if len(names) > 5 else ".")
        for what, names in (("of the excerpts", excerpts_cut), ("of the linked pages", pages_cut))
        if names
    ]
    said = [f"line {f.line}, {f.code}: {f.message}" for f in findings if f.severity != "info"]
    parts = [
        fenced("page", numbered, path=page.path, title=page.title),
        *(fenced("excerpt", text, cited_by=name) for name, text in excerpts),
        *(fenced("linked-page", text, path=name) for name, text in pages),
        fenced("first-pass-findings", "\n".join(said) or "None."),
        *cut,
    ]
    return Brief(prompt_text(__file__, "review"), "\n\n".join(parts), tuple(cut))


def read_disagreements(reply: str) -> list[Disagreement]:
    """The findings in a reply that may have prose around them. Raises ValueError if it is unreadable."""
    values = [value.get("findings") if isinstance(value, dict) else value for value in json_values(reply)]
    arrays = [
        value for value in values if isinstance(value, list) and all(isinstance(v, dict) for v in value)
    ]
    # A `[]` in the prose must not stand in for an array that is broken or cut off.
    entries = next((array for array in reversed(arrays) if array), None)
    if entries is None and (not arrays or re.search(r'"(?:type|detail)"\s*:', reply)):
        raise ValueError("its reply holds no JSON array of findings")
    found = []
    for entry in entries or []:
        kind = str(entry.get("type", "")).strip().lower().replace("_", "-").replace(" ", "-")
        if kind not in TYPES or not isinstance(entry.get("detail"), str) or not entry["detail"].strip():
            raise ValueError("a finding in its reply has no known `type`, or no `detail`")
        found.append(Disagreement(kind, str(entry.get("where") or "the page"), entry["detail"]))
    return list(dict.fromkeys(found))


def as_disagreement(conflict: Conflict) -> Disagreement:
    left, right = conflict.left, conflict.right
    internal = left.page is right.page
    there = f"line {right.statement.line}" + ("" if internal else f" of {right.page.path}")
    return Disagreement(
        "internal-contradiction" if internal else "cross-page-contradiction",
        f"line {left.statement.line}",
        f"“{left.statement.text}” against {there}: “{right.statement.text}” {conflict.clash.detail}",
    )


def only_new(
    found: Iterable[Disagreement],
    page: Page,
    citations: Sequence[CitationResult],
    findings: Sequence[Finding],
) -> list[Disagreement]:
    """Less the overreach that the first pass flagged: at the same footnote or line, or in like words."""
    flagged = [citation for citation in citations if citation.verdict in ("partial", "unsupported")]
    labels = {citation.label for citation in flagged}
    of_claims = [f for f in findings if f.code in ("uncited-claim", "figure-not-in-source")]
    lines = {citation.line for citation in flagged}
    # A line with a footnote that passed may hold a new point.
    lines |= {page.line_of(m.start) for m in page.markers if m.label in labels}
    lines -= {page.line_of(m.start) for m in page.markers if m.label not in labels}
    claims = [set(terms(text)) for text in (*(c.claim for c in flagged), *(f.claim for f in of_claims))]

    def is_known(entry: Disagreement) -> bool:
        if entry.type != "overreach":
            return False
        if named := set(re.findall(r"(?:\[\^|footnote )([\w-]+)", entry.where, re.I)):
            return named <= labels
        words = set(terms(f"{entry.where} {entry.detail}"))
        on_lines = {int(n) for n in re.findall(r"(?:\bline |\bL|^)(\d{1,7})\b", entry.where, re.I)}
        return bool(on_lines and on_lines <= lines) or any(
            len(claim) > 2 and len(claim & words) >= _SAME_WORDS * len(claim) for claim in claims
        )

    return [entry for entry in found if not is_known(entry)]


def _excerpts(page: Page, view: TrackedVault) -> list[tuple[str, str]]:
    cited, excerpts = PageSources(page, view), []
    for citation in real_citations(page, view):
        name = f"[^{citation.label}]" if citation.label else f"line {page.line_of(citation.start)}"
        citing = [page.plain(cited.sentence(anchor)) for anchor in citation.anchors]
        query = " ".join([*citing, *(quote.text for quote in citation.reading.quotes)])
        for reference in citation.reading.references:
            for source in places.best_suited(cited.lead(reference).sources, reference.locator)[:1]:
                text = places.cited_text(source, reference.locator)
                if len(text) > _EXCERPT:
                    within = places.cited_spans(source, reference.locator)
                    chosen = Document.of_source(source).index.covering(terms(query), 10, 2000, within)
                    text = "\n[…]\n".join(sentence.statement for sentence in chosen)
                excerpts.append((f"{name} {source.path}", text.strip()))
    return excerpts


def _bounded(
    texts: Sequence[tuple[str, str]], each: int, room: int
) -> tuple[list[tuple[str, str]], list[str]]:
    kept, cut = [], []
    for name, text in texts:
        shown = text[: max(min(each, room), 0)]
        room -= len(shown)
        kept += [(name, shown)] if shown else []
        cut += [name] if shown != text else []
    return kept, cut
