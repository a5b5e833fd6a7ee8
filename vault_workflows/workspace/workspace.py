"""Open a vault with its settings, store, writer and judges."""

import hashlib
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from vault_adapter.files.listing import path_on_disk
from vault_adapter.sources.cache import Sources
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_adapter.vault.silenced import Silenced, signatures
from vault_adapter.vault.vault import Vault
from vault_adapter.writing.safe_write import WriteError
from vault_workflows.settings.schema import JudgeName, Settings, load_settings
from vault_workflows.state.paths import fetched_dir, vault_dir
from vault_workflows.state.store import Store
from vault_workflows.state.version import VERSION

if TYPE_CHECKING:
    from vault_adapter.writing.writer import Writer
    from vault_workflows.workspace.judge_registry import Judges


def local_time() -> datetime:
    return datetime.now().astimezone()


class Workspace:
    """Open another when the settings or the vault's conventions change."""

    def __init__(
        self,
        root: Path,
        settings: Settings,
        write: bool,
        now: Callable[[], datetime],
        stand_ins: Mapping[str, Path] | None = None,
        loose: bool = False,
    ) -> None:
        self.settings = settings
        self.judge = settings.chosen_judge
        self.write = write
        """Whether the vault may be written."""
        self.may_edit = write
        """Whether a fix may change a page. A file in no vault can be mended, though it gets no report."""
        self.is_loose = loose
        self.now = now
        self.fetched_dir = fetched_dir(path_on_disk(root))
        self.vault = Vault(
            root,
            source_roots=settings.source_roots,
            exclude=settings.exclude,
            stand_ins=stand_ins,
            fetched_dir=self.fetched_dir,
            loose=loose,
        )
        self.state_dir = vault_dir(self.vault.root)
        self.sources = Sources(self.vault, state_dir=self.state_dir, bibliographies=settings.bibliography)
        self.on_report_error: Callable[[str], None] | None = None
        """Who hears that a report could not be written. With nobody, that is an error."""
        self.may_search = True
        """See `TrackedVault`. A caller that must answer at once, and stores nothing, turns it off."""
        self._silenced: Silenced | None = None
        self._store: Store | None = None
        self._judges: Judges | None = None
        self._opening = threading.RLock()

    @property
    def store(self) -> Store:
        with self._opening:
            if self._store is None:
                self._store = Store(self.state_dir)
            return self._store

    @cached_property
    def writer(self) -> "Writer":
        from vault_adapter.writing.writer import Writer

        return Writer(self.vault, self.state_dir)

    @property
    def judges(self) -> "Judges":
        with self._opening:
            if self._judges is None:
                from vault_workflows.workspace.judge_registry import Judges

                self._judges = Judges(self.settings, self.store.cache, self.state_dir.name)
            return self._judges

    @property
    def today(self) -> str:
        return self.now().date().isoformat()

    @property
    def judge_id(self) -> str:
        """The chosen judge with its model. A result from any other is due to be judged again."""
        return f"{self.judge.name} {self.judge.model(self.settings)}".strip()

    def notices(self) -> list[str]:
        """Return what the judges have to tell the user, without opening the store for it."""
        return self._judges.notices() if self._judges else []

    def view(self) -> TrackedVault:
        return TrackedVault(self.vault, self.sources, may_search=self.may_search)

    def silenced(self) -> Silenced:
        """Return the dismissals and the baseline, as the vault's files have them now."""
        if self._silenced is None or self._silenced.signatures != signatures(self.vault):
            self._silenced = Silenced(self.vault)
        return self._silenced

    def context(self, path: str, silenced: Silenced | None = None) -> str:
        """Hash all that bears on a page's result, apart from files and the judge."""
        silenced = silenced or self.silenced()
        entries = silenced.under_name(path)
        if not entries:
            return self._context
        return _hash(self._context, sorted((entry.id, entry.times) for entry in entries))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Wrap the writing of a report or log entry. A command shows its results even if that fails."""
        try:
            yield
        except WriteError as error:
            if self.on_report_error is None:
                raise
            self.on_report_error(str(error))

    def take_over(self, old: "Workspace") -> None:
        """Use the store and judges of a workspace that is being replaced. That one is then not closed."""
        self._store, self._judges = old.store, old.judges

    def close(self) -> None:
        if self._judges:
            self._judges.close()
        if self._store:
            self._store.close()

    @cached_property
    def _context(self) -> str:
        vault, settings = self.vault, self.settings
        return _hash(
            (VERSION, settings.quotes, settings.source_roots, settings.exclude, settings.bibliography),
            (vault.conventions, vault.schema_text, vault.link_rules, vault.wants_citations),
            (vault.layout, vault.is_wiki, vault.pages_dir, vault.source_dirs),
        )


def open_workspace(
    root: Path,
    judge: JudgeName | None = None,
    write: bool = True,
    *,
    settings: Settings | None = None,
    now: Callable[[], datetime] = local_time,
    loose: bool = False,
) -> Workspace:
    """Open a vault. `judge` overrides the settings, which are the user's own unless given."""
    settings = settings or load_settings(root)
    if judge:
        settings = msgspec.structs.replace(settings, judge=judge)
    return Workspace(root, settings, write, now, loose=loose)


def _hash(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]
