"""Count what the owner has marked as their own as uncited. It is then neither flagged, judged nor passed."""

from collections.abc import Iterator

from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.observation import Observation
from vault_audit.core.reasons import Reason


def check_own(cover: Cover) -> Iterator[Observation]:
    for number in sorted(cover.own):
        yield Observation("unchecked", reason=Reason.OWN, claim=number)
