"""Word files, read with their tracked changes accepted. They are cited by heading."""

import re
from itertools import groupby
from typing import TYPE_CHECKING

from vault_adapter.formats import maths
from vault_adapter.formats.archive import Archive, open_archive
from vault_adapter.formats.fonts import as_shown
from vault_adapter.formats.layout import Layout
from vault_adapter.formats.office.equations import equation_text
from vault_adapter.formats.office.parts import is_on, main_part, side_part, value_at
from vault_adapter.formats.office.word_styles import Lists, Properties, Styles, properties_of
from vault_adapter.formats.source import HOLE, File, Format, Source
from vault_adapter.patterns import word_set

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_WRAPPERS = word_set(
    "body sdt sdtContent customXml smartTag hyperlink ins moveTo dir bdo fldSimple txbxContent Fallback "
    "Choice"
)
_SHOW_NOTHING = word_set(
    "del moveFrom delText delInstrText instrText proofErr lastRenderedPageBreak softHyphen "
    "commentReference annotationRef footnoteRef endnoteRef separator continuationSeparator"
)
_BOOKKEEPING = ("Pr", "PrEx", "Start", "End")
"""The endings of tags that hold properties, or mark a range."""
_SIGNS = {"tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_FIELDS_THAT_SHOW_NOTHING = (
    "XE",
    "TC",
    "TA",
    "RD",
    "SET",
    "ADDIN",
    "PRIVATE",
    "TOC",
    "HYPERLINK",
    "FORMTEXT",
)


def read_docx(source: Source, file: File) -> Source:
    layout = Layout(source.path)
    with open_archive(source.path, file.data) as archive:
        _WordWriter(archive, layout).write()
    return layout.complete(source)


class _WordWriter:
    def __init__(self, archive: Archive, layout: Layout) -> None:
        self._out = layout
        main = main_part(archive, "word/document.xml")
        self._document = archive.xml(main)
        self._styles = Styles(side_part(archive, main, "styles"))
        self._lists = Lists(side_part(archive, main, "numbering"))
        self._notes = {
            (f"{note.tag}Reference", note.get("id")): note
            for kind in ("footnotes", "endnotes")
            for note in side_part(archive, main, kind)
        }
        self._paragraph_style = ""
        self._fields: list[str | None] = []
        """For each field that is open, its instruction so far, or None once its result has begun."""

    def write(self) -> None:
        self._children(self._document)

    def _children(self, parent: "Element") -> None:
        # Word may cut one superscript into several runs.
        for position, elements in groupby(parent, self._position):
            if position:
                self._script(list(elements), position)
            else:
                for element in elements:
                    self._element(element)

    def _element(self, element: "Element") -> None:
        out, tag = self._out, element.tag
        if tag == "r":
            self._run(element)
        elif tag == "p":
            self._paragraph(element)
        elif tag == "tbl":
            self._table(element)
        elif tag == "oMath":
            out.text(equation_text(element).strip())
        elif tag == "oMathPara":
            out.text(f" {'; '.join(map(equation_text, element.iter('oMath')))} ")
        elif tag == "fldSimple" and not len(element):
            self._field_without_result(element.get("instr", ""))
        elif tag == "AlternateContent":
            self._children(element[0])
        elif tag in _WRAPPERS:
            self._children(element)
        elif tag not in _SHOW_NOTHING and not tag.endswith(_BOOKKEEPING) and tag != "background":
            out.hole()

    def _paragraph(self, paragraph: "Element") -> None:
        out = self._out
        own = properties_of(paragraph.find("pPr"))
        outer_style, self._paragraph_style = self._paragraph_style, own.get("pStyle", "")
        properties = self._styles.properties(self._paragraph_style, "pPr") | own
        name = self._styles.name(self._paragraph_style)
        # With its mark deleted or hidden, a paragraph runs on into the next. So does a drop cap.
        mark = properties_of(paragraph.find("pPr/rPr"))
        runs_on = is_on(properties.get("dropCap")) or any(is_on(mark.get(tag)) for tag in ("del", "moveFrom"))
        is_listed = properties.get("numId", "0") != "0" and not runs_on
        label = self._lists.next_label(properties["numId"], properties.get("ilvl", "0")) if is_listed else ""
        level = _heading_level(name, properties)
        if level:
            with out.heading(level, label):
                self._children(paragraph)
        elif name == "table caption" or (name == "caption" and "Tab" in "".join(paragraph.itertext())[:30]):
            with out.caption():
                self._children(paragraph)
        else:
            if is_listed:
                out.item(label)
            self._children(paragraph)
        if not runs_on:
            out.paragraph()
        self._paragraph_style = outer_style

    def _run_properties(self, run: "Element") -> Properties:
        own = properties_of(run.find("rPr"))
        inherited = self._styles.properties(self._paragraph_style, "rPr")
        return inherited | self._styles.properties(own.get("rStyle", ""), "rPr") | own

    def _position(self, element: "Element") -> str:
        if element.tag != "r" or element.find("t") is None:
            return ""
        return self._run_properties(element).get("vertAlign", "").replace("baseline", "")

    def _script(self, runs: list["Element"], position: str) -> None:
        def write() -> None:
            for run in runs:
                self._run(run)

        written = "".join(text.text or "" for run in runs for text in run.iter("t"))
        text = self._out.captured(write)
        if written[:1].isspace():
            self._out.text(" ")
        self._out.text(maths.superscript(text) if position == "superscript" else maths.subscript(text))
        if written[-1:].isspace():
            self._out.text(" ")

    def _run(self, run: "Element") -> None:
        properties = self._run_properties(run)
        is_struck = is_on(properties.get("strike")) or is_on(properties.get("dstrike"))
        for element in run:
            if element.tag == "fldChar":
                self._field_mark(element.get("fldCharType", ""))
            elif self._fields and self._fields[-1] is not None:
                self._fields[-1] = (self._fields[-1] + (element.text or ""))[:100]
            elif is_struck or any(self._fields):
                continue
            elif is_on(properties.get("vanish")) or self._is_white_on_white(properties):
                with self._out.unseen():
                    self._content(element, properties.get("font", ""))
            else:
                self._content(element, properties.get("font", ""))

    def _is_white_on_white(self, properties: Properties) -> bool:
        is_on_colour = self._out.in_table or "shd" in properties or "highlight" in properties
        return properties.get("color", "").upper() == "FFFFFF" and not is_on_colour

    def _content(self, element: "Element", font: str) -> None:
        out, tag = self._out, element.tag
        if tag == "t":
            out.text(as_shown(element.text or "", font))
        elif tag in _SIGNS:
            out.text(_SIGNS[tag])
        elif tag in ("br", "cr"):
            out.line_break()
        elif tag == "sym":
            out.text(as_shown(chr(int(element.get("char", "FFFC"), 16)), element.get("font", "")))
        elif tag == "ruby":
            for base in element.findall("rubyBase"):
                self._children(base)
        elif tag in ("footnoteReference", "endnoteReference"):
            self._note(element)
        elif tag in ("drawing", "pict", "object", "AlternateContent"):
            self._drawing(element[0] if tag == "AlternateContent" else element)
        else:
            self._element(element)

    def _note(self, reference: "Element") -> None:
        note = self._notes.pop((reference.tag, reference.get("id")), None)
        if note is not None:
            with self._out.note():
                self._children(note)

    def _drawing(self, drawing: "Element") -> None:
        boxes = _outermost(drawing, "txbxContent")
        for box in boxes:
            with self._out.note():
                self._children(box)
        # What floats beside the text interrupts no sentence. An object is often an equation.
        if drawing.tag == "object":
            self._out.hole()
        elif not boxes and drawing.find(".//anchor") is None:
            self._out.picture()

    def _field_mark(self, kind: str) -> None:
        if kind == "begin" and len(self._fields) < 20:
            self._fields.append("")
        elif kind == "separate" and self._fields:
            self._fields[-1] = None
        elif kind == "end" and self._fields:
            instruction = self._fields.pop()
            if instruction is not None and not any(self._fields):
                self._field_without_result(instruction)

    def _field_without_result(self, instruction: str) -> None:
        if not instruction.strip().upper().startswith(_FIELDS_THAT_SHOW_NOTHING):
            self._out.text(HOLE)

    def _table(self, table: "Element") -> None:
        out = self._out
        rows = [row for row in _outermost(table, "tr") if row.find("trPr/del") is None]
        cells = [_outermost(row, "tc") for row in rows]
        if all(len(row) < 2 for row in cells):  # It is only a frame round some paragraphs.
            for row_cells in cells:
                for cell in row_cells:
                    self._children(cell)
            return
        out.begin_table()
        for row, row_cells in zip(rows, cells, strict=True):
            skipped = int(value_at(row, "trPr/gridBefore", "0"))
            if skipped:
                out.span(skipped)
                out.end_cell()
            for cell in row_cells:
                out.span(int(value_at(cell, "tcPr/gridSpan", "1")))
                self._children(cell)
                out.end_cell()
            out.end_row()
        out.end_table()


def _heading_level(style_name: str, properties: Properties) -> int:
    named = re.fullmatch(r"heading ?([1-9])", style_name)
    if named:
        return int(named[1])
    if properties.get("outlineLvl", "9") in tuple("012345678"):
        return int(properties["outlineLvl"]) + 1
    return 1 if style_name == "title" else 0


def _outermost(parent: "Element", tag: str) -> list["Element"]:
    found = []
    for child in parent:
        if child.tag == tag:
            found.append(child)
        elif child.tag not in ("del", "Fallback"):
            found += _outermost(child, tag)
    return found


DOCX = Format("docx", (".docx", ".docm"), read_docx, binary=True, lines=False, slow=True)
