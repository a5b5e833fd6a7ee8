"""Read the marks in a finding's message, so that a screen can draw them and need not show them raw."""

import re

Pieces = list[tuple[str, str]]
"""A text in pieces, each with the HTML element that shows it: `span`, `code`, `del` or `ins`."""

_MARKED = re.compile(r"`(?P<code>[^`]+)`|\[-(?P<del>.*?)-\]|\{\+(?P<ins>.*?)\+\}")


def message_pieces(message: str) -> Pieces:
    pieces, done = [], 0
    for found in _MARKED.finditer(message):
        assert found.lastgroup
        pieces += [(message[done : found.start()], "span"), (found[found.lastgroup], found.lastgroup)]
        done = found.end()
    pieces.append((message[done:], "span"))
    return [(text, element) for text, element in pieces if text]
