"""Read the files of JSON lines in which a vault keeps its dismissals and its baseline."""

import hashlib
import json
from collections.abc import Container
from typing import Any

from vault_adapter.errors import CitewatchError
from vault_adapter.files.read import SOURCE_LIMIT, read_text
from vault_adapter.vault.vault import Vault

FORMAT = 2
"""In format 1, a finding's id held the passage that it showed, and no line said that one was taken back."""
_MERGE_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


def read_lines(vault: Vault, file_name: str) -> list[str]:
    """Return the lines of one of these files, or none if it is absent."""
    if not vault.files.signature(file_name):
        return []
    text = read_text(vault.file(file_name), SOURCE_LIMIT, file_name)
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def damage_in(vault: Vault, file_name: str) -> str:
    """Say which lines cannot be read, or return an empty string. Blank lines and merge markers are fine."""
    damaged = [
        number
        for number, line in enumerate(read_lines(vault, file_name), 1)
        if line.strip() and not line.startswith(_MERGE_MARKERS) and not parse_line(line, file_name)
    ]
    if not damaged:
        return ""
    more = f", nor are {len(damaged) - 1:,} more" if len(damaged) > 1 else ""
    return (
        f"Line {damaged[0]} of {file_name} is not a JSON object{more}. What a damaged line hid shows again. "
        "Mend the file, or restore it from git."
    )


def parse_line(line: str, file_name: str) -> dict[str, Any]:
    """Parse one line. Anything but an object, such as a blank line or a merge's marker, reads as empty."""
    try:
        data = json.loads(line.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    if not isinstance(data, dict):
        return {}
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise CitewatchError(
            f"{file_name} was written by a newer citewatch (format {data['format']}).",
            "Upgrade citewatch. The file has not been changed.",
        )
    return data


def entry_key(page: str, finding_id: str, turn: int) -> str:
    """Name an entry in the line that withdraws it.

    Deleting the entry is not enough, since a merge that keeps the lines of both sides may bring it back.
    """
    return hashlib.sha256(f"{page}\0{finding_id}\0{turn}".encode(errors="replace")).hexdigest()[:12]


def next_turn(page: str, finding_id: str, withdrawn: Container[str]) -> int:
    """Number a new entry, so that the withdrawal of an earlier one for its finding does not apply to it."""
    turn = 0
    while entry_key(page, finding_id, turn) in withdrawn:
        turn += 1
    return turn
