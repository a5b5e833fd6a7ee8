"""Total why claims are unchecked, each reason with its remedy."""

from vault_audit.core.reasons import UNCITED, Reason
from vault_workflows.state.results import PageResult
from vault_workflows.state.tally import Tally

WANTS_A_SOURCE = (
    Reason.SOURCE_MISSING,
    Reason.NOT_FETCHED,
    Reason.NOT_FETCHABLE,
    Reason.NO_SUBMODULE,
    Reason.NOT_AT_HAND,
    Reason.SOURCE_UNREADABLE,
    Reason.SOURCE_PARTIAL,
    Reason.CITATION_UNREAD,
)
"""The reasons that say that some text to check against is lacking."""


def why_unchecked(tally: Tally) -> dict[Reason, int]:
    """Count the unchecked claims of a page or a vault by reason, the commonest first."""
    return {reason: number for reason, number in tally.reasons.items() if reason not in UNCITED}


def unchecked_lines(tally: Tally) -> list[str]:
    return [f"{number:,} unchecked: {one.why} {one.remedy}" for one, number in why_unchecked(tally).items()]


def absent_submodules(result: PageResult) -> set[str]:
    """Return a sentence that names each submodule for which the page's claims wait."""
    notes = (claim.note for claim in result.claims if claim.reason is Reason.NO_SUBMODULE)
    return {note.partition(" Run `")[0] for note in notes if note}
