"""The server's helper process, which does the slow work: `python -m citewatch.lsp.helper_main ROOT`.

Each line of stdin is a job, as JSON. The replies are lines of JSON too, and the last one has `done`.
"""

import json
import sqlite3
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from citewatch.lsp.answers import Answers, RememberingJudge
from vault_adapter.errors import CitewatchError
from vault_adapter.markdown.parse import parse_page
from vault_adapter.platform import lower_priority
from vault_workflows.audit.live_vault import LiveVault
from vault_workflows.audit.parallel import bring_up_to_date
from vault_workflows.audit.staleness import out_of_date
from vault_workflows.settings.schema import JudgeName


def main(root: str, judge: JudgeName | None = None) -> None:
    lower_priority(5)
    live = None
    for line in sys.stdin.buffer:
        job = json.loads(line)
        try:
            live = live or LiveVault(Path(root), judge)
            live.current()
            _JOBS[job.pop("do")](live, **job)
        except (CitewatchError, OSError, sqlite3.Error) as error:
            _reply(problem=str(error))
        _reply(done=True)
    if live:
        live.ws.close()


def _judge(live: LiveVault, path: str, text: str, known: Answers, may_pay: bool) -> None:
    ws = live.ws
    unpaid = ws.judge.is_paid and not may_pay
    judges = ws.judges
    judges.on_download = lambda what, done, total: _reply(
        doing=f"Downloading the model: {done / max(total, 1):.0%}." if done < total else ""
    )

    def learnt(answers: Answers) -> None:
        _reply(answers=answers)
        for answer in answers.values():
            if not unpaid and (cause := _why_unanswered(answer)):
                _reply(problem=cause)

    judge = judges.ladder(judges.paid_answers_only()) if unpaid else judges.citation
    live.audit_text(path, text, RememberingJudge(known, judge, learnt, in_steps=not ws.judge.is_paid))
    # One claim may be beyond a judge, but if all are, then it has no model or the like.
    verdicts = [answer for answer in known.values() if "verdict" in answer]
    if verdicts and not unpaid and all(answer["failed"] and not answer["queued"] for answer in verdicts):
        _reply(problem=verdicts[0]["note"])
    for notice in judges.notices():
        _reply(problem=notice)


def _why_unanswered(answer: dict[str, Any]) -> str:
    """Return why the chosen judge gave no answer, where a later try may get one."""
    if not answer["retry"] or answer.get("queued"):
        return ""
    return str(answer["stood_in"] or answer.get("note") or answer.get("unchecked") or "")


def _ask(live: LiveVault, path: str, text: str, start: int, end: int) -> None:
    from vault_workflows.audit.ask import ask_about

    ask_about(live.ws, parse_page(path, text, style=live.ws.vault.link_style), (start, end))


def _fetch(live: LiveVault, path: str, text: str, url: str, run: str) -> None:
    from vault_workflows.sources.fetching import fetch_one

    fetch_one(live.ws, url, parse_page(path, text, style=live.ws.vault.link_style), run)


def _audit_vault(live: LiveVault) -> None:
    ws = live.ws
    stale = out_of_date(ws)
    for _ in bring_up_to_date(ws, [*stale.changed, *stale.affected], judged=False, advance=lambda done: None):
        pass


def _reply(**news: object) -> None:
    sys.stdout.buffer.write(json.dumps(news).encode() + b"\n")
    sys.stdout.buffer.flush()


_JOBS: dict[str, Callable[..., None]] = {"judge": _judge, "ask": _ask, "fetch": _fetch, "vault": _audit_vault}

if __name__ == "__main__":
    main(*sys.argv[1:])
