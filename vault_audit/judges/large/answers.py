"""What a large model answers on a claim, and the checks that an answer must pass before it counts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import msgspec
from pydantic import BaseModel, ConfigDict

from vault_audit.core.document.document import Document
from vault_audit.core.document.lexicon import Lexicon
from vault_audit.core.protocols import UnavailableError
from vault_audit.core.text.amounts import backs
from vault_audit.judges.large import passages
from vault_audit.judges.large.passages import Location, NumberedPassage
from vault_audit.judges.protocols import Support, SupportQuestion

Verdict = Literal["supported", "contradicted", "partial", "unsupported", "commentary"]

_NUMBERS = re.compile(r"\b([A-Z]+)(\d{1,7})(?: ?[-–] ?(?:\1)?(\d{1,7}))?\b")
_LONGEST_RANGE = 200
_LONGEST_NOTE = 500
_MAY_LACK_PASSAGE = ("unsupported", "commentary")
_NOTES = {
    "supported": "The source says this.",
    "contradicted": "The source says otherwise.",
    "partial": "The source puts this less strongly.",
    "unsupported": "The source does not say this.",
    "commentary": "This is commentary, which needs no source.",
}


def strict(schema: dict[str, Any]) -> None:
    """Ask for every field, as codex demands. A reply that leaves out an empty one is still read."""
    schema.update(required=list(schema["properties"]), additionalProperties=False)
    for field in schema["properties"].values():
        field.pop("title", None)
        field.pop("default", None)


class Answer(BaseModel):
    model_config = ConfigDict(json_schema_extra=strict)

    id: str
    verdict: Verdict
    passages: list[str] = []
    unsupported_words: list[str] = []
    note: str = ""
    corrected: str = ""
    search: str = ""


class Verdicts(BaseModel):
    model_config = ConfigDict(json_schema_extra=strict)

    answers: list[Answer]


class Located(msgspec.Struct, frozen=True, omit_defaults=True):
    """An answer whose numbers have become places in the sources. It is stored in this form."""

    verdict: Verdict
    places: tuple[Location, ...] = ()
    unsupported_words: tuple[str, ...] = ()
    note: str = ""
    corrected: str = ""
    search: str = ""
    seen: dict[str, list[int]] = {}
    """Where each passage that the model saw begins, by its source's hash. Kept if it missed something."""
    copied: str = ""
    """What it gave in place of numbers, which counts only for a scan."""

    @property
    def misses_something(self) -> bool:
        return self.verdict in ("partial", "unsupported")


def locate(answer: Answer, shown: Mapping[str, Location], also: Sequence[Location] = ()) -> Located:
    """`shown` has the place of each passage of the request, by its number. `also` adds to those cited."""
    given = " ".join(answer.passages)
    places = tuple(shown[number] for number in dict.fromkeys(numbers_in(given)) if number in shown) + tuple(
        also
    )
    located = Located(
        answer.verdict,
        places,
        tuple(words for words in map(_one_line, answer.unsupported_words) if words),
        _one_line(answer.note)[:_LONGEST_NOTE],
        _one_line(answer.corrected),
        _one_line(answer.search)[:_LONGEST_NOTE],
        copied="" if places else _one_line(given),
    )
    if not located.misses_something:
        return located
    seen: dict[str, list[int]] = {}
    for sha, start, _ in shown.values():
        seen.setdefault(sha, []).append(start)
    return msgspec.structs.replace(located, seen=seen)


def numbers_in(text: str) -> list[str]:
    """Return the passage numbers that a text names, with a range such as A3-5 written out."""
    numbers = []
    for letters, first, last in _NUMBERS.findall(text.upper()):
        end = min(int(last or first), int(first) + _LONGEST_RANGE)
        numbers += [f"{letters}{number}" for number in range(int(first), end + 1)]
    return numbers


def overlooked(question: SupportQuestion, answer: Located) -> list[NumberedPassage]:
    """Search again for what the model missed, and return any likely passages that it has not seen."""
    if not answer.misses_something:
        return []
    wanted = [*answer.unsupported_words, answer.search]
    if not answer.unsupported_words:
        wanted.append(f"{question.claim} {question.description}")
    return passages.search_again(question, wanted, answer.seen)


def as_support(question: SupportQuestion, answer: Located, judge: str) -> Support:
    """Check an answer against its claim and sources. Raises UnavailableError for one that cannot be used."""
    cited = passages.at_places(question, answer.places)
    passage, quote = passages.as_excerpt(cited)
    note = answer.note or _NOTES[answer.verdict]
    if question.scan:
        quote = answer.copied
        note += " It was read from a scan, so code could not check the words."
    if not quote and answer.verdict not in _MAY_LACK_PASSAGE:
        if answer.places:
            return Support("unchecked", "The judge went by a passage that this claim does not cite.", judge)
        raise UnavailableError(
            "The judge named no passage of this claim's source, so its answer was not used."
        )
    if answer.verdict == "supported":
        return Support("supported", note, judge, 1.0, quote, passage=passage)
    if answer.verdict == "commentary":
        return _commentary(question, note, judge)
    flag = Support("partial" if answer.verdict == "partial" else "unsupported", note, judge, 0.0, quote)
    return _with_correction(question, answer, cited, replace(flag, passage=passage))


def _with_correction(
    question: SupportQuestion, answer: Located, cited: Sequence[NumberedPassage], flag: Support
) -> Support:
    said = f"{question.claim} {question.description}"
    words = tuple(one for one in answer.unsupported_words if one in said)
    flag = replace(flag, contradicted=answer.verdict == "contradicted", unsupported_words=words)
    if specifics_lacking(answer.corrected, cited, said):
        return flag
    if not question.claim or (words and not any(one in question.claim for one in words)):
        return replace(flag, tighter=answer.corrected)
    if answer.verdict == "unsupported" and not answer.corrected:
        # An empty correction may also be one that the model did not trouble to write.
        return replace(flag, cut=2 * sum(map(len, words)) > len(question.claim))
    return replace(flag, corrected=answer.corrected)


def _commentary(question: SupportQuestion, note: str, judge: str) -> Support:
    """A sentence with a figure or a name that the source lacks says something, whatever the model thinks."""
    said = f"{question.claim} {question.description}"
    if lacking := specifics_lacking(
        said, passages.every(question.excerpts), f"{question.title}\n{question.links}"
    ):
        note = f"The judge took this for commentary, but the source lacks “{lacking[0]}”."
        return Support("unchecked", note, judge)
    return Support("commentary", note, judge)


def specifics_lacking(text: str, some: Sequence[NumberedPassage], given: str) -> list[str]:
    """Return the figures and names of `text` that stand neither in these passages nor in `given`."""
    known = [*Document.of_text(given).sentences, *(one.sentence for one in some)]
    lacking = []
    for sentence in Document.of_text(text).sentences:
        if sentence.names:
            lexicon = Lexicon("\n".join(one.statement for one in known))
            lacking += [name.written for name in sentence.names if not lexicon.has(name, sentence.text)]
        for figure in sentence.figures:
            if not any(backs(theirs, figure) for one in known for theirs in one.figures):
                lacking.append(figure.written)
    return lacking


def _one_line(text: str) -> str:
    return " ".join(text.split())
