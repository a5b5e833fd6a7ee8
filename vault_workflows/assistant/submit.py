"""Check an assistant's verdicts against the sources, and store those that hold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from vault_adapter.errors import UnreadableError
from vault_audit.core.protocols import UnavailableError
from vault_audit.judges.large import passages
from vault_audit.judges.large.answers import Answer, as_support, locate, overlooked
from vault_audit.judges.large.request import Sheet
from vault_audit.judges.protocols import Support
from vault_audit.judges.registry import assistant_called
from vault_workflows.assistant.open_claims import PageClaim, claims_of
from vault_workflows.audit.recording import refresh
from vault_workflows.state.assistant_verdicts import load_verdicts, save_verdicts
from vault_workflows.workspace.workspace import Workspace

_AGAIN = "Call claims_to_judge again."


class Submitted(NamedTuple):
    answer: Answer
    words: str
    """The source's own words, which may name a passage in place of its number."""


def submit(ws: Workspace, sheet: Sheet, verdicts: Sequence[Submitted], client: str) -> list[str]:
    """Return, for each verdict, why it was not stored. That is empty for one that was."""
    reasons = [f"There is no such page. {_AGAIN}"] * len(verdicts)
    paths = [one.answer.id.rpartition("#")[0] for one in verdicts]
    # What one verdict's second search shows has not yet been read for the next verdict.
    shown = dict(sheet.shown)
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
            try:
                claim = _claim_for(verdicts[at].answer.id, claims)
                accepted[claim.key] = _checked(verdicts[at], claim, sheet, shown, assistant_called(client))
                reasons[at] = ""
            except UnavailableError as error:
                reasons[at] = error.reason
        if accepted:
            current = {claim.key for claim in claims.values()}
            with ws.store.database.transaction():
                kept = {key: one for key, one in load_verdicts(ws.store, path).items() if key in current}
                save_verdicts(ws.store, path, kept | accepted)
            judge = ws.judges.paid_answers_only() if ws.judge.is_paid else None
            refresh(ws, path, judged=True, judge=judge)
    return reasons


def _claim_for(name: str, claims: dict[str, PageClaim]) -> PageClaim:
    if name in claims:
        return claims[name]
    words = name.rpartition("-")[0]
    has_same_words = any(other.rpartition("-")[0] == words for other in claims)
    changed = "The claim's source, citation or context" if has_same_words else "The claim"
    raise UnavailableError(f"{changed} has changed since it was handed out. {_AGAIN}")


def _checked(
    given: Submitted, claim: PageClaim, sheet: Sheet, shown: dict[str, passages.Location], judge: str
) -> Support:
    question = claim.question
    if question is None:
        raise UnavailableError(f"A verdict cannot change this. {claim.closed}")
    answer = locate(
        given.answer, shown, also=[one.location for one in passages.holding(question, given.words)]
    )
    if more := overlooked(question, answer):
        found = sheet.show(more, passages.every(question.excerpts))
        raise UnavailableError(f"Code searched again, and found these. Read them, and submit again.\n{found}")
    support = as_support(question, answer, judge)
    if support.verdict == "unchecked":
        raise UnavailableError(support.note)
    return replace(support, note=f"Judged {answer.verdict} by {judge}: {support.note}")
