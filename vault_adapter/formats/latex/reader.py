"""LaTeX files, read as they would be typeset, with the files that they include."""

import posixpath
import re
from dataclasses import replace

from vault_adapter.files.read import MB, decode
from vault_adapter.formats.layout import too_complex
from vault_adapter.formats.source import File, Format, NoTextError, Source

_LONGEST = 4 * MB
"""Of a file and all that it includes."""
_MOST_FILES = 1000
_INCLUDED_SUFFIXES = (".tex", ".ltx", ".sty", ".bbl", ".tikz", ".txt")


def read_latex(source: Source, file: File) -> Source:
    from vault_adapter.formats.latex.document import typeset

    if len(source.text) > _LONGEST:
        raise too_complex(source.path)
    files = _IncludedFiles(source, file)
    tex = typeset(source.path, source.text, files.text_of)
    return replace(tex.out.complete(source), includes=tuple(files.texts), partial=tex.lacks_a_part)


def render(latex: str) -> str:
    """Typeset a few words that were copied from a file. A bare `%` among them is a per cent sign."""
    source = Source("", LATEX, "", re.sub(r"(?<!\\)%", r"\\%", latex))
    try:
        return read_latex(source, File(b"", lambda path: None)).text.strip()
    except NoTextError:
        return latex


class _IncludedFiles:
    def __init__(self, source: Source, file: File) -> None:
        self._path, self._file = source.path, file
        self._size = len(source.text)
        self.texts: dict[str, str | None] = {}
        """By path, with None for a file that was looked for in vain."""

    def text_of(self, name: str) -> str | None:
        if not name.endswith(_INCLUDED_SUFFIXES):
            name += ".tex"
        path = posixpath.normpath(posixpath.join(posixpath.dirname(self._path), name))
        if path == self._path:
            return ""
        if path not in self.texts:
            data = None if name.startswith("/") else self._file.read_other(path)
            self._size += len(data or b"")
            if self._size > _LONGEST or len(self.texts) >= _MOST_FILES:
                raise too_complex(self._path)
            self.texts[path] = None if data is None else re.sub(r"\r\n?", "\n", decode(data, path)[0])
        return self.texts[path]


LATEX = Format("latex", (".tex", ".ltx"), read_latex, slow=True, render=render)
