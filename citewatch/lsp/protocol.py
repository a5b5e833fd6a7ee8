"""pygls's protocol, with the few changes that citewatch needs."""

from collections.abc import Generator
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol, lsp_method

from citewatch.lsp.plugin.page_view import PROTOCOL


class Protocol(LanguageServerProtocol):
    @lsp_method(types.INITIALIZE)
    def lsp_initialize(self, params: types.InitializeParams) -> Generator[Any, Any, types.InitializeResult]:
        """Keep to UTF-16 positions, which every editor has, and announce the plugin's extensions."""
        if params.capabilities.general:
            params.capabilities.general.position_encodings = None
        result: types.InitializeResult = yield from super().lsp_initialize(params)
        result.capabilities.experimental = {"citewatch": PROTOCOL}
        return result

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Answer a request that cannot be read, where pygls would leave its sender waiting."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=error.to_response_error())
            raise

    def notify_json(self, method: str, params: dict[str, Any]) -> None:
        """Send parameters that are plain JSON already."""
        self._send_data({"jsonrpc": "2.0", "method": method, "params": params})

    def get_result_type(self, method: str) -> None:
        """Have results sent as the plain JSON that the handlers return."""
