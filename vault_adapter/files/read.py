"""Read a file safely, whether it is huge, binary, a pipe, or in an old encoding."""

import errno
import logging
import os
import stat
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from vault_adapter.errors import UnreadableError
from vault_adapter.platform import open_to_read

MB = 1024 * 1024
PAGE_LIMIT = 5 * MB
SOURCE_LIMIT = 200 * MB

# iCloud answers EDEADLK for a file that it has offloaded.
_PASSING = {errno.EDEADLK, errno.EAGAIN, errno.EINTR, errno.ETIMEDOUT, errno.EBUSY, errno.EIO}

logging.getLogger("bs4.dammit").disabled = True  # It warns about every empty file.


@dataclass(frozen=True, slots=True)
class Encoding:
    """How a file spells its text, so that it can be written back the same way."""

    codec: str = "utf-8"
    bom: bytes = b""
    guessed: bool = False
    """The file is not UTF-8 and does not say what it is, so its accented letters may be misread."""

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.codec)


def access_remedy() -> str:
    """Say what to do about a denied read."""
    if sys.platform == "darwin":
        return (
            "Check its permissions. A background service also needs Full Disk Access for "
            f"{Path(sys.executable).resolve()} (System Settings > Privacy & Security)."
        )
    return "Give your user permission to read it."


def read_bytes(file: Path, limit: int, name: str | None = None) -> bytes:
    """Return the bytes of a regular file of at most `limit` bytes. Errors call it `name`."""
    name = name or str(file)
    try:
        descriptor = open_to_read(file)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError(f"{name} is not a regular file.", "Remove or rename it.")
            if status.st_size > limit:
                raise UnreadableError(
                    f"{name} is {status.st_size / MB:.1f} MB, over the limit of {limit // MB} MB.",
                    "Split it into smaller files.",
                )
            return b"".join(iter(partial(os.read, descriptor, max(status.st_size, 4096)), b""))
        finally:
            os.close(descriptor)
    except PermissionError as error:
        raise UnreadableError(f"Access to {name} was denied.", access_remedy()) from error
    except FileNotFoundError as error:
        raise UnreadableError(f"{name} does not exist.", "Check the path, or restore the file.") from error
    except OSError as error:
        cause = f"{name} could not be read: {error.strerror}."
        if error.errno in _PASSING:
            remedy = "If a sync service has offloaded it, download it. It will be tried again."
            raise UnreadableError(cause, remedy, temporary=True) from error
        raise UnreadableError(cause, "Check the file and any link that leads to it.") from error


def read_head(file: Path, size: int) -> str:
    """Return the start of a file, for finding ASCII keys and URLs in. It is empty if it cannot be read."""
    try:
        descriptor = open_to_read(file)
        try:
            return os.read(descriptor, size).replace(b"\0", b"").decode(errors="ignore")
        finally:
            os.close(descriptor)
    except OSError:
        return ""


def decode(data: bytes, name: str, stray_zeros: bool = False, html: bool = False) -> tuple[str, Encoding]:
    """Turn bytes into text, without the byte order mark and with the line ends as they are.

    Zero bytes mark a binary file. With `stray_zeros` a few are allowed, as text taken out of a PDF has.
    """
    from bs4.dammit import UnicodeDammit

    # Western text is often taken for one of these two. A web page may declare either.
    unlikely = [] if html else ["windows-1250", "cp1257"]
    read = UnicodeDammit(data, user_encodings=["utf-8"], exclude_encodings=unlikely, is_html=html)
    text, codec = read.unicode_markup or "", read.original_encoding or "utf-8"
    if (text and read.contains_replacement_characters) or text.count("\0") > stray_zeros * len(text) / 50:
        raise UnreadableError(f"{name} is not text.", "Save it as UTF-8 text, or move it away.")
    stated = ("utf-8", read.detector.sniffed_encoding, read.detector.declared_encoding)
    return text, Encoding(codec, data[: len(data) - len(read.markup)], codec not in stated)


def read_text(file: Path, limit: int = PAGE_LIMIT, name: str | None = None) -> str:
    """Return the text of a file that is only read, never written back."""
    return decode(read_bytes(file, limit, name), name or str(file))[0]
