"""The tools and the prompt with which an assistant acts as the judge. It reads their docstrings."""

import json
from typing import Any

from mcp.server.mcpserver import Context
from pydantic import BaseModel, ConfigDict, Field

from citewatch.mcp_server.session import Reply, ServedVault, client_name
from citewatch.setup.fact_checker import instructions
from vault_audit.judges.large.answers import Answer, Verdict
from vault_workflows.assistant.hand_out import HandOuts
from vault_workflows.assistant.read_source import read_source
from vault_workflows.assistant.submit import Submitted, submit

_MOST_CLAIMS = 60


class ClaimVerdict(BaseModel):
    """Its fields are those of the rubric that claims_to_judge gives."""

    model_config = ConfigDict(extra="forbid")

    id: str = Field(description="The claim's id, from claims_to_judge.", max_length=5000)
    verdict: Verdict
    passages: list[str] = Field([], description="The deciding passages' numbers, such as A12.", max_length=50)
    unsupported_words: list[str] = Field([], description="The claim's own words at fault.", max_length=10)
    note: str = Field("", description="One short sentence for the page's author.", max_length=500)
    corrected: str = Field("", description="The claim, made true to the passages.", max_length=5000)
    search: str = Field(
        "", description="Words that the source would use for what is missing.", max_length=500
    )
    passage: str = Field("", description="A passage's own words, in place of its number.", max_length=2000)
    contradicted: bool = Field(False, description="With `unsupported`, the same as `contradicted`.")

    def submitted(self) -> Submitted:
        answer = Answer(**self.model_dump(exclude={"passage", "contradicted"}))
        if self.contradicted and self.verdict == "unsupported":
            answer.verdict = "contradicted"
        return Submitted(answer, self.passage)


class JudgingTools:
    def __init__(self, vault: ServedVault) -> None:
        self._open = vault.open
        self._given = HandOuts()

    def claims_to_judge(self, slug: str = "", limit: int = 30, after: str = "") -> Reply:
        """Get claims that code could not decide, the numbered passages of their sources, and the rubric.

        Without `slug` they come from the whole vault, the likeliest errors first. Pass a reply's `next` as
        `after` to get more; it is null at the end. `flagged_by_code` lists the page's claims that need
        mending, and take no verdict.
        """
        limit = min(max(limit, 1), _MOST_CLAIMS)
        with self._open() as ws:
            if slug:
                return self._given.of_page(ws, ws.vault.find_page(slug), limit, after)
            return self._given.of_vault(ws, limit, after)

    def read_source(self, source: str, query: str = "", start: int = 1) -> Reply:
        """Read a source as numbered passages, which a verdict can cite. `source` is its letter or its path.

        With `query`, you get the passages that share most words with that. Otherwise you get the text from
        the passage numbered `start`, and `next` is where it goes on.
        """
        with self._open() as ws:
            return read_source(ws, self._given.sheet, source, query, start)

    def submit_verdicts(self, verdicts: list[ClaimVerdict], context: Context[Any, Any]) -> Reply:
        """Record your verdicts on those claims. Each is accepted, or comes back with why not.

        A verdict lapses when the claim or the source changes. It is shown under your name, never overturns
        code, and never verifies a page.
        """
        with self._open() as ws:
            reasons = submit(
                ws, self._given.sheet, [one.submitted() for one in verdicts], client_name(context)
            )
            results = [
                {"id": one.id, "accepted": not reason, "reason": reason or None}
                for one, reason in zip(verdicts, reasons, strict=True)
            ]
            return {"results": results}


def audit_this_page(slug: str) -> str:
    """Judge each claim of a page that code could not decide, against the sources that it cites."""
    return f"Check the page {json.dumps(slug, ensure_ascii=False)}.\n\n{instructions()}"
