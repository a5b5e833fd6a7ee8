"""Measures the signals of a claim, from the model's scores and from its words."""

import math
import re
from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

from vault_audit.core.text.figures import figures_in
from vault_audit.core.text.terms import terms
from vault_audit.judges.local.bands import Signals
from vault_audit.judges.local.nli import Entailment
from vault_audit.judges.local.reading import Reading
from vault_audit.judges.local.scorer import Scorer

_NAME = re.compile(r"(?<=[^\s:;–—|-]\s)[\"“(]?([A-Z][\w'’-]+)")
_SUREST = 0.999
_LARGE_SAY = 0.5

Scores = Mapping[tuple[int, ...], Entailment]
"""What the model made of each passage that it read."""


class Weighed(NamedTuple):
    reading: Reading
    scores: Scores
    signals: Signals


def measure(reading: Reading, scores: Scores, scorer: Scorer) -> Weighed:
    evidence, claim, wanted = reading.evidence, reading.claim, reading.profile.bands.weights
    # The passages of a translated claim are different parts of the source, and one is enough.
    counted = (
        [max(scores.values(), key=lambda one: one.entail)] if reading.translated else list(scores.values())
    )
    figures = [one for one in figures_in(claim) if not (one.is_label or one.is_spelled or one.bound)]
    read = [evidence.sentences[number].text for number in reading.passages[-1]]
    signals = Signals(
        entailed=fmean(_log_odds(one.entail) for one in counted),
        contradicted=fmean(_log_odds(one.contradict) for one in counted),
        figure_missing=float(bool(figures) and not all(map(evidence.amounts.holds, figures))),
        names_missing=math.log1p(len(_missing_names(reading))) if "names_missing" in wanted else 0,
        words_matched=scorer.words_matched(reading.hypothesis, read) if "words_matched" in wanted else 0,
    )
    return Weighed(reading, scores, signals)


def with_second_opinion(weighed: Weighed, second: Entailment | None) -> Weighed:
    """Average the thorough model's scores with the first model's."""
    if second is None:
        return weighed
    first = weighed.signals
    signals = first._replace(
        entailed=(1 - _LARGE_SAY) * first.entailed + _LARGE_SAY * _log_odds(second.entail),
        contradicted=(1 - _LARGE_SAY) * first.contradicted + _LARGE_SAY * _log_odds(second.contradict),
    )
    return weighed._replace(signals=signals)


def _missing_names(reading: Reading) -> set[str]:
    names = {term for name in _NAME.findall(reading.claim) for term in terms(name)}
    # The page's subject often goes unnamed in a source that is all about it.
    return {term for term in names - set(terms(reading.question.title)) if term not in reading.evidence.index}


def _log_odds(share: float) -> float:
    share = min(max(share, 1 - _SUREST), _SUREST)
    return math.log(share / (1 - share))
