"""The description that each judge gives of itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vault_audit.judges.protocols import CitationJudge


@dataclass(frozen=True)
class Judge:
    """`model` takes the user's `Settings`, and `make` the `Judges` of a workspace."""

    name: str
    summary: str
    """What `init` says of it."""
    in_reports: str
    """How a report names it. `{model}` stands for its model."""
    model: Callable[[Any], str] = lambda settings: ""
    """Results are judged again when this changes."""
    make: "Callable[[Any], CitationJudge] | None" = None
    is_paid: bool = False
    """It is a large model: text is sent to it, and each call costs money or a part of a plan."""
    is_triage: bool = False
    """What it passes is only likely, and not enough for `verify`."""
    asks_claude: bool = False
    """Choosing it is consent to ask Claude, in the deep checks too."""

    @property
    def is_program(self) -> bool:
        return self.is_paid and not self.asks_claude

    @property
    def is_on(self) -> bool:
        return self.make is not None


def after_local(model: str, settings: Any) -> str:
    """Name a large model together with the local one, if that goes first."""
    from vault_audit.judges.prompting import digest

    if not settings.sends_only_doubtful:
        return model
    return f"{model}, after the local model (version {digest(settings.local.identity)[:6]})"
