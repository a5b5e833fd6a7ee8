"""Find the names in a sentence: proper nouns, acronyms, identifiers and versions."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from vault_adapter.patterns import lazy
from vault_audit.core.text.figures import Figure
from vault_audit.core.text.terms import COMMON, MONTHS
from vault_audit.core.text.words import any_of, entries, finder, word_set

NameKind = Literal["proper", "acronym", "identifier", "version"]

_CANDIDATE = lazy(
    r"`(?P<code>[^`]{1,200})`|(?<![\w.-])(?![a-z]++(?![\w.]))[^\W\d_]\w*(?:\.[A-Za-z]\w+)*(?:\+\+|#)?"
)
_IN_CODE = lazy(r"(?<![\w<{$])[A-Za-z_]\w{2,}")
_SHAPED = lazy(r"[a-z][A-Z]|[^\W_]_[^\W_]|[A-Za-z]\d|\w\w\.\w\w|[A-Z]{2}[a-z]{2}")
"""What no ordinary word has: an inner capital, an underscore, a digit or a dot."""
_SYMBOL = lazy(r"[^\W\d_](?:_[^\W_]{1,5}|[ᴬ-ᵪ⁰-ₜ²³¹]+\w{0,5})\Z")
"""One letter with an index, as in `d_k` or `Kᵀ`. Maths is typeset in too many ways to be looked up."""
_OPENS = lazy(r"(?:\A|[.:!?|;—–→>/\"“‘'«(\[]|\s-|\d\))[\W\0_]*\Z")
_LABEL = lazy(r"[\W\0]*?(?:\*\*[^*]{1,80}\*\*|[^:—–|,.]{1,50}(?=:|\s[—–-]\s))")
_EMPHASISED = lazy(r"\*{1,2}[^*]{1,80}\*{1,2}|[\"“][^\"”]{1,200}[\"”]")
_ORDINARY_ENDING = lazy(f"(?:{'|'.join(entries('ordinary_endings'))})s?\\Z")
_VERSION = lazy(r"\d+(?:\.\d+)+")
_LABELS = finder("labels")
_BEFORE_A_PLACE = lazy(rf"(?:[§#]|(?i:{any_of('labels')}))\W*\Z")
_EVERYDAY = word_set("everyday_names")


class Name(NamedTuple):
    written: str
    start: int
    kind: NameKind

    @property
    def end(self) -> int:
        return self.start + len(self.written)

    @property
    def may_be_shorthand(self) -> bool:
        """Whether it may only be a writer's usual way of putting something, as ETL or `str` is."""
        if self.kind == "acronym":
            return len(self.written.removesuffix("s")) <= (2 if self.written[-1].isdigit() else 4)
        return self.written.isalpha() and self.written.islower()


def names_in(text: str, figures: Sequence[Figure] = ()) -> list[Name]:
    """`text` may have its markup, or NULs for it. With its `figures`, versions are found too."""
    names: list[Name] = []
    for found in _CANDIDATE.finditer(text):
        word = found[0]
        if found["code"]:
            names += _in_code(found["code"], found.start("code"))
        elif not (word.islower() and word.isalpha()) and (kind := _kind(text, word, found.start())):
            names.append(Name(word, found.start(), kind))
    for figure in figures:
        is_a_place = _BEFORE_A_PLACE.search(text, max(figure.start - 20, 0), figure.start)
        if figure.is_label and _VERSION.fullmatch(figure.written) and not is_a_place:
            names.append(Name(figure.written, figure.start, "version"))
    return names


def _in_code(code: str, offset: int) -> Iterator[Name]:
    """A lone word of code names something. In a longer piece, a plain word is as likely a made-up value."""
    is_one_name = " " not in code.strip()
    for found in _IN_CODE.finditer(code):
        is_alone = is_one_name and len(found[0]) >= len(code.strip("-.()@/ "))
        if found[0].lower() in _EVERYDAY or _SYMBOL.match(found[0]):
            continue
        if is_alone or _SHAPED.search(found[0]):
            yield Name(found[0], offset + found.start(), "identifier")


def _kind(text: str, word: str, start: int) -> NameKind | None:
    kind = _kind_by_shape(word)
    if kind != "proper":
        return kind
    # Any word has a capital where it opens a sentence or a cell, or stands in a label, a term or a title.
    if not start:
        return None
    label = _LABEL.match(text)
    if label and start < label.end():
        return None
    follows_a_word = text[start - 1] == " " and text[start - 2].isalpha()
    if not follows_a_word and _OPENS.search(text, 0, start):
        return None
    if any(found.start() < start < found.end() for found in _EMPHASISED.finditer(text)):
        return None
    return "proper"


@lru_cache(maxsize=4096)
def _kind_by_shape(word: str) -> NameKind | None:
    lower = word.lower()
    if len(word) < 2 or lower in COMMON or lower in _EVERYDAY or lower.removesuffix("s") in _EVERYDAY:
        return None
    if _SYMBOL.match(word):
        return None
    capitals = sum(map(str.isupper, word))
    if "_" not in word and (
        word.isupper() or (capitals > 1 and len(word) - capitals <= 2 and len(word) <= 5)
    ):
        return "acronym"
    if _SHAPED.search(word):
        return "identifier"
    if not word[0].isupper() or lower in MONTHS or _LABELS.fullmatch(word) or _ORDINARY_ENDING.search(word):
        return None
    return "proper"
