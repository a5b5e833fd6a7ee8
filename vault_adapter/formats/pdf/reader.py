"""PDF files, read page by page."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

from vault_adapter.errors import UnreadableError
from vault_adapter.files.read import SOURCE_LIMIT
from vault_adapter.formats.pdf.order import Word, arrange
from vault_adapter.formats.source import HOLE, File, Format, PdfPage, Source
from vault_adapter.patterns import lazy

# pdfium keeps global state, so even two different documents must not be read at once.
_PDFIUM = threading.Lock()
# A figure is taken a digit at a time, since any of them may be raised.
_WORD = lazy(r"(\s*+)([0-9]|[-+−–,](?=[0-9])|(?:[^\s0-9+−–,\ufffe\x02-]|[-+−–,](?![0-9]))++[\ufffe\x02]?|\S)")
_UNNAMED = lazy("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
"""What stands for a glyph whose font does not say which character it is. It is often a minus or a μ."""
_BULLET = lazy("(?m)^[\uf0b7\uf0a7\uf0d8\uf076\uf0fc]")
_LONGEST_STAMP = 400
_STAMP_WORDS = 50
"""A scan with fewer different words than this has only a library's stamp for text."""


class _Page(NamedTuple):
    text: str
    notes: str
    label: str
    is_scan: bool


def read_pdf(source: Source, file: File) -> Source:
    """Read the text of every page in order. A blank, scanned or damaged page is there, but empty."""
    import pypdfium2

    name = source.path
    with _PDFIUM:
        try:
            document = pypdfium2.PdfDocument(file.data)
        except pypdfium2.PdfiumError as error:
            if "password" in str(error).lower() or "security" in str(error).lower():
                raise UnreadableError(
                    f"{name} is encrypted.", "Save a copy without a password, and cite that."
                ) from error
            raise UnreadableError(f"{name} is damaged, or is not a PDF.", "Download it again.") from error
        with closing(document):
            texts, pages, notes, unread, size = [], [], [], [], 0
            for index in range(len(document)):
                page = _read_page(document, index)
                texts.append(page.text + page.notes)
                pages.append(PdfPage(index + 1, page.label, size, size + len(texts[-1])))
                size += len(texts[-1])
                notes += [(size - len(page.notes), size)] if page.notes else []
                unread += [index + 1] if page.is_scan else []
                if size > SOURCE_LIMIT:
                    raise UnreadableError(f"{name} holds too much text.", "Split it into smaller files.")
    text = "".join(texts)
    if unread and len(unread) > 0.9 * len(pages) and len(set(re.findall(r"[^\W\d]+", text))) < _STAMP_WORDS:
        text = re.sub(r"\S", " ", text)
    return replace(source, text=text, pages=tuple(pages), notes=tuple(notes), unread_pages=tuple(unread))


def first_page(data: bytes) -> str:
    """Return the text of the first page alone, or nothing if the file cannot be read."""
    import pypdfium2

    with _PDFIUM:
        try:
            with closing(pypdfium2.PdfDocument(data)) as document:
                page = _read_page(document, 0)
        except pypdfium2.PdfiumError:
            return ""
    return page.text + page.notes


def _read_page(document: Any, index: int) -> _Page:
    import pypdfium2

    try:
        # Closed here, under the lock, and not whenever another thread collects garbage.
        with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
            text, notes = map(_cleaned, arrange(_words(text_page)))
            is_scan = len(text) + len(notes) < _LONGEST_STAMP and _is_picture(page)
        return _Page(text or "\n", notes, document.get_page_label(index).strip(), is_scan)
    except (pypdfium2.PdfiumError, UnicodeError):
        return _Page("\n", "", "", True)


def _words(text_page: Any) -> Iterator[Word]:
    from ctypes import c_double

    from pypdfium2 import raw

    handle, count = text_page.raw, text_page.count_chars()
    text = text_page.get_text_range(errors="replace")
    if len(text) != count:  # pdfium has left characters out, so the offsets are not its own.
        text = "".join(chr(min(raw.FPDFText_GetUnicode(handle, at), 0x10FFFF)) for at in range(count))
    x, y, matrix, box = c_double(), c_double(), raw.FS_MATRIX(), raw.FS_RECTF()
    for word in _WORD.finditer(text):
        first, end = word.span(2)
        raw.FPDFText_GetCharOrigin(handle, first, x, y)
        raw.FPDFText_GetMatrix(handle, first, matrix)
        raw.FPDFText_GetLooseCharBox(handle, end - 1, box)
        size = abs(raw.FPDFText_GetFontSize(handle, first) * matrix.d) if abs(matrix.b) < matrix.a / 10 else 0
        yield Word(word[1], word[2], x.value, box.right, y.value, size)


def _cleaned(text: str) -> str:
    # pdfium marks a hyphen at a line's end, but cannot know whether it belongs to the word.
    text = re.sub("[\ufffe\x02]\n?", "-\n", text).replace("\r", "")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _UNNAMED.sub(HOLE, _BULLET.sub("•", text))


def _is_picture(page: Any) -> bool:
    """Say whether pictures cover most of a page."""
    from pypdfium2 import raw

    area = 0.0
    for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=3):
        left, bottom, right, top = picture.get_bounds()
        area += (right - left) * (top - bottom)
    return bool(area > page.get_width() * page.get_height() / 2)


PDF = Format(
    "pdf", (".pdf",), read_pdf, re.compile(b"%PDF-"), binary=True, lines=False, pages=True, slow=True
)
