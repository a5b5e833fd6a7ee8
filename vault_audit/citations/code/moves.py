"""Find where some lines of an older version of a file stand now."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from vault_adapter.markdown.ranges import Span

_FEWEST_CHARACTERS = 12
_LEAST_KEPT = 0.6


class Move(NamedTuple):
    to: Span
    is_certain: bool
    """The very same lines stand there."""


class Versions:
    """Indentation is ignored, since code that is wrapped in a block is still that code."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        self._old = [line.strip() for line in old]
        self._new = [line.strip() for line in new]

    def move_of(self, cited: Span) -> Move | None:
        """Return where the lines are now, which may be where they were. None if they are gone."""
        first, last = cited
        lines = self._old[first - 1 : last]
        if first < 1 or last > len(self._old):
            return None
        if lines == self._new[first - 1 : last]:
            return Move(cited, is_certain=True)
        if len("".join(lines)) < _FEWEST_CHARACTERS:
            return None
        starts = [at for at in range(len(self._new)) if self._new[at] == lines[0]]
        starts = [at + 1 for at in starts if self._new[at : at + len(lines)] == lines]
        if len(starts) == 1 and self._was_unique(lines):
            return Move((starts[0], starts[0] + len(lines) - 1), is_certain=True)
        kept = [self._followed[number] for number in range(first, last + 1) if number in self._followed]
        if len(kept) < _LEAST_KEPT * len(lines):
            return None
        return Move((kept[0], kept[-1]), is_certain=kept[0] in starts and len(kept) == len(lines))

    def _was_unique(self, lines: list[str]) -> bool:
        starts = (at for at in range(len(self._old)) if self._old[at] == lines[0])
        return sum(self._old[at : at + len(lines)] == lines for at in starts) == 1

    @cached_property
    def _followed(self) -> dict[int, int]:
        """The new number of each line that is unchanged."""
        from rapidfuzz.distance import Indel

        blocks = Indel.opcodes(self._old, self._new).as_matching_blocks()
        return {block.a + 1 + at: block.b + 1 + at for block in blocks for at in range(block.size)}
