"""The reviewers that can give a second opinion: the programs, Claude and the local model."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from vault_adapter.markdown.page import Page
from vault_audit.citations.review import second_opinion
from vault_audit.core.finding import Finding
from vault_audit.core.protocols import UnavailableError
from vault_audit.core.result import Disagreement
from vault_audit.judges.claude.endpoint import SONNET, Endpoint
from vault_audit.judges.claude.spending import BudgetSpentError
from vault_audit.judges.programs.program import AccountError, Program
from vault_audit.judges.programs.runner import PROGRAMS, command_of
from vault_audit.judges.prompting import digest
from vault_audit.judges.registry import CLAUDE, LOCAL
from vault_audit.judges.registry.entry import Judge
from vault_workflows.workspace.workspace import Workspace

STRONGER = "For a stronger one, install `codex` or `gemini` and run `citewatch audit --strong`."
Opinion = tuple[list[Disagreement], list[str]]
"""What a reviewer disputes, and remarks on the review."""


class Reviewer(NamedTuple):
    model: str
    provider: str
    review: Callable[[Workspace, Page, list[Page], Sequence[Finding]], Opinion]
    """Reviews a page, given the pages it links to and what the audit found."""
    judge: Judge | None = None
    """The judge that it is. A program is none."""


def reviewers_for(ws: Workspace, name: str) -> list[Reviewer]:
    """Return who is asked, in order. A named reviewer goes alone, so that no weaker one passes for it."""
    claude = claude_reviewer(ws)
    known = {
        **{name: _as_reviewer(ws, program) for name, program in PROGRAMS.items()},
        CLAUDE.name: Reviewer(claude.model, claude.provider, _claude, CLAUDE),
        LOCAL.name: Reviewer(Path(ws.settings.local.model.partition("@")[0]).name, "local", _local, LOCAL),
    }
    if name in known:
        return [known[name]]
    chain = [each.name for each in PROGRAMS.values() if _may_review(ws, each)]
    if ws.judge.asks_claude:
        chain.append(CLAUDE.name)
    # The judge's own provider is the weaker signal, so it goes after the others.
    chain.sort(key=lambda name: known[name].provider == provider_of(ws, ws.judge))
    return [known[name] for name in (*chain, LOCAL.name)]


def provider_of(ws: Workspace, judge: Judge) -> str:
    """Return who makes a judge's model, or nothing where that is not known."""
    if judge.asks_claude and Endpoint(ws.settings.claude).is_claude:
        return "anthropic"
    program = PROGRAMS.get(judge.name)
    return program.provider if program and not program.is_users_own else ""


def _may_review(ws: Workspace, program: Program) -> bool:
    """Tell whether the reviewer `auto` may pick this program."""
    if program.is_users_own or (program.only_if_named and program.name != ws.judge.name):
        return False
    return command_of(program, ws.settings.review.program) is not None


def claude_reviewer(ws: Workspace) -> Endpoint:
    own = Endpoint(ws.settings.claude)
    model = ws.settings.review.claude_model or (SONNET if own.is_claude else own.model)
    return Endpoint(msgspec.structs.replace(ws.settings.claude, model=model))


def _local(ws: Workspace, page: Page, linked: list[Page], findings: Sequence[Finding]) -> Opinion:
    from vault_audit.core.text.language import is_english
    from vault_audit.judges.local.conflicts import find_conflicts

    if not is_english(page.prose[page.frontmatter.body_start :]):
        raise UnavailableError("it reads English only")
    conflicts = find_conflicts([page, *linked], ws.judges.local_reviewer, only_with_first=True)
    remark = "The local model is the weakest signal: it finds only conflicts that two quotes show."
    return list(map(second_opinion.as_disagreement, conflicts.found)), [f"{remark} {STRONGER}"]


def _claude(ws: Workspace, page: Page, linked: list[Page], findings: Sequence[Finding]) -> Opinion:
    from vault_audit.citations.review.request import review_request

    brief = _brief(ws, page, linked, findings)
    reply = ws.judges.daily_asker(claude_reviewer(ws).model).ask(review_request(brief))
    return [Disagreement(entry.type, entry.where, entry.detail) for entry in reply.findings], [*brief.cut]


def _as_reviewer(ws: Workspace, program: Program) -> Reviewer:
    def review(ws: Workspace, page: Page, linked: list[Page], findings: Sequence[Finding]) -> Opinion:
        brief = _brief(ws, page, linked, findings)
        return _ask_program(ws, program, f"{brief.instructions}\n\n{brief.material}\n"), [*brief.cut]

    command = ws.settings.review.command
    model = Path(command[0]).name if program.is_users_own and command else program.name
    return Reviewer(model, program.provider, review)


def _brief(
    ws: Workspace, page: Page, linked: list[Page], findings: Sequence[Finding]
) -> second_opinion.Brief:
    if len(page.text) > second_opinion.LONGEST_PAGE:
        raise UnavailableError("the page is too long to be reviewed whole")
    return second_opinion.brief_for(page, linked, findings, ws.view())


def _ask_program(ws: Workspace, program: Program, request: str) -> list[Disagreement]:
    # The user may change their own program, so its reviews are not cached.
    key = None if program.is_users_own else "review:" + digest(program.name, request)
    if key and (stored := ws.store.cache.get(key)):
        return list(map(Disagreement._make, json.loads(stored)))
    asker = ws.judges.program_asker(program.name, ws.settings.review.program)
    for tries_left in (1, 0):
        try:
            found = second_opinion.read_disagreements(asker.run(request, second_opinion.REPLY_SCHEMA))
            break
        except (AccountError, BudgetSpentError):
            raise
        except (UnavailableError, ValueError) as error:
            if not tries_left:
                raise UnavailableError(str(error)) from None
    if key:
        ws.store.cache.put(key, json.dumps(found))
    return found
