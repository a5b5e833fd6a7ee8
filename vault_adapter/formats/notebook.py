"""Jupyter notebooks: each cell's text or code, followed by what it printed. Lines are the file's."""

import json
from collections.abc import Iterator
from typing import Any

from vault_adapter.formats.html.reader import HtmlWriter
from vault_adapter.formats.html.styles import Stylesheet
from vault_adapter.formats.html.tree import parse
from vault_adapter.formats.json_text import unescape
from vault_adapter.formats.layout import MOST_ELEMENTS, Layout, too_complex
from vault_adapter.formats.source import File, Format, NoTextError, Source
from vault_adapter.patterns import lazy

_STRING = lazy(r'"(?:[^"\\]++|\\.)*+"(\s*+:)?')
_COLOUR = lazy(r"\x1b\[[\d;]*[A-Za-z]")
_HEADING = lazy(r"(#{1,6}) +(.*)")
_HALF_A_CHARACTER = lazy("[\ud800-\udfff]")


class _Line(str):
    """A string of the notebook, which knows the line of the file that it is written on."""

    number: int


def read_notebook(source: Source, file: File) -> Source:
    if source.text.count(",") > MOST_ELEMENTS:
        raise too_complex(source.path)
    out = Layout(source.path)
    try:
        notebook = _with_lines(json.loads(source.text), _lines_of_values(source.text))
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        for cell in cells:
            _write(out, cell.get("source") or cell.get("input", []), cell["cell_type"] == "markdown")
            for output in cell.get("outputs", []):
                _write_output(out, output, source.path)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise NoTextError(f"{source.path} is damaged.", "Open it in Jupyter, and save it again.") from error
    return out.complete(source)


def _lines_of_values(text: str) -> Iterator[int]:
    """Yield the line of each string that is not a key, in order."""
    line, counted = 1, 0
    for string in _STRING.finditer(text):
        line += text.count("\n", counted, string.start())
        counted = string.start()
        if not string[1]:
            yield line


def _with_lines(value: Any, lines: Iterator[int]) -> Any:
    if isinstance(value, dict):
        return {key: _with_lines(one, lines) for key, one in value.items()}
    if isinstance(value, list):
        return [_with_lines(one, lines) for one in value]
    if isinstance(value, str):
        value = _Line(_HALF_A_CHARACTER.sub(" ", _COLOUR.sub("", value)))
        value.number = next(lines)
    return value


def _strings(value: _Line | list[_Line]) -> list[_Line]:
    return value if isinstance(value, list) else [value]


def _write(out: Layout, text: _Line | list[_Line], is_markdown: bool = False) -> None:
    fenced = False
    for string in _strings(text):
        for line in string.splitlines():
            out.line = string.number
            fenced ^= line.startswith("```")
            heading = _HEADING.fullmatch(line) if is_markdown and not fenced else None
            if heading:
                with out.heading(len(heading[1])):
                    out.text(heading[2])
            else:
                out.verbatim(line)
                out.line_break()
    out.paragraph()


def _write_output(out: Layout, output: dict[str, Any], path: str) -> None:
    data = output.get("data", {})
    page = _strings(data.get("text/html", []))
    if page and "<table" in "".join(page):
        # Jupyter writes each line of the page on a line of the file. Other programs may not.
        markup = "".join(page)
        if page[0].number == page[-1].number:
            markup = markup.replace("\n", " ")
        HtmlWriter(out, Stylesheet()).write_document(parse(markup, path, first_line=page[0].number))
    elif "text/markdown" in data:
        _write(out, data["text/markdown"])
    elif not any(kind.startswith("image/") for kind in data):
        _write(out, data.get("text/plain") or output.get("text") or output.get("evalue", []))


NOTEBOOK = Format("notebook", (".ipynb",), read_notebook, render=unescape)
