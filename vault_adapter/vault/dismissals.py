"""Read the findings that the owner has dismissed, from a text file that travels with the vault.

A dismissal is one line, and so is the withdrawal of one, so that two devices' files merge.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from vault_adapter.errors import UnreadableError
from vault_adapter.files.read import SOURCE_LIMIT, read_bytes, read_text
from vault_adapter.vault.json_lines import FORMAT, entry_key, parse_line
from vault_adapter.vault.vault import Vault

DISMISSALS_FILE = ".citewatch-dismissed.jsonl"


@dataclass(frozen=True, slots=True)
class Dismissal:
    page: str
    id: str
    """The finding's id, which changes with its claim."""
    code: str = ""
    reason: str = ""
    date: str = ""
    source: str = ""
    source_digest: str = ""
    """The dismissal lapses when the source no longer has this."""
    fingerprint: str = ""
    """Of the page, by which the dismissal follows a rename."""
    turn: int = 0
    """How many dismissals of this finding were withdrawn before it."""
    format: int = FORMAT

    @property
    def key(self) -> str:
        return entry_key(self.page, self.id, self.turn)

    def line(self) -> str:
        filled = {name: value for name, value in asdict(self).items() if value}
        return json.dumps({"format": self.format, **filled}, ensure_ascii=False) + "\n"


class Dismissals(NamedTuple):
    standing: tuple[Dismissal, ...] = ()
    withdrawn: frozenset[str] = frozenset()
    """The key of each that was taken back."""


def read_dismissals(vault: Vault) -> Dismissals:
    signature = vault.files.signature(DISMISSALS_FILE)
    if not signature:
        return Dismissals()
    return _read(vault.file(DISMISSALS_FILE), signature)


def holds(vault: Vault, dismissal: Dismissal) -> bool:
    return not dismissal.source_digest or dismissal.source_digest == source_digest(vault, dismissal.source)


def source_digest(vault: Vault, source: str) -> str:
    """Return a fingerprint of a source file. Empty for a URL, a page, or a file that cannot be read."""
    signature = vault.files.signature(source) if source else ""
    try:
        return _digest(vault.file(source), signature) if signature and not vault.is_page(source) else ""
    except UnreadableError:
        return ""


def with_withdrawn(text: str, gone: Iterable[Dismissal]) -> str:
    """Return the file's text, with a withdrawal in place of each of those dismissals."""
    keys = {dismissal.key for dismissal in gone}
    lines = []
    for line in text.split("\n"):
        dismissal = _dismissal(parse_line(line, DISMISSALS_FILE))
        if dismissal and dismissal.key in keys:
            line_end = line[len(line.rstrip("\r")) :]
            line = json.dumps({"format": FORMAT, "withdrawn": dismissal.key}) + line_end
        lines.append(line)
    return "\n".join(lines)


@lru_cache(maxsize=4)
def _read(file: Path, signature: str) -> Dismissals:
    text = read_text(file, name=DISMISSALS_FILE)
    lines = [parse_line(line, DISMISSALS_FILE) for line in text.split("\n")]
    withdrawn = frozenset(str(data["withdrawn"]) for data in lines if "withdrawn" in data)
    dismissals = dict.fromkeys(filter(None, map(_dismissal, lines)))
    return Dismissals(tuple(one for one in dismissals if one.key not in withdrawn), withdrawn)


@lru_cache(maxsize=4096)
def _digest(file: Path, signature: str) -> str:
    # Git may convert line ends between two devices.
    return hashlib.sha256(read_bytes(file, SOURCE_LIMIT).replace(b"\r\n", b"\n")).hexdigest()[:8]


def _dismissal(data: dict[str, Any]) -> Dismissal | None:
    values: dict[str, Any] = {"format": 1}
    for field in fields(Dismissal):
        if type(data.get(field.name)) is field.type:
            values[field.name] = data[field.name]
    if "page" not in values or "id" not in values:
        return None
    return Dismissal(**values)
