"""Measure the local judge alone on labelled claims, and show what other bands would give.

    python -m benchmarks.support --wiki LABELS VAULT [--wiki LABELS VAULT ...]
    python -m benchmarks.support --rows FILE [--part kept-aside|rest] [--limit N]

LABELS is a `.jsonl` file of `training/labels`. FILE is a public set with one sentence to a row, in the form
that `training.public` describes. The checks that code makes do not run. The model's answers are kept under
CITEWATCH_HOME, so only the first run needs it.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

from training import public, wikis
from training.example import FALSE, Labelled, is_false, question_on
from vault_audit.core.protocols import UnavailableError
from vault_audit.judges.local.judge import LocalJudge
from vault_audit.judges.local.nli import LocalModel
from vault_audit.judges.local.pair import Scores
from vault_audit.judges.local.reading import plan_reading
from vault_audit.judges.local.settings import LocalSettings
from vault_audit.judges.protocols import SupportQuestion
from vault_workflows.state.paths import state_dir
from vault_workflows.state.store import Store

LINES = (0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.998)


def rows_of(file: Path, part: str, limit: int | None) -> list[Labelled]:
    rows = [row for row in public.read_rows(file) if public.is_kept_aside(row) == (part == "kept-aside")]
    random.Random(1).shuffle(rows)
    return [
        Labelled(
            question_on(" ".join(row["claim"].split()), [row["evidence"]], heading=""),
            ("supported",) if row["label"] == "supported" else FALSE,
        )
        for row in rows[:limit]
    ]


def raw_scores(judge: LocalJudge, question: SupportQuestion) -> Scores:
    """A claim that no model can read has no chance of either band."""
    unread = Scores(entail=0, neutral=0, contradict=0)
    try:
        reading = plan_reading(question, judge.model.profile)
    except UnavailableError:
        return unread
    results = judge.read([reading], reading.profile)
    return results[0][1] if results else unread


def figures(claims: Sequence[Labelled], passed: Sequence[bool], flagged: Sequence[bool]) -> str:
    true = [number for number, one in enumerate(claims) if one.labels == ("supported",)]
    false = [number for number, one in enumerate(claims) if is_false(one.labels)]
    harmless = [number for number, one in enumerate(claims) if not is_false(one.labels)]

    def share(outcomes: Sequence[bool], among: list[int]) -> str:
        return f"{sum(outcomes[number] for number in among) / len(among):5.1%} of {len(among)}"

    return (
        f"true passed {share(passed, true)}; false passed {share(passed, false)}; "
        f"false flagged {share(flagged, false)}; harmless flagged {share(flagged, harmless)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--wiki", type=Path, nargs=2, action="append", default=[])
    parser.add_argument("--rows", type=Path)
    parser.add_argument("--part", choices=("kept-aside", "rest"), default="kept-aside")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--model", default=LocalSettings().model)
    parser.add_argument("--thorough", action="store_true")
    arguments = parser.parse_args()
    claims = [one for paths in arguments.wiki for family in wikis.labelled_claims(*paths) for one in family]
    if arguments.rows:
        claims += rows_of(arguments.rows, arguments.part, arguments.limit)
    if not claims:
        parser.error("give --wiki or --rows")

    judge = LocalJudge(
        LocalModel(LocalSettings(arguments.model, arguments.thorough)), Store(state_dir()).cache
    )
    verdicts = [answer.verdict for answer in judge.support([one.question for one in claims])]
    scores = [raw_scores(judge, one.question) for one in claims]
    for line in LINES:
        passed = [one.backing >= line for one in scores]
        flagged = [one.doubt >= line for one in scores]
        print(f"By scores alone, from {line:<5}: {figures(claims, passed, flagged)}")
    passed = [verdict == "supported" for verdict in verdicts]
    flagged = [verdict in ("partial", "unsupported") for verdict in verdicts]
    print(f"The judge: {figures(claims, passed, flagged)}")


if __name__ == "__main__":
    main()
