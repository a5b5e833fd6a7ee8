"""Find a symbol in a file of code, in any language, by the shape of its lines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy

_NAMED = lazy(
    r"(?:(?:class|def|fn|func|function|new) |@)?(?:[\w$]+(?:\.|::|#|->))*([A-Za-z_$][\w$]+)(\(.*\))?"
)
_FILE_NAME = lazy(r".*\.(?:[a-z]{1,2}|md|json|toml|ya?ml|txt|tsx|jsx|cpp|java|lock|log|html|css|sql)")
_SHAPED_AS_CODE = lazy(r"_|[a-z][A-Z]")
_KEYWORDS = "def|class|function\\*?|fn|func|fun|struct|enum|trait|interface|type|module|object|record|sub"
_WORD = lazy(r"[\w$]+")
_DEFINITIONS = (
    lazy(rf"\s*(?:[\w()]+ +)*?(?:{_KEYWORDS}) +(?:\([^()]*\) *|self\.)?([\w$]+)"),
    lazy(r"(?:[\w()]+ +)*([\w$]+) *(?::[^=]+)?=(?!=)"),
    lazy(r"\s*(?:const|let|var|val) +([\w$]+) *= *(?:async *)?(?:function\b|\(.*=>)"),
    # A method, or a function in the manner of C, which no keyword begins.
    lazy(
        r"\s*+(?!.*\b(?:return|await|new|if|else|while|for|switch|throw)\b)(?:[\w<>\[\],]++[ *&:]++)*"
        r"([\w$]++) *(?:<[^()]*>)?\((?:(?!=>|function).)*\)[^=;(]*\{"
    ),
)
_LONGEST_LINE = 300
_STOCK_WORDS = {"thi", "that", "with", "from", "when", "retur", "const", "funct", "self", "expor", "impor"}
_COMMENT = lazy(r"\s*(?:#|//|/\*|\*|--|@|;)")
_CONTINUES = lazy(r"\s*(?:[)\]{>]|where\b)")
_CLOSES = lazy(r"\s*(?:\}|end\b)")


class Symbol(NamedTuple):
    name: str
    is_plainly_code: bool
    """It is no ordinary word: it has an underscore, a capital within it, or arguments."""


def symbol_in(code_span: str) -> Symbol | None:
    """Read `Gate.open()` as the symbol `open`. An expression, a flag or a file's name is none."""
    named = _NAMED.fullmatch(code_span)
    if not named or _FILE_NAME.fullmatch(code_span):
        return None
    return Symbol(named[1], bool(named[2] or _SHAPED_AS_CODE.search(named[1])))


def uses(name: str, lines: Sequence[str]) -> list[int]:
    return [number for number, line in enumerate(lines, 1) if name in line and name in _WORD.findall(line)]


def definitions(name: str, lines: Sequence[str]) -> list[Span]:
    """Return the first and last line of each definition of a function, a type or a top-level value."""
    found = [number for number in uses(name, lines) if _defines(lines[number - 1][:_LONGEST_LINE], name)]
    return [(first, _last_line(first, lines)) for first in found]


def enclosing_lines(number: int, lines: Sequence[str]) -> list[int]:
    """Return the lines that open each block around a line, such as its function's signature."""
    found: list[int] = []
    depth = _indent(lines[number - 1]) if 0 < number <= len(lines) else 0
    while depth and number > 1:
        number -= 1
        if lines[number - 1].strip() and _indent(lines[number - 1]) < depth:
            depth = _indent(lines[number - 1])
            found.append(number)
    return found


def word_stems(text: str) -> set[str]:
    """Return the beginnings of the longer words of prose or code. `openMinutes` has two."""
    words = re.findall(r"[A-Z]?[a-z]{4,}|[A-Z]{4,}", text)
    return {word[:5].lower().removesuffix("s") for word in words} - _STOCK_WORDS


def _defines(line: str, name: str) -> bool:
    if _COMMENT.match(line):
        return False
    return any((found := shape.match(line)) and found[1] == name for shape in _DEFINITIONS)


def with_its_comment(definition: Span, lines: Sequence[str]) -> Span:
    first, last = definition
    while first > 1 and _COMMENT.match(lines[first - 2]):
        first -= 1
    return first, last


def _last_line(first: int, lines: Sequence[str]) -> int:
    """A definition runs on for as long as its lines are indented further, and to its closing bracket."""
    depth, last = _indent(lines[first - 1]), first
    in_long_string = lines[first - 1].count("`") % 2 or lines[first - 1].count('"""') % 2
    for number, line in enumerate(lines[first:], first + 1):
        if not line.strip():
            continue
        if not in_long_string and _indent(line) <= depth and not _CONTINUES.match(line):
            if not _CLOSES.match(line):
                break
            if not line.rstrip().endswith(("{", "(")):
                return number
        if not _COMMENT.match(line) and (line.count("`") - line.count("\\`") + line.count('"""')) % 2:
            in_long_string = not in_long_string
        last = number
    return last


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
