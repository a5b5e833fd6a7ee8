"""Who reviews in which run, from panel.toml, and which claims each of them reads."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

from vault_audit.core.text.words import any_of
from vault_audit.facts.claims import Category, Fact
from vault_audit.veracity.votes import PASSING, VoteOutcome

Pick = Literal["all", "none", "passed", "disputed", "no-tier-1", "superlative", "quoting"]
Extra = Literal["files", "history", "markup", "checks", "claims", "runs", "fixes"]

_SUPERLATIVE = re.compile(rf"{any_of('superlatives')}|\b(?!{any_of('not_superlatives')})\w{{3,}}est\b", re.I)
_QUOTING = re.compile(f'["“”„«»「]|{any_of("quoting")}', re.I)


@dataclass(frozen=True, slots=True)
class Reviewer:
    wave: str
    name: str
    focus: str
    categories: tuple[Category, ...] = ()
    picks: Pick = "all"
    sees: tuple[Extra, ...] = ()
    searches: bool = False
    grave: bool = False
    specialist: int = 0
    """Which of the three specialists chosen for the subject this is, from 1."""

    @property
    def key(self) -> str:
        return f"{self.wave}-{self.name.replace(' ', '-')}"

    def reads(self, claim: Fact, standing: VoteOutcome | None) -> bool:
        """Tell whether this reviewer rates a claim. `standing` is the claim's latest outcome."""
        if self.categories and claim.category not in self.categories:
            return False
        return {
            "all": True,
            "none": False,
            "passed": bool(standing and standing.rating in PASSING),
            "disputed": bool(standing and standing.settled == "disputed"),
            "no-tier-1": not standing or standing.best_tier != 1,
            "superlative": bool(_SUPERLATIVE.search(claim.text)),
            "quoting": bool(_QUOTING.search(f"{claim.text} {claim.words}")),
        }[self.picks]

    def brief(self, specialists: Sequence[str]) -> str:
        chosen = specialists[self.specialist - 1 : self.specialist] if self.specialist else ()
        return self.focus.replace("{specialist}", chosen[0] if chosen else "a specialist in its subject")


def waves_of(run: int) -> list[list[Reviewer]]:
    """Return the groups of reviewers that take turns in a run. Run 4 starts the cycle again."""
    runs, waves = _panel()
    return [waves[letter] for letter in runs[(run - 1) % len(runs)]]


def debate_judge() -> Reviewer:
    return next(reviewer for wave in waves_of(1) for reviewer in wave if reviewer.picks == "disputed")


@cache
def _panel() -> tuple[list[list[str]], Mapping[str, list[Reviewer]]]:
    import tomli

    table = tomli.loads((files("vault_audit.veracity") / "panel.toml").read_text("utf-8"))
    runs = table.pop("runs")
    waves = {}
    for letter, entries in table.items():
        for entry in entries:
            entry.update({key: tuple(entry.get(key, ())) for key in ("categories", "sees")})
        waves[letter] = [Reviewer(letter, **entry) for entry in entries]
    return runs, waves
