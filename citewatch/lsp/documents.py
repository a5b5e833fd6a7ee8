"""An open file, where it stands in its vault, and its newest result."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from citewatch.evidence.cards import PageCards
from citewatch.lsp.answers import Answers
from citewatch.lsp.positions import Positions
from vault_workflows.audit.live_vault import LiveVault
from vault_workflows.state.results import Basis


@dataclass(frozen=True)
class Location:
    live: LiveVault
    path: str
    """Relative to the vault's root."""
    root: Path
    """The root as the editor spells it, which may be through a symbolic link."""

    def uri_of(self, path: str) -> str:
        """Return the URI of a file of the vault, or of one under a source root."""
        outside = ".." in PurePosixPath(path).parts
        return ((self.live.ws.vault.root / path).resolve() if outside else self.root / path).as_uri()


@dataclass(frozen=True)
class Checked:
    """The result for one version of a document."""

    version: int
    positions: Positions
    location: Location | None = None
    cards: PageCards | None = None
    """None if the file is not a page, or could not be checked."""
    problem: str = ""
    """Why it could not be checked, or why the newest settings are not in force."""
    unanswered: frozenset[str] = frozenset()
    """The questions that the judge has still to answer."""
    rules: object = None
    """The workspace and the problem that its vault had, by which to tell that the rules have changed."""


@dataclass(frozen=True)
class Failure:
    """Why the judge did not answer on a document. With no cause, it did."""

    cause: str = ""
    times: int = 0
    """How often in a row."""
    retry_at: float = 0
    was_paying: bool = False


@dataclass
class Document:
    uri: str
    version: int
    text: str
    checked: Checked | None = None
    task: "asyncio.Task[None] | None" = None
    """The check that is due or running."""
    published: bool = False
    """Whether the editor has been sent diagnostics for it."""
    edited_at: float | None = None
    """When it was last edited, until a paid judge has been asked."""
    answers: Answers = field(default_factory=dict)
    asked: frozenset[str] = frozenset()
    """The questions that were last sent to the helper."""
    waiting: str = ""
    """What the judge is doing, while it works on this document."""
    failure: Failure = Failure()
    judged_by: str = ""
    stored: Basis | None = None
    """What the store last held for it. A change means that another process may have judged it."""

    @property
    def current(self) -> Checked | None:
        return self.checked if self.checked and self.checked.version == self.version else None
