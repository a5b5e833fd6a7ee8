"""Find the finding that a command's arguments name: by its id, or by its page and its code."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

from vault_adapter.errors import CitewatchError

if TYPE_CHECKING:
    from vault_audit.core.finding import Finding
    from vault_workflows.workspace.workspace import Workspace


def page_and_name(ws: "Workspace", words: Sequence[str]) -> tuple[str | None, str]:
    if len(words) == 2:
        return ws.vault.find_page(words[0]), words[1]
    if len(words) == 1 and re.fullmatch(r"[0-9a-f]{8}", words[0]):
        return None, words[0]
    raise CitewatchError(
        "Say which finding.", "Give its id, or a page and a code. `citewatch audit` shows both."
    )


def called(name: str, line: int | None, findings: "Iterable[Finding]") -> "list[Finding]":
    return [one for one in findings if name in (one.id, one.code) and line in (None, one.line)]


def page_with(ws: "Workspace", finding_id: str, among: Literal["findings", "dismissed", "accepted"]) -> str:
    """Return the one page whose stored result has this finding."""
    with_any = (
        one for one in ws.store.entries() if one.tally.findings() or one.tally.dismissed or one.tally.accepted
    )
    results = (entry.unpack() for entry in with_any)
    paths = [result.path for result in results if called(finding_id, None, getattr(result, among))]
    if len(paths) == 1:
        return paths[0]
    cause = f"No {among.replace('findings', 'open')} finding has the id {finding_id}."
    if paths:
        cause = f"Several pages have the finding {finding_id}."
    raise CitewatchError(cause, "Name the page too, before the id.")


def was_judged(ws: "Workspace", path: str) -> bool:
    stored = ws.store.result(path)
    return stored is not None and stored.judge == ws.settings.judge
