"""Parse HTML into a tree whose text knows its lines. End tags that may be omitted are implied."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import NamedTuple

from vault_adapter.formats.layout import MOST_ELEMENTS, too_complex
from vault_adapter.patterns import lazy, word_set

HEADINGS = word_set("h1 h2 h3 h4 h5 h6")
BLOCKS = HEADINGS | word_set(
    "address article aside blockquote body center dd details dialog div dl dt fieldset figcaption figure "
    "footer form header hgroup hr legend li main menu nav ol p pre section summary table ul"
)
_VOID = word_set("area base br col embed hr img input link meta param source track wbr")
_TABLE_PARTS = word_set("table caption thead tbody tfoot tr td th")
_ENDS = {
    "li": (word_set("li"), word_set("ul ol menu") | _TABLE_PARTS),
    **dict.fromkeys(("dt", "dd"), (word_set("dt dd"), word_set("dl") | _TABLE_PARTS)),
    **dict.fromkeys(("td", "th"), (word_set("td th"), word_set("tr table"))),
    "tr": (word_set("tr td th caption"), word_set("table")),
    **dict.fromkeys(("thead", "tbody", "tfoot"), (_TABLE_PARTS - {"table"}, word_set("table"))),
    **dict.fromkeys(("rb", "rt", "rp"), (word_set("rb rt rp"), word_set("ruby"))),
    "option": (word_set("option"), word_set("select")),
    "a": (word_set("a"), _TABLE_PARTS),
    "body": (word_set("head"), word_set("html")),
}
"""For a start tag: the open elements that it ends, and those beyond which it does not look."""
_ENDS_PARAGRAPH = word_set("p"), word_set("button object template") | _TABLE_PARTS
_DEEPEST = 120
"""Deeper elements are put side by side, as browsers do."""
_TRIPS_THE_PARSER = lazy(r"(?i)<!\[(?!CDATA\[)|&#0*10;|&#x0*a;|&NewLine;|&#x?\w{13,}")
"""A marked section, which browsers take as a comment; a line end that is none in the file; a huge number."""


class Text(NamedTuple):
    text: str
    line: int


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    line: int
    children: "list[Element | Text]" = field(default_factory=list)
    parent: "Element | None" = field(default=None, repr=False)

    def get(self, name: str) -> str:
        return self.attributes.get(name, "")

    @property
    def elements(self) -> "list[Element]":
        return [child for child in self.children if isinstance(child, Element)]

    def descendants(self) -> "Iterator[Element | Text]":
        pending = self.children[::-1]
        while pending:
            node = pending.pop()
            yield node
            if isinstance(node, Element):
                pending += reversed(node.children)

    def find(self, *names: str) -> "Iterator[Element]":
        return (node for node in self.descendants() if isinstance(node, Element) and node.tag in names)

    def text(self, longest: int = MOST_ELEMENTS) -> str:
        """Return the text within it, or enough to show that it is longer than `longest`."""
        text = ""
        for count, node in enumerate(self.descendants()):
            if isinstance(node, Text):
                text += node.text
            if len(text) > longest or count > longest:
                return text.ljust(longest + 1, ".")
        return text


def parse(markup: str, path: str, first_line: int = 1) -> Element:
    if markup.count("<") > MOST_ELEMENTS:
        raise too_complex(path)
    markup = _TRIPS_THE_PARSER.sub(lambda found: "<!x" if found[0] == "<![" else " ", markup)
    parser = _Parser()
    parser.lineno = first_line
    # The parser holds back the last text until a tag follows. It is not closed, since it would then take
    # quadratic time over unfinished tags.
    parser.feed(f"{markup}<br>")
    if parser.rawdata and not parser.cdata_elem:
        rest = Text(parser.rawdata.removesuffix("<br>"), parser.getpos()[0])
        parser.root.children.append(Element("div", {"hidden": ""}, rest.line, [rest]))
    return parser.root


class _Parser(HTMLParser):
    cdata_elem: str | None
    lineno: int

    def __init__(self) -> None:
        super().__init__()
        self.root = Element("", {}, 1)
        self._open = [self.root]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _ENDS:
            self._end(*_ENDS[tag])
        if tag in BLOCKS:
            self._end(*_ENDS_PARAGRAPH)
        element = self._add(tag, attrs)
        if tag not in _VOID:
            self._open.append(element)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        tag = _without_maths_prefix(tag)
        if tag in ("p", "br") and all(element.tag != tag for element in self._open):
            self._add(tag, [])
        for depth in range(len(self._open) - 1, 0, -1):
            open_tag = self._open[depth].tag
            if open_tag == tag or (open_tag in HEADINGS and tag in HEADINGS):
                del self._open[depth:]
                return
            if open_tag in ("table", "template") or (open_tag in _TABLE_PARTS and tag not in _TABLE_PARTS):
                return

    def handle_data(self, data: str) -> None:
        self._open[-1].children.append(Text(data, self.getpos()[0]))

    def unknown_decl(self, data: str) -> None:
        self.handle_data(data.removeprefix("CDATA["))

    def _add(self, tag: str, attrs: list[tuple[str, str | None]]) -> Element:
        del self._open[_DEEPEST:]
        attributes = {name: value or "" for name, value in attrs}
        element = Element(_without_maths_prefix(tag), attributes, self.getpos()[0], parent=self._open[-1])
        self._open[-1].children.append(element)
        return element

    def _end(self, ended: frozenset[str], boundary: frozenset[str]) -> None:
        for depth in range(len(self._open) - 1, 0, -1):
            if self._open[depth].tag in boundary:
                return
            if self._open[depth].tag in ended:
                del self._open[depth:]


def _without_maths_prefix(tag: str) -> str:
    return tag.removeprefix("m:").removeprefix("mml:")
