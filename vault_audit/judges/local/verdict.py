"""Turns what the local model made of a claim into a verdict, with its passage and the words at fault."""

import re
from collections.abc import Sequence
from dataclasses import replace

from vault_audit.core.text.clashes import Clash, clash_with_source, gist_of
from vault_audit.core.text.figures import figures_in
from vault_audit.core.text.terms import terms
from vault_audit.judges.local.bands import Bands
from vault_audit.judges.local.nli import Entailment
from vault_audit.judges.local.reading import Reading
from vault_audit.judges.local.signals import Weighed
from vault_audit.judges.local.source_sentences import is_disowned
from vault_audit.judges.protocols import Support

NAME = "local"
ADDED_BELOW = 0.6
"""The score below which a claim that adds words to its source is flagged."""
_CONTRADICTS, _BACKS, _IN_DOUBT = 0.8, 0.95, 0.2
"""Lines on the model's probabilities."""
_SAME_SUBJECT = 0.5
"""The share of a claim's words that a sentence must hold before it can be said to contradict the claim."""
_GUESS = re.compile(
    r"\b(?:may(?! not)|might|perhaps|possibly|allegedly|reportedly|rumou?red|(?:thought|believed) to)\b"
)
_HEDGE = re.compile(
    r"\b(?:may|might|can|could|perhaps|possibl[ey]|potential\w*|allegedly|reportedly|thought|believed)\b",
    re.I,
)
_OWN_SUBJECT = 4
"""With fewer terms, a clause such as "or so it is rumoured in town" only comments on the one before it."""
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+(?:[.,'’_-][^\W_]+)*")
_MOST_NAMED = 4


def verdict_of(weighed: Weighed, bands: Bands) -> Support:
    """Pass the claim, flag it as `partial`, or leave it unsure. `refutation` alone can give an error."""
    reading, scores, signals = weighed
    score, band = round(bands.score(signals), 4), bands.band(signals)
    # The first passage that the model accepts is the shortest one.
    backing = next(
        (one for one in scores if scores[one].entail > 0.5), max(scores, key=lambda one: scores[one].entail)
    )
    nearest = backing if reading.translated else (reading.nearest,)
    if band == "unsure" and score < ADDED_BELOW and adds_words(weighed):
        score, band = min(score, 0.49), "flag"
    if band == "pass" and not _is_doubted_by_code(reading) and not _is_doubted_by_model(weighed):
        return _showing(
            Support("supported", "Likely supported, by the local model.", NAME, score), reading, backing
        )
    # The model takes most rows of a table for false, whatever they say.
    is_exempt = reading.question.jointly or reading.question.is_row or reading.question.is_condition
    if band != "flag" or is_exempt or is_backed(weighed):
        return _showing(Support("unchecked", "The local model is unsure.", NAME, score), reading, nearest)
    if not reading.searched:
        return Support(
            "unchecked", "The source is in another language, and too long to read whole.", NAME, score
        )

    words = () if reading.translated else _unsupported_words(reading)
    contradicted = _is_contradicted(weighed)
    note = "The source seems to say otherwise." if contradicted else "The source does not seem to say this."
    if not contradicted and 0 < len(words) <= _MOST_NAMED and sum(map(len, words)) < len(reading.claim) / 2:
        note += f" Nothing was found for {', '.join(f'“{one}”' for one in words)}."
    answer = Support("partial", note, NAME, score, contradicted=contradicted, unsupported_words=words)
    return _showing(answer, reading, nearest) if reading.translated or _overlap(reading) else answer


def is_backed(weighed: Weighed) -> bool:
    """Tell whether the model found some passage to back the claim clearly, so that no accusation is fair."""
    is_complete = not (weighed.signals.figure_missing or weighed.signals.names_missing)
    return is_complete and any(one.entail >= _BACKS for one in weighed.scores.values())


def adds_words(weighed: Weighed) -> bool:
    """Tell whether the claim is a passage of the source plus words that the source has nowhere.

    The model finds such a claim neither backed nor denied, so its score alone would leave it unsure.
    """
    reading, scores, _ = weighed
    if reading.translated or any(one.entail >= _IN_DOUBT for one in scores.values()):
        return False
    own = set(terms(reading.claim))
    found = {term for term in own if term in reading.evidence.index}
    added = own - found - set(terms(reading.question.title))
    in_passage = found.issubset(terms(reading.evidence.premise(reading.passages[0])))
    return in_passage and len(added) >= max(2, len(own) / 4)


def find_clash(reading: Reading) -> Clash | None:
    """Return how the nearest sentences differ from the claim by a figure, a negation or an opposite."""
    evidence, claim = reading.evidence, reading.hypothesis
    found = evidence.nearest(claim, 3)
    texts = [evidence.sentences[number].text for number, share in found if share >= found[0][1] * 0.9]
    clashes = [clash_with_source(claim, text) for text in texts]
    if not clashes or not clashes[0] or not all(clashes):
        return None
    if reading.question.is_condition and clashes[0].kind != "figure":
        return None
    # The claim's figure may be in the evidence after all, in another sentence or before rounding.
    if clashes[0].kind == "figure" and not clashes[0].swap:
        others = (gist_of(evidence.sentences[number].text) for number, _ in evidence.nearest(claim, 30))
        stated = {(amount.value, amount.unit) for other in others for amount in other.amounts}
        return None if all((one.value, one.unit) in stated for one in gist_of(claim).amounts) else clashes[0]
    figures = figures_in(clashes[0].swap[0]) if clashes[0].swap else []
    return None if figures and all(map(evidence.amounts.holds, figures)) else clashes[0]


def refutation(reading: Reading, clash: Clash, scores: Entailment | None) -> Support | None:
    """Accuse the claim if the model, given the nearest sentence alone, sees the clash that code found."""
    if scores is None or scores.contradict < _CONTRADICTS:
        return None
    words = clash.swap[:1] if clash.swap else _unsupported_words(reading) if clash.kind == "opposite" else ()
    # A denial of nearly the same words may be about another case: "existing" where the claim has "new".
    nearest = gist_of(reading.evidence.premise(reading.evidence.with_context({reading.nearest})))
    other_case = clash.kind == "negation" and not gist_of(reading.claim).words <= nearest.words
    verdict = "partial" if clash.kind == "opposite" or other_case else "unsupported"
    answer = Support(verdict, clash.detail, NAME, contradicted=True, unsupported_words=words)  # type: ignore[arg-type]
    return _showing(answer, reading, (reading.nearest,))


def _is_doubted_by_code(reading: Reading) -> bool:
    """Tell whether the nearest sentence clashes with the claim, only guesses it, or is disowned."""
    if _overlap(reading) < _SAME_SUBJECT:
        return False
    nearest = reading.evidence.sentences[reading.nearest].text
    return bool(
        _states_a_guess_as_fact(reading.hypothesis, nearest)
        or clash_with_source(reading.hypothesis, nearest)
        or is_disowned(reading.evidence.sentences[reading.nearest])
    )


def _states_a_guess_as_fact(claim: str, sentence: str) -> bool:
    """A guess does not count if it is in a later clause that has a subject of its own."""
    guess = _GUESS.search(sentence)
    if not guess or _HEDGE.search(claim):
        return False
    clause = max(sentence.rfind(mark, 0, guess.start()) for mark in (", ", ";", "(", "—")) + 1
    rest = set(terms(sentence[clause:]))
    return not clause or len(rest) < _OWN_SUBJECT or not rest.isdisjoint(terms(claim))


def _is_doubted_by_model(weighed: Weighed) -> bool:
    """One passage may back a claim that another denies. A translated claim is read against unrelated ones."""
    reading, scores, _ = weighed
    return not reading.translated and any(one.contradict >= _IN_DOUBT for one in scores.values())


def _is_contradicted(weighed: Weighed) -> bool:
    """The model also calls an unrelated passage a contradiction, so the words must overlap too."""
    reading, scores, _ = weighed
    on_subject = not reading.translated and _overlap(reading) >= _SAME_SUBJECT
    return on_subject and all(one.contradict >= _CONTRADICTS for one in scores.values())


def _overlap(reading: Reading) -> float:
    return next((share for _, share in reading.evidence.nearest(reading.hypothesis, 1)), 0)


def _unsupported_words(reading: Reading) -> tuple[str, ...]:
    """Return the stretches of the claim whose words are in none of the passages that the model read."""
    read = " ".join(reading.evidence.premise(passage) for passage in reading.passages)
    held, claim = set(terms(f"{read} {reading.question.title}")), reading.claim
    stretches: list[tuple[int, int]] = []
    joined = False
    for word in _WORD.finditer(claim):
        if own := terms(word[0]):
            missing = word[0] not in read and not held.issuperset(own)
            if missing:
                stretches.append((stretches.pop()[0] if joined else word.start(), word.end()))
            joined = missing
    return tuple(claim[start:end] for start, end in stretches)


def _showing(answer: Support, reading: Reading, numbers: Sequence[int]) -> Support:
    """Add these sentences as the answer's passage. Text that is no source gets only a quote."""
    evidence = reading.evidence
    first = reading.nearest if reading.nearest in numbers else numbers[0]
    if not reading.question.excerpts:
        return replace(answer, quote=evidence.sentences[first].text)
    passage = evidence.passage([first, *(number for number in numbers if number != first)])
    texts = (
        evidence.sentences[number].text
        for number in numbers
        if evidence.sentences[number].source is passage.source
    )
    return replace(answer, quote=" … ".join(texts), passage=passage)
