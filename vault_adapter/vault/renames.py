"""Recognise a page under a new name by a fingerprint of its words, without having seen it renamed."""

import heapq
import zlib

from vault_adapter.errors import UnreadableError
from vault_adapter.files.read import read_text
from vault_adapter.markdown.frontmatter import read_frontmatter
from vault_adapter.vault.vault import Vault

_SAMPLED = 12

Shingles = frozenset[int]
"""A hash of each run of three words in a page's body."""


def shingles_of(text: str) -> Shingles:
    body = text[read_frontmatter(text).body_start :].strip() or text
    words = body.encode(errors="replace").split()
    runs = zip(words, words[1:], words[2:], strict=False) if len(words) > 2 else zip(words)
    return frozenset(map(zlib.crc32, map(b" ".join, runs)))


def read_shingles(vault: Vault, path: str) -> Shingles:
    """Return none for a page that is gone or cannot be read."""
    try:
        return shingles_of(read_text(vault.file(path))) if path in vault.files else frozenset()
    except UnreadableError:
        return frozenset()


def fingerprint_of(shingles: Shingles) -> str:
    """Sample the smallest hashes, as MinHash does: most of them outlast an edit of the page."""
    return "".join(f"{number:08x}" for number in heapq.nsmallest(_SAMPLED, shingles))


def sample_of(fingerprint: str) -> list[int]:
    """Return a fingerprint's hashes, or none if it is damaged."""
    try:
        return [int(fingerprint[at : at + 8], 16) for at in range(0, len(fingerprint), 8)]
    except ValueError:
        return []


def resembles(shingles: Shingles, fingerprint: str) -> bool:
    """Say whether a page still has over half of the words that the fingerprint was made from."""
    sample = sample_of(fingerprint)
    return 2 * len(shingles.intersection(sample)) > len(sample)
