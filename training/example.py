"""A labelled claim, and its example: the pair that the judge would read, with the label."""

import difflib
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from vault_audit.judges.local.pair import Pair
from vault_audit.judges.local.passage import choose, context_for, excerpt_of_text, pair_of
from vault_audit.judges.protocols import SupportQuestion

LABELS = ("supported", "unbacked", "contradicted", "commentary")
"""In the order of the model's outputs."""
FALSE = ("unbacked", "contradicted")

Spans = tuple[tuple[int, int], ...]


class Labelled(NamedTuple):
    question: SupportQuestion
    labels: tuple[str, ...]
    """One of these is right. Public sets do not tell all four apart."""
    faults: Spans = ()
    """The spans of the claim that are at fault, where they are known."""


class Example(NamedTuple):
    pair: Pair
    labels: tuple[str, ...]
    faults: Spans


def is_false(labels: Sequence[str]) -> bool:
    return labels[0] in FALSE


def question_on(claim: str, sources: Sequence[str], heading: str, before: str = "") -> SupportQuestion:
    """`sources` are the texts of Markdown files."""
    excerpts = tuple(map(excerpt_of_text, sources))
    return SupportQuestion(claim, "", "", "", sources[0], excerpts=excerpts, heading=heading, before=before)


def example_of(labelled: Labelled) -> Example:
    question = labelled.question
    context = context_for(question)
    lines = choose(question.claim, context, question.excerpts)
    return Example(
        pair_of(question.claim, context, lines, question.excerpts), labelled.labels, labelled.faults
    )


def changed_spans(old: str, new: str) -> Spans:
    """Return the words of `new` that differ. Where words were only dropped, it is the word after them."""
    words = list(re.finditer(r"\w+", new))
    matcher = difflib.SequenceMatcher(None, re.findall(r"\w+", old), [word[0] for word in words], False)
    spans = []
    for change, _, _, first, last in matcher.get_opcodes():
        if change != "equal":
            first = min(first, len(words) - 1)
            spans.append((words[first].start(), words[max(first, last - 1)].end()))
    return tuple(spans)


def write_examples(file: Path, examples: Iterable[Example]) -> None:
    file.write_text("".join(json.dumps(example) + "\n" for example in examples), encoding="utf-8")


def read_examples(file: Path) -> list[Example]:
    examples = []
    for line in file.read_text(encoding="utf-8").splitlines():
        (passage, claim, context, elsewhere), labels, faults = json.loads(line)
        pair = Pair(passage, claim, context, tuple(elsewhere))
        examples.append(Example(pair, tuple(labels), tuple((start, end) for start, end in faults)))
    return examples
