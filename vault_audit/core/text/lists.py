"""Find the items of a list within a sentence, as in "oats, rye and barley"."""

from collections.abc import Iterator

from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.text.words import any_of

_JOINER = f"(?i:{any_of('list_joiners')})"
_ITEM = r"[^,.;:()|]{1,45}"
_LIST = lazy(rf"{_ITEM}(?:(?:,{_ITEM}){{2,}}|,{_ITEM}{_JOINER}{_ITEM})")
_AFTER_SINGLE_WORDS = lazy(rf"\w, \w+,? {_JOINER} \Z")
_BEFORE = lazy(rf"(?:,|{_JOINER})(?:\W|an? |the )*\Z")
_PLAINLY_BEFORE = lazy(rf"(?:(?:, (?P<last>[^,.;:()|\0]{{1,45}}?))?,? (?P<joiner>{_JOINER})|(?P<comma>,)) \Z")
_ENDS = lazy(r"[.;)]|\Z")
_AFTER = lazy(rf"[^\w,]*(?:[,)]|\Z|{_JOINER})")
_BETWEEN = lazy(rf",? {_JOINER} |, ")
_RUN = lazy(r"(?<![^,;:()|—–])(?:[^,;:()|—–]++, ){1,40}(?:[^,;:()|—–.]|\.\w)+")
_LAST_WORD = lazy(r"\S+\Z")
_PADDING = "\0*_`[] "


def lists_in(sentence: str) -> Iterator[list[Span]]:
    """Yield the items of each list of three or more. Of the first, only its last word is sure to be one."""
    for run in _RUN.finditer(sentence):
        edges = [run.start()]
        end, is_last = run.end(), False
        for gap in _BETWEEN.finditer(sentence, *run.span()):
            # What follows the item after "and" is the rest of the sentence.
            if is_last:
                end = gap.start()
                break
            edges += gap.span()
            is_last = gap[0] != ", " and len(edges) > 3
        edges.append(end)
        spans = [_trimmed(sentence, *span) for span in zip(edges[::2], edges[1::2], strict=True)]
        first = _LAST_WORD.search(sentence, *spans[0])
        if first and len(spans) > 2:
            yield [first.span(), *spans[1:]]


def _trimmed(sentence: str, start: int, end: int) -> Span:
    words = sentence[start:end].rstrip(_PADDING)
    return start + len(words) - len(words.lstrip(_PADDING)), start + len(words)


def is_an_item(sentence: str, span: Span, *, runs_on: bool = False) -> bool:
    """The first item is never one, since it cannot be told from the words that lead up to it.

    With `runs_on`, the last of some single words is one too, as "sell" is in "buy, store and sell oats".
    """
    start, end = span
    before = _BEFORE.search(sentence, max(start - 20, 0), start)
    is_last = runs_on and _AFTER_SINGLE_WORDS.search(sentence, max(start - 40, 0), start)
    if not before or not (is_last or _AFTER.match(sentence, end)):
        return False
    return any(one.start() <= start < one.end() for one in _LIST.finditer(sentence))


def without_item(sentence: str, span: Span) -> tuple[Span, str] | None:
    """Say what to write in place of what, so that a list reads well without the item at `span`."""
    start, end = span
    before = _PLAINLY_BEFORE.search(sentence, max(start - 80, 0), start)
    if before is None or not is_an_item(sentence, span):
        return None
    if not before["joiner"]:
        return (before.start("comma"), end), ""
    # Only the end of its clause shows that the last item is no more than these words.
    if before["last"] and _ENDS.match(sentence, end):
        return (before.start(), end), f" {before['joiner']} {before['last']}"
    return None
