"""Cross-validate the local judge on labelled claims and, with --fit, write its bands.

    python -m benchmarks.support SUMMEDITS WICE FACTCHECK [--thorough] [--fit]
    python -m benchmarks.support --multilingual

`benchmarks.labelled` says where the files come from. Every figure comes from weights and bands that never
saw the item, nor any other about the same SummEdits document or with the same claim. The models' answers are
cached under CITEWATCH_HOME, so only the first run needs them.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.labelled import FACTCHECK, SUMMEDITS, WICE, Item, multilingual_items, read_items
from vault_audit.core.protocols import UnavailableError
from vault_audit.judges.local.bands import Bands, Signals
from vault_audit.judges.local.judge import LocalJudge, answer_for, is_unsure
from vault_audit.judges.local.nli import LocalModel
from vault_audit.judges.local.reading import plan_reading
from vault_audit.judges.local.settings import PROFILES, LocalSettings
from vault_audit.judges.local.signals import Weighed
from vault_audit.judges.local.verdict import ADDED_BELOW, adds_words, is_backed
from vault_audit.judges.protocols import Support, SupportQuestion
from vault_workflows.state.paths import state_dir
from vault_workflows.state.store import Store

FOLDS, REPEATS, RIDGE = 5, 4, 5.0
WEIGHT = {SUMMEDITS: 500, WICE: 200, FACTCHECK: 100}
"""How many items each class of each set counts as. SummEdits is most like a wiki written from its sources."""
FALSE_PASSED, REFUTED_PASSED, TRUE_FLAGGED = 0.093, 0.04, 0.08
PASS_ALL = Bands({}, 1, 0, 0)


@dataclass
class Sentence:
    weighed: Weighed | None
    settled: Support | None
    """An answer that no band changes: a verbatim pass, an error that code confirms, or no model for it."""
    may_pass: bool = True
    """Code has nothing against a pass."""
    may_flag: bool = True
    adds_words: bool = False
    second: Weighed | None = None
    """The thorough model's reading, once it is needed."""

    def decide(self, bands: Bands) -> tuple[str, float]:
        weighed = self.weighed
        score = bands.score(weighed.signals) if weighed else 0
        if self.settled or not weighed:
            assert self.settled
            return self.settled.verdict, min(score, 0.49) if weighed else self.settled.score or 0
        band = bands.band(weighed.signals)
        if self.may_flag and (band == "flag" or (self.adds_words and score < ADDED_BELOW)):
            return "partial", min(score, 0.49)
        return "supported" if band == "pass" and self.may_pass else "unchecked", score


Row = tuple[Item, list[Sentence]]
Outcome = tuple[Item, list[tuple[str, float]]]


def read_sentence(question: SupportQuestion, judge: LocalJudge) -> Sentence:
    profile = judge.model.profile
    try:
        reading = plan_reading(question, profile)
    except UnavailableError:
        reading = None
    if reading is None or reading.profile != profile or not (weighed := judge.weigh([reading], profile)[0]):
        return Sentence(None, judge.support([question])[0])
    may_pass = answer_for(weighed, None, PASS_ALL).verdict == "supported"
    may_flag = not is_backed(weighed)
    refuted = judge.refutations([reading], profile)[0] if may_flag else None
    return Sentence(weighed, refuted, may_pass, may_flag, adds_words(weighed))


def regress(rows: Sequence[Row]) -> Bands:
    """Fit a logistic regression in which each item stands or falls with its worst sentence."""
    kept = [
        (item, signals)
        for item, some in rows
        if (signals := [one.weighed.signals for one in some if one.weighed])
    ]
    sizes = Counter((item.data, item.true) for item, _ in kept)
    weight = np.array([WEIGHT[item.data] / sizes[item.data, item.true] for item, _ in kept])
    truth = np.array([item.true for item, _ in kept])
    every = np.array([[*signals, 1] for _, some in kept for signals in some])
    owner = np.array([number for number, (_, some) in enumerate(kept) for _ in some])
    firsts = np.searchsorted(owner, np.arange(len(kept)))
    ridge, beta = np.diag(RIDGE * every.var(0)), np.eye(every.shape[1])[0] / 100
    for _ in range(15):
        worst = every[np.lexsort((every @ beta, owner))[firsts]]
        chance = 1 / (1 + np.exp(-worst @ beta))
        curvature = (worst.T * (weight * chance * (1 - chance))) @ worst + ridge
        beta -= np.linalg.solve(curvature, worst.T @ (weight * (chance - truth)) + ridge @ beta)
    *weights, intercept = beta.round(4).tolist()
    return Bands(dict(zip(Signals._fields, weights, strict=True)), intercept, 0, 0)


def fit(rows: Sequence[Row]) -> Bands:
    """Fit the weights, and then the widest bands that keep within the limits on errors."""
    bands = regress(rows)
    outcomes = [(item, [one.decide(bands) for one in some]) for item, some in rows]
    data = np.array([item.data for item, _ in outcomes])
    true, refuted = np.array([(item.true, item.refuted) for item, _ in outcomes]).T
    passed, flagged, score = summarise(outcomes)
    to_pass, to_flag = np.where(passed, score, 0), np.where(flagged, 0, score)
    pass_from = max(
        0.5,
        np.quantile(to_pass[(data == SUMMEDITS) & ~true], 1 - FALSE_PASSED),
        np.quantile(to_pass[refuted], 1 - REFUTED_PASSED),
    )
    flag_below = min(
        0.5, *(np.quantile(to_flag[(data == name) & true], TRUE_FLAGGED) for name in (SUMMEDITS, WICE))
    )
    return replace(bands, pass_from=round(float(pass_from), 3), flag_below=round(float(flag_below), 3))


def summarise(outcomes: Sequence[Outcome]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return whether each item is passed, whether it is flagged, and its lowest score."""
    passed = [all(verdict == "supported" for verdict, _ in some) for _, some in outcomes]
    flagged = [any(verdict in ("partial", "unsupported") for verdict, _ in some) for _, some in outcomes]
    return (
        np.array(passed),
        np.array(flagged),
        np.array([min(score for _, score in some) for _, some in outcomes]),
    )


def report(name: str, outcomes: Sequence[Outcome]) -> None:
    true, refuted = np.array([(item.true, item.refuted) for item, _ in outcomes]).T
    passed, flagged, score = summarise(outcomes)
    high = (score >= 0.5) & ~flagged
    figures = {
        "balanced accuracy": (high[true].mean() + (~high[~true]).mean()) / 2,
        "true passed": passed[true].mean(),
        "true flagged": flagged[true].mean(),
        "false passed": passed[~true].mean(),
        "false flagged": flagged[~true].mean(),
        "passes right": true[passed].mean(),
        "decided": (passed | flagged).mean(),
        **({"refuted passed": passed[refuted].mean()} if refuted.any() else {}),
    }
    print(f"{name}: " + "; ".join(f"{key} {100 * value:.1f}" for key, value in figures.items()))


def decide(sentence: Sentence, bands: Bands, thorough: LocalJudge | None) -> tuple[str, float]:
    verdict, score = sentence.decide(bands)
    if not thorough or not sentence.weighed or not is_unsure(Support(verdict, "", "", score), bands):
        return verdict, score
    sentence.second = sentence.second or thorough.weigh_again([sentence.weighed])[0]
    return replace(sentence, weighed=sentence.second).decide(bands.for_two_models())


def cross_validate(rows: Sequence[Row], thorough: LocalJudge | None) -> None:
    groups = list(dict.fromkeys(item.group for item, _ in rows))
    outcomes: list[Outcome] = []
    for seed in range(REPEATS):
        fold_of = dict(zip(groups, np.random.default_rng(seed).permutation(len(groups)) % FOLDS, strict=True))
        for fold in range(FOLDS):
            bands = fit([row for row in rows if fold_of[row[0].group] != fold])
            for item, some in rows:
                if fold_of[item.group] == fold and (not thorough or item.data == SUMMEDITS):
                    outcomes.append((item, [decide(one, bands, thorough) for one in some]))
    for name in dict.fromkeys(item.data for item, _ in outcomes):
        report(name, [one for one in outcomes if one[0].data == name])


def measure_multilingual(judge: LocalJudge) -> None:
    items = multilingual_items()
    answers = judge.support([item.questions[0] for item in items])
    outcomes = [(item, [(one.verdict, one.score or 0)]) for item, one in zip(items, answers, strict=True)]
    for language in dict.fromkeys(item.data for item in items):
        report(language, [one for one in outcomes if one[0].data == language])
    report("English claims", [one for one in outcomes if one[0].translated])
    report("all", outcomes)


def write_bands(name: str, bands: Bands) -> None:
    for file in PROFILES.glob("*.json"):
        if (table := json.loads(file.read_text(encoding="utf-8")))["name"] == name:
            file.write_text(json.dumps(table | {"bands": asdict(bands)}, indent=2) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--model", default=LocalSettings().model, help="a model that has a profile")
    parser.add_argument("--thorough", action="store_true", help="measure `local.thorough` on SummEdits")
    parser.add_argument("--multilingual", action="store_true", help="measure the model-labelled pairs")
    parser.add_argument("--fit", action="store_true", help="write the bands into the model's profile")
    arguments = parser.parse_args()
    judge = LocalJudge(LocalModel(LocalSettings(arguments.model)), Store(state_dir()).cache)
    if arguments.multilingual:
        return measure_multilingual(judge)
    items = [item for file in arguments.files for item in read_items(file)]
    if {item.data for item in items} != set(WEIGHT):
        parser.error("give the files of SummEdits, WiCE and Factcheck-GPT")
    rows = [(item, [read_sentence(question, judge) for question in item.questions]) for item in items]
    cross_validate(rows, judge if arguments.thorough else None)
    if arguments.fit:
        write_bands(arguments.model, fit(rows))
    return None


if __name__ == "__main__":
    main()
