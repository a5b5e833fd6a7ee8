"""Excel files. A sheet is a heading and its tables, with figures as their cells show them."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from vault_adapter.formats import maths
from vault_adapter.formats.archive import Archive, open_archive
from vault_adapter.formats.fonts import as_shown
from vault_adapter.formats.grid import write_grid
from vault_adapter.formats.layout import Layout
from vault_adapter.formats.office.number_formats import BUILT_IN, shown_number
from vault_adapter.formats.office.parts import is_on, main_part, related, side_part, value_at
from vault_adapter.formats.source import HOLE, File, Format, Source

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_Rows = dict[int, dict[int, str]]
"""What the cells show, by row and column."""


def read_xlsx(source: Source, file: File) -> Source:
    out = Layout(source.path)
    with open_archive(source.path, file.data) as archive:
        main = main_part(archive, "xl/workbook.xml")
        workbook, parts = archive.xml(main), related(archive, main)
        cells = _Cells(archive, main, workbook)
        for sheet in workbook.iter("sheet"):
            shown, hidden = cells.of_sheet(archive.xml(parts[sheet.attrib["id"]].name))
            if sheet.get("state", "visible") == "visible":
                with out.heading(1):
                    out.text(sheet.get("name", ""))
                write_grid(out, _grid(shown))
            else:
                hidden += [text for row in shown.values() for text in row.values()]
            with out.unseen():
                for text in hidden:
                    out.text(f"{text}; ")
    return out.complete(source)


class _Cells:
    def __init__(self, archive: Archive, main: str, workbook: "Element") -> None:
        self._strings = [_rich_text(one) for one in side_part(archive, main, "sharedStrings")]
        self._from_1904 = any(is_on(one.get("date1904")) for one in workbook.iter("workbookPr"))
        styles = side_part(archive, main, "styles")
        own = {int(one.attrib["numFmtId"]): one.get("formatCode", "") for one in styles.findall("numFmts/*")}
        struck = [_is_struck(font) for font in styles.findall("fonts/font")]
        self._codes: dict[str, str] = {}
        self._struck: set[str] = set()
        for index, style in enumerate(styles.findall("cellXfs/xf")):
            number, font = int(style.get("numFmtId", 0)), int(style.get("fontId", 0))
            self._codes[str(index)] = own.get(number) or BUILT_IN.get(number, "General")
            if font < len(struck) and struck[font]:
                self._struck.add(str(index))

    def of_sheet(self, sheet: "Element") -> tuple[_Rows, list[str]]:
        """Return the cells that are shown, and the texts of those in hidden rows and columns."""
        hidden_columns: set[int] = set()
        for columns in sheet.findall("cols/col")[:1000]:
            if is_on(columns.get("hidden")):
                hidden_columns.update(
                    range(int(columns.attrib["min"]), min(int(columns.attrib["max"]), 16384) + 1)
                )
        shown: _Rows = {}
        hidden = []
        number = 0
        for row in sheet.findall("sheetData/row"):
            number, column = int(row.get("r", number + 1)), 0
            for cell in row.findall("c"):
                column = _column(cell.get("r", "")) or column + 1
                text = self._text(cell)
                if text and (is_on(row.get("hidden")) or column in hidden_columns):
                    hidden.append(text)
                elif text:
                    shown.setdefault(number, {})[column] = text
            if is_on(row.get("hidden")):
                shown[number] = {}  # It leaves no gap.
        return shown, hidden

    def _text(self, cell: "Element") -> str:
        kind, value, style = cell.get("t", "n"), cell.findtext("v"), cell.get("s", "0")
        if style in self._struck:
            return ""
        if kind == "inlineStr":
            return "".join(map(_rich_text, cell.findall("is")))
        if not value:  # A program that writes formulas does not work them out.
            return HOLE if cell.find("f") is not None and kind != "str" else ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if is_on(value) else "FALSE"
        if kind == "n":
            return shown_number(value, self._codes.get(style, "General"), self._from_1904)
        return value


def _is_struck(font: "Element") -> bool:
    return any(is_on(strike.get("val", "on")) for strike in font.iter("strike"))


def _rich_text(string: "Element") -> str:
    text = string.findtext("t", "")
    for run in string.findall("r"):
        words = as_shown(run.findtext("t", ""), value_at(run, "rPr/rFont"))
        position = value_at(run, "rPr/vertAlign")
        if position == "superscript":
            words = maths.superscript(words)
        elif position == "subscript":
            words = maths.subscript(words)
        if not _is_struck(run):
            text += words
    return text.replace("_x000D_", "")


def _column(reference: str) -> int:
    number = 0
    for letter in re.sub("[^A-Z]", "", reference[:3]):
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def _grid(rows: _Rows) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows, without the columns that are empty, and one empty row for each gap."""
    columns = sorted({column for row in rows.values() for column in row})
    last = 0
    for number, row in sorted(rows.items()):
        if number > last + 1:
            yield number - 1, []
        last = number
        if row:
            yield number, [row.get(column, "") for column in columns]


XLSX = Format("xlsx", (".xlsx", ".xlsm"), read_xlsx, binary=True, lines=False, slow=True)
