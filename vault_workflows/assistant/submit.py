"""Check an assistant's verdicts against the sources, and store those that hold."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from vault_adapter.errors import UnreadableError
from vault_audit.core.quotes.matcher import stands_in
from vault_audit.core.text.clashes import clash_with_source
from vault_audit.core.text.terms import terms
from vault_audit.judges.protocols import Support, SupportQuestion
from vault_audit.judges.registry import assistant_called
from vault_workflows.assistant.open_claims import PageClaim, claims_of
from vault_workflows.audit.recording import refresh
from vault_workflows.state.assistant_verdicts import load_verdicts, save_verdicts
from vault_workflows.workspace.workspace import Workspace

_FEWEST_TERMS = 2
_AGAIN = "Call claims_to_judge again."


class Submitted(NamedTuple):
    id: str
    verdict: Literal["supported", "partial", "unsupported"]
    passage: str
    note: str = ""
    contradicted: bool = False
    unsupported_words: Sequence[str] = ()


def submit(ws: Workspace, verdicts: Sequence[Submitted], client: str) -> list[str]:
    """Return, for each verdict, why it was refused. That is empty for one that was stored."""
    reasons = [f"There is no such page. {_AGAIN}"] * len(verdicts)
    paths = [one.id.rpartition("#")[0] for one in verdicts]
    for path in dict.fromkeys(paths):
        if path not in ws.vault.files or not ws.vault.is_page(path):
            continue
        own = [at for at in range(len(paths)) if paths[at] == path]
        try:
            claims = {claim.id: claim for claim in claims_of(ws, ws.vault.read_page(path))}
        except UnreadableError as error:
            reasons = [str(error) if at in own else reason for at, reason in enumerate(reasons)]
            continue
        accepted = {}
        for at in own:
            reasons[at] = _refusal(verdicts[at], claims)
            if not reasons[at]:
                accepted[claims[verdicts[at].id].key] = _as_answer(verdicts[at], assistant_called(client))
        if accepted:
            current = {claim.key for claim in claims.values()}
            with ws.store.database.transaction():
                kept = {key: one for key, one in load_verdicts(ws.store, path).items() if key in current}
                save_verdicts(ws.store, path, kept | accepted)
            refresh(ws, path, judged=not ws.judge.is_paid)
    return reasons


def _refusal(given: Submitted, claims: dict[str, PageClaim]) -> str:
    claim = claims.get(given.id)
    if claim is None:
        words = given.id.rpartition("-")[0]
        same_words = any(other.rpartition("-")[0] == words for other in claims)
        changed = "The claim's source, citation or context" if same_words else "The claim"
        return f"{changed} has changed since it was handed out. {_AGAIN}"
    if claim.closed or claim.question is None:
        return f"A verdict cannot change this. {claim.closed}"
    return _fault_of_passage(given, claim.question)


def _fault_of_passage(given: Submitted, question: SupportQuestion) -> str:
    passage = " ".join(given.passage.split())
    texts = dict.fromkeys([*(excerpt.text for excerpt in question.excerpts), question.evidence])
    if len(terms(passage)) < min(_FEWEST_TERMS, len(terms(question.evidence[:2000]))) or not passage:
        return "The passage is too short to show anything. Give the source's whole sentence."
    if any(gap not in question.evidence for gap in re.findall(r"\S*(?:…|\.\.\.)\S*", passage)):
        return "The passage has an ellipsis. Give one unbroken stretch of the source."
    if not any(stands_in(passage, text) for text in texts):
        cited = ", ".join(dict.fromkeys(source.path for source, _ in question.excerpts))
        return f"The passage is not in the cited part of {cited}. Copy the source's words exactly."
    clash = clash_with_source(question.claim, passage) if given.verdict == "supported" else None
    if clash and clash.kind == "negation":
        return f"Code finds that this passage says otherwise. {clash.detail}"
    return ""


def _as_answer(given: Submitted, judge: str) -> Support:
    note = " ".join(given.note.split())
    return Support(
        given.verdict,
        f"Judged {given.verdict} by {judge}{f': {note}' if note else '.'}",
        judge,
        quote=" ".join(given.passage.split()),
        contradicted=given.contradicted and given.verdict != "supported",
        unsupported_words=tuple(words[:500] for words in given.unsupported_words),
    )
