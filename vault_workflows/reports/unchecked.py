"""Total why claims are unchecked, each reason with its remedy."""

from vault_audit.core.reasons import UNCITED, Reason
from vault_workflows.state.tally import Tally


def why_unchecked(tally: Tally) -> dict[Reason, int]:
    """Count the unchecked claims of a page or a vault by reason, the commonest first."""
    return {reason: number for reason, number in tally.reasons.items() if reason not in UNCITED}


def unchecked_lines(tally: Tally) -> list[str]:
    return [f"{number:,} unchecked: {one.why} {one.remedy}" for one, number in why_unchecked(tally).items()]
