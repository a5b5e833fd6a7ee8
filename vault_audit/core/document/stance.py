"""Tell whether a source asserts a sentence that it holds."""

from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.text.words import finder

_DISOWNING = finder("disowning")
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
