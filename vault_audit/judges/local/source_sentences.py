"""Cuts a source into the plain sentences that may serve as evidence."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from vault_adapter.formats.source import Source
from vault_adapter.markdown.page import Block, Page
from vault_adapter.markdown.parse import parse_page
from vault_adapter.markdown.ranges import Span
from vault_audit.core.text.polarity import negations_in
from vault_audit.core.text.sentences import LONGEST, pieces, sentences

_WORD = re.compile(r"[^\W_]")
_CELL = re.compile(r"(?:\\.|[^|\\\n])+")
_BROKEN_WORD = re.compile(r"(?<=[a-z])[-\u00ad]\n(?=[a-z])")
_LIST_MARK = re.compile(r"(?:[-*+•]|\d{1,3}[.)])[ \t]")
_PRONOUN = re.compile(
    r"(?:Its?|They|Their|This|These|That|Those|He|His|She|Her|Er|Sie|Dies\w*|Ella|Est[aeo]|Он[аои]?|Это)\b"
    r"|[它他她这其彼]|[そこ][のれ]"
)
_CODE_LINES = re.compile(r"\S(?:.*\n?){1,4}")
_DISOWNED = re.compile(
    r"\b(?:myths?|misconceptions?|false|untrue|wrong|incorrect|rumou?rs?|alleg\w+|hypothes[ie]s|suppose|imagine"
    r"|falsch|mythos|mythen|irrtum|fals[oa]|mitos?|faux|миф\w*|неверно|неправда|заблуждени\w+)\b"
    r"|错误|误解|谣言|誤り|誤解|間違",
    re.I,
)
_RETORT = 40
"""A sentence up to this long that opens with a pronoun, such as "It is not.", may deny the one before."""


class Sentence(NamedTuple):
    """A sentence, a line or a table row of a source."""

    source: Source
    span: Span
    text: str
    """As plain text. A table row has the form `header: cell; ...`."""
    whole: bool = True
    """It was not cut out of a longer sentence, and is not code."""
    leans_on: Span | None = None
    """The sentence that it needs: the lead-in of its list, or the one that its pronoun refers to."""


def opens_with_pronoun(sentence: str) -> bool:
    return bool(_PRONOUN.match(sentence))


@lru_cache(maxsize=8)
def sentences_of(source: Source) -> list[Sentence]:
    """Return a source's sentences in order, without its frontmatter and its lines of bare links."""
    found: list[Sentence] = []
    lead_in = None
    for sentence, is_item in _markdown(source) if source.is_markdown else _plain(source):
        if not _WORD.search(sentence.text):
            continue
        if not is_item:
            lead_in = None
        previous = found[-1].span if found and opens_with_pronoun(sentence.text) else None
        found.append(sentence._replace(leans_on=previous or lead_in))
        if sentence.text.endswith((":", "：")) and not (is_item and lead_in):
            lead_in = sentence.span
    return found


def context_of(sentence: Sentence) -> str:
    """Return what a sentence leans on, or else the words that introduce it with a colon, or nothing."""
    if sentence.leans_on:
        return _at(sentence.source, sentence.leans_on[0])
    before = _at(sentence.source, sentence.span[0], -1)
    return before if before.endswith((":", "：")) else ""


def is_disowned(sentence: Sentence) -> bool:
    """Tell whether the source asks, strikes out or rejects this sentence, and so does not assert it."""
    source, (start, end) = sentence.source, sentence.span
    section, context, after = source.section_at(start), context_of(sentence), _at(source, start, 1)
    is_retort = opens_with_pronoun(after) and len(after) <= _RETORT
    return bool(
        sentence.text.endswith(("?", "？"))
        or "~~" in source.text[max(0, start - 2) : end]
        or (section and _DISOWNED.search(section.title))
        or (context.endswith((":", "：")) and _DISOWNED.search(context))
        or (is_retort and (_DISOWNED.search(after) or (negations_in(after) and after.count(" ") < 4)))
    )


def _at(source: Source, start: int, step: int = 0) -> str:
    """Return the text of the sentence that begins at `start`, or of the one `step` places from it."""
    every = sentences_of(source)
    number = bisect_left(every, start, key=lambda one: one.span[0]) + step
    return every[number].text if 0 <= number < len(every) else ""


def _plain(source: Source) -> Iterator[tuple[Sentence, bool]]:
    def words(span: Span) -> str:
        return " ".join(_BROKEN_WORD.sub("", source.text[slice(*span)]).split())

    for sentence in _cut(source, (0, len(source.text)), words):
        mark = _LIST_MARK.match(sentence.text)
        yield sentence._replace(text=sentence.text[mark.end() if mark else 0 :]), bool(mark)


def _markdown(source: Source) -> Iterator[tuple[Sentence, bool]]:
    page = parse_page(source.path, source.text)
    header: list[str] = []
    introduced = False
    for block in page.blocks:
        span = block.start, block.end
        if block.header:
            header = _cells(page, block)
        elif block.kind == "row":
            cells = zip([*header, *[""] * 100], _cells(page, block), strict=False)
            text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
            yield Sentence(source, span, text[: 2 * LONGEST], len(text) <= 2 * LONGEST), True
        elif block.kind == "code":
            for lines in _CODE_LINES.finditer(source.text, *span):
                for piece in (
                    [lines.span()] if len(lines[0]) <= LONGEST else pieces(source.text, *lines.span())
                ):
                    yield Sentence(source, piece, page.plain(piece), whole=False), False
        else:
            introduced = introduced and block.depth > 0
            for sentence in _cut(source, span, page.plain):
                # Links that a lead-in introduces are a list of things, and not a menu.
                if introduced or block.kind == "heading" or not _is_navigation(page, sentence.span):
                    yield sentence, block.depth > 0
                    introduced = introduced or sentence.text.endswith((":", "："))


def _cut(source: Source, span: Span, words: Callable[[Span], str]) -> Iterator[Sentence]:
    offset = span[0]
    text = source.text[offset : span[1]]
    for start, end in sentences(text):
        parts = list(pieces(text, start, end))
        # A long link address must not get its sentence cut in two.
        if (
            len(parts) > 1
            and "\n" not in text[start:end]
            and len(words((offset + start, offset + end))) <= LONGEST
        ):
            parts = [(start, end)]
        for first, last in parts:
            place = offset + first, offset + last
            yield Sentence(source, place, words(place), whole=len(parts) == 1)


def _is_navigation(page: Page, span: Span) -> bool:
    return not _WORD.search(page.masked, *span) and bool(_WORD.search(page.prose, *span))


def _cells(page: Page, row: Block) -> list[str]:
    return [page.plain(cell.span()) for cell in _CELL.finditer(page.text, row.start, row.end)]
