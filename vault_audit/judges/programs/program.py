"""The description that each program gives of itself."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from vault_audit.core.protocols import UnavailableError
from vault_audit.judges.replies import json_values

INSTRUCTIONS = "You check text. Use no tools, and answer in the JSON form that you are given."
"""It replaces a coding agent's own system prompt, which is long and about something else."""

_ACCOUNT_TROUBLE = re.compile(
    r"quota|(?:usage|session|weekly|spend|rate)[ _]limit|hit your limit|credit balance|out of credit"
    r"|not logged in|/login|log ?in again|unauthori[sz]ed|authenticat|invalid api key|\b40[12]\b|\b429\b",
    re.IGNORECASE,
)


class ExitError(UnavailableError):
    """The program ended with a failure."""

    def __init__(self, status: int, output: str) -> None:
        self.status, self.output = status, output
        reason = f"it exited with status {status}" if status else "it reported an error"
        if said := " ".join(_complaint(output).split())[:350]:
            reason += f": {said}"
        super().__init__(reason)

    @property
    def is_about_account(self) -> bool:
        """Only the complaint is searched, since a program may also echo the request."""
        return bool(_ACCOUNT_TROUBLE.search(self.reason))


def _complaint(output: str) -> str:
    """Return the last line of the output or, where that ends a JSON report, the report's message."""
    last = output.strip().rpartition("\n")[2]
    if not last.endswith("}"):
        return last
    for value in json_values(output):
        if isinstance(value, dict) and (error := value.get("error") or value.get("result")):
            last = str(error.get("message", error) if isinstance(error, dict) else error)
    return last


class AccountError(UnavailableError):
    """The program has no login that can be used or no quota left, so asking again soon is in vain."""


class Invocation(NamedTuple):
    """One request to a program."""

    run: Callable[[Sequence[str], str], str]
    """Runs the program with these arguments and this stdin, and returns its stdout."""
    request: str
    schema: dict[str, Any]
    model: str
    """Empty leaves the choice to the program."""
    scratch: Path
    """A folder for files that the program needs. It runs in the folder `empty` inside it."""
    environment: dict[str, str]
    """What `run` gives the program. Changes to it hold for later runs."""

    def run_without_mentions(self, arguments: Sequence[str]) -> str:
        """Run a program to which `@path` means "include that file", even with its tools off."""
        # A backslash that is already there must not be able to undo the escape.
        said = self.run(arguments, re.sub(r"\\*@", r"\\@", self.request))
        return re.sub(r"\\+@", "@", said)


def link_login(real: Path, empty: Path, names: Sequence[str]) -> bool:
    """Give an empty home links to the files of a stored login, and say whether there were any.

    In its real home a program would send the user's own instructions along. The files are never opened here.
    """
    found = [name for name in names if (real / name).is_file()]
    empty.mkdir(parents=True)
    for name in found:
        try:
            _link(empty / name, (real / name).absolute())
        except OSError:
            raise AccountError(
                f"no link to its login could be made, and in {real} it would send your own instructions "
                "along. Give it an API key, or set TEMP to a folder on that drive"
            ) from None
    return bool(found)


def _link(link: Path, target: Path) -> None:
    with suppress(OSError):
        link.symlink_to(target)
    # Windows lets few accounts make those, but any make a hard link within one drive.
    if not link.exists():
        link.hardlink_to(target.resolve())


@dataclass(frozen=True)
class Program:
    name: str
    provider: str
    ask: Callable[[Invocation], str]
    executable: str
    """Its name on the PATH. Empty for the user's own, which the settings name."""
    logins: tuple[str, ...] = ()
    """The environment variables that it may see, besides the basic ones."""
    only_if_named: bool = False
    """Its terms cover the user's own use, so the reviewer `auto` never picks it merely for being there."""

    @property
    def is_users_own(self) -> bool:
        return not self.executable
