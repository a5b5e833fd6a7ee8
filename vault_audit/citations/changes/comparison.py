"""A claim beside the sentence that it was made from."""

from collections.abc import Sequence
from typing import NamedTuple

from vault_adapter.markdown.edits import Edit
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.document.alignment import Alignment, Leftover
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.finding import Code, Fix

FEW = 3
"""The most words of a change that can be pointed at."""
_PLAIN = lazy(r"\w[\w.'’-]*(?: \w[\w.'’-]*){0,2}")


class Alteration(NamedTuple):
    code: Code
    span: Span
    """The words at fault, within the claim."""
    message: str
    fixes: tuple[Fix, ...] = ()


class Comparison(NamedTuple):
    claim: Sentence
    passage: Sentence
    alignment: Alignment
    source: Document
    others: Sequence[Sentence]
    """The sentences that are nearly as near, any of which may back what this one does not."""
    page: Page
    """The claim's, whose subject a claim may name in place of the source's word for it."""

    def mine(self, leftover: Leftover) -> str:
        return self.claim.words_at(leftover.my_span)

    def theirs(self, leftover: Leftover) -> str:
        return self.passage.words_at(leftover.their_span)

    @property
    def my_context(self) -> str:
        around = (self.claim.lead_in, self.claim.header, self.claim.heading)
        return " ".join([self.claim.text, *(one.text for one in around if one)])

    @property
    def their_context(self) -> str:
        around = (self.passage.lead_in, self.passage.header, self.passage.heading, self.passage.before)
        return " ".join([self.passage.text, *(one.text for one in (*around, *self.others) if one)])

    def replaced(self, code: Code, leftover: Leftover) -> Alteration:
        message = f"The source says “{self.theirs(leftover)}”, not “{self.mine(leftover)}”."
        return Alteration(code, leftover.my_span, message, self.restoring(leftover))

    def restoring(self, leftover: Leftover) -> tuple[Fix, ...]:
        """Offer the source's words in place of the claim's, if both are a few plain words."""
        (start, end), right = leftover.my_span, self.theirs(leftover)
        is_swap = len(leftover.mine) == len(leftover.theirs) == 1
        if (leftover.is_first and not is_swap) or self.claim.written[start:end] != self.mine(leftover):
            return ()
        # The next word may have to change too, as in "cracks" and "may crack".
        if self.claim.words_at(leftover.next_word) != self.passage.words_at(leftover.their_next_word):
            return ()
        start, end = self.claim.start + start, self.claim.start + end
        if not leftover.theirs:
            if self.claim.wording.text[start - 1] != " " or len(leftover.mine) > 1:
                return ()
            return (Fix(f"Cut “{self.mine(leftover)}”", (Edit(start - 1, end, ""),)),)
        if not _PLAIN.fullmatch(right) or (not leftover.mine and self.claim.wording.text[start] != " "):
            return ()
        edit = Edit(start, end, right if leftover.mine else f" {right}")
        return (Fix(f"Write “{right}”, as the source does", (edit,)),)
