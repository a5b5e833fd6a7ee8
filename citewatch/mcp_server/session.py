"""What every tool needs: the vault as it is now, and the name of the client."""

import contextlib
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from vault_adapter.errors import CitewatchError
from vault_adapter.vault.discovery import project_root
from vault_workflows.audit.live_vault import LiveVault
from vault_workflows.settings.schema import JudgeName
from vault_workflows.workspace.workspace import Workspace

Reply = dict[str, Any]


class ServedVault:
    """The vault is found at the first call, so that the server also starts in a project that has none."""

    def __init__(self, root: Path | None, judge: JudgeName | None) -> None:
        self._root, self._judge = root, judge
        self._lock = threading.Lock()
        self._live: LiveVault | None = None

    @contextlib.contextmanager
    def open(self) -> Iterator[Workspace]:
        """Give the vault as it is now, to one tool call at a time."""
        with self._lock:
            try:
                if self._live is None:
                    self._live = LiveVault(project_root(self._root), self._judge)
                    for notice in self._live.ws.writer.recover():
                        print(notice, file=sys.stderr)
                yield self._live.current()
            except (CitewatchError, OSError) as error:
                raise ToolError(str(error)) from error


def client_name(context: Context[Any, Any]) -> str:
    client = context.session.client_params
    return (client.client_info.name if client else "") or "an MCP client"
