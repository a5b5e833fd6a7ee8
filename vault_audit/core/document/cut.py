"""Cut a text into sentences, and tie each to its heading, lead-in and header."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from vault_adapter.markdown.page import Block, BlockKind, Page
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.document.wording import Wording
from vault_audit.core.text.sentences import LONGEST, NOTE, pieces, sentences
from vault_audit.core.text.words import any_of

FIELD = lazy(rf"[*_]*(?i:{any_of('fields')})(?: [\w ]{{1,12}})?[*_]*[:：][*_]*")
"""The label of a line such as `**Date added:** …`."""
_BOLD_LABEL = lazy(r"\*\*[^*\n]{1,40}(?::\*\*|\*\*:)")
_NEXT_LINE = lazy(r"\n[ \t>]*")
_POINTS_AHEAD = lazy(rf"(?i:{any_of('points_ahead')})[^.]{{0,200}}\.?\Z")
_CODE_LINES = lazy(r"\S(?:.*\n?){1,4}")
_LIST_MARK = lazy(r"(?:[-*+•]|\d{1,3}[.)])[ \t]+")
_RULE = lazy(r"[|: \t-]+")
_AROUND = f"{NOTE} \t\r\n>"


def introduces(words: str) -> bool:
    """Tell whether a text's last words lead into the list or table that follows."""
    words = words[-600:].rstrip(f"{NOTE} *_\r\n")
    return words.endswith((":", "：")) or bool(_POINTS_AHEAD.search(words))


def cut_markdown(wording: Wording, page: Page, *, is_source: bool) -> list[Sentence]:
    """A source's sentences are kept short enough to be shown as passages."""
    found: list[Sentence] = []
    for block in page.blocks:
        if block.kind == "code":
            found += _code(wording, block)
        elif block.kind in ("heading", "row") or (block.kind == "footnote" and not is_source):
            found += _trimmed(wording, block, (block.start, block.end))
        else:
            for span in _prose(wording, page, block):
                found += _bounded(wording, block, span) if is_source else _trimmed(wording, block, span)
    return _tied(found)


def cut_plain(wording: Wording, headings: Sequence[int] = ()) -> list[Sentence]:
    """Cut a text that has no markup but for list marks and rows. `headings` are the offsets of those."""
    text, starts = wording.text, set(headings)
    found: list[Sentence] = []
    done = 0
    for start, end in sentences(text):
        last = found[-1].block if found else None
        is_adjacent = text.count("\n", done, start) < 2
        done = end
        kind: BlockKind = "paragraph"
        if text[start] == "|":
            kind = "row"
        elif start in starts:
            kind = "heading"
        elif mark := _LIST_MARK.match(text, start, end):
            kind, start = "item", mark.end()

        if kind == "row" and not _RULE.fullmatch(text, start, end):
            is_header = not (last and last.kind == "row" and is_adjacent)
            found += _trimmed(wording, Block(kind, start, end, header=is_header), (start, end))
        elif kind == "paragraph" and last and last.kind in ("paragraph", "item") and is_adjacent:
            found += _bounded(wording, last, (start, end))
        elif kind != "row":
            found += _bounded(wording, Block(kind, start, end, depth=int(kind == "item")), (start, end))
    return _tied(found)


def _prose(wording: Wording, page: Page, block: Block) -> list[Span]:
    text = wording.text
    spans: list[Span] = []
    for start, end in _lines_apart(text, block):
        for first, last in sentences(text[start:end]):
            first, last = first + start, last + start
            # A stop inside code or a link ends nothing, and markers on a line of their own begin nothing.
            is_hidden = spans and page.masked[spans[-1][1] - 1] == " " and text[spans[-1][1] - 1] in ".!?"
            only_marks = spans and text[first] == NOTE and not text[first:last].strip(f"{_AROUND}.,;")
            if is_hidden or only_marks:
                spans[-1] = (spans[-1][0], last)
            else:
                spans.append((first, last))
    return spans


def _lines_apart(text: str, block: Block) -> list[Span]:
    """Part a block where a line's end is no mere wrapping: around a field, and after a callout's title."""
    if text.find("\n", block.start, block.end) < 0:
        return [(block.start, block.end)]
    edges = [block.start]
    stands_alone = text.startswith("[!", block.start) or bool(FIELD.match(text, block.start))
    for gap in _NEXT_LINE.finditer(text, block.start, block.end):
        is_field = bool(FIELD.match(text, gap.end()))
        goes_on = text[gap.end() : gap.end() + 1].islower() and not text.startswith("[!", edges[-1])
        if is_field or _BOLD_LABEL.match(text, gap.end()) or (stands_alone and not goes_on):
            edges.append(gap.end())
            stands_alone = is_field
    return list(pairwise([*edges, block.end]))


def _trimmed(wording: Wording, block: Block, span: Span, whole: bool = True) -> list[Sentence]:
    start, stop = span
    written = wording.text[start:stop].rstrip(_AROUND)
    if wording.text.startswith(">", start + len(written)):
        written += ">"  # It closes a tag, and opens no line of a block quote.
    end = start + len(written)
    start = end - len(written.lstrip(_AROUND))
    return [Sentence(wording, start, end, stop, block, whole)] if start < end else []


def _bounded(wording: Wording, block: Block, span: Span) -> list[Sentence]:
    parts = list(pieces(wording.text, *span))
    # A long link address must not get its sentence cut in two.
    if len(parts) > 1 and wording.text.find("\n", *span) < 0 and len(wording.plain(span)) <= LONGEST:
        parts = [span]
    return [one for part in parts for one in _trimmed(wording, block, part, whole=len(parts) == 1)]


def _code(wording: Wording, block: Block) -> Iterator[Sentence]:
    for lines in _CODE_LINES.finditer(wording.text, block.start, block.end):
        parts = [lines.span()] if len(lines[0]) <= LONGEST else pieces(wording.text, *lines.span())
        for part in parts:
            yield from _trimmed(wording, block, part, whole=False)


def _tied(found: list[Sentence]) -> list[Sentence]:
    heading: Sentence | None = None
    leads: list[Sentence] = []  # The last sentence at each depth above the current one.
    last: Sentence | None = None
    for number, sentence in enumerate(found):
        block = sentence.block
        sentence.number, sentence.heading, sentence.group = number, heading, block.start
        if last and last.block is block:
            sentence.before, sentence.lead_in, sentence.group = last, last.lead_in, last.group
        elif last and block.kind == "row" and not block.header:
            sentence.header, sentence.lead_in, sentence.group = last.header or last, last.lead_in, last.group
        elif last and block.kind == "row":
            sentence.lead_in = last if last.kind in ("paragraph", "item") else None
        else:
            while leads and _depth(leads[-1].block) >= _depth(block):
                leads.pop()
            if leads and _may_lead(leads[-1]):
                sentence.lead_in = leads[-1]
            if last and block.depth and last.block.depth:
                sentence.group = last.group

        if block.kind == "heading":
            heading, leads = sentence, []
        elif block.kind in ("paragraph", "item"):
            if sentence.before:
                leads.pop()
            leads.append(sentence)
        last = sentence
    return found


def _depth(block: Block) -> int:
    return block.depth + block.quoted + (block.kind == "code")


def _may_lead(sentence: Sentence) -> bool:
    """An item leads its own list. A paragraph does so if it says as much, or is only a caption."""
    written = sentence.written
    return (
        sentence.kind == "item"
        or introduces(written)
        or not written.rstrip('*_"”)').endswith((".", "?", "!"))
    )
