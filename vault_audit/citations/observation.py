"""What one check saw. Only `decide` weighs observations against each other."""

from enum import IntEnum
from typing import NamedTuple

from vault_audit.core.finding import Finding
from vault_audit.core.reasons import Reason
from vault_audit.core.result import Passage, Verdict
from vault_audit.judges.registry import is_triage


class Rung(IntEnum):
    CODE = 0
    LOCAL = 1
    LARGE = 2


class Observation(NamedTuple):
    verdict: Verdict | None
    """None for a matter of form, which says nothing of whether the source backs the claim."""
    note: str = ""
    finding: Finding | None = None
    source: str | None = None
    passage: Passage | None = None
    """The source's words that show it."""
    reason: Reason | None = None
    """Why the verdict is `unchecked`."""
    claim: int | None = None
    citation: int | None = None
    """The numbers of what it is about. A check of one claim or one citation leaves them out."""
    judge: str = "code"
    support: float | None = None
    not_run: str = ""
    """A check that did not run or was stood in for, as a sentence."""
    retry: bool = False
    """A later audit of the same text may get further."""

    @classmethod
    def unchecked(cls, reason: Reason, note: str = "", source: str | None = None) -> "Observation":
        return cls("unchecked", note, source=source, reason=reason)

    @classmethod
    def of_form(cls, finding: Finding) -> "Observation":
        return cls(None, finding=finding)

    @property
    def rung(self) -> Rung:
        if self.judge == "code":
            return Rung.CODE
        return Rung.LOCAL if is_triage(self.judge) else Rung.LARGE

    @property
    def is_flag(self) -> bool:
        """A fault that is worth only `info`, as in garbled captions, is a doubt and no flag."""
        is_minor = self.finding is not None and self.finding.severity == "info"
        return self.verdict in ("partial", "unsupported") and not is_minor
