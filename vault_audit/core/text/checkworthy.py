"""The plain rule for whether a sentence is a factual claim that needs a source.

No rule knows what is common knowledge. This one asks for something specific, which common knowledge mostly
lacks, in a sentence that is not a question, an opinion, a guess, an instruction or a signpost.
"""

import re
from typing import Literal, get_args

from vault_adapter.patterns import lazy
from vault_audit.core.text.figures import LONGEST_READ, figures_in
from vault_audit.core.text.letters import UNSPACED
from vault_audit.core.text.sentences import sentences
from vault_audit.core.text.words import any_of, finder

Specific = Literal["figure", "finding", "name"]

_UNSPACED = lazy(f"[{UNSPACED}]")
_NOT_A_STATEMENT = lazy(
    rf"(?:(?:{any_of('before_commands')}|to [^,]{{3,80}},),? )?{any_of('commands')} (?!of\b|is\b|was\b)"
    rf"|{any_of('not_statements')}",
    re.IGNORECASE,
)
_OPINION = finder("opinions", "this_page")
_FINDING = lazy(
    rf"{any_of('findings')}|{any_of('researchers')} (?:ha(?:s|ve) )?{any_of('found')}"
    rf"|\b(?:was|were) (?:first )?{any_of('events')}"
    r"|\bthe (?:most \w+|\w{3,}est) \w+ (?:\w+ )?(?:in|of|on|ever)\b"
    r"|\b(?:\w{3,}er|more \w+|less \w+) than(?<!rather than)(?<!other than)",
    re.IGNORECASE,
)
_NAME = lazy(r"[^\s.:!?—–|-] [(\"“«]?(?!I\b)[A-ZÀ-ÞА-ЯЁ]")


def chief_claim(paragraph: str) -> tuple[str, ...]:
    """Return a paragraph's surest claim, if it has any. One is enough, since one footnote covers them all."""
    found: dict[Specific | None, str] = {}
    for start, end in sentences(paragraph):
        found.setdefault(specific_in(paragraph[start:end]), paragraph[start:end])
        if "figure" in found:
            break
    return next(((found[kind],) for kind in get_args(Specific) if kind in found), ())


def is_claim(sentence: str) -> bool:
    """Whether a sentence of plain text states a fact that a reader would want a source for."""
    return specific_in(sentence) is not None


def specific_in(sentence: str) -> Specific | None:
    """What makes the sentence a claim, the surest sign first, or None where it is not one."""
    sentence = sentence.strip()[:LONGEST_READ]
    if not is_statement(sentence):
        return None
    if has_figure(sentence):
        return "figure"
    if sentence.endswith(":"):
        return None
    if _FINDING.search(sentence):
        return "finding"
    return "name" if _NAME.search(sentence) else None


def is_statement(sentence: str) -> bool:
    """Whether the sentence asserts something in its own voice, specific or not."""
    if sentence.count(" ") < 3 and len(_UNSPACED.findall(sentence)) < 6:
        return False
    if sentence.rstrip("\"'”’»)*_ ").endswith(("?", "？")):
        return False
    return not (_NOT_A_STATEMENT.match(sentence) or _OPINION.search(sentence))


def has_figure(text: str) -> bool:
    """Whether the text gives an amount or a date, as against a label that has a digit in it."""
    return any(one.is_specific or not (one.is_label or one.is_spelled) for one in figures_in(text))
