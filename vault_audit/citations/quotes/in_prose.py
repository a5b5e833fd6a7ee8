"""Find the quotations in a page's prose, and tell them from terms, titles and examples in quote marks."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from vault_adapter.citations.locator import locators_in
from vault_adapter.citations.quote_marks import quotations
from vault_adapter.markdown.page import Block, Page
from vault_adapter.markdown.prose import blank
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.text.languages import ANY_LANGUAGE, clauses, count_words
from vault_audit.core.text.words import finder

Form = Literal["inline", "sentence", "block", "value"]
"""Part of a sentence; a whole one in quote marks; a block quote without them; a table cell or a list item."""

# It begins with one set of characters, which lets the search skip all others quickly.
MAY_OPEN = lazy(r"[\"“„«»「『'‘&<](?:(?<![&<'‘])|(?<=['‘])(?<!\w.)(?=\w)|(?<=&)quot;|(?<=<)q>)")
_FEWEST_WORDS = 3
_A_SENTENCE = 6
"""Words from which quoted words that stand alone are taken for a quotation."""
_LABEL_WORDS = 4
_GOES_ON = lazy(r"[\s*_]*[a-zа-я]")
_SENTENCE_GOES_ON = lazy(r",?[ \t]*(?:\r?\n[ \t>]*)?[a-zа-я]{2,} ")
_LONGEST_BLOCK = 20_000
_IN_HTML = lazy(r"(&quot;|<q>)(.+?)(&quot;|</q>)", re.S)
_QUOTING_CALLOUTS = ("", "quote", "cite")
_LABEL = lazy(
    r"[^\w\s\"“„«「'‘\[(.…*_]|(?:\*\*|__)[^*_\n]{1,60}(?:\*\*|__)(?!\W*\Z)"
    r"|[*_]*[^\W\d][\w ;/]{0,24}[*_]*[:：]"
)
"""What opens a block quote that is the writer's own aside: an emoji, words in bold, or "Note:"."""
_CALLOUT_TITLE = lazy(r"\[![^\]\n]*\][^\n]*")
_ATTRIBUTION = lazy(r"(?:\A|\n)[ \t>]*(?:[—–―~]|--?)[^\n]{0,200}\Z")
_LINE_END = lazy(r"[ \t\r*_.,]*(?:\n|\Z)")
_SIGNATURE = lazy(r"[\s>*_.,]*(?:[(（\[§]|[—–―~]|--?\s)")
"""How a place or a speaker begins after the closing mark."""
_AFTER_THE_LAST_STOP = lazy(
    r"(?<=[.!?。！？])[ *_]*(?:[(（][^()（）\n]{1,80}[)）]\.?|(?:[—–―]|--) ?[^\W\d_a-zа-я][^\n!?]{0,80})\Z"
)
_SIGNED = lazy(
    r"""(?:["”»」』.!?。][*_]*[ \t]*|^[ \t>]*)"""
    r"(?P<signature>(?:[—–―]|--)[^\r\n]+|\([^()\r\n]+\))\.?[ \t\r]*$",
    re.MULTILINE,
)
_DATE = lazy(r"\b(?:\d\d?,? (?:\w+,? )?)?(?:1[5-9]|20)\d\d(?:-\d\d){0,2}\b")
_SIGNATURE_WORDS = 8
_LAST_ASIDE = lazy(r"[(（][^()（）\n]{1,80}[)）]\.?\Z")
_SUPPOSED = finder("supposing")
_AROUND = " \t\r\n\u00a0>*_"


class Quotation(NamedTuple):
    at: Span
    """The words, without the punctuation that ends them."""
    marked_at: Span
    """The same with their quote marks, if they have any."""
    presented: bool
    """The text gives them as a source's own. Otherwise they are reported only if they nearly match."""
    form: Form


def quotations_in(page: Page, block: Block, markers: Sequence[Span], lead_in: str) -> Iterator[Quotation]:
    """Yield the quotations of one block. `markers` are its citation markers, and `lead_in` introduces it."""
    if block.end - block.start > _LONGEST_BLOCK:
        return
    cuts = [(start - block.start, end - block.start) for start, end in markers]
    text, masked = (blank(whole[block.start : block.end], cuts) for whole in (page.text, page.masked))
    masked = _IN_HTML.sub(lambda q: "“".rjust(len(q[1])) + q[2] + "”".ljust(len(q[3])), masked)
    marked = [one for one in quotations(masked) if one.mark[0] != "`" and one.end > one.inner_end]
    spans = [(one.start, one.end) for one in marked]
    may_quote = block.quoted and block.callout in _QUOTING_CALLOUTS and block.kind == "paragraph"
    found = _block_quote(text, spans, block, lead_in) if may_quote else []
    # A quotation's marker ends it, or one of its sentences. Prose that cites as it goes is the writer's own.
    if any(_SENTENCE_GOES_ON.match(text, end) for _, end in cuts):
        found = [one for one in found if one.presented or one.form != "block"]
    done, before, is_mentioned = 0, "", False
    for one in () if found else marked:
        at = _trimmed(text, (one.inner_start, one.inner_end))
        written, after = masked[max(done, one.start - 300) : one.start], masked[one.end : one.end + 80]
        # What is said of the first in a list of them holds for the rest.
        if not done or count_words(ANY_LANGUAGE.pattern("joiners").sub("", clauses(written))):
            before = _last_sentence(written)
            is_mentioned = _is_mentioned(before or _last_sentence(lead_in), after)
        done = one.end
        if is_mentioned or not _is_wordy(masked[slice(*at)]):
            continue
        form: Form = "inline"
        if block.kind != "paragraph" and (count_words(before) <= _LABEL_WORDS or block.kind == "row"):
            form = "value"
        elif (
            not before and not _GOES_ON.match(after) and count_words(clauses(text[slice(*at)])) >= _A_SENTENCE
        ):
            form = "sentence"
        introduced = not before and _introduces(lead_in)
        found.append(Quotation(at, (one.start, one.end), introduced or _is_attributed(before, after), form))
    for quotation in found:
        at, marked_at = ((block.start + start, block.start + end) for start, end in quotation[:2])
        yield quotation._replace(at=at, marked_at=marked_at)


def signatures(page: Page) -> list[Span]:
    """Find the places and speakers that follow block quotes. They name the work, and claim nothing."""
    found = []
    if page.block_quotes:
        for block in page.blocks:
            if block.quoted and block.kind == "paragraph" and block.callout in _QUOTING_CALLOUTS:
                for signed in _SIGNED.finditer(page.text, block.start, block.end):
                    if _only_names_a_work(signed["signature"]):
                        found.append(signed.span("signature"))
    return found


def _only_names_a_work(words: str) -> bool:
    rest = blank(words, [(place.start, place.end) for place in locators_in(words, 0, len(words))])
    opens_in_lower_case = rest.lstrip("—–―-( *_")[:1].islower()
    states_a_figure = re.search(r"\d", _DATE.sub("", rest))
    return not opens_in_lower_case and not states_a_figure and count_words(clauses(rest)) <= _SIGNATURE_WORDS


def only_attributes(rest: str) -> bool:
    """Tell whether the rest of a sentence says no more than who said the quotation, and where."""
    # A section's name runs on, and may have taken in words that say more.
    places = [one for one in locators_in(rest, 0, len(rest)) if " " not in one.locator.section]
    words = clauses(blank(rest, [(place.start, place.end) for place in places]))
    says = ANY_LANGUAGE.pattern("says").search(words)
    return not count_words(words) or bool(
        says and count_words(words) <= 6 and not ANY_LANGUAGE.negations(words)
    )


def _block_quote(text: str, marked: Sequence[Span], block: Block, lead_in: str) -> list[Quotation]:
    if lead_in.endswith((":", "：")) and _is_mentioned(_last_sentence(lead_in), ""):
        return []
    title = _CALLOUT_TITLE.match(text) if block.callout else None
    start, end = _trimmed(text, (title.end() if title else 0, len(text)))
    presented = bool(_introduces(lead_in) or block.callout)
    if marked and marked[0][0] <= start:
        found = []
        for first, last in _whole_quotations(text, marked):
            is_signed = bool(_SIGNATURE.match(text, last))
            at = _trimmed(text, (first + 1, last - 1))
            found.append(Quotation(at, (first, last), presented or is_signed, "sentence"))
        return [one for one in found if _is_wordy(text[slice(*one.at)])]
    if _LABEL.match(text[start:] if title else text.lstrip()):
        return []
    attribution = _ATTRIBUTION.search(text.rstrip())
    end = attribution.start() if attribution else _end_without_its_place(text.rstrip(_AROUND))
    at = _trimmed(text, (start, end))
    if not _is_wordy(text[slice(*at)]):
        return []
    return [Quotation(at, at, presented or bool(attribution), "block")]


def _whole_quotations(text: str, marked: Sequence[Span]) -> Iterator[Span]:
    """Yield the quotations that open a line, and that only a place or a speaker follows on theirs.

    Straight marks do not nest, so one of them may take in several of `marked`.
    """
    opened = None
    for start, end in marked:
        opens_line = not text[text.rfind("\n", 0, start) + 1 : start].strip(_AROUND)
        if opened is None and opens_line:
            opened = start
        if opened is not None and (_LINE_END.match(text, end) or _SIGNATURE.match(text, end)):
            yield opened, end
            opened = None


def _end_without_its_place(text: str) -> int:
    """Return where a block quote with no marks ends, before a place or a speaker on its last line."""
    signature = _AFTER_THE_LAST_STOP.search(text)
    if signature:
        return signature.start()
    aside = _LAST_ASIDE.search(text)
    if aside and next(locators_in(text, aside.start(), aside.end()), None):
        return aside.start()
    return len(text)


def _introduces(lead_in: str) -> bool:
    return lead_in.endswith((":", "：")) and _is_attributed(_last_sentence(lead_in), "")


def _trimmed(text: str, span: Span) -> Span:
    words = text[span[0] : span[1]]
    start = span[1] - len(words.lstrip(_AROUND))
    return start, max(start, span[0] + len(words.rstrip(f"{_AROUND}.,;:。，")))


def _last_sentence(text: str) -> str:
    words = clauses(re.sub(r"\be\. ?g\.", "e g", text))
    return "" if words.endswith(".") else words.rpartition(" . ")[2].strip(" ,")


def _is_wordy(words: str) -> bool:
    """Tell whether they are enough to be a quotation, and are not capitalised as a title is."""
    long = re.findall(r"\b[^\W\d_]{4,}", words)
    is_title = len(long) > 1 and sum(word[0].isupper() for word in long) > 0.75 * len(long)
    return count_words(clauses(words)) >= _FEWEST_WORDS and not is_title


def _is_mentioned(context: str, after: str) -> bool:
    """Tell whether the last cue before the marks names a term or an example, and not a speaker."""
    mentions, says = (list(ANY_LANGUAGE.pattern(cue).finditer(context)) for cue in ("mentions", "says"))
    if mentions and not (says and says[-1].end() >= mentions[-1].end()):
        return True
    follows = ANY_LANGUAGE.pattern("mentions").match(clauses(after))
    return bool(follows and not says)


def _is_attributed(before: str, after: str) -> bool:
    says = ANY_LANGUAGE.pattern("says")
    if cues := list(says.finditer(before)):
        supposed = _SUPPOSED.search(before) or ANY_LANGUAGE.pattern("negations").search(
            before, 0, cues[-1].start()
        )
        return not supposed and count_words(before[cues[-1].end() :]) <= 6
    following = clauses(after).partition(" . ")[0].lstrip(" ,")
    cue = says.search(following)
    if not cue or following.startswith("."):
        return False
    # Japanese and Korean name the speaker first, and put the verb last.
    return count_words(following[: cue.start()]) <= 3 and (not before or not cue[0].isascii())
