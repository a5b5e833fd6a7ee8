"""Read an HTML document under review: its blocks as Markdown, its anchors and its broken tags."""

import re
from html import unescape
from html.parser import HTMLParser
from urllib.parse import unquote


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


_HIDDEN = _tags("script style template del s strike")
"""Struck-out text is left out, since it is no longer what the source says."""
_NOT_PROSE = _tags("nav pre title svg noscript button select")
_HEADINGS = _tags("h1 h2 h3 h4 h5 h6")
# These may stand inside a word. Any other tag parts the words on its two sides.
_INLINE = _tags(
    "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q s samp small span strong sub "
    "time tt u var wbr ruby rb rp rt rtc strike"
)
_BLOCKS = _tags(
    "p div section article main header aside blockquote figure body figcaption caption table ul ol dl dt dd "
    "details summary hr"
)
_MUST_CLOSE = _tags("div span a table ul ol b i em strong section article details h1 h2 h3 h4 pre code")
_OPENINGS = {"li": "- ", "tr": "| ", **{tag: "#" * int(tag[1]) + " " for tag in _HEADINGS}}


class Html(HTMLParser):
    """A parsed HTML file. Where an attribute holds pairs, the first of each is a line of the file."""

    def __init__(self, markup: str) -> None:
        super().__init__(convert_charrefs=False)
        self._in_reading = False  # The pronunciation that ruby sets above a word.
        self.anchors = {"", "top"}
        self.fragment_links: list[tuple[int, str]] = []
        self.unclosed: list[tuple[int, str]] = []
        self.stray: list[tuple[int, str]] = []
        self._open: list[tuple[int, str]] = []
        self._blocks: list[tuple[int, list[str]]] = []
        self._hidden = self._not_prose = 0
        self._in_block = False
        self._held = False  # Inside a cell or an item, a paragraph does not start a block of its own.
        self._url = ""
        # The standard parser raises on a marked section that it does not know. Browsers take it as a comment.
        self.feed(re.sub(r"<!\[(?!CDATA\[)", "<!x", markup))
        self.close()
        self.unclosed += self._open

    @property
    def blocks(self) -> list[tuple[int, str]]:
        """Each paragraph, heading, list item and table row, as one line of Markdown."""
        joined = ((line, " ".join("".join(pieces).split())) for line, pieces in self._blocks)
        return [(line, block) for line, block in joined if block.strip("-|# ")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._hidden += tag in _HIDDEN
        if tag in ("rt", "rp", "rb"):
            self._in_reading = tag != "rb"
        self._not_prose += tag in _NOT_PROSE
        self._at_tag(tag, opening=True)
        self.anchors.update(value or "" for key, value in attrs if key in ("id", "name"))
        href = (dict(attrs).get("href") or "") if tag == "a" else ""
        if re.match(r"#(?![/!])", href):  # `#/` and `#!` are a script's routes.
            self.fragment_links.append((self.getpos()[0], unquote(href[1:])))
        elif url := re.match(r"https?://[^\s\"'<>]+", href, re.I):
            self._url = url[0]
            self._add_to_block("[")
        if tag in _MUST_CLOSE:
            self._open.append((self.getpos()[0], tag))

    def handle_endtag(self, tag: str) -> None:
        self._hidden = max(self._hidden - (tag in _HIDDEN), 0)
        self._in_reading &= tag not in ("rt", "rp", "ruby")
        self._not_prose = max(self._not_prose - (tag in _NOT_PROSE), 0)
        if tag == "a" and self._url:
            self._add_to_block(f"]({self._url})")
            self._url = ""
        elif tag in ("td", "th"):
            self._add_to_block(" |")
        self._at_tag(tag, opening=False)
        if tag in _MUST_CLOSE and all(name != tag for _, name in self._open[-50:]):
            self.stray.append((self.getpos()[0], tag))
        elif tag in _MUST_CLOSE:
            while (last := self._open.pop())[1] != tag:
                self.unclosed.append(last)

    def handle_data(self, data: str) -> None:
        if not (self._hidden or self._in_reading):
            self._add_to_block(data)

    def handle_entityref(self, name: str) -> None:
        known = unescape(f"&{name};")
        unknown = known.endswith(";") and name != "semi"  # `R&D` arrives here too.
        self.handle_data(unescape(f"&{name}") if unknown else known.replace("\n", " "))

    def handle_charref(self, name: str) -> None:
        self.handle_data(unescape(f"&#{name[:12]};").replace("\n", " "))

    def _at_tag(self, tag: str, opening: bool) -> None:
        if tag not in _INLINE:
            self.handle_data(" ")
        if tag in _OPENINGS or tag in ("ul", "ol", "table"):
            self._held, self._in_block = opening and tag in _OPENINGS, False
        elif tag in _BLOCKS and not self._held:
            self._in_block = False
        self._add_to_block("`" if tag == "code" else _OPENINGS.get(tag, "") * opening)

    def _add_to_block(self, text: str) -> None:
        if self._hidden or self._not_prose or not (self._in_block or text.strip()):
            return
        if not self._in_block:
            self._blocks.append((self.getpos()[0] + text.count("\n", 0, len(text) - len(text.lstrip())), []))
            self._in_block = True
        self._blocks[-1][1].append(text)
