"""Where sentences begin and end, in markdown or plain text of any script."""

import re
from collections.abc import Iterator

from vault_adapter.patterns import lazy
from vault_audit.core.text.words import any_of

NOTE = "\ue000"
"""A caller that has found the citation markers may fill them with this, whatever their syntax."""

_CLOSERS = "\"'”’»)\\]*_」』）"
_NOTES = r"(?:[ \t]?(?:\[\^[^\]\s]{1,100}\]|\^\[[^\]\n]{1,500}\]|[,;]?\ue000++))*"
_BLOCK_START = r"[ \t>]*(?:(?:[-*+•]|\d{1,3}[.)]|\#{1,6})[ \t]|\||\[\^[^\]\s]{1,100}\]:)"
# Every alternative starts with one of a few characters, which lets the search skip the rest quickly.
_END = lazy(
    rf"""[.!?…。！？．｡।؟۔።\n](?:
        (?<=[.!?…।؟۔።])(?P<stop>[{_CLOSERS}]{{0,4}}{_NOTES})\s+(?=\S)
      | (?<=[。！？．｡])(?!(?<=\d．)\d)
        (?P<wide>[。！？{_CLOSERS}]{{0,4}}+{_NOTES})(?!(?<=[」』）])[とっのをがはに、，])\s*
      | (?<=\n)(?:[ \t\r>]*\n\s*|(?={_BLOCK_START}))
    )""",
    re.VERBOSE,
)
_HEADING_OR_ROW = lazy(r"(?:#{1,6}[ \t]|\|)[^\n]*")
_NEW_BLOCK = lazy(rf"\n(?:[ \t\r>]*\n|{_BLOCK_START})")
_SHORT_FORM = lazy(rf"(?<![\w'’°/-])(?:[A-ZА-ЯЁ]|(?:[^\W\d]\.)+[^\W\d]|{any_of('short_forms')})\Z")
_BEFORE_NUMBER = lazy(rf"{any_of('short_before_numbers')}\Z", re.I)
_OPENER = lazy(f"{any_of('sentence_openers')},? ")
_GERMAN_ORDINAL = lazy(r"\b(?:[aAiI]m|vom|zum|de[mnrs]|d[ia][es]) \d\d?\Z")
_LIST_NUMBER = lazy(r"[ \t>]*\d{1,3}")
_VISIBLE = lazy(r"\S")
LONGEST = 420
"""Characters in a passage. Longer sentences, and captions with no full stops, are cut."""
_WRAPPED = range(45, 131)
"""The lengths of a line that was broken only to fit a width."""
_LINE_END = lazy(r"\n\s*")
_PAUSES = ("\n", "; ", "；", ", ", "，", " ")


def sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the space around it.

    A footnote after the full stop belongs to the sentence. A heading, a list item and a table row each
    end one; a wrapped line does not.
    """
    spans = []
    position = 0
    while first := _VISIBLE.search(text, position):
        start = first.start()
        line = _HEADING_OR_ROW.match(text, start)
        position = line.end() if line else _end_of_sentence(text, start)
        spans.append((start, start + len(text[start:position].rstrip())))
    return spans


def _end_of_sentence(text: str, start: int) -> int:
    for end in _END.finditer(text, start):
        if end["wide"] is not None:
            return end.end("wide")
        if end["stop"] is None:
            return end.start()
        if "^" in end["stop"] or NOTE in end["stop"] or _ends_here(text, start, end):
            return end.end("stop")
    return len(text)


def _ends_here(text: str, start: int, end: re.Match[str]) -> bool:
    stop, following = end.start(), text[end.end()]
    if "\n" in end[0] and _NEW_BLOCK.search(text, stop, end.end() + 110):
        return True
    if following.islower() or following in ",;:":
        return False
    if text[stop] != "." or end["stop"]:
        return True
    near = max(start, stop - 8)
    if _SHORT_FORM.search(text, near, stop):
        return bool(_OPENER.match(text, end.end()))
    if (following.isdigit() or following == "(") and _BEFORE_NUMBER.search(text, near, stop):
        return False
    return not text[stop - 1].isdigit() or not (
        _LIST_NUMBER.fullmatch(text, start, stop) or _GERMAN_ORDINAL.search(text, near, stop)
    )


def pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut a sentence at line ends that are not mere wrapping, as in menus and captions, and to length."""
    line_start = start
    for gap in _LINE_END.finditer(text, start, end):
        if gap.start() - line_start not in _WRAPPED and not text[gap.end()].islower():
            yield from _bounded(text, start, gap.start())
            start = gap.end()
        line_start = gap.end()
    yield from _bounded(text, start, end)


def _bounded(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        cut = end
        if end - start > LONGEST:
            pauses = (text.rfind(pause, start + LONGEST // 3, start + LONGEST - 1) for pause in _PAUSES)
            cut = next((at + 1 for at in pauses if at >= 0), start + LONGEST)
        piece = text[start:cut]
        if words := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(words)
        start = cut
