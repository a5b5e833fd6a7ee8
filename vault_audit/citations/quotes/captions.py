"""Allow for speech: a quote may tidy it, or repair what was misheard, without being accused."""

import re

from vault_adapter.citations.model import Citation
from vault_adapter.formats.source import Source
from vault_adapter.patterns import lazy
from vault_audit.citations.quotes.search import QuoteMatch
from vault_audit.core.quotes.diff import Change
from vault_audit.core.text.languages import LANGUAGES, clauses, vocabulary_of
from vault_audit.core.text.numbers import readings
from vault_audit.core.text.polarity import are_opposed, negations_in
from vault_audit.core.text.tokens import CURRENCIES, Token, tokens_of
from vault_audit.core.text.words import finder

_NEARBY = 600
"""Characters on each side of a quote, which is about a minute of speech."""
_SMALL = 12
"""Figures up to this are said so often that one nearby shows nothing by itself."""
_SOUNDS_ALIKE = 55
_HEDGE, _BOUND = finder("hedges"), finder("over", "under", "about")
_SMALL_WORDS = frozenset(
    word
    for language in LANGUAGES
    for kind in ("joiners", "pronouns", "articles")
    for word in language.get(kind, "").split()
)
_TIME = lazy(r"\d{1,3}(?::\d\d){1,2}(?:\.\d+)?")
_WORD, _LATIN_WORD = lazy(r"[^\W\d_]{2,}"), lazy(r"[a-z]{4}")
_STOP = lazy(r"[.!?。！？](?!\d)")


def is_automatic(source: Source) -> bool:
    """Tell whether a machine wrote it down: its format says so, or it is speech without punctuation."""
    if source.automatic or not source.is_transcript:
        return source.automatic
    sample = source.text[:20_000]
    return len(_STOP.findall(sample)) * 100 < len(sample.split()) - 30


def restores_a_figure(match: QuoteMatch, change: Change) -> bool:
    """Tell whether a changed figure has a lost sign or scale put back, or is one that is said nearby."""
    source = match.source
    if source.is_transcript and change.quoted.rstrip("% ") == change.original:
        return True
    figures = [token for token in tokens_of(change.quoted) if token.is_figure]
    if not figures or not is_automatic(source):
        return False
    # Speech recognition drops the zeros and the scale of a large figure, and cuts it at its spaces.
    heard, quoted = _digits(change.original), _digits(change.quoted)
    if heard and quoted.startswith(heard) and not quoted[len(heard) :].strip("0"):
        return not negations_in(change.quoted) and not negations_in(change.original)
    start, end = min(match.spans)[0], max(match.spans)[1]
    beside = {token.key for token in tokens_of(match.quote.text[change.at[1] :])[:1]}
    said: set[str] = set()
    for text in (source.text[max(start - _NEARBY, 0) : start], source.text[end : end + _NEARBY]):
        tokens = tokens_of(text)
        for at, token in enumerate(tokens):
            same_noun = not beside.isdisjoint(after.key for after in tokens[at + 1 : at + 2])
            said |= _values(token) if token.is_figure and (same_noun or not _is_small(token)) else set()
    return all(said & _values(figure) for figure in figures)


def is_speech(source: Source, citation: Citation) -> bool:
    """A text that is cited by time is a transcript, whatever its format."""
    reading = citation.reading
    references = [*reading.references, *(one for quote in reading.quotes for one in quote.references)]
    return source.is_transcript or source.automatic or any(one.locator.times for one in references)


def drops_a_time(change: Change) -> bool:
    """Tell whether all that a change alters is a time stamp, which is no part of what was said."""
    original = _TIME.sub("", change.original)
    return original != change.original and _substance(original) == _substance(change.quoted)


def is_tidied(match: QuoteMatch) -> bool:
    """Tell whether a quote of speech differs in nothing but words that carry little."""
    if match.fault:
        # Automatic captions seldom mark where a sentence ends, and a pronoun most often opens the next.
        words = clauses(match.quote.text)
        opens_sentence = match.fault.side < 0 and vocabulary_of(words).pattern("pronouns").match(words)
        return is_automatic(match.source) and (match.fault.rewords or bool(opens_sentence))
    changes = match.near.changes if match.near else ()
    return bool(changes) and not any(_is_weighty(change, match) for change in changes)


def _is_weighty(change: Change, match: QuoteMatch) -> bool:
    """Tell whether a change touches a figure, a negation, a hedge or a name, or turns the sense round."""
    quoted, original = change.quoted, _TIME.sub("", change.original)
    if change.alters and quoted.rstrip("% ") != original and not drops_a_time(change):
        return True
    if _substance(quoted) != _substance(original):
        return True
    if any(are_opposed(mine.key, theirs.key) for mine in tokens_of(quoted) for theirs in tokens_of(original)):
        return True
    beside_a_figure = any(token.is_figure for token in tokens_of(match.quote.text[change.at[0] :])[:3])
    if beside_a_figure and _found(_BOUND, quoted) != _found(_BOUND, original):
        return True
    return _found(_HEDGE, quoted) != _found(_HEDGE, original) or _changes_a_name(change, match)


def _substance(words: str) -> tuple[set[str], bool]:
    """Return the figures, and whether anything is denied. A speaker may say a figure twice."""
    return {value for token in tokens_of(words) for value in _values(token)}, bool(negations_in(words))


def _found(pattern: re.Pattern[str], words: str) -> set[str]:
    return {word.casefold() for word in pattern.findall(words)}


def _changes_a_name(change: Change, match: QuoteMatch) -> bool:
    """Tell whether the quote has a name that is not like what was heard."""
    from rapidfuzz.fuzz import partial_ratio

    before = match.quote.text[: change.at[0]].rstrip()
    opens_sentence = not before.strip(" .…") or _STOP.search(before[-1:])
    names = {word.casefold() for word in _WORD.findall(change.quoted) if word[0].isupper()}
    written = {word.casefold() for word in _WORD.findall(change.original) if word[0].isupper()}
    if opens_sentence and not (names and written):
        names -= {word.casefold() for word in _WORD.findall(change.quoted)[:1]}
    names -= _SMALL_WORDS
    heard = change.original.casefold()
    if not is_automatic(match.source) and names and written - names - _SMALL_WORDS:
        return True  # Whoever wrote it down knew it for a name, and gave another.
    # Speech recognition spells a foreign name in its own script, where no likeness can be measured.
    if heard and not _LATIN_WORD.search(heard) and not match.quote.text.isascii():
        names = {name for name in names if not name.isascii()}
    return any(partial_ratio(name, heard) < _SOUNDS_ALIKE for name in names)


def _digits(words: str) -> str:
    return re.sub(r"\D", "", words)


def _values(token: Token) -> set[str]:
    return readings(token.key.rstrip(f"%th{CURRENCIES}")) if token.is_figure else set()


def _is_small(token: Token) -> bool:
    return any(value.isdecimal() and int(value) <= _SMALL for value in _values(token))
