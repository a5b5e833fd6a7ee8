"""Notice changes to cited code that lies outside the vault, where no events are watched for."""

import time

from vault_workflows.workspace.workspace import Workspace

_OUTSIDE = "file\0../"


class CitedCode:
    def __init__(self, interval: float) -> None:
        self._interval = interval
        self._looked = float("-inf")
        self._told: dict[str, str] = {}

    def changed(self, ws: Workspace) -> list[str]:
        """Return the files that differ from what a stored result read, once for each change."""
        if time.monotonic() - self._looked < self._interval:
            return []
        self._looked = time.monotonic()
        found = []
        for fact in ws.store.facts_beginning(_OUTSIDE):
            _, path, audited = fact.split("\0")
            if ws.vault.repository.holds(path):
                now = ws.vault.files.signature(path)
                if now not in (audited, self._told.get(path)):
                    self._told[path] = now
                    found.append(path)
        return found
