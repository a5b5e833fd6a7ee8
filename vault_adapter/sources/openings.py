"""The first page of a document, by which a summary's source is recognised."""

import re
from functools import lru_cache
from pathlib import Path

from vault_adapter.errors import UnreadableError
from vault_adapter.files.read import SOURCE_LIMIT, read_bytes
from vault_adapter.formats.pdf.reader import PDF, first_page
from vault_adapter.formats.registry import format_of, read_source
from vault_adapter.vault.vault import Vault

_LONGEST = 6000


def opening(vault: Vault, path: str) -> str:
    try:
        if format_of(path).hash_headings:
            return vault.head(path)[:_LONGEST]
        return _extracted(vault.file(path), vault.files.signature(path))
    except UnreadableError:
        return ""


@lru_cache(maxsize=2048)
def _extracted(file: Path, signature: str) -> str:
    """The signature is only part of the cache's key."""
    data = read_bytes(file, SOURCE_LIMIT)
    text = first_page(data) if format_of(file.name, data) is PDF else read_source(file.name, data).text
    return re.sub(r"\s+", " ", text[: 20 * _LONGEST])[:_LONGEST]
