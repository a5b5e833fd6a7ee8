"""Messages from the daemon and its workers, for the terminal and the log."""

from collections.abc import Callable
from typing import Literal, NamedTuple

JUDGING = "Judging"
"""The one task of a sweep that may take hours."""


class Message(NamedTuple):
    kind: Literal["page", "note", "trouble", "progress", "swept"]
    text: str = ""
    """A page's path, a sentence, a task's name, or the summary's path."""
    done: int = 0
    total: int = 0
    seconds_left: int = 0
    """How long a task is likely to go on, or 0 where that is not known."""


Tell = Callable[[Message], None]


def progress_words(message: Message) -> str:
    """Describe a task's progress, as in "Judging, 12%, about 3 h 20 min left"."""
    hours, minutes = divmod(round(message.seconds_left / 60), 60)
    left = ""
    if hours:
        left = f", about {hours} h {minutes} min left"
    elif minutes:
        left = f", about {minutes} min left"
    return f"{message.text}, {message.done / message.total:.0%}{left}"
