"""Find the heading or chapter of a source that a locator such as `§3.2` or `ch. 4` names."""

import re

from vault_adapter.formats.source import Section, Source
from vault_adapter.markdown.plain_text import plain_text
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.text.words import word_values

_SPELLED = word_values("numbers")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_NUMBERED = lazy(
    r"(?:chapter|chap\.?|ch\.?|kapitel|chapitre|capítulo|глава) ?"
    rf"(?P<chapter>\d+|[ivxl]+|{'|'.join(_SPELLED)})(?![\w-]|\.\d)\W*"
    r"|第(?P<cjk>\d+)章\s*|(?P<roman>[ivxl]+)(?:[.:]\s*|$)|(?P<plain>\d+(?:\.\d+)*)[.:]?(?:\s+|$)"
)
_LONGEST_LABEL = 20


def section_span(source: Source, name: str) -> Span | None:
    """Return the extent of the one heading with this name or number, with its subsections."""
    sections = source.sections
    number, words = _split(name)
    titles = [_split(section.title) for section in sections]
    named = [at for at, title in enumerate(titles) if (title[0] == number if number else title[1] == words)]
    # A book's table of contents and its text may each give a chapter's title.
    if not named or not all(_is_title_of(source, sections[named[0]], sections[at]) for at in named[1:]):
        return None
    first = sections[named[0]]
    later = (one for one in sections[named[0] + 1 :] if not _is_title_of(source, first, one))
    return first.start, next((one.start for one in later if one.level <= first.level), len(source.text))


def beyond_the_last_chapter(source: Source, name: str) -> str:
    """Say what is wrong, if a book's chapters are numbered and stop before the one that is cited."""
    number = _split(name)[0].partition(".")[0]
    if not number or not name.startswith("chapter") or not source.outline or source.format.name == "html":
        return ""
    numbers = {int(own.partition(".")[0]) for one in source.sections if (own := _split(one.title)[0])}
    # An excerpt, or a book that spells its later numbers in words, has chapters that are not seen here.
    if len(numbers) < 2 or numbers != set(range(1, len(numbers) + 1)) or len(numbers) == len(_SPELLED):
        return ""
    beyond = int(number) > len(numbers)
    return f"Chapter {number} is outside {source.path}, which has {len(numbers)} chapters." if beyond else ""


def _is_title_of(source: Source, label: Section, heading: Section) -> bool:
    """Say whether `heading` goes with `label`, as a chapter's name does with "Chapter 3" just above it."""
    if source.has_lines or heading.start - label.start > len(label.title) + _LONGEST_LABEL:
        return False
    between = source.text[label.start : heading.start].strip()
    return not between or (between == label.title and not _split(heading.title)[0])


def _split(title: str) -> tuple[str, list[str]]:
    """Return a heading's number in digits, and its other words."""
    title = (plain_text(title) if re.search(r"[*_`\[<&\\]", title) else title).casefold().strip()
    match = _NUMBERED.match(title)
    if match is None:
        return "", re.findall(r"\w+", title)
    number = match[match.lastgroup or 0]
    if number[0] in _ROMAN:
        values = [_ROMAN[letter] for letter in number]
        pairs = zip(values, [*values[1:], 0], strict=True)
        number = str(sum(-value if value < after else value for value, after in pairs))
    return _SPELLED.get(number, number[:20]), re.findall(r"\w+", title[match.end() :])
