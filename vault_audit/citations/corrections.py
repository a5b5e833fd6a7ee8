"""Turn a judge's corrected sentence, which is plain text, into edits that leave the page's markup whole."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from vault_adapter.markdown.edits import Edit, apply_edits
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.parse import parse_page
from vault_adapter.markdown.prose import HIDDEN
from vault_adapter.markdown.ranges import Span
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence

_TOKEN = re.compile(r"\w+|\S")
_LIVE = re.compile(r"<[^\s\d=]|\||://|%%|\[|\]|[\x00-\x1f]")
"""What a model may not bring into a page: tags, table bars, addresses, comments and links."""


def correcting(page: Page, sentence: Sentence, corrected: str) -> tuple[Edit, ...]:
    """Return the edits after which the sentence reads as `corrected`, or none if that would harm a link."""
    parts = _cells(sentence, corrected) if sentence.kind == "row" else [(sentence.span, corrected)]
    edits: list[Edit] = []
    for span, words in parts:
        own = _edits(page, span, sentence.wording.markers_in(span), words)
        if own is None:
            return ()
        edits += own
    return tuple(edits)


def cutting(page: Page, document: Document, sentence: Sentence) -> tuple[Edit, ...]:
    """Return the edit that removes a sentence, or none if a link, a marker or a list would go with it."""
    following = document.after(sentence)
    has_link = any(link.start < sentence.end and sentence.start < link.end for link in page.links)
    is_needed = following is not None and (following.lead_in is sentence or following.refers_back)
    has_half_a_pair = any(_holds(sentence.span, a) != _holds(sentence.span, b) for a, b in _pairs(page))
    if has_link or is_needed or has_half_a_pair or sentence.wording.markers_in(sentence.span):
        return ()
    if sentence.before:
        # A marker after it stays, and goes on covering the paragraph.
        return (Edit(sentence.before.stop, sentence.end, ""),)
    if sentence.stop > sentence.end and sentence.wording.markers_in((sentence.end, sentence.stop)):
        return ()
    if following and following.before is sentence:
        return (Edit(sentence.start, following.start, ""),)
    start, end = page.text.rfind("\n", 0, sentence.start) + 1, page.text.find("\n", sentence.end)
    if page.text[sentence.end : end if end >= 0 else None].strip():
        return ()
    return (Edit(start, end + 1 if end >= 0 else len(page.text), ""),)


def _cells(row: Sentence, corrected: str) -> list[tuple[Span, str]]:
    """Part a corrected row of the form `header: cell; ...`. One in another form has no parts."""
    cells = [cell for cell in row.cells if cell.text]
    labels = [re.escape(f"{cell.header}: ") if cell.header else "" for cell in cells]
    ends = [f"(?=; {label})" for label in labels[1:]] + ["$"]
    pattern = "; ".join(f"{label}(?>(.+?){end})" for label, end in zip(labels, ends, strict=False))
    found = re.fullmatch(pattern, corrected)
    if not found:
        return []
    return [((cell.start, cell.end), words) for cell, words in zip(cells, found.groups(), strict=True)]


def _edits(page: Page, span: Span, markers: Sequence[Span], corrected: str) -> list[Edit] | None:
    offsets = [
        at
        for at in range(*span)
        if page.shown[at] != HIDDEN and not any(start <= at < end for start, end in markers)
    ]
    # A line that goes on in a block quote begins with that quote's marks.
    visible = re.sub(
        r"(?<=\n)[ \t>]+", lambda marks: " " * len(marks[0]), "".join(page.shown[at] for at in offsets)
    )
    changes = list(_changes(visible, corrected))
    if any(_LIVE.search(words) for _, _, words in changes):
        return None
    # A space beside a change may lie inside emphasis or outside it. Only one choice leaves that whole.
    for keeps_first_space in (True, False):
        trimmed = [_trimmed(visible, change, keeps_first_space) for change in changes]
        edits = [edit for change in trimmed for edit in _on_page(page, offsets, *change)]
        if _is_sound(page, span, edits, corrected, markers):
            return edits
    return None


def _changes(old: str, new: str) -> Iterator[tuple[int, int, str]]:
    """Yield each stretch of `old` that differs, with the spaces around it, and what stands there in `new`."""
    mine, theirs = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    matcher = SequenceMatcher(None, [one[0] for one in mine], [one[0] for one in theirs], autojunk=False)

    def between(tokens: list[re.Match[str]], first: int, stop: int) -> Span:
        start = tokens[first - 1].end() if first else tokens[0].start()
        return start, tokens[stop].start() if stop < len(tokens) else tokens[-1].end()

    if mine and theirs:
        for kind, first, stop, their_first, their_stop in matcher.get_opcodes():
            if kind != "equal":
                yield *between(mine, first, stop), new[slice(*between(theirs, their_first, their_stop))]


def _trimmed(old: str, change: tuple[int, int, str], keeps_first_space: bool) -> tuple[int, int, str]:
    """Leave out of a change the spaces at its ends that stay as they are."""
    start, end, words = change
    for is_first in (keeps_first_space, not keeps_first_space):
        stretch = old[start:end]
        if is_first and stretch[:1].isspace() and words.startswith(" "):
            start, words = end - len(stretch.lstrip()), words[1:]
        elif not is_first and stretch[-1:].isspace() and words.endswith(" "):
            end, words = start + len(stretch.rstrip()), words[:-1]
    return start, end, words


def _on_page(page: Page, offsets: Sequence[int], start: int, end: int, words: str) -> list[Edit]:
    """Change visible characters, and keep the markup between them unless nothing is left inside it."""
    pairs = _pairs(page)
    if start == end:
        at = offsets[start - 1] + 1 if start else offsets[0]
        closing = {last[0]: last[1] for _, last in pairs} | {
            link.text_start + len(link.text): link.end for link in page.links if link.text_start
        }
        while closing.get(at, at) > at:
            at = closing[at]
        return [Edit(at, at, words)]
    gone = set(offsets[start:end])
    first, stop = offsets[start], offsets[end - 1] + 1
    for opening, last in pairs:
        inside = (opening[1], last[0])
        if _holds((first, stop), inside) and not (words and inside == (first, stop)):
            gone.update(range(*opening), range(*last))
    runs = [[at for _, at in run] for _, run in groupby(enumerate(sorted(gone)), lambda one: one[1] - one[0])]
    return [Edit(run[0], run[-1] + 1, words if run is runs[0] else "") for run in runs]


def _pairs(page: Page) -> list[tuple[Span, Span]]:
    """Return the opening and closing marks of each stretch of emphasis or code."""
    pairs = list(zip(page.emphasis[::2], page.emphasis[1::2], strict=True))
    for kind, start, end in page.verbatim:
        if kind == "code":
            ticks = end - start - len(page.text[start:end].lstrip("`"))
            pairs.append(((start, start + ticks), (end - ticks, end)))
    return pairs


def _is_sound(page: Page, span: Span, edits: Sequence[Edit], corrected: str, markers: Sequence[Span]) -> bool:
    """Read the edited words again. They must say what was meant, with every link and no stray mark."""
    guarded = [(link.start, link.end) for link in page.links]
    guarded += [(start, end) for kind, start, end in page.verbatim if kind != "code"]
    if any(edit.start < end and start < edit.end for edit in edits for start, end in guarded):
        return False
    block = next(one for one in page.blocks if one.start <= span[0] < one.end)
    unmarked = [Edit(start, end, "") for start, end in markers]

    def read(changes: Sequence[Edit]) -> tuple[list[str], int]:
        text = apply_edits(page.text[: block.end], [*changes, *unmarked])[block.start :]
        lines = [line.lstrip("> \t") for line in text.split("\n")]
        parsed = parse_page("", "\n" + "\n".join(lines))
        pairs = sum(end - start for pair in _pairs(parsed) for start, end in pair)
        stray = sum(map(parsed.text.count, "*`~")) + len(re.findall(r"\b_|_\b", parsed.text)) - pairs
        return _TOKEN.findall(parsed.plain((0, len(parsed.text)))), stray

    (_, stray_before), (tokens, stray) = read([]), read(edits)
    says_it = " ".join(_TOKEN.findall(corrected)) in " ".join(tokens)
    return says_it and stray <= stray_before + sum(edit.text.count("*") for edit in edits)


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]
