"""A dependency is one look-up that an audit made in the vault and its answer, joined into a string."""

from collections.abc import Iterable

from vault_adapter.files.listing import fold_name

_SUBJECT_AT = {"file": 1, "text": 1, "lines": 1, "link": 2, "source": 3}

SOURCE_KINDS = ("source", "sources", "names", "fetched", "folder")
"""The kinds of dependency that any new, changed or removed source may overturn, whatever its name."""


def dependency(kind: str, *parts: str) -> str:
    return "\0".join((kind, *parts))


def file_key_of(noted: str) -> str:
    """Return the file name that this dependency is indexed under."""
    parts = noted.split("\0")
    return file_key(parts[_SUBJECT_AT[parts[0]]]) if parts[0] in _SUBJECT_AT else ""


def file_key(path: str) -> str:
    return fold_name(path.replace("\\", "/").rpartition("/")[2].strip()).removesuffix(".md")


def files_read(noted: Iterable[str]) -> set[str]:
    return {each.split("\0")[1] for each in noted if each.startswith("file\0")}
