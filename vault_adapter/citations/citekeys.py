"""Read Pandoc's citation keys: `[see @reed2019, p. 3; @holt2020]` and `@reed2019 [p. 3]`."""

import re
from collections.abc import Callable, Iterator
from functools import reduce
from typing import NamedTuple

from vault_adapter.citations.locator import NOWHERE, Locator, bare_pages, locator_run, locators_in
from vault_adapter.citations.target import Target
from vault_adapter.citations.target_syntax import Mention
from vault_adapter.patterns import lazy

KEY = r"\w(?:\w|[:.#$%&+?<>~/-](?=\w)|[:/](?=/)){0,200}"
_AT_KEY = lazy(rf"@(?<![A-Za-z0-9_/.@\\]@)(?:\{{([^{{}}\s]{{1,200}})\}}|({KEY}))")
_OPENING = lazy(r"(?:\\?\[|[(（［【])([^\[\]()（）［］【】@]{0,120}?)-?\Z")
_CLOSING = lazy(r"(?:[^\[\]()（）［］【】\n]|\n(?!\s*\n)|\([^()\n]{0,60}\)){0,1000}+([\])）］】])")
_SIGNAL = lazy(r"\W*(?:(?:see|also|cf|e\.g|i\.e|compare|but|vgl|siehe|voir|см)\W*)*", re.I)
_OWN_BRACKET = lazy(r"\s?\\?\[(?!\^)([^\[\]@\n]{1,100})\](?![(\[])")
_CROSS_REFERENCE = lazy(
    r"(?:fig|tbl|eqn?|sec|lst|thm|lem|cor|prp|cnj|def|exm|exr|sol|rem|alg|tip|nte|wrn|imp|cau)[:-]", re.I
)
"""The labels of Quarto and pandoc-crossref, which are written as keys are."""
_LINKED_KEY = lazy(rf"(?:.*/)?@({KEY}?)(?:\.md)?")

HasKey = Callable[[str], bool | None]
"""Tells whether the page's bibliography has a key. It gives None if the page has no bibliography."""


class KeyGroup(NamedTuple):
    """One pair of brackets with its keys, or one key that stands in the sentence."""

    start: int
    end: int
    keys: tuple[Mention, ...]
    enclosed: bool


def key_groups(text: str, has_key: HasKey) -> Iterator[KeyGroup]:
    """Find the keys that cite. An unknown one does so only if it is written as a citation."""
    position = 0
    while match := _AT_KEY.search(text, position):
        known = has_key(match[1] or match[2])
        if known is None:
            return
        group = _enclosed(text, match, position, known) or _in_sentence(text, match, known)
        position = group.end if group else match.end()
        if group:
            keys = tuple(key for key in group.keys if not _is_label(text, key.target.value, has_key))
            if keys:
                yield group._replace(keys=keys)


def _is_label(text: str, key: str, has_key: HasKey) -> bool:
    """Tell whether a key names a part of the document itself, such as a figure or a theorem."""
    if has_key(key):
        return False
    is_defined = any(f"{{#{key[0].lower()}{key[1:]}{end}" in text for end in " }")
    return is_defined or bool(_CROSS_REFERENCE.match(key))


def linked_key(target: str) -> str:
    """Return the key in the target of a link such as `[[@reed2019]]`, or an empty string."""
    match = _LINKED_KEY.fullmatch(target) if "@" in target else None
    return match[1] if match else ""


def _enclosed(text: str, first: re.Match[str], position: int, known: bool) -> KeyGroup | None:
    opening = _OPENING.search(text, max(position, first.start() - 125), first.start())
    closing = _CLOSING.match(text, first.end()) if opening else None
    if not opening or not closing:
        return None
    is_signalled = _SIGNAL.fullmatch(opening[1])
    if closing[1] in ")）":
        # Parentheses are ordinary prose unless they hold little more than the key.
        if not (known and is_signalled) or re.match(r"\s+[a-z]{3}", text[first.end() : first.end() + 9]):
            return None
    elif not (known or is_signalled or re.search(r"\d{4}", first[0])):
        return None
    matches = list(_AT_KEY.finditer(text, first.start(), closing.start(1)))
    ends = [*(match.start() for match in matches[1:]), closing.start(1)]
    keys = tuple(_with_place(text, match, match.end(), end) for match, end in zip(matches, ends, strict=True))
    return KeyGroup(opening.start(), closing.end(), keys, enclosed=True)


def _in_sentence(text: str, match: re.Match[str], known: bool) -> KeyGroup | None:
    if bracket := _OWN_BRACKET.match(text, match.end()):
        key = _with_place(text, match, *bracket.span(1))
        if key.locator.names_a_place:
            return KeyGroup(match.start(), bracket.end(), (key,), enclosed=False)
    key = _with_place(text, match, match.end(), locator_run(text, match.end()))
    return KeyGroup(match.start(), key.end, (key,), enclosed=False) if known else None


def _with_place(text: str, key: re.Match[str], start: int, end: int) -> Mention:
    """Read the locator in `text[start:end]`. Pandoc takes a number with no word before it for a page."""
    places = list(bare_pages(text, start, end) or locators_in(text, start, end))
    locator = reduce(Locator.joined, (place.locator for place in places), NOWHERE)
    until = places[-1].end if places else key.end()
    return Mention(key.start(), until, Target("citekey", key[1] or key[2]), locator, key.end())
