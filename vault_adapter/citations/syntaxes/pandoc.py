"""Pandoc's citations: `[@reed2019, p. 3]`, `[@a; @b]` and `@reed2019 [p. 3]`."""

import re
from collections.abc import Iterator

from vault_adapter.citations.citekeys import key_groups
from vault_adapter.citations.model import Citation, CitationBody, Reference
from vault_adapter.citations.scan import Scan, Syntax
from vault_adapter.markdown.page import Page
from vault_adapter.patterns import lazy

_AFTER_SENTENCE = lazy(r"[.!?。”\"]\s*\Z")
_URL_KEY = lazy(r"@\{?https?://\S+")
_LINE_END = lazy(r"[ \t\r.]*$", re.M)


def _find(scan: Scan) -> Iterator[Citation]:
    text = _with_keys(scan.page)
    for start, end, keys, enclosed in key_groups(text, scan.vault.has_key):
        if scan.is_free(start):
            references = tuple(Reference(k.target, (k.start, k.name_end), k.locator, k.end) for k in keys)
            trails = _AFTER_SENTENCE.search(text, max(0, start - 4), start) and _LINE_END.match(text, end)
            reading = CitationBody("bare", references)
            yield Citation("", start, end, 0, reading, ((start, end),), "pandoc", not (enclosed or trails))


def _with_keys(page: Page) -> str:
    """Return the masked text, with the keys put back that were masked for being URLs."""
    pieces, done = [], 0
    for key in _URL_KEY.finditer(page.prose):
        if page.masked[key.start()] == "@":
            pieces += [page.masked[done : key.start()], key[0]]
            done = key.end()
    return "".join([*pieces, page.masked[done:]])


SYNTAX = Syntax(lambda page: "@" in page.prose, _find)
