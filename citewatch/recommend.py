"""See which coding agents are on this machine, and say which of them would make the best judge."""

from typing import NamedTuple

from vault_audit.judges.programs.runner import PROGRAMS, command_of
from vault_audit.judges.registry import JUDGES
from vault_audit.judges.registry.entry import Judge
from vault_workflows.settings.schema import Settings
from vault_workflows.state.paths import config_file

WHAT_IS_SENT = (
    "It would be sent each claim that code cannot decide, with its heading and passages of its "
    "sources, and in a wiki the uncited text too. Your plan's own terms and limits apply."
)


class Installed(NamedTuple):
    judge: Judge
    path: str


def installed_judges(settings: Settings) -> list[Installed]:
    """List the programs that could judge, the one to recommend first. None is run, and no login is read."""
    found = []
    for name, program in PROGRAMS.items():
        if command := command_of(program, settings.program):
            found.append(Installed(JUDGES[name], command[0]))
    # One that the user has described comes before those that merely happen to be there.
    return sorted(found, key=lambda one: not PROGRAMS[one.judge.name].is_users_own)


def recommendation(found: Installed) -> str:
    return (
        f"`{found.judge.name}` is recommended as the judge, since a large model finds far more errors than "
        f"the local one. It is {found.judge.summary}. {WHAT_IS_SENT}"
    )


def no_program(settings: Settings, judge: str) -> tuple[str, str]:
    """Give the cause and the remedy, for a judge whose program is not among those installed."""
    if PROGRAMS[judge].is_users_own and not settings.program.command:
        remedy = f'Put `command = ["my-judge"]` under [program] in {config_file()}.'
        return f"The judge `{judge}` runs a program of your own, and none is named.", remedy
    remedy = f"Install it, or check [program] in {config_file()}. A service has a PATH of its own."
    return f"The program for `{judge}` was not found.", remedy
