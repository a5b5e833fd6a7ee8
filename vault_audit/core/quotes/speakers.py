"""Read the names that open the turns of a dialogue, as in `Mara Quill: We should move the launch`."""

import re
from itertools import pairwise

from vault_adapter.markdown.prose import blank
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.text.words import any_of

_LABEL = lazy(
    r"^[ \t\0>*_-]{0,24}+(?P<name>[^\W\d_][\w.'’-]{0,24}+(?: [\w.'’-]{1,24}+){0,2}+)"
    r"[*_]{0,2}(?::[*_]{0,2}\s|：)",
    re.MULTILINE,
)
_CHANGE = lazy(r"^[ \t]*(?:>> |[-–] ?(?=[^\W\da-zа-я]))", re.MULTILINE)
_NOT_A_NAME = lazy(rf"{any_of('paragraph_labels')}|(?!{any_of('speakers')}).* \d+", re.I)
_LONGEST_TURN = 3000


def without_repeated_speakers(text: str) -> str:
    """Hide a speaker's name where it only repeats the one before."""
    labels = _labels(text, 0, len(text))
    repeats = [this.span() for last, this in pairwise(labels) if this["name"] == last["name"]]
    return blank(text, repeats, "\0") if repeats else text


def speakers_joined(text: str, gap: Span) -> tuple[str, str] | None:
    """Return who speaks before and after what a quote leaves out, if they are two."""
    hidden = _labels(text, max(gap[0], gap[1] - _LONGEST_TURN), gap[1])
    start = max(0, gap[0] - _LONGEST_TURN)
    earlier = _labels(text, max(start, text.rfind("\n#", start, gap[0])), gap[0]) if hidden else []
    if earlier and earlier[-1]["name"] != hidden[-1]["name"]:
        return earlier[-1]["name"], hidden[-1]["name"]
    return None


def changes_speaker(captions: str, span: Span) -> bool:
    """Tell whether captions mark a new, unnamed speaker within `span`."""
    return bool(_CHANGE.search(captions, span[0] + 1, span[1]))


def _labels(text: str, start: int, end: int) -> list[re.Match[str]]:
    return [
        label
        for label in _LABEL.finditer(text, start, end)
        if not any(word[0].islower() for word in label["name"].split())
        and not _NOT_A_NAME.fullmatch(label["name"])
    ]
