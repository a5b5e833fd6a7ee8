"""Decide whether words in [brackets] keep the sense of the source's words that they stand for.

An editor may add a gloss, name what a pronoun means, and change an ending or a tense. Anything else that
takes the place of the source's words is reported.
"""

import re
from typing import Literal, NamedTuple

from vault_adapter.patterns import lazy
from vault_audit.core.quotes.spelling import UNITS
from vault_audit.core.text.languages import Vocabulary, clauses, count_words
from vault_audit.core.text.polarity import NEGATING_PREFIXES, are_opposed
from vault_audit.core.text.tokens import tokens_of
from vault_audit.core.text.words import any_of

Position = Literal["opening", "inside", "elided", "closing"]
"""Where an insertion stands. `elided` is inside, beside an ellipsis."""

_LONGEST_REPLACED = 12
"""Words that an insertion with no ellipsis may stand for."""
_TENSES = (
    "am is are was were be been being",
    "has have had having",
    "do does did",
    "will would",
    "can could",
)
_SAME_VERB = {word: forms for forms in _TENSES for word in forms.split()}
_REMARK = lazy(rf"\[\s*{any_of('editors_remarks')}[^\]]*\]", re.I)
_BREAK = lazy(r"[.!?,;:()—。！？，；：、](?!\d)|\n\s*(?:\n|(?=[A-Z]))")
_ENGLISH_ENDING = lazy(r"e?s|[ey]|ies|.?(?:ed|ing)|")
_DENYING_AFFIX = lazy(r"\b(?:non|un|anti)(?:-|$)|-(?:free|less)\b", re.I)
_DENYING_ENDING = lazy(r"less|free|los|m[aeıiuü]")


class BadInsertion(NamedTuple):
    message: str
    reverses: bool = False
    """It brings in a negation, an opposite, or another figure or unit."""


def insertion_fault(
    inserted: str, before: str, gap: str, after: str, position: Position, vocabulary: Vocabulary
) -> BadInsertion | None:
    """Say how an insertion misleads. It stands for the source's `gap`, between `before` and `after`."""
    written = re.sub(r"[\[\]]", "", _REMARK.sub("", inserted)).strip()
    words = clauses(written)
    if position in ("opening", "closing"):
        gap = _BREAK.split(before)[-1] if position == "opening" else _BREAK.split(after)[0]
    replaced = clauses(gap).strip(" ,.")
    if position == "inside" and count_words(replaced) > _LONGEST_REPLACED:
        return BadInsertion(f"the insertion{inserted} hides {count_words(replaced)} words, with no ellipsis")
    if not words:
        return None
    if _adds(written, gap, vocabulary) or (
        not replaced and _bends_a_figure(words, before, after, vocabulary)
    ):
        return BadInsertion(f"the insertion{inserted} adds what the source does not say there", True)
    size, theirs = len(words.split()) + 1, gap.split()
    if position in ("opening", "closing"):
        theirs = theirs[-size:] if position == "opening" else theirs[:size]
    # At either end there is no telling how much an insertion stands for, unless little is left of the clause.
    last = clauses(before).rpartition(" ")[2]
    unfinished = position == "closing" and (last in _SAME_VERB or last[-1:].isdigit())
    stands_for = (
        position == "inside" or unfinished or (position != "elided" and count_words(replaced) <= size)
    )
    nearest = " ".join(theirs)
    reverses = _contradicts(written, nearest)
    if reverses or (stands_for and not _is_harmless(written, nearest, position, vocabulary)):
        return BadInsertion(f"the insertion{inserted} stands for “{nearest.strip(' ,.[]')[:80]}”", reverses)
    return None


def _adds(written: str, gap: str, vocabulary: Vocabulary) -> bool:
    """Tell whether it brings in a negation or digits."""
    known = {token.key for raw in (True, False) for token in tokens_of(gap, raw=raw)}
    if any(token.kind == "digits" and token.key not in known for token in tokens_of(written, raw=True)):
        return True
    if _DENYING_AFFIX.search(written) and not _DENYING_AFFIX.search(gap):
        return True
    return bool(vocabulary.negations(clauses(written))) and not vocabulary.negations(clauses(gap))


def _bends_a_figure(words: str, before: str, after: str, vocabulary: Vocabulary) -> bool:
    """Tell whether it gives the figure beside it a bound, a sign or a scale."""
    ends, begins = tokens_of(before)[-1:], tokens_of(after)[:1]
    return bool(
        (ends and ends[0].is_figure and vocabulary.pattern("after").match(words))
        or (begins and begins[0].is_figure and vocabulary.pattern("bounds").search(words))
    )


def _contradicts(written: str, replaced: str) -> bool:
    mine, theirs = tokens_of(written), tokens_of(replaced)
    own, other = ({token.key for token in side} for side in (mine, theirs))
    figures = [{token.key for token in side if token.is_figure} for side in (mine, theirs)]
    units = [set(filter(UNITS.fullmatch, keys - {"s", "m"})) for keys in (own, other)]
    return (
        (all(figures) and not figures[0] <= figures[1])
        or (all(units) and not any(a[0] == b[0] and _is_short_for(a, b) for a in units[0] for b in units[1]))
        or any(are_opposed(one, two) for one in own - other for two in other - own)
    )


def _is_harmless(written: str, replaced: str, position: Position, vocabulary: Vocabulary) -> bool:
    words, theirs = clauses(written), clauses(replaced).strip(" ,.")
    keys = {token.key for token in tokens_of(written)}
    if all(token.key in keys for token in tokens_of(replaced)):
        return True
    pronoun = vocabulary.pattern("pronouns")
    if position == "opening" and pronoun.fullmatch(theirs.rpartition(" ")[2]):
        return True
    # Brackets that are the source's own, and words in capitals, hold no pronoun.
    if replaced.lstrip().startswith("[") or (replaced.isupper() and len(theirs) > 1 and written.isupper()):
        return False
    small = ("pronouns", "articles", "joiners") if position == "opening" else ("pronouns", "articles")
    rest = vocabulary.pattern(*small).sub(" ", theirs).replace(",", " ").split()
    lost = [word for word in rest if not any(_is_form_of(word, own) for own in words.split())]
    if not lost or "".join(lost) == "".join(word[0] for word in written.split() if word[0].isupper()).lower():
        return True
    article = vocabulary.pattern("articles")
    if pronoun.match(theirs) and len(lost) == 1 and position != "closing":
        return bool(article.match(words)) or written[0].isupper()
    # A name may take the place of a description, and a description that of a name.
    names = [
        any(word[0].isupper() for word in side.split()[position == "opening" :])
        for side in (written, replaced)
    ]
    if position == "opening":
        return bool(article.match(words) or article.match(theirs))
    return names[0] != names[1] and bool(article.match(theirs if names[0] else words))


def _is_form_of(one: str, other: str) -> bool:
    """Tell whether two words differ only as tenses, endings and abbreviations do."""
    if other in _SAME_VERB.get(one, one).split() or (one > "\u3000" and one in other):
        return True
    if UNITS.fullmatch(one) and UNITS.fullmatch(other):
        return _is_short_for(one, other)
    if any(one == prefix + other or other == prefix + one for prefix in (*NEGATING_PREFIXES, "a")):
        return False
    stem = sum(one[: at + 1] == other[: at + 1] for at in range(min(len(one), len(other))))
    endings = one[stem:], other[stem:]
    if stem >= 3 and all(map(_ENGLISH_ENDING.fullmatch, endings)):
        return True
    if stem >= 3 and max(map(len, endings)) <= (3 if all(endings) else 4):
        one_letter = (
            one.isascii()
            and {len(ending) for ending in endings} == {1}
            and not set(endings) <= set("sdtenao")
        )
        return not one_letter and not any(map(_DENYING_ENDING.match, endings))
    return (
        one[0] == other[0]
        and len(one) > 2
        and re.sub("[aeiou]|s$", "", one) == re.sub("[aeiou]|s$", "", other)
    )


def _is_short_for(one: str, other: str) -> bool:
    short, long = sorted((one.rstrip("s") or one, other.rstrip("s") or other), key=len)
    return (
        short == long
        or (len(long) > 3 and bool(re.match(".*".join(short), long)))
        or sorted(short) == sorted(long)
    )
