"""Change another program's JSON or TOML settings file, with proof that all else in it stays."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli
from tomlkit.exceptions import TOMLKitError

from citewatch.setup.json_splice import splice_json
from citewatch.setup.toml_splice import with_table, without_table
from vault_adapter.errors import CitewatchError
from vault_adapter.files.read import PAGE_LIMIT, decode, read_bytes
from vault_adapter.writing.safe_write import put

Data = dict[str, Any]
OUR_NAME = "citewatch"


class SettingsFile:
    """Edit `data`, and then call `save_all`. In TOML, only citewatch's table may be added or removed."""

    def __init__(self, root: Path, name: str) -> None:
        self.name = name
        self._file = (root / name).resolve()
        if not self._file.is_relative_to(root):
            raise self.refusal("is a link to a file outside the vault")
        self._bytes = self._read()
        self._text, self._encoding = decode(self._bytes, name)
        try:
            self._as_read, self.data = self._parse(self._text), self._parse(self._text)
        except (ValueError, RecursionError) as error:
            raise self.refusal(f"cannot be parsed ({error})") from error

    @property
    def is_changed(self) -> bool:
        return repr(self.data) != repr(self._as_read)

    def table(self, key: str) -> Data:
        """Return the table under a top-level key, which is added if it is absent."""
        table = self.data.setdefault(key, {})
        if not isinstance(table, dict):
            raise self.refusal(f"has a `{key}` that is not a table of names")
        return table

    def refusal(self, problem: str) -> CitewatchError:
        return CitewatchError(
            f"{self.name} {problem}, so nothing was changed.",
            "Mend it and try again, or make the change by hand: `--print` shows citewatch's entries.",
        )

    def proved_bytes(self, theirs: Callable[[Data], Data]) -> bytes:
        """Return the new file, once it reads back as `data`, with the same `theirs` and the same comments."""
        if self._encoding.encode(self._text) != self._bytes:
            raise self.refusal("is in an encoding that cannot be written back exactly")
        with suppress(ValueError, TOMLKitError):
            for text in self._attempts():
                if self._is_proved(text, theirs):
                    return self._encoding.encode(text)
        raise self.refusal("cannot be edited without changing more than citewatch's own entries")

    def write(self, data: bytes) -> None:
        """Write the file, or delete it if nothing is left in it."""
        if self._read() != self._bytes:
            raise CitewatchError(f"{self.name} was saved by another program meanwhile.", "Try again.")
        if decode(data, self.name)[0].strip() in ("", "{}"):
            self._file.unlink(missing_ok=True)
        else:
            put(self._file, data, replace=True)

    def _is_proved(self, text: str, theirs: Callable[[Data], Data]) -> bool:
        try:
            found = self._parse(text)
        except ValueError:
            return False
        if _comparable(found) != _comparable(self.data) or _comments(text) != _comments(self._text):
            return False
        return _comparable(theirs(found)) == _comparable(theirs(self._as_read))

    def _attempts(self) -> Iterable[str]:
        if not self.name.endswith(".toml"):
            return [splice_json(self._text, self.data)]
        for parent in {**self._as_read, **self.data}:
            old, new = self._as_read.get(parent, {}), self.data.get(parent, {})
            if isinstance(new, dict) and OUR_NAME in new and OUR_NAME not in old:
                return with_table(self._text, parent, OUR_NAME, new[OUR_NAME])
            if isinstance(old, dict) and OUR_NAME in old and OUR_NAME not in new:
                return without_table(self._text, parent, OUR_NAME)
        return []

    def _read(self) -> bytes:
        if not self._file.exists():
            return b""
        return read_bytes(self._file, PAGE_LIMIT, self.name)

    def _parse(self, text: str) -> Data:
        if self.name.endswith(".toml"):
            return tomli.loads(text)
        data = json.loads(text.strip() or "{}", object_pairs_hook=_without_repeats)
        if not isinstance(data, dict):
            raise ValueError("it is not a JSON object")
        return data


def save_all(files: Iterable[SettingsFile], theirs: Callable[[Data], Data]) -> None:
    """Write the changed files, or none if one is refused. `theirs` drops citewatch's entries."""
    proved = {file: file.proved_bytes(theirs) for file in files if file.is_changed}
    for file, data in proved.items():
        file.write(data)


def _comparable(data: Data) -> str:
    """Spell the data so that 1 differs from true, and an empty table at the top from none does not."""
    return json.dumps(
        {key: value for key, value in data.items() if value != {}}, sort_keys=True, default=repr
    )


def _comments(text: str) -> list[str]:
    return re.findall(r"^[ \t]*(#[^\r\n]*)", text, re.M)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Data:
    """Refuse an object with a repeated key, since programs disagree on which value counts."""
    data = dict(pairs)
    if len(data) < len(pairs):
        raise ValueError("a key is repeated")
    return data
