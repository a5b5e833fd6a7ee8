"""Report a code fence that is left open, since the text that it swallows is not audited."""

import re
from collections.abc import Iterator

from vault_adapter.markdown.page import Page
from vault_adapter.patterns import lazy
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.core.codes import FENCE_UNCLOSED
from vault_audit.core.finding import Finding, short_hash

_FENCE = lazy(r"`{3,}|~{3,}")
_CITES = lazy(
    r"^[ \t>]*\[\^[^\]\n]+\]:|[.!?。] ?(?:\[\^\w+\]|\^\[[^\]\n]+\])|\((?:[Ss]ource: |\[\[)|\[@\w", re.M
)
_SENTENCE = lazy(r"\n[ \t\r]*\n(?:[^\W\d_]+,? (?:[\w,'’%-]+ ){3,}[^\n=;{}]*[.!?]|[\u3040-\u9fff][^\n]*。)")
_MARKER_AFTER_FENCE = lazy(r"[`~]+ *(?:\^\[|\[\^)")
_MAY_SHOW_MARKDOWN = ("md", "markdown", "text", "txt")


def check_fences(page: Page, _: TrackedVault) -> Iterator[Finding]:
    for block in page.blocks:
        fence = _FENCE.match(page.text, block.start) if block.kind == "code" else None
        if fence and (until := _swallowed_until(page, fence, block.end, block.info)):
            line = page.line_of(block.start)
            yield FENCE_UNCLOSED.at(
                line,
                f"This fence is not closed, so lines {line + 1} to {page.line_of(until)} were not checked.",
                claim=" ".join(page.text[block.start : min(block.end, block.start + 80)].split()),
                span=page.line_span(line),
                scope=short_hash(page.text[block.start : until]),
            )


def _swallowed_until(page: Page, fence: re.Match[str], end: int, language: str) -> int:
    """Return where the swallowed prose ends, or 0 if the block is closed or holds only code."""
    text, start = page.text, fence.end()
    last_line = text[max(start, text.rfind("\n", start, end)) : end]
    if not (last_line.startswith("\n") and last_line.strip(" \t\n>").startswith(fence[0])):
        return end if _CITES.search(text, start, end) or _SENTENCE.search(text, start, end) else 0
    # The fence that closed it may be that of the next block, whose opening line is then inside.
    inner = text.find(f"\n{fence[0]}", start, end - len(last_line))
    is_reopened = inner >= 0 and language not in _MAY_SHOW_MARKDOWN
    # A marker on the line of a closing fence stops it from closing.
    has_marker = _MARKER_AFTER_FENCE.match(text, inner + 1)
    return end if is_reopened and (has_marker or _CITES.search(text, start, inner)) else 0
