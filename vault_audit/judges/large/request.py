"""Write claims and their passages into requests. A request shows each passage once, under a number."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from string import ascii_uppercase
from typing import Any, NamedTuple

from vault_adapter.formats.source import Source
from vault_audit.judges.claude.endpoint import tokens_in
from vault_audit.judges.claude.request import Pdf, Request
from vault_audit.judges.large import passages
from vault_audit.judges.large.answers import Verdicts
from vault_audit.judges.large.passages import Location, NumberedPassage
from vault_audit.judges.prompting import fenced, prompt_text
from vault_audit.judges.protocols import SupportQuestion

MOST_CLAIMS = 60
TOKENS_OF_A_CALL = 2500, 3000
TOKENS_OF_A_CLAIM = 600, 200
"""The most that each is likely to take, in and out."""
_MOST_TOKENS = 24_000
"""Of claims and passages in one call."""
_FOR_A_CLAIM = 600
"""Characters of a claim and its passages, up to which a request shows more than the best ones."""
_FOR_A_REQUEST = 5000
"""A request of a few claims may have this many in all."""


class Look(NamedTuple):
    """A claim that is to be put to the model."""

    key: str
    """What its answer is cached under."""
    question: SupportQuestion
    passages: Sequence[NumberedPassage]


class Call(NamedTuple):
    request: Request[Any]
    keys: tuple[str, ...]
    """The cache key of each item of the request."""
    shown: dict[str, Location]
    """The place of each passage, by its number."""


class Sheet:
    """The sources that a model has been shown: a letter for each, and a number for each of its passages."""

    def __init__(self) -> None:
        self.shown: dict[str, Location] = {}
        self.paths: dict[str, str] = {}
        """Each source's path, by its letter."""
        self._letters: dict[str, str] = {}

    def letter(self, source: Source) -> str:
        """Return A for the first source, and go on as a spreadsheet's columns do."""
        if source.sha not in self._letters:
            letter, number = "", len(self._letters) + 1
            while number:
                number, place = divmod(number - 1, len(ascii_uppercase))
                letter = ascii_uppercase[place] + letter
            self._letters[source.sha], self.paths[letter] = letter, source.path
        return self._letters[source.sha]

    def cited_by(self, question: SupportQuestion) -> str:
        """Name each source by its letter or, where only a place in it is cited, by that place's numbers."""
        if question.scan:
            return f"the PDF {question.place}".strip()
        named = []
        for excerpt in question.excerpts:
            letter = self.letter(excerpt.source)
            named += [f"{letter}{first}-{last}" for first, last in passages.ranges_of(excerpt)] or [letter]
        return " ".join(dict.fromkeys(named))

    def show(self, some: Iterable[NumberedPassage], cited: Iterable[NumberedPassage]) -> str:
        """Write these passages out, source by source. `cited` tells whether a source is shown whole."""
        by_letter: dict[str, dict[int, NumberedPassage]] = {}
        for passage in some:
            by_letter.setdefault(self.letter(passage.source), {})[passage.number] = passage
        in_part = {
            letter
            for passage in cited
            if passage.number not in by_letter.get(letter := self.letter(passage.source), ())
        }
        written = []
        for letter, own in by_letter.items():
            lines = []
            for number, passage in sorted(own.items()):
                self.shown[f"{letter}{number}"] = passage.location
                lines.append(f"{letter}{number} {passage.text}")
            extent = "in part" if letter in in_part else "whole"
            written.append(fenced("source", "\n".join(lines), path=passage.source.path, shown=extent))
        return "\n".join(written)

    def show_for(self, looks: Sequence[Look], least: int = _FOR_A_REQUEST) -> str:
        """Write out the looks' passages, and as much more of their sources as their number allows."""
        size = max(_FOR_A_CLAIM * len(looks), least) - sum(len(look.question.claim) for look in looks)
        excerpts = dict.fromkeys(excerpt for look in looks for excerpt in look.question.excerpts)
        cited = [passages.every([excerpt]) for excerpt in excerpts]
        best = [passage for look in looks for passage in look.passages]
        return self.show(passages.filled(best, cited, size), chain.from_iterable(cited))


def rubric_for(questions: Sequence[SupportQuestion]) -> str:
    parts = ["rubric"]
    if any(question.description for question in questions):
        parts.append("described")
    if any(question.scan for question in questions):
        parts.append("scan")
    return "\n".join(prompt_text(__file__, part) for part in parts)


def support_calls(looks: Iterable[Look], room: int) -> Iterator[Call]:
    """Yield as few calls as `room` tokens allow. Earlier looks go in earlier calls."""
    most = min(room // 2, _MOST_TOKENS)
    # A scan goes in a call of its own.
    for _, some in groupby(looks, lambda look: look.question.scan and look.question.source):
        run: list[Look] = []
        taken: set[NumberedPassage] = set()
        size = 0
        for look in some:
            if run and (len(run) == MOST_CLAIMS or size + _tokens(look, taken) > most):
                yield _call(run, most)
                run, taken, size = [], set(), 0
            size += _tokens(look, taken)
            run.append(look)
            taken.update(look.passages)
        yield _call(run, most)


def claim_id(number: int, key: str) -> str:
    """A reply that was meant for another request cannot have the same ids, as it could with bare numbers."""
    return f"{number}{key[-3:].translate(str.maketrans('0123456789', 'ghjkmnpqrs'))}"


def _tokens(look: Look, taken: set[NumberedPassage]) -> int:
    new = "".join(passage.text for passage in look.passages if passage not in taken)
    return max(tokens_in(new), _FOR_A_CLAIM // 3) + tokens_in(look.question.claim + look.question.before)


def _call(looks: list[Look], most: int) -> Call:
    looks = sorted(looks, key=lambda look: (look.question.page, look.question.title))
    ids = [claim_id(number, look.key) for number, look in enumerate(looks, 1)]
    sheet, scan = Sheet(), looks[0].question.scan
    claims = _claims(zip(ids, (look.question for look in looks), strict=True), sheet)

    def check(reply: Verdicts) -> None:
        answered = [answer.id for answer in reply.answers]
        if not answered or len(set(answered)) < len(answered) or not set(answered) <= set(ids):
            raise ValueError("it must answer the claims of this request by their ids, each once")

    request = Request(
        "citations",
        rubric_for([look.question for look in looks]),
        claims,
        Verdicts,
        shared=sheet.show_for(looks, min(_FOR_A_REQUEST, most * 2)),
        documents=(Pdf(*scan),) if scan else (),
        check=check,
        cached=False,
        max_tokens=TOKENS_OF_A_CALL[1] + TOKENS_OF_A_CLAIM[1] * len(looks),
        expected_tokens=300 + 80 * len(looks),
    )
    return Call(request, tuple(look.key for look in looks), sheet.shown)


def _claims(questions: Iterable[tuple[str, SupportQuestion]], sheet: Sheet) -> str:
    """List the claims as their pages have them, with a heading or a lead-in only where that is news."""
    pages = []
    for (_, title), own in groupby(questions, lambda one: (one[1].page, one[1].title)):
        lines, heading, in_sight = [], "", {""}
        for name, question in own:
            if question.heading != heading:
                heading = question.heading
                lines.append(f"# {_one_line(heading)}")
            if question.before not in in_sight:
                lines.append(f"context: {_one_line(question.before)}")
            in_sight = {"", question.before, question.claim}
            line = f"{name} [{sheet.cited_by(question)}] {_one_line(question.claim)}"
            if question.description:
                line += f" Its footnote says: {json.dumps(question.description, ensure_ascii=False)}"
            lines.append(line)
        pages.append(fenced("claims", "\n".join(lines), page=title))
    return "Each claim has its id, and its sources' letters in brackets.\n" + "\n".join(pages)


def _one_line(text: str) -> str:
    return " ".join(text.split())
