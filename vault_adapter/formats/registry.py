"""The list of source formats, and the one function that reads a file with the right one."""

import hashlib
import posixpath
from collections.abc import Callable

from vault_adapter.errors import UnreadableError
from vault_adapter.files.read import decode
from vault_adapter.formats import captions, grid, json_text, notebook, text
from vault_adapter.formats.html.epub import EPUB
from vault_adapter.formats.html.reader import HTML
from vault_adapter.formats.latex.reader import LATEX
from vault_adapter.formats.office.slides import PPTX
from vault_adapter.formats.office.spreadsheet import XLSX
from vault_adapter.formats.office.word import DOCX
from vault_adapter.formats.pdf.reader import PDF
from vault_adapter.formats.source import File, Format, NoTextError, Source

FORMATS = (
    PDF,
    EPUB,
    DOCX,
    XLSX,
    PPTX,
    HTML,
    LATEX,
    grid.DELIMITED,
    notebook.NOTEBOOK,
    json_text.JSON,
    captions.CAPTIONS,
    text.MARKDOWN,
    text.PROSE,
)
"""A file that is none of these is read as `text.CODE`."""

_BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes}
_NOT_TEXT = {
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".tif", ".tiff", ".bmp", ".avif"),
    *(".mp3", ".m4a", ".wav", ".ogg", ".flac", ".mp4", ".mov", ".mkv", ".webm"),
    *(".doc", ".xls", ".ppt", ".odt", ".ods", ".odp", ".zip", ".gz"),
}


def suffix_of(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def may_hold_text(path: str) -> bool:
    """Say, by its name alone, whether a file is of a kind that can be read."""
    return suffix_of(path) not in _NOT_TEXT


def format_of(path: str, data: bytes = b"") -> Format:
    """Choose a format by how the file begins, or else by its suffix. Markdown may begin with HTML."""
    named = _BY_SUFFIX.get(suffix_of(path), text.CODE)
    others = (each for each in FORMATS if (named, each) != (text.MARKDOWN, HTML) and not named.binary)
    return next((each for each in others if each.signature and each.signature.match(data)), named)


def read_source(
    path: str, data: bytes, read_other: Callable[[str], bytes | None] = lambda path: None
) -> Source:
    """Read the bytes of the file at `path`, and any files that it includes. Raises UnreadableError."""
    file = File(data, read_other)
    if data.startswith(b"version https://git-lfs.github.com/spec/"):
        raise NoTextError(f"{path} is only a Git LFS pointer.", "Run `git lfs pull`.")
    format, sha = format_of(path, data), hashlib.sha256(data).hexdigest()
    if format.binary:
        return format.read(Source(path, format, sha, ""), file)
    if not may_hold_text(path):
        raise UnreadableError(
            f"{path} is a kind of file that citewatch cannot read.",
            "Save its text beside it, under the same name with .txt.",
        )
    words, encoding = decode(data, path, stray_zeros=True, html=format is HTML)
    words = words.replace("\r\n" if "\n" in words else "\r", "\n").replace("\0", " ")
    guess = encoding.codec if encoding.guessed else ""
    return format.read(Source(path, format, sha, words, guessed_encoding=guess), file)
