"""A language server whose requests are worked on the checker's thread."""

from collections.abc import Awaitable, Callable
from typing import Any

from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from citewatch.lsp.checker import Checker
from citewatch.lsp.documents import Checked
from citewatch.lsp.offers import Offered
from vault_adapter.errors import CitewatchError

REQUEST_FAILED = -32803


class AnsweringServer(LanguageServer):
    checker: Checker
    offered: Offered

    async def work(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Do a request's work on the worker thread."""
        return await self.reporting(self.checker.work(function, *arguments))

    async def reporting(self, work: Awaitable[Any]) -> Any:
        """Wait for some work. What goes wrong reaches the editor as its cause and remedy."""
        try:
            return await work
        except (CitewatchError, OSError) as error:
            raise JsonRpcException(str(error), REQUEST_FAILED) from error

    async def work_at(self, uri: str, position: Any, function: Callable[[Checked, int], Any]) -> Any:
        """Answer a request about a position in a document."""
        checked = await self.checker.result(uri)
        return checked and await self.work(
            function, checked, checked.positions.offset(position.line, position.character)
        )
