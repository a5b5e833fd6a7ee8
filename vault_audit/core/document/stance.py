"""Tell how a document means a sentence: as its own statement, as one that it rejects, or as an example."""

import re

from vault_adapter.patterns import lazy
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.text.words import finder

_DISOWNING = finder("disowning")
_OPEN_QUESTIONS = finder("open_questions")
_EXAMPLE = finder("examples")
_EXAMPLE_HEADING = lazy(r"\A(?:worked |an? )?(?:example|sample)\b(?! size)|\bexample\Z", re.I)
_SET_APART = lazy(r'\(["“][^"”]{1,300}["”]\)|\A["“][^"”]{1,300}["”]\Z')
_RETORT = 40
"""A sentence up to this long that opens with a pronoun, such as "It is not.", may deny the one before."""


def context_of(document: Document, sentence: Sentence) -> Sentence | None:
    """Return what a sentence leans on: the one that its pronoun refers to, or the words that introduce it."""
    previous = document.sentences[sentence.number - 1] if sentence.number else None
    if previous and (sentence.refers_back or previous.introduces):
        return previous
    if sentence.lead_in and (sentence.kind != "row" or sentence.lead_in.introduces):
        return sentence.lead_in
    return None


def is_disowned(document: Document, sentence: Sentence) -> bool:
    """Tell whether the source asks, strikes out or rejects this sentence."""
    if (
        sentence.text.endswith(("?", "？"))
        or "~~" in document.wording.text[max(sentence.start - 2, 0) : sentence.end]
    ):
        return True
    context, after = context_of(document, sentence), document.after(sentence)
    if _DISOWNING.search(sentence.section) or (
        context and context.introduces and _DISOWNING.search(context.text)
    ):
        return True
    if after is None or not after.refers_back or len(after.text) > _RETORT:
        return False
    return bool(_DISOWNING.search(after.text) or (after.negations and after.text.count(" ") < 4))


def is_example(sentence: Sentence, at: int) -> bool:
    """Tell whether a sentence, its heading or a made-up request in quote marks shows an example at `at`."""
    words = sentence.visible
    if _EXAMPLE.search(words, 0, at) or sentence.block.callout == "example" or is_under_an_example(sentence):
        return True
    return any(found.start() < at < found.end() for found in _SET_APART.finditer(words))


def is_under_an_example(sentence: Sentence) -> bool:
    heading = sentence.heading
    return bool(heading and heading.block.info != "1" and _EXAMPLE_HEADING.search(heading.text))


def is_an_open_question(sentence: Sentence) -> bool:
    """Under such a heading a writer says what the sources leave out."""
    return bool(_OPEN_QUESTIONS.search(sentence.section))


def is_in_brackets(sentence: Sentence, at: int) -> bool:
    return sentence.visible.rfind("(", 0, at) > sentence.visible.rfind(")", 0, at)
