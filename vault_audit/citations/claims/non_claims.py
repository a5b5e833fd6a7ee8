"""Tell a claim from what says nothing of the subject: navigation, signposts, and facts about the page.

What is no claim is never checked. So a sentence that carries a marker is a claim, whatever its shape, unless
it has next to no words of its own. A heading never exempts the statements below it.
"""

import re
from bisect import bisect_right

from vault_adapter.markdown.page import Block, Page
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.citations.claims.reach import Reach, is_caption
from vault_audit.core.document.cut import FIELD
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.text.letters import UNSPACED
from vault_audit.core.text.terms import terms
from vault_audit.core.text.words import any_of, entries

_NAVIGATION = lazy(rf"\W*{any_of('navigation')}(?:\s\w+){{0,2}}\W*", re.IGNORECASE)
_POINTER = lazy(
    rf"""[\W_]*+(?:
        (?:(?:please|also|for\ [^,]{{3,100}},|to\ learn\ [^,]{{3,100}},)\ )?
        {any_of("pointers")}(?!\ (?:was|is|of)\b)
      | {any_of("this_page")}\ (?:\w+\ ){{0,3}}?{any_of("describes")}
      | (?:here|below)(?:\ is|['’]s)\ (?:the|an?|your)\ (?:\w+\ ){{0,2}}?(?:page|article|note|entry)\b
    )(?!-\w|\ that\b)""",
    re.VERBOSE | re.IGNORECASE,
)
_LINKING = frozenset(terms(" ".join(entries("linking"))))
_STRAY_FRONTMATTER = lazy(r"\n---\r?\n(?:\r?\n)?[a-z][\w-]*:.*(?:\n(?:[a-z][\w-]*:|[ \t]|- ).*){1,200}+")
_TASK = lazy(r"\[.\] ")
_AFTER_LISTED_LINK = lazy(r"[*_\]]*\s*(?:$|[—–:,;·|(\[]|--? |\^\[)")
_ENTRY = lazy(r"[—–:]| - |[,.(] ?(?:[A-Z]\w+ )?\d{4}|[A-Z]\.")
"""What shows a list item to be the name of a page or a work, with a remark or a date."""
_OWN_CALLOUTS = ("question", "todo")
_LETTER = lazy(r"[^\W_]")
_UNSPACED = lazy(f"[{UNSPACED}]{{4}}")
_CLOSERS = "\"'”’»)*_ 」』）"
_STOPS = (".", "!", "。", "！")
_OWN_TERMS = 3
"""With as many, a heading, a lead-in or a pointer says something that its marker vouches for."""


class NonClaims:
    """The rules for one page."""

    def __init__(self, page: Page, citation_text: list[Span]) -> None:
        """`citation_text` is what belongs to the citations themselves, such as a list of references."""
        self._page = page
        self._links = {link.start: link.end for link in page.links}
        # Models leave second blocks of frontmatter in a page's body.
        stray = _STRAY_FRONTMATTER.finditer(page.text, max(page.frontmatter.body_start - 1, 0))
        self._skipped = sorted([*citation_text, *(found.span() for found in stray)])
        self._skipped_starts = [start for start, _ in self._skipped]

    def is_claim(self, sentence: Sentence, reach: Reach, *, is_marked: bool) -> bool:
        block = sentence.block
        if block.kind == "code" or self._is_skipped(sentence):
            return False
        words = sentence.wording.unlinked(sentence.span).strip()
        if is_marked:
            return _says_something(sentence, words, reach)
        if block.kind == "heading":
            return block.info != "1" and _states_an_amount(sentence)
        is_cited = bool(reach.anchors or reach.inherited)
        if block.kind not in ("paragraph", "item", "row") or block.header:
            return False
        if sentence.written.startswith("[!") or (block.callout in _OWN_CALLOUTS and not is_cited):
            return block.callout != "todo" and sentence.text.endswith(_STOPS) and _states_an_amount(sentence)
        if not reach.anchors and block.kind == "item" and self._is_listed(sentence):
            return False
        if _is_field(sentence):
            return False
        if (
            block.kind != "paragraph"
            and not _LETTER.search(words)
            and reach.lead_in
            and "`" in sentence.written
        ):
            # An item or a row that is all code names something, and one that is all links does not.
            words = sentence.written
        return _asserts_something(sentence, words, is_introduced=reach.lead_in is not None)

    def _is_skipped(self, sentence: Sentence) -> bool:
        at = bisect_right(self._skipped_starts, sentence.start)
        return at > 0 and any(sentence.end <= last for _, last in self._skipped[max(at - 3, 0) : at])

    def _is_listed(self, item: Sentence) -> bool:
        """Tell whether an item is a task, or only names another page or work."""
        if _TASK.match(self._page.text, item.block.start) or self._opens_with_a_link(item.block):
            return True
        if not _NAVIGATION.fullmatch(item.section) or _states_an_amount(item):
            return False
        written = self._page.text[item.block.start : item.block.end]
        return not item.text.endswith(_STOPS) or bool(_ENTRY.search(written))

    def _opens_with_a_link(self, block: Block) -> bool:
        text, start = self._page.text, block.start
        if text[start] not in "[*_!<h":
            return False
        end = next((self._links[at] for at in range(start, start + 4) if at in self._links), None)
        if end is None and text.startswith("http", start):
            end = start + len(text[start : block.end].split()[0])
        return end is not None and bool(_AFTER_LISTED_LINK.match(text, end, block.end))


def _says_something(sentence: Sentence, words: str, reach: Reach) -> bool:
    """Tell whether a sentence that carries a marker has anything for that marker to vouch for."""
    if is_caption(sentence.written) or not _LETTER.search(sentence.text):
        return False
    pointer = _POINTER.match(words)
    hands_on = sentence.introduces or sentence.kind == "heading" or sentence.block.header
    if _is_field(sentence):
        value = words.partition(":")[2]
        return _states_an_amount(sentence) or bool(_LETTER.search(value) and not _POINTER.match(value))
    if not (pointer or hands_on or reach.lead_in or _LETTER.search(words) or "`" in sentence.written):
        return _states_an_amount(sentence)
    if not pointer and not hands_on:
        return True
    if _has_figure(sentence):
        return True
    if sentence.block.header:
        return any(len(terms(cell.text)) >= _OWN_TERMS for cell in sentence.cells)
    return len(terms(words[pointer.end() if pointer else 0 :])) >= _OWN_TERMS


def _asserts_something(sentence: Sentence, words: str, *, is_introduced: bool) -> bool:
    """`words` has its links masked. In an item that a lead-in introduces, a single word asserts something."""
    bare = words.rstrip(_CLOSERS)
    if not _LETTER.search(bare) or bare.endswith(("?", "？")):
        return False
    if _POINTER.match(bare):
        return _states_an_amount(sentence)
    if bare.endswith((":", "：")):
        return _has_figure(sentence)
    if len(bare.split(None, 5)) < 6 and not is_introduced and _LINKING.issuperset(terms(bare)):
        return False
    if is_introduced or bare.endswith(_STOPS):
        return True
    if words.startswith("**") and words.find("**", 2) == len(words) - 2:
        return _has_figure(sentence)  # A line in bold does the work of a heading.
    return len(bare.split(None, 3)) > 2 or bool(_UNSPACED.search(bare)) or _has_figure(sentence)


def _is_field(sentence: Sentence) -> bool:
    """Tell `**Venue:** MillConf 2029` from a statement that only opens with such a label."""
    label = FIELD.match(sentence.written) if sentence.kind != "row" else None
    if label is None:
        return False
    value = sentence.wording.unlinked((sentence.start + label.end(), sentence.end)).split()
    in_lower_case = sum(word.isalpha() and word.islower() for word in value)
    if _states_an_amount(sentence):
        return in_lower_case < 3
    return in_lower_case < 4 or not sentence.text.endswith(_STOPS) or bool(_POINTER.match(" ".join(value)))


def _has_figure(sentence: Sentence) -> bool:
    return any(one.is_specific or not (one.is_label or one.is_spelled) for one in sentence.figures)


def _states_an_amount(sentence: Sentence) -> bool:
    """Tell an amount, as in "See the chart for the 40% fall", from a number or a year in a title."""
    return any(
        one.is_specific
        and not one.is_year
        and (one.units or one.counts or one.scale > 1 or "," in one.written)
        for one in sentence.figures
    )
