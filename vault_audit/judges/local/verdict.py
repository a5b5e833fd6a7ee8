"""Turns what the local model made of a claim into a verdict, with its passage and the words at fault."""

from dataclasses import replace

from vault_audit.core.document.stance import is_disowned
from vault_audit.core.text.terms import terms
from vault_audit.judges.local.pair import Mark, Pair, Scores, claim_words
from vault_audit.judges.local.passage import Line
from vault_audit.judges.local.reading import Reading, Selection
from vault_audit.judges.protocols import Excerpt, Support

NAME = "local"
_AT_FAULT = 0.3
"""The least chance of being at fault that a word must have to be pointed at."""
_CONTRADICTS = 0.8


def verdict_of(reading: Reading, passage: Selection, scores: Scores) -> Support:
    """Pass the claim, flag it, or leave it unsure."""
    profile, nearest = reading.profile, passage.lines[0]
    score = round(scores.entail, 4)
    if scores.backing >= profile.pass_from and not is_disowned(nearest.document, nearest.sentence):
        passed = Support("supported", "Likely supported, by the local model.", NAME, score)
        return _showing(passed, reading, passage.lines if reading.is_translated else _needed(passage))

    words = _words_at_fault(passage.pair, scores)
    if scores.doubt < profile.flag_from or not words or not _may_flag(reading, scores):
        return _showing(Support("unchecked", "The local model is unsure.", NAME, score), reading, [nearest])

    if scores.contradict >= _CONTRADICTS:
        note = f"The source seems to say otherwise, where the page has “{words}”."
        flag = Support("unsupported", note, NAME, score, contradicted=True)
    else:
        flag = Support("partial", f"The source does not seem to back “{words}”.", NAME, score)
    return _showing(replace(flag, unsupported_words=(words,)), reading, [nearest])


def _needed(passage: Selection) -> list[Line]:
    """Leave out the sentences that the model read as context, and that hold no more of the claim."""
    nearest, *others = passage.lines
    missing = set(terms(passage.pair.claim)) - nearest.sentence.terms
    needed = [nearest]
    for line in others:
        if missing & line.sentence.terms:
            needed.append(line)
            missing -= line.sentence.terms
    return needed


def _may_flag(reading: Reading, scores: Scores) -> bool:
    question = reading.question
    # A translated claim has no word in common with its source, and a listed case is not said to hold.
    if reading.is_translated or question.is_condition:
        return False
    # What one of a claim's sources leaves out, another may say.
    return not question.jointly or scores.contradict >= _CONTRADICTS


def _words_at_fault(pair: Pair, scores: Scores) -> str:
    """Return the run of words around the one that is likeliest to be at fault, or nothing."""
    words = list(claim_words(pair))
    if scores.faults is None:  # The model has no adapter.
        blamed = [Mark.CLAIM_ABSENT]
        if scores.contradict >= _CONTRADICTS:
            blamed += [Mark.CLAIM_ELSEWHERE, Mark.CLAIM_COMMON]
        chances = [1 / (1 + blamed.index(word.mark)) if word.mark in blamed else 0 for word in words]
    else:
        chances = [
            max(
                (chance for start, end, chance in scores.faults if start < word.end and word.start < end),
                default=0,
            )
            for word in words
        ]
    best = max(chances, default=0)
    if best < _AT_FAULT:
        return ""
    first = last = chances.index(best)
    while first > 0 and chances[first - 1] > best / 2:
        first -= 1
    while last + 1 < len(words) and chances[last + 1] > best / 2:
        last += 1
    return pair.claim[words[first].start : words[last].end]


def _showing(answer: Support, reading: Reading, lines: list[Line]) -> Support:
    """Add the sentences that stand in the first one's source. Text that is no source gets only a quote."""
    if not reading.question.excerpts:
        return replace(answer, quote=lines[0].sentence.statement)
    source = lines[0].excerpt.source
    shown = [line.sentence for line in lines if line.excerpt.source is source]
    shown = [one for one in shown if one.kind != "heading"] or shown
    shown.sort(key=lambda one: one.number)
    quote = " … ".join(one.statement for one in shown)
    return replace(answer, quote=quote, passage=Excerpt(source, tuple(one.span for one in shown)))
