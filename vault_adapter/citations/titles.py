"""Recognise a bibliographic reference, and the title that it puts in quotation marks."""

import re

from vault_adapter.citations.quote_marks import Marked
from vault_adapter.citations.target_syntax import Mention
from vault_adapter.patterns import lazy

_YEAR = r"(?:1[5-9]|20)\d\d[a-z]?"
_NAME = r"[^\W\da-zа-яё_][\w'’-]*"
_AUTHORS = lazy(
    rf"[\s*_]*(?:(?i:see|cf\.?|also)\s+)*"
    rf"(?:(?:{_NAME}|et al|and|&|eds?|van|von|de[nr]?|\(?{_YEAR}\)?|\(n\.d\.\))[.,，。]*\s*){{1,40}}+"
)
_ACCESSED = lazy(r"\b(?:accessed|retrieved|available (?:at|from|online)|last visited)\b", re.I)
_NAME_AND_YEAR = lazy(rf"[\s*_]*(?:See |Cf\. )?{_NAME}(?:,| {_NAME}[,.]|\. {_NAME}| et al| & | \(?{_YEAR})")
_DATED = lazy(rf"[(,.] ?{_YEAR}[).,:;]|[ ,]{_YEAR}(?:\.?\s*$|, pp?\.)")
_A_WORK = lazy(
    rf"(?<![\w.])@\{{?\w|(?<![\w*])(\*|_){_NAME}[^*_\0\n]*\1(?![\w*])|{_NAME}(?: et al\.?)?,? \(?{_YEAR}\b"
)
_LONGEST_TITLE = 30


def is_reference(text: str) -> bool:
    """Tell whether a note reads like a bibliography's entry: it has an author and year, or an access date."""
    return bool(_ACCESSED.search(text) or (_NAME_AND_YEAR.match(text) and _DATED.search(text)))


def names_a_work(text: str) -> bool:
    """Tell whether a note's own words hold a key, a title in italics or a work's year."""
    return bool(_A_WORK.search(text))


def is_title(text: str, mark: Marked, mentions: list[Mention]) -> bool:
    """Tell whether the words in marks are the title of the work, as in `A. Reed, "Fens," News, 2019, URL`."""
    inner = text[mark.inner_start : mark.inner_end]
    words = inner.split()
    if not mentions or not 0 < len(words) <= _LONGEST_TITLE or mark.mark[0] == "`":
        return False
    if any(mention.locator.lines for mention in mentions) or re.search(r"\bL\d", text):
        return False
    capitals = [word[0].isupper() for word in words if len(word) > 3 and word[0].isalpha()]
    in_title_case = len(capitals) > 1 and all(capitals) and not inner.isupper()
    first = mentions[0]
    if first.start < mark.start:
        between = text[first.end : mark.start]
        return in_title_case and (first.target.kind == "url" or not re.search(r"[-–—:\d]", between))
    before, between = text[: mark.start], text[mark.end : first.start]
    # A quote runs straight into its source. A title is followed by where and when the work appeared.
    has_imprint = bool(re.search(r"[^\W\d]{2}|\d{4}", between)) and not re.match(r"\s*[-–—(]", between)
    if not before.strip(" *_"):
        return (in_title_case and first.target.kind == "url") or (
            has_imprint and _ends_a_field(inner, between)
        )
    by_author = _AUTHORS.fullmatch(before) and before.rstrip()[-1] in ".,，。)"
    return bool(by_author) and (has_imprint or in_title_case or first.target.kind == "url")


def _ends_a_field(inner: str, after: str) -> bool:
    return (inner[-1] in ",.，。?" or after[0] in ",.，。") and not re.match(r"\W*(?:[a-z]|pp?\.)", after)
