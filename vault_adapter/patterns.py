"""Compile a regular expression when it is first used.

An audit's modules hold hundreds, of which one page needs few. Compiling them all would take a quarter of the
time that the hook may keep an agent waiting.
"""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        # Once the method is set, later calls go straight to it.
        setattr(self, name, value := getattr(re.compile(self.pattern, self._flags), name))
        return value


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Stand in for `re.compile`. Call the result's methods, since `re`'s functions do not accept it."""
    return cast(re.Pattern[str], _Lazy(pattern, flags))


def word_set(words: str) -> frozenset[str]:
    """Make a set of names that are written with spaces between them."""
    return frozenset(words.split())
