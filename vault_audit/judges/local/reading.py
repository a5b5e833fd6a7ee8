"""Plans how a claim is judged: which model reads it, and against which passages."""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from vault_adapter.formats.source import Source
from vault_audit.core.document.document import Document
from vault_audit.core.protocols import UnavailableError
from vault_audit.core.text.language import language_of
from vault_audit.judges.local.pair import Pair
from vault_audit.judges.local.passage import WIDE, Line, choose, context_for, excerpts_of, pair_of, windows
from vault_audit.judges.local.profile import Profile, profile_for
from vault_audit.judges.protocols import SupportQuestion

_MOST_WINDOWS = 6


class Selection(NamedTuple):
    lines: list[Line]
    """The one nearest to the claim comes first."""
    pair: Pair


@dataclass(frozen=True)
class Reading:
    question: SupportQuestion
    profile: Profile
    passages: list[Selection]
    """Only a translated claim has more than one."""
    languages: frozenset[str]

    @property
    def is_translated(self) -> bool:
        return len(self.languages) > 1

    def wider(self) -> Selection:
        """Choose about twice as much of the source, for a second reading."""
        first, excerpts = self.passages[0], excerpts_of(self.question)
        claim, context = first.pair.claim, first.pair.context
        lines = choose(claim, context, excerpts, WIDE) or first.lines
        return Selection(lines, pair_of(claim, context, lines, excerpts))


def plan_reading(question: SupportQuestion, chosen: Profile) -> Reading:
    """Plan the reading of a claim. Raise UnavailableError if there is no text, or no model for it."""
    claim, excerpts, context = question.claim, excerpts_of(question), context_for(question)
    lines = choose(claim, context, excerpts) or next(windows(excerpts), [])
    if not lines and question.evidence.strip():
        raise UnavailableError("the cited place has no prose")
    if not lines:
        raise UnavailableError("the cited place has no text, so it may be a scan")

    theirs = lines[0].excerpt.source.derived(_language_of)
    mine = language_of(claim, theirs)
    languages = frozenset((mine, theirs))
    profile = chosen if languages <= set(chosen.languages) else profile_for("languages", languages)
    if profile is None:
        unknown = theirs if profile_for("languages", {mine}) else mine
        raise UnavailableError(f"no local model reads this language, which seems to be `{unknown}`")

    # A model without an adapter would look for the heading in the passage too.
    if not profile.adapter:
        context = question.before if question.before.endswith((":", "：")) else ""
    chosen_lines = [lines]
    # A translated claim shares few words with its source, so a short source is read whole.
    if mine != theirs:
        every = list(islice(windows(excerpts), _MOST_WINDOWS + 1))
        if len(every) <= _MOST_WINDOWS:
            chosen_lines = every
    passages = [Selection(some, pair_of(claim, context, some, excerpts)) for some in chosen_lines]
    return Reading(question, profile, passages, languages)


def _language_of(source: Source) -> str:
    """Tell the language from long sentences all through the source, which leaves out its code and menus."""
    every = Document.of_source(source).index.sentences
    prose = [one for one in every if one.whole and len(one.text) > 40] or every
    return language_of(" ".join(one.text for one in prose[:: 1 + len(prose) // 30]))
