"""Find what a page's CSS does to an element's text: whether it is hidden, struck out, raised or set apart.

Only simple selectors are followed, such as `div.text > span.note`, and no rule under a media query.
"""

import re
from typing import NamedTuple

from vault_adapter.formats.html.tree import Element
from vault_adapter.patterns import lazy

_COMMENT = lazy(r"(?s)/\*.*?(?:\*/|\Z)")
_BRACE = lazy(r"[{}]")
_ONE_ELEMENT = r"(?:[a-zA-Z][\w-]*+|(?=[.#]))(?:[.#][\w-]++)*+"
_SIMPLE_SELECTOR = lazy(rf"{_ONE_ELEMENT}(?:(?:\s*>\s*|\s+){_ONE_ELEMENT}){{0,4}}")
_DECLARATION = lazy(
    r"(?<![\w-])(display|visibility|vertical-align|text-decoration(?:-line)?|font-size|font-family|left"
    r"|text-indent|opacity|transform|transition|animation)\s*+:\s*+([^;!]*)"
)
_ZERO = lazy(r"0+(?:\.0+)?[a-z%]*")
_OFF_SCREEN = lazy(r"-\d{4,}[a-z]+")
_FOR_SCREEN_READERS = frozenset(
    [".sr-only", ".visually-hidden", ".visuallyhidden", ".screen-reader-text", ".screen-reader-only"]
)
_MOST_RULES_A_NAME = 20
_FARTHEST_ANCESTOR = 12


class Style(NamedTuple):
    hidden: bool = False
    struck: bool = False
    block: bool = False
    position: str = ""
    """`super` or `sub`."""
    font: str = ""


class _Rule(NamedTuple):
    precedence: tuple[int, ...]
    steps: list[tuple[frozenset[str], bool]]
    """From the element outward: the names that each must have, and whether the next is its very parent."""
    declared: dict[str, str]


_PLAIN = Style()


class Stylesheet:
    def __init__(self, linked: "Stylesheet | None" = None) -> None:
        """Begin with the rules of a linked sheet, which stays as it is."""
        self._rules: dict[str, list[_Rule]] = dict(linked._rules) if linked else {}
        self._count: int = linked._count if linked else 0

    def add(self, css: str) -> None:
        css = _COMMENT.sub("", css)
        depth = start = 0
        selectors = ""
        for brace in _BRACE.finditer(css):
            if brace[0] == "{" and not depth:
                selectors, start = css[start : brace.start()].rpartition(";")[2], brace.end()
            elif brace[0] == "}" and depth <= 1:
                if "@" not in selectors:
                    self._add_rule(selectors, _declared(css[start : brace.start()]))
                selectors, start = "", brace.end()
            depth = max(depth + (1 if brace[0] == "{" else -1), 0)

    def style_of(self, element: Element) -> Style:
        if not element.attributes and element.tag not in self._rules:
            return _PLAIN
        names = _names(element)
        declared = {}
        if "hidden" in element.attributes or names & _FOR_SCREEN_READERS:
            declared["display"] = "none"
        rules = [rule for name in names for rule in self._rules.get(name, ()) if _applies(rule, element)]
        for rule in sorted(rules):
            declared |= rule.declared
        declared |= _declared(element.get("style"))
        return _style(declared) if declared else _PLAIN

    def _add_rule(self, selectors: str, declared: dict[str, str]) -> None:
        for selector in map(str.strip, selectors.split(",")):
            if declared and _SIMPLE_SELECTOR.fullmatch(selector):
                names = re.findall(r"[.#]?[\w-]+", selector)
                self._count += 1
                precedence = selector.count("#"), selector.count("."), len(names), self._count
                earlier = self._rules.get(names[-1], [])[-_MOST_RULES_A_NAME:]
                self._rules[names[-1]] = [*earlier, _Rule(precedence, _steps(selector), declared)]


def _names(element: Element) -> set[str]:
    return {element.tag, f"#{element.get('id')}", *(f".{one}" for one in element.get("class").split())}


def _steps(selector: str) -> list[tuple[frozenset[str], bool]]:
    parts = re.findall(r"(>?)\s*([^\s>]+)", selector)
    return [(frozenset(re.findall(r"[.#]?[\w-]+", names)), bool(sign)) for sign, names in reversed(parts)]


def _applies(rule: _Rule, element: Element | None) -> bool:
    must_be_next = True
    for needs, is_child in rule.steps:
        for _ in range(1 if must_be_next else _FARTHEST_ANCESTOR):
            if element is None:
                return False
            found, element = needs <= _names(element), element.parent
            if found:
                break
        else:
            return False
        must_be_next = is_child
    return True


def _declared(declarations: str) -> dict[str, str]:
    found = _DECLARATION.findall(declarations.lower())
    return {name.removesuffix("-line"): value.strip() for name, value in found}


def _style(declared: dict[str, str]) -> Style:
    fades_in = not declared.keys().isdisjoint(("transform", "transition", "animation"))
    hidden = (
        declared.get("display") == "none"
        or (_ZERO.fullmatch(declared.get("opacity", "")) and not fades_in)
        or declared.get("visibility") in ("hidden", "collapse")
        or _ZERO.fullmatch(declared.get("font-size", ""))
        or any(_OFF_SCREEN.fullmatch(declared.get(name, "")) for name in ("left", "text-indent"))
    )
    return Style(
        hidden=bool(hidden),
        struck="line-through" in declared.get("text-decoration", ""),
        block=declared.get("display") in ("block", "flex", "grid", "list-item", "table-cell"),
        position=declared.get("vertical-align", ""),
        font=declared.get("font-family", "").partition(",")[0].strip("\"' "),
    )
