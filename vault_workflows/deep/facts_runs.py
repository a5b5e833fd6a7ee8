"""Run the `facts` check, and store its result."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from vault_audit.facts.cold import ColdReview, review_cold, review_locally
from vault_audit.facts.costs import cost_of_cold_review
from vault_audit.facts.document import Draft
from vault_audit.judges.claude.asker import Asker
from vault_audit.judges.claude.spending import Usage
from vault_workflows.deep.documents import keep_json, open_case, open_desk, short_name
from vault_workflows.deep.facts_report import headline_of, render_facts
from vault_workflows.reports.deep_results import DeepResult, save_result
from vault_workflows.workspace.workspace import Workspace


class Reviewed(NamedTuple):
    review: ColdReview
    result: DeepResult
    json: dict[str, Any]
    json_file: Path


def estimate_facts(ws: Workspace, document: Draft, asker: Asker, web: bool) -> Usage:
    return cost_of_cold_review(
        open_case(ws, document, web=False), open_desk(ws, asker, "facts", document), web
    )


def review_facts(
    ws: Workspace, document: Draft, asker: Asker | None, *, web: bool, advance: Callable[[float], object]
) -> Reviewed:
    """Review a document, with the local judge if there is no `asker`. `advance` reports progress."""
    case = open_case(ws, document, web=web)
    if asker:
        review = review_cold(case, open_desk(ws, asker, "facts", document), web, advance)
    else:
        review = review_locally(case, ws.judges.local_judge, advance)
    findings = [finding.to_json() for finding in review.findings]
    verdicts = dict(Counter(str(one.grade.verdict) for one in review.assessed))
    watched = review.recommendation == "PASS" and document.name in ws.vault.files
    result = DeepResult(
        *("facts", document.name, f"Cold review of {short_name(document)}", review.recommendation, ws.today),
        headline_of(review),
        render_facts(review),
        findings=findings,
        counts={"Claims": verdicts},
        basis={"words": document.word_count, "sections": document.headings} if watched else {},
    )
    data = {
        "target": document.name,
        "sha256": document.sha,
        "judge": review.judge,
        "recommendation": review.recommendation,
        "partial": not review.complete,
        "counts": {
            "claims": len(review.assessed),
            "opinions": review.claims.opinions,
            "predictions": review.claims.predictions,
            **verdicts,
        },
        "claims": [one.to_json() for one in review.assessed],
        "findings": findings,
        "not_run": list(review.not_run),
        "spent": (asker.spent if asker else Usage()).to_json(),
        "report": save_result(ws, result),
    }
    return Reviewed(review, result, data, keep_json(ws, "facts", document, data))
