"""Find pages by what people call them: their title, an alias, or their slug however it is spelled."""

import hashlib
import math
import re
import time
import unicodedata
from contextlib import suppress
from weakref import WeakKeyDictionary

from vault_adapter.errors import UnreadableError
from vault_adapter.files.disk_cache import DiskCache
from vault_adapter.files.read import read_text
from vault_adapter.markdown.frontmatter import Frontmatter, read_frontmatter
from vault_adapter.vault.vault import Vault

_NAMING_ENTRY = re.compile(r"^(?:title|alias|aliases|slug):.*\n(?:[ \t-].*\n)*", re.M)
_SIMPLE_ENTRY = re.compile(r"\w+: ([\w\"'][^\\#\n]*)\n")
_TITLE = re.compile(r"\s*# +(.+)")
# `+` and `#` tell C from C++ and C#.
_NOT_NAME = re.compile(r"[^\w+#]+|_")
_WAIT_FACTOR = 100
"""The files are looked at again after this many times as long as that took, which bounds its cost."""

_Names = dict[str, tuple[str, set[str]]]
"""Each page's signature, and the keys of its names."""


class _Index:
    def __init__(self) -> None:
        self.names: _Names = {}
        self.pages: dict[str, list[str]] = {}
        self.due = 0.0


_indexes: WeakKeyDictionary[Vault, _Index] = WeakKeyDictionary()


def pages_called(vault: Vault, name: str, shared: DiskCache | None = None) -> list[str]:
    """List the pages of this name, whatever its letter case, spacing and punctuation."""
    index = _indexes.setdefault(vault, _Index())
    if time.monotonic() >= index.due:
        _refresh(vault, index, shared or DiskCache(None))
    return [path for path in index.pages.get(_key(name), ()) if path in vault.files]


def _key(name: str) -> str:
    return _NOT_NAME.sub("", unicodedata.normalize("NFKC", name).casefold())


def _refresh(vault: Vault, index: _Index, shared: DiskCache) -> None:
    started = time.monotonic()
    signatures = {path: vault.files.signature(path) for path in vault.pages()}
    if vault.files.is_frozen:
        # The processes of one audit would each read every page. The first does, and the others wait for it.
        state = hashlib.sha256(ascii(signatures).encode()).hexdigest()
        index.names = shared.get(state, _Names, lambda: _names(vault, signatures, {}))
        index.due = math.inf
    else:
        wait = (time.monotonic() - started) * _WAIT_FACTOR
        index.names = _names(vault, signatures, index.names)
        index.due = time.monotonic() + wait
    pages: dict[str, list[str]] = {}
    for path, (_, keys) in index.names.items():
        for key in keys:
            pages.setdefault(key, []).append(path)
    index.pages = pages


def _names(vault: Vault, signatures: dict[str, str], known: _Names) -> _Names:
    names = {}
    for path, signature in signatures.items():
        if path in known and known[path][0] == signature:
            names[path] = known[path]
        else:
            names[path] = signature, _keys_of(vault, path)
    return names


def _keys_of(vault: Vault, path: str) -> set[str]:
    names = [path.rpartition("/")[2][: -len(".md")]]
    with suppress(UnreadableError):
        text = read_text(vault.file(path))
        matter = read_frontmatter(text)
        for entry in _NAMING_ENTRY.findall(matter.yaml):
            # A key has no quotes, so a simple value needs no parser. One entry also parses where others fail.
            if simple := _SIMPLE_ENTRY.fullmatch(entry):
                names.append(simple[1])
            else:
                names += Frontmatter(entry).items(entry.partition(":")[0])
        names += title.groups() if (title := _TITLE.match(text, matter.body_start)) else ()
    return set(map(_key, names)) - {""}
