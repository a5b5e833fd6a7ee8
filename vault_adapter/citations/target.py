"""What a citation points at, and where that leads."""

from typing import Literal, NamedTuple

Problem = Literal[
    "missing",
    "not-source",
    "uncached",
    "no-text",
    "no-submodule",
    "unknown-key",
    "unknown-work",
    "no-bibliography",
]
"""Why a target leads to no file.

`not-source` is a page that draws on sources and is not one. `uncached` is a URL with no copy. `no-text` is a
known work whose text is not at hand, which is nobody's mistake.
"""


class Target(NamedTuple):
    kind: Literal["page", "path", "url", "citekey", "work", "code"]
    value: str
    """A slug or link target without alias, a path without backticks, a whole URL, or a key without `@`.

    A `work` is authors and a year. `code` is a path that may lie anywhere in the vault's repository.
    """
    bibliography: str = ""
    """For a key or a work, the files that the citing page names under `bibliography:`, one to a line."""


class Resolution(NamedTuple):
    """The files that a target leads to, or why it leads to none."""

    paths: tuple[str, ...]
    """Empty when the source is missing. A source page may name several, such as a PDF and its text twin."""
    note: str = ""
    """With paths, how they were inferred, if they were. Without, the cause and the remedy."""
    via: str = ""
    """The source page that was followed, if any."""
    problem: Problem = "missing"
    """It has a meaning only where there are no paths."""
    nearest: str = ""
    """For an unknown key, the most similar one in the bibliography. For code, where the file may be now."""
    urls: tuple[str, ...] = ()
    """The web addresses whose copies were looked for. Without paths, fetching them would bring the text."""
    absent: str = ""
    """The file that is named and is not there."""
    folders: tuple[str, ...] = ()
    """Folders that are too large to read whole. `paths` then has only a sample of each."""
