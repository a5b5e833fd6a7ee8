"""Hide the digits in a source that state no amount.

A clipped web page has so many of them that they would seem to back almost any small figure.
"""

import re

from vault_adapter.patterns import lazy
from vault_audit.core.text.markup import STRUCK

_LINK = r"(?:\]?\([^\s()]{1,500}+\))?"
# The look-ahead lets the search pass over plain text quickly.
_STRAY = lazy(
    rf"""(?=[;!<%~(\[T\da-f])(?:
      # Images, and the tags that lay out a page.
        ;base64,[\w+/=]+ | !\[[^\[\]\d\n]{{0,300}}\]\([^\s()]{{1,500}}+\) | !\[\[[^\[\]\n]{{1,300}}\]\]
      | <(?:img|svg|path|rect|circle|iframe|video|div|span|table|t[dhr])\s[^<>]{{1,5000}}+>
      # Identifiers: a UUID, a hash from its first digit on, and an escape in an address.
      | \b[\da-f]{{8}}(?:-[\da-f]{{4}}){{3}}-[\da-f]{{12}}
      | (?<!\d)(?:\d++[a-f]++){{3}}[\da-f]*+ | %[2-7][\dA-F]
      # The time in a timestamp or a transcript. Without a leading zero, (70:30) is a ratio.
      | T\d\d:\d\d[\d:.+-]* | \[\d\d?(?::\d\d){{1,2}}\]{_LINK} | \((?:0\d|\d\d?:\d\d):\d\d\)
      # A note's mark.
      | \[(?:\^|(?<=[.,;:\[\]\\]\[))\d{{1,3}}\\?\]{_LINK} | (?<=[.,;:])<sup>\d{{1,3}}</sup>
      | {STRUCK}
    )""",
    re.VERBOSE,
)
_IN_EACH = lazy(r"[\d!<~]")
"""Most sentences have none of these, and that is quick to tell."""


def without_stray_digits(text: str) -> str:
    """Turn them to NULs, so that every other character keeps its offset."""
    if not _IN_EACH.search(text):
        return text
    return _STRAY.sub(lambda stray: "\0" * len(stray[0]), text)
