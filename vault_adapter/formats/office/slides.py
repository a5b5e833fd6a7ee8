"""PowerPoint files. A slide is a page, under its title and followed by the speaker's notes."""

from typing import TYPE_CHECKING

from vault_adapter.formats import maths
from vault_adapter.formats.archive import Archive, open_archive
from vault_adapter.formats.fonts import as_shown
from vault_adapter.formats.layout import Layout
from vault_adapter.formats.office.equations import equation_text
from vault_adapter.formats.office.number_formats import shown_number
from vault_adapter.formats.office.parts import is_on, main_part, related
from vault_adapter.formats.source import File, Format, Source

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")


def read_pptx(source: Source, file: File) -> Source:
    out = Layout(source.path)
    with open_archive(source.path, file.data) as archive:
        main = main_part(archive, "ppt/presentation.xml")
        parts = related(archive, main)
        for listed in archive.xml(main).findall("sldIdLst/sldId"):
            name = parts[listed.attrib["id"]].name
            slide = archive.xml(name)
            out.page()
            if is_on(slide.get("show", "1")):
                _slide(out, archive, name, slide)
            else:
                with out.unseen():
                    _slide(out, archive, name, slide)
    return out.complete(source)


def _slide(out: Layout, archive: Archive, name: str, slide: "Element") -> None:
    _shapes(out, slide.findall("cSld/spTree/*"))
    parts = related(archive, name).values()
    for part in parts:
        if part.kind == "chart":
            _chart(out, archive.xml(part.name))
        elif part.kind == "diagramData":
            _paragraphs(out, archive.xml(part.name))
    for part in parts:
        if part.kind == "notesSlide":
            _shapes(out, archive.xml(part.name).findall("cSld/spTree/*"))


def _shapes(out: Layout, shapes: list["Element"]) -> None:
    for shape in sorted(shapes, key=lambda shape: _role(shape) not in _TITLES):
        if shape.find("*/cNvPr[@hidden='1']") is not None:
            with out.unseen():
                _paragraphs(out, shape)
        elif shape.tag == "grpSp":
            _shapes(out, list(shape))
        elif shape.tag == "AlternateContent":
            _shapes(out, list(shape[0]))
        elif _role(shape) in _TITLES:
            with out.heading(1):
                _paragraphs(out, shape)
        elif shape.find(".//tbl") is not None:
            _table(out, shape)
        elif _role(shape) not in _FURNITURE:
            _paragraphs(out, shape)


def _role(shape: "Element") -> str:
    placeholder = shape.find("nvSpPr/nvPr/ph")
    return "" if placeholder is None else placeholder.get("type", "")


def _paragraphs(out: Layout, parent: "Element") -> None:
    for paragraph in parent.iter("p"):
        for element in paragraph:
            if element.tag in ("r", "fld"):
                out.text(_run_text(element))
            elif element.tag == "br":
                out.line_break()
            elif element.tag == "m":
                out.text("".join(map(equation_text, element)))
            elif not element.tag.endswith("Pr"):
                out.hole()
        out.paragraph()


def _run_text(run: "Element") -> str:
    properties, latin, symbol = run.find("rPr"), run.find("rPr/latin"), run.find("rPr/sym")
    settings = {} if properties is None else properties.attrib
    if settings.get("strike", "noStrike") != "noStrike":
        return ""
    text = run.findtext("t", "")
    if symbol is not None:  # That font is for the signs in the private area only.
        text = "".join(as_shown(one, symbol.get("typeface", "")) if one >= "\uf000" else one for one in text)
    text = as_shown(text, "" if latin is None else latin.get("typeface", ""))
    baseline = settings.get("baseline", "0")
    if baseline == "0":
        return text
    script = maths.subscript(text) if baseline.startswith("-") else maths.superscript(text)
    return script + text[len(text.rstrip()) :]


def _table(out: Layout, frame: "Element") -> None:
    out.begin_table()
    for row in frame.iter("tr"):
        for cell in row.findall("tc"):
            if not (is_on(cell.get("hMerge")) or is_on(cell.get("vMerge"))):
                _paragraphs(out, cell)
            out.end_cell()
        out.end_row()
    out.end_table()


def _chart(out: Layout, chart: "Element") -> None:
    """Write a chart as the table that it plots, with a column for each series."""
    with out.caption():
        for title in chart.iter("title"):
            _paragraphs(out, title)
    series = list(chart.iter("ser"))
    categories = _points(series[0], "cat") | _points(series[0], "xVal") if series else {}
    columns = [_points(one, "val") | _points(one, "yVal") for one in series]
    out.begin_table()
    out.row(["", *(one.findtext("tx//v", "") for one in series)])
    for index in sorted({index for column in columns for index in column}):
        out.row([categories.get(index, ""), *(column.get(index, "") for column in columns)])
    out.end_table()


def _points(series: "Element", axis: str) -> dict[int, str]:
    code = series.findtext(f"{axis}//formatCode")
    points = {int(point.attrib["idx"]): point.findtext("v", "") for point in series.findall(f"{axis}//pt")}
    if code is None:
        return points
    return {index: shown_number(value, code) for index, value in points.items()}


PPTX = Format("pptx", (".pptx", ".pptm", ".ppsx"), read_pptx, binary=True, lines=False, pages=True, slow=True)
