"""Tell a copy of a web page, or a reader's highlights of one, from a note that the owner wrote."""

import re
from functools import lru_cache
from typing import Literal

from vault_adapter.patterns import lazy

HEAD = 8192
"""How much of a file's start is looked at."""

Copy = Literal["", "whole", "highlights"]

_FOLDER = lazy(r"(?:^|/)_?(?:(?:web[ _-]?)?clip(?:ping)?s|readitlater(?: inbox)?|omnivore)/", re.I)
_HIGHLIGHTS_FOLDER = lazy(r"(?:^|/)(?:readwise|hypothesis)/", re.I)
_FRONTMATTER = lazy(r"\ufeff?---[ \t\r]*\n(.*?)\n---", re.S)
_LABELS = lazy(r"^(?:tags?|categor(?:y|ies)|type):(.*(?:\n[ \t]*- .*)*)", re.I | re.M)
_CLIPPED = lazy(r"(?<![\w-])(?:(?:web[ _-]?)?clip(?:ping)?s?|clipped|readitlater)(?![\w-])", re.I)
_HIGHLIGHTED = lazy(r"\b(?:highlights|readwise|hypothes\.?is)\b", re.I)
_ORIGIN = lazy(r"^(?:source|url|source_url|original_url|link): *[\"']?<?https?://", re.I | re.M)
_CLIPPER_KEYS = lazy(r"^(?:clipped(?:[_ -]?(?:at|on|date))?|date_saved|ingested_?at):", re.I | re.M)
_TEMPLATE_KEYS = ("title", "source", "author", "published", "created", "description")
_HIGHLIGHTS_HEADING = lazy(r"\n#{1,3} (?i:highlights|annotations)\b")
_HIGHLIGHTS_TOOL = lazy(
    r"^#{1,3} metadata\b|readwise\.io|hyp\.is/|omnivore\.app|raindrop|kindle://|glasp\.co|instapaper",
    re.I | re.M,
)
_KINDLE_ENTRY = lazy(r"\A[^\n]+\n- [^\n]*\|[^\n]*\n\n[^\n]*\n={10}$", re.M)
_NOT_THE_AUTHORS = lazy(
    r"""(?mx)
      ^[ \t>*+-]*+(?:\[!note\][^\n]*+(?:\n[ \t]*>[^\n]*+)*+
        | [*_]*+(?i:(?:my\ |document\ )?(?:notes?|annotations?|comments?))[*_]*+:[^\n]*+
          (?:\n[ \t]*+[^\s>*+\#-][^\n]*+)*+)
    | ^-\ (?i:your\ note|ihre\ notiz|votre\ note|tu\ nota|la\ tua\ nota)\b[^\n]*+\n(?:\n(?!={10}$)[^\n]*+)*+
    | ^={10}$
    """
)
"""A reader's own note, as Readwise, Hypothesis or a Kindle labels it, and the rule after a Kindle's entry."""


def in_clippings_folder(path: str) -> bool:
    """Say whether a file lies where a clipper or a highlighting service puts its notes."""
    return _is_clippings_folder(path[: path.rfind("/") + 1])


@lru_cache(maxsize=1024)
def _is_clippings_folder(folder: str) -> bool:
    return bool(_FOLDER.search(folder) or _HIGHLIGHTS_FOLDER.search(folder))


def copy_kind(path: str, head: str) -> Copy:
    """Say what a Markdown file is a copy of, from its folder and its first `HEAD` characters."""
    frontmatter = found[1] if (found := _FRONTMATTER.match(head)) else ""
    labels = " ".join(_LABELS.findall(frontmatter))
    from_the_web = _ORIGIN.search(frontmatter)
    if (_HIGHLIGHTS_FOLDER.search(path) and "/full document contents/" not in path.lower()) or (
        _HIGHLIGHTS_HEADING.search(f"\n{head}") and _HIGHLIGHTS_TOOL.search(head) and "zotero://" not in head
    ):
        return "highlights"
    if from_the_web and _HIGHLIGHTED.search(labels):
        return "highlights"
    if in_clippings_folder(path) or ("\nURL Source: http" in head and "\nMarkdown Content:" in head):
        return "whole"
    # The Web Clipper's own template is known by its keys, also when its tag has been changed.
    templated = from_the_web and all(f"\n{key}:" in f"\n{frontmatter}" for key in _TEMPLATE_KEYS)
    marked = from_the_web and (_CLIPPED.search(labels) or _CLIPPER_KEYS.search(frontmatter))
    return "whole" if templated or marked else ""


def is_kindle_clippings(head: str) -> bool:
    return bool(_KINDLE_ENTRY.match(head))


def without_readers_notes(highlights: str) -> tuple[str, str]:
    """Return the author's words, on their own lines, and apart from them what the reader added."""
    notes = "\n\n".join(_NOT_THE_AUTHORS.findall(highlights))
    return _NOT_THE_AUTHORS.sub(lambda note: " " + "\n" * note[0].count("\n"), highlights), notes
