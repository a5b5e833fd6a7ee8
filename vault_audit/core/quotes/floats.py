"""Tell whether a quote stands in a PDF with a figure or a table set into the middle of its sentence."""

from bisect import bisect_left
from itertools import pairwise

from vault_adapter.patterns import lazy
from vault_audit.core.quotes.matcher import find_quote

_FLOAT = lazy(r"(?s)[,;: ]*\n(?:.{0,5000}\n)?(?:Fig|Tab|Abb|Algorithm|Listing)\w*\.? ?\d+[.:].{0,5000}\n *")
"""Whole lines, with a caption among them, that begin where no sentence ends."""


def is_parted_by_a_float(quote: str, text: str) -> bool:
    """Code cannot tell where the float ends, so such a quote is not passed. Nor is it a fault."""
    words = quote.split()

    def is_missed(count: int) -> bool:
        return find_quote(" ".join(words[:count]), text, loose=True) is None

    cut = bisect_left(range(1, len(words)), True, key=is_missed)
    if not cut or words[cut - 1].endswith((".", "…")):
        return False
    found = find_quote(" ".join([*words[:cut], "…", *words[cut:]]), text, loose=True)
    gaps = pairwise(found.spans if found else ())
    return any(_FLOAT.fullmatch(text, before[1], after[0]) for before, after in gaps)
