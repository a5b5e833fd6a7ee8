"""Open the ZIP archive of an EPUB or an Office file, and refuse one that is damaged, locked or a bomb."""

import io
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import unquote

from vault_adapter.files.read import MB
from vault_adapter.formats.layout import MOST_ELEMENTS, too_complex
from vault_adapter.formats.source import NoTextError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element
    from zipfile import ZipFile

_MARKUP_LIMIT = 50 * MB
_MOST_EXPANSION = 100
"""Prose packs to a tenth of its size at best, and Word's markup to a fortieth."""
_ALWAYS_ALLOWED = 2 * MB
_ELEMENTS_A_BYTE = 5
_ELEMENTS_ALWAYS_ALLOWED = 50_000
_LOCKED_OFFICE_FILE = b"\xd0\xcf\x11\xe0"


class Archive:
    """It counts the bytes and elements of the parts that are read, however often each is."""

    def __init__(self, path: str, packed: "ZipFile", size: int) -> None:
        self.path, self._packed = path, packed
        self.names = set(packed.namelist())
        self._bytes_left = min(_MARKUP_LIMIT, max(_ALWAYS_ALLOWED, _MOST_EXPANSION * size))
        self._elements_left = min(MOST_ELEMENTS, _ELEMENTS_ALWAYS_ALLOWED + _ELEMENTS_A_BYTE * size)

    def read(self, name: str) -> bytes:
        # zipfile never gives more of a part than the size that is stated for it.
        size = self._packed.getinfo(name).file_size
        self._bytes_left -= size
        if self._bytes_left < 0:
            raise NoTextError(
                f"{self.path} would expand to more than can be read, with {size / MB:,.1f} MB in one part.",
                "Save its text beside it, under the same name with .txt.",
            )
        data = self._packed.read(name)
        self._elements_left -= data.count(b"<") - data.count(b"</")
        if self._elements_left < 0:
            raise too_complex(self.path)
        return data

    def xml(self, name: str) -> "Element":
        """Parse a part. Its tags and attributes lose their namespaces, of which each format has several."""
        from xml.etree import ElementTree

        data = self.read(name).lstrip()
        if b"<!ENTITY" in data.replace(b"\0", b""):
            raise too_complex(self.path)
        root = ElementTree.fromstring(data)
        local: dict[str, str] = {}
        for element in root.iter():
            if element.tag not in local:
                local[element.tag] = element.tag.rpartition("}")[2]
            element.tag = local[element.tag]
            if element.keys():
                element.attrib = {key.rpartition("}")[2]: value for key, value in sorted(element.items())}
        return root


@contextmanager
def open_archive(path: str, data: bytes) -> Iterator[Archive]:
    """Give the archive, and turn any failure to make sense of it into a NoTextError."""
    import zipfile

    if data.startswith(_LOCKED_OFFICE_FILE):
        raise encrypted(path)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            if any(part.flag_bits & 1 for part in packed.infolist()):
                raise encrypted(path)
            yield Archive(path, packed, len(data))
    except NoTextError:
        raise
    except Exception as error:  # zipfile, zlib and expat each fail in ways of their own.
        raise NoTextError(f"{path} is damaged.", "Download or save it again.") from error


def linked(from_name: str, href: str) -> str:
    """Return the name of the part that a link in another part leads to."""
    target = unquote(href.partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(from_name), target)).lstrip("/")


def encrypted(path: str) -> NoTextError:
    return NoTextError(f"{path} is encrypted.", "Save a copy without a password or DRM, and cite that.")
