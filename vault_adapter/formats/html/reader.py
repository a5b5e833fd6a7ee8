"""HTML files, read as a browser shows them."""

import re
from collections.abc import Callable

from vault_adapter.formats import maths
from vault_adapter.formats.fonts import as_shown
from vault_adapter.formats.html.mathml import mathml_text
from vault_adapter.formats.html.styles import Style, Stylesheet
from vault_adapter.formats.html.tree import BLOCKS, HEADINGS, Element, Text, parse
from vault_adapter.formats.json_text import unescape
from vault_adapter.formats.latex.reader import render
from vault_adapter.formats.layout import Layout
from vault_adapter.formats.source import File, Format, Source
from vault_adapter.patterns import lazy, word_set

_NEVER_SHOWN = word_set("style template rt rp rtc datalist noembed noframes")
_STRUCK = word_set("del s strike")
_PICTURES = word_set("img svg object embed iframe canvas video audio")
_INLINE = word_set(
    "a abbr acronym b bdi bdo big cite code data dfn em font i ins kbd label mark nobr picture rb ruby samp "
    "small source span strong time tt u var wbr"
)
"""These may stand inside a word. Any other tag parts the words on its two sides."""

_TYPESET_MATHS = lazy(r"\b(?:katex|mwe-math-element|mathjax\w*|mjx-container)\b")
"""Such an element holds one formula several times: as MathML, as TeX, and as glyphs or a picture."""
_MARGIN_NUMBER = lazy(r"page-?_?(?:break|num|no\b|marker)|line-?_?(?:num|no\b)|\blnum\b")
_INLINE_NOTE = lazy(r"(?:side|margin|foot|end)-?_?note|\b(?:ltx_note|aside)\b")
_NAMES_A_NOTE = lazy(r"note|(?<![a-z])(?:fn|ftn|edn)")
_MARK = lazy(r"\s*[\[(]?(?:[0-9]{1,3}|[a-z]|[ivx]{2,4}|[*†‡§¶#↩↑\ufe0e]{1,3})[\])]?\s*")
_BEFORE_A_MARK = lazy(r"[\w.,;:!?%\"'”’»)\]。，]")
_LONG_STRING = lazy(r'(?:[^"\\]|\\.){40,}+')
_WORD = lazy(r" [^\W\d]+(?=[ ,.] ?\w)")
_FEWEST_WORDS = 8
_LONGEST_MARK = 20
_LONGEST_CELL = 1500
"""A table with more text in a cell only arranges the page."""


def read_html(source: Source, file: File) -> Source:
    layout = Layout(source.path)
    HtmlWriter(layout, Stylesheet()).write_document(parse(source.text, source.path))
    return layout.complete(source)


class HtmlWriter:
    """Writes what a tree of elements shows to a layout."""

    def __init__(self, layout: Layout, stylesheet: Stylesheet) -> None:
        self._out, self._stylesheet = layout, stylesheet
        self._font = ""
        self._preformatted = False

    def write_document(self, root: Element) -> None:
        for style in root.find("style"):
            if style.get("media") in ("", "all", "screen"):
                self._stylesheet.add(style.text())
        self._children(root)
        self._out.paragraph()

    def _children(self, element: Element) -> None:
        for child in element.children:
            if isinstance(child, Text):
                self._text(child)
            else:
                self._element(child)

    def _text(self, node: Text) -> None:
        text = as_shown(node.text, self._font)
        self._out.line = node.line
        if self._preformatted:
            self._out.verbatim(text)
            return
        for number, line in enumerate(text.split("\n")):
            if number:
                self._out.text(" ")
                self._out.line += 1
            self._out.text(line)

    def _element(self, element: Element) -> None:
        out, tag = self._out, element.tag
        out.line = element.line
        style = self._stylesheet.style_of(element)
        for name, value in element.attributes.items():
            if name.startswith("data-"):
                self._words_in_data(value)
        if tag == "script" and element.get("type").startswith("math/tex"):
            out.text(render(f"${element.text()}$"))
        elif tag == "script":
            self._words_in_data(element.text())
        elif tag in _NEVER_SHOWN or tag in _STRUCK or style.struck:
            return
        elif _is_hidden(element, style):
            with out.unseen():
                self._shown(element, style)
        else:
            outer_font = self._font
            self._font = style.font or element.get("face") or outer_font
            self._by_role(element, style)
            self._font = outer_font

    def _words_in_data(self, data: str) -> None:
        """Keep the prose that a script holds. It may write that into the page."""
        for string in _LONG_STRING.findall(data):
            if len(_WORD.findall(string)) >= _FEWEST_WORDS:
                with self._out.unseen():
                    self._out.text(unescape(string))

    def _by_role(self, element: Element, style: Style) -> None:
        """Write an element that may be maths, a number in the margin, a note or a note's mark."""
        out = self._out
        names = " ".join(map(element.get, ("class", "epub:type", "role"))).lower().strip()
        if element.tag == "math" or _TYPESET_MATHS.search(f"{element.tag} {names}"):
            self._formula(element)
            return
        if not names and element.tag not in ("a", "aside"):
            self._shown(element, style)
            return
        text = element.text(_LONGEST_MARK)
        is_note = element.tag in ("span", "small") and _INLINE_NOTE.search(names)
        is_margin_number = _MARGIN_NUMBER.search(names) and not re.search(r"[^\W\d]{5}", text)
        if len(text) <= _LONGEST_MARK and (is_margin_number or self._is_note_mark(element, names, text)):
            self._between_spaces(text, lambda: out.note_mark(text))
        elif is_note or (element.tag == "aside" and out.last_character):
            with out.note():
                self._children(element)
        else:
            self._shown(element, style)

    def _shown(self, element: Element, style: Style) -> None:
        out, tag = self._out, element.tag
        if tag in _PICTURES:
            self._picture(element)
        elif tag == "sup" or style.position == "super":
            self._script(element, raised=True)
        elif tag == "sub" or style.position == "sub":
            self._script(element, raised=False)
        elif tag == "br":
            out.line_break()
        elif tag == "q":
            out.text("“")
            self._children(element)
            out.text("”")
        elif tag in HEADINGS:
            with out.heading(int(tag[1])):
                self._children(element)
        elif tag == "table" and _holds_data(element):
            self._table(element)
        elif tag == "caption" or (tag == "figcaption" and element.text(_LONGEST_MARK).strip()[:3] == "Tab"):
            with out.caption():
                self._children(element)
        elif tag in BLOCKS or tag in ("title", "td", "th", "tr"):
            self._block(element)
        elif (tag in _INLINE or ":" in tag) and not style.block:
            self._children(element)
        else:
            out.text(" ")
            self._children(element)
            out.text(" ")

    def _block(self, element: Element) -> None:
        if element.tag == "li" and element.text(_LONGEST_MARK).strip():
            self._out.item()
        else:
            self._out.paragraph()
        outer = self._preformatted
        self._preformatted = outer or element.tag == "pre"
        self._children(element)
        self._preformatted = outer
        self._out.paragraph()

    def _script(self, element: Element, raised: bool) -> None:
        text = self._out.captured(lambda: self._children(element))
        script = maths.superscript(text) if raised else maths.subscript(text)
        self._between_spaces(element.text(_LONGEST_MARK), lambda: self._out.text(script))

    def _between_spaces(self, written: str, write: Callable[[], None]) -> None:
        """Write something in place of an element's text, and keep the spaces at that text's ends."""
        if written[:1].isspace():
            self._out.text(" ")
        write()
        if written[-1:].isspace():
            self._out.text(" ")

    def _is_note_mark(self, element: Element, names: str, text: str) -> bool:
        if "noteref" in names:
            return True
        if not _MARK.fullmatch(text):
            return False
        if element.tag != "a":
            return bool(_NAMES_A_NOTE.search(names)) and element.tag not in BLOCKS
        _, is_fragment, target = element.get("href").lower().partition("#")
        # A link that is a number is a note's if it touches the words before it, unlike that of "Section 2".
        touches = _BEFORE_A_MARK.match(self._out.last_character) and not text[0].isspace()
        return bool(_NAMES_A_NOTE.search(f"{names} {target}") or (is_fragment and touches))

    def _formula(self, element: Element) -> None:
        # MathJax 2 keeps the formula itself in a script after these.
        if element.get("id").endswith("-Frame") or "MathJax_Preview" in element.get("class"):
            return
        formula = element if element.tag == "math" else next(element.find("math"), None)
        if formula is None and element.tag in BLOCKS:
            self._block(element)
        elif formula is None:
            self._out.hole()
        elif formula.get("display") == "block":
            self._out.text(f" {mathml_text(formula)} ")
        else:
            self._out.text(mathml_text(formula).strip() or as_shown(formula.text(), ""))

    def _picture(self, element: Element) -> None:
        out, alternative = self._out, element.attributes.get("alt")
        labels = list(element.find("text", "foreignobject"))
        if labels:
            with out.note():
                for label in labels:
                    out.line = label.line
                    out.text(label.text(_LONGEST_CELL))
                    out.paragraph()
        if alternative == "" or element.get("aria-hidden") == "true":
            return
        if alternative and len(alternative) == 1:  # An initial, an emoji or a rare character.
            out.text(alternative)
            return
        out.picture()
        with out.unseen():
            out.text(alternative or "")

    def _table(self, table: Element) -> None:
        out = self._out
        for child in table.children:
            # Browsers show what stands in a table but in no cell above the table.
            if isinstance(child, Text):
                self._text(child)
            elif child.tag != "tr" and not any(child.find("tr")):
                self._element(child)
        out.begin_table()
        self._table_rows(table)
        out.end_table()

    def _table_rows(self, group: Element) -> None:
        out = self._out
        for row in group.elements:
            if row.tag != "tr" and not any(row.find("tr")):
                continue
            style = self._stylesheet.style_of(row)
            if style.hidden or style.struck:
                self._element(row)
                continue
            if row.tag != "tr":
                self._table_rows(row)
                continue
            for cell in row.elements:
                style = self._stylesheet.style_of(cell)
                if not style.hidden:
                    out.span(_count(cell.get("colspan")), _count(cell.get("rowspan")))
                self._element(cell)
                if not style.hidden:
                    out.end_cell()
            out.end_row()


def _is_hidden(element: Element, style: Style) -> bool:
    if element.tag == "dialog":
        return "open" not in element.attributes
    if element.get("id").startswith("S:"):  # React sends a part hidden, and moves it into its place at once.
        return False
    # A script shows a page that is hidden whole, and may show any other part.
    return style.hidden and element.tag not in ("html", "body", "math")


def _holds_data(table: Element) -> bool:
    """Tell a table of data from one that arranges the page."""
    if table.get("role") == "presentation" or any(table.find("table", "pre", *HEADINGS)):
        return False
    rows = list(table.find("tr"))
    if not any(len(row.elements) > 1 for row in rows):
        return False
    return all(len(cell.text(_LONGEST_CELL)) <= _LONGEST_CELL for row in rows for cell in row.elements)


def _count(attribute: str) -> int:
    return int(attribute) if re.fullmatch("[0-9]{1,4}", attribute) else 1


HTML = Format(
    "html", (".html", ".htm", ".xhtml"), read_html, re.compile(rb"(?i)(?:\xef\xbb\xbf)?<!doctype html")
)
