"""Look up a page's dismissals and baseline entries, also after the page was renamed."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from vault_adapter.vault.baseline import BASELINE_FILE, PageBaseline, read_baseline
from vault_adapter.vault.dismissals import DISMISSALS_FILE, Dismissal, holds, read_dismissals
from vault_adapter.vault.json_lines import damage_in
from vault_adapter.vault.renames import Shingles, read_shingles, resembles, sample_of
from vault_adapter.vault.vault import Vault

SILENCING_FILES = (DISMISSALS_FILE, BASELINE_FILE)
_NO_FINGERPRINT = -1


class Entry(NamedTuple):
    """A dismissal, or a finding in the baseline."""

    page: str
    id: str
    code: str
    fingerprint: str
    """Of the page, as it was then. A dismissal by 0.1.0 has none."""
    format_1: bool
    times: int = 0
    """How many such findings the baseline accepts. A dismissal covers them all."""
    dismissal: Dismissal | None = None


class Silenced:
    """The two files as they were when this was made."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self.signatures = signatures(vault)
        self.baseline = read_baseline(vault)
        self._entries: dict[str, list[Entry]] = {}
        for one in read_dismissals(vault).standing:
            entry = Entry(one.page, one.id, one.code, one.fingerprint, one.format == 1, dismissal=one)
            self._entries.setdefault(one.page, []).append(entry)
        for path, page in self.baseline.pages.items():
            for id_, (code, severity, times) in page.findings.items():
                entry = Entry(path, id_, code, page.fingerprint, format_1=not severity, times=times)
                self._entries.setdefault(path, []).append(entry)

    def under_name(self, path: str) -> list[Entry]:
        """Return the entries that name this path and have not lapsed, the dismissals first."""
        entries = self._entries.get(path, ())
        return [entry for entry in entries if not entry.dismissal or holds(self._vault, entry.dismissal)]

    def of_lookalikes(self, path: str, words: Shingles, codes: Collection[str]) -> list[Entry]:
        """Return the entries for these codes whose page, which has another name, may have become this one."""
        # A page that the baseline knows under this name has not been renamed, whatever it resembles.
        if resembles(words, self.baseline.pages.get(path, PageBaseline()).fingerprint):
            return []
        others = {other for number in (*words, _NO_FINGERPRINT) for other in self._by_sample.get(number, ())}
        return [
            entry
            for other in sorted(others - {path})
            for entry in self.under_name(other)
            if entry.code in codes and (not entry.fingerprint or resembles(words, entry.fingerprint))
        ]

    def has_left(self, page: str, fingerprint: str) -> bool:
        """Say whether an entry's page is no longer under its name. If it still is, a lookalike is a copy."""
        if page not in self._vault.files:
            return True
        return bool(fingerprint) and not resembles(read_shingles(self._vault, page), fingerprint)

    @cached_property
    def _by_sample(self) -> dict[int, set[str]]:
        """The pages whose fingerprints hold each hash."""
        pages: dict[int, set[str]] = {}
        for path, entries in self._entries.items():
            for fingerprint in {entry.fingerprint for entry in entries}:
                for number in sample_of(fingerprint) or [_NO_FINGERPRINT]:
                    pages.setdefault(number, set()).add(path)
        return pages


def signatures(vault: Vault) -> tuple[str, ...]:
    return tuple(map(vault.files.signature, SILENCING_FILES))


def damage(vault: Vault) -> list[str]:
    """Return a message for each of the two files that has lines which cannot be read."""
    return [message for name in SILENCING_FILES if (message := damage_in(vault, name))]
