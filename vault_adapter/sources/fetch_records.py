"""What fetching a URL gave: where its copy came from, or why there is none.

The record of a copy in the vault is in the vault, so that it travels with the copy. Any other is in the
state folder, and is the later of the two.
"""

import hashlib
import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from vault_adapter.errors import UnreadableError
from vault_adapter.files.read import MB, read_bytes
from vault_adapter.sources.fuzzy_names import relative_path
from vault_adapter.sources.urls import cached_stem, work_url
from vault_adapter.vault.vault import Vault

Outcome = Literal[
    "saved", "gone", "no-such-work", "another-work", "closed", "unreadable", "refused", "no-answer"
]
"""`closed` is a wall or a robots.txt, and `refused` is one of citewatch's own limits."""

PARTIAL_SUFFIX = ".partial.html"
"""An abstract or a teaser is named apart, so that the whole text can later take the usual name."""
IN_VAULT = ".citewatch-fetched"

_COPY_NAME = re.compile(r"([a-z0-9-]+-[0-9a-f]{8})(?:\.partial)?\.[a-z0-9]+")


class FetchRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    url: str = ""
    fetched: str = ""
    """The day of the attempt."""
    outcome: Outcome = "saved"
    note: str = ""
    file: str = ""
    """The name of the copy."""
    sha256: tuple[str, ...] = ()
    """Of the copy, and of the copy with the other line ends, since git may change those."""
    final_url: str = ""
    version: str = ""
    licence: str = ""
    changes: bool = False
    """What stands at the URL may change, as a web page does and a numbered version does not."""
    changed: str = ""
    """The day since which the text has been as it is in the copy, if that is known."""
    archived: bool = False
    manuscript: bool = False
    """It is an author's version, whose words and pages may differ from the published ones."""
    partial: bool = False
    try_again: bool = False
    """A service did not answer, so more of the work may yet be had."""
    not_before: float = 0.0
    """When the host that asked to be left alone may be asked again, in seconds since 1970."""
    title: str = ""
    authors: str = ""
    retraction: str = ""


class FetchRecords:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def of_url(self, url: str) -> FetchRecord | None:
        return next(iter(self._stored(record_name(url))), None)

    def of_copy(self, path: str, sha: str) -> FetchRecord | None:
        """Return the record of a file, if citewatch fetched it and it has not been replaced since."""
        name = _COPY_NAME.fullmatch(posixpath.basename(path))
        if not name:
            return None
        return next((one for one in self._stored(f"{name[1]}.json") if sha in one.sha256), None)

    def copy_in_state(self, url: str) -> str | None:
        """Return the path of a copy that is kept outside the vault."""
        folder = self._vault.fetched_dir
        record = _read(folder / record_name(url)) if folder else None
        if folder and record and _COPY_NAME.fullmatch(record.file) and (folder / record.file).is_file():
            return relative_path(folder / record.file, self._vault.root)
        return None

    def with_urls(self, text: str) -> str:
        """Put the cited URL in place of each path of a copy in the state folder, which tells less."""
        folder = self._vault.fetched_dir
        if not folder:
            return text

        def url_of(path: re.Match[str]) -> str:
            record = _read(folder / f"{path[1]}.json")
            return record.url if record else path[0]

        start = re.escape(relative_path(folder, self._vault.root))
        return re.sub(f"{start}/{_COPY_NAME.pattern}", url_of, text)

    def _stored(self, name: str) -> list[FetchRecord]:
        files = []
        if self._vault.fetched_dir:
            files.append(self._vault.fetched_dir / name)
        if self._vault.files.signature(f"{IN_VAULT}/{name}"):
            with suppress(UnreadableError):
                files.append(self._vault.file(f"{IN_VAULT}/{name}"))
        return [record for record in map(_read, files) if record]


def record_name(url: str) -> str:
    return f"{cached_stem(work_url(url))}.json"


def hashes_of(data: bytes) -> tuple[str, ...]:
    with_lf = data.replace(b"\r\n", b"\n")
    forms = (data, with_lf, with_lf.replace(b"\n", b"\r\n"))
    return tuple(dict.fromkeys(hashlib.sha256(form).hexdigest() for form in forms))


def _read(file: Path) -> FetchRecord | None:
    try:
        return msgspec.json.decode(read_bytes(file, MB), type=FetchRecord)
    except (UnreadableError, ValueError):
        return None
