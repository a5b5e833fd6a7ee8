"""Connect the protocol's messages to the checker."""

import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from citewatch.lsp import actions, commands, completion, hover
from citewatch.lsp.answering import REQUEST_FAILED, AnsweringServer
from citewatch.lsp.checker import Checker
from citewatch.lsp.diagnostics import diagnostics
from citewatch.lsp.documents import Checked, Document
from citewatch.lsp.offers import Offered
from citewatch.lsp.plugin import page_view, requests
from citewatch.lsp.protocol import Protocol
from citewatch.lsp.vaults import Vaults
from vault_workflows.settings.schema import JudgeName
from vault_workflows.state.version import VERSION


def serve(vault: Path | None, judge: JudgeName | None) -> None:
    """Serve on stdin and stdout until the editor says to exit or closes them."""
    # The protocol gets the pipes to itself, so that no library or child process can read or print into it.
    with os.fdopen(os.dup(0), "rb") as stdin, os.fdopen(os.dup(1), "wb") as stdout:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(sys.stderr.fileno(), 1)
        if not os.environ.get("CITEWATCH_TRACEBACK"):
            logging.getLogger("pygls").setLevel(logging.CRITICAL)
        server = Server(Vaults(vault, judge))
        try:
            server.start_io(stdin, stdout)
        finally:
            server.checker.stop()


class Server(AnsweringServer):
    protocol: Protocol

    def __init__(self, vaults: Vaults) -> None:
        super().__init__("citewatch", VERSION, types.TextDocumentSyncKind.Full, protocol_cls=Protocol)
        self.checker = Checker(vaults, self.publish)
        self.offered = Offered()
        _add_documents(self)
        _add_language_features(self)
        _add_commands(self)
        requests.add_page_requests(self)
        requests.add_vault_requests(self)

    def publish(self, document: Document) -> None:
        checked = document.current
        if checked is None:
            return
        if "citewatch" in (self.client_capabilities.experimental or ()):
            self.protocol.notify_json("citewatch/page", page_view.page_view(document, checked))
        elif checked.cards or checked.problem or document.published:
            found = {
                "uri": document.uri,
                "version": checked.version,
                "diagnostics": diagnostics(checked, document.failure.cause),
            }
            self.protocol.notify_json(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, found)
            document.published = True


def _add_documents(server: Server) -> None:
    checker = server.checker

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        options = params.initialization_options
        if isinstance(options, dict) and isinstance(options.get("pause"), int | float):
            checker.pause = options["pause"]
        checker.start(checker.watch())

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        checker.open(params.text_document.uri, params.text_document.version, params.text_document.text)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        for change in params.content_changes[-1:]:
            if isinstance(change, types.TextDocumentContentChangePartial):
                checker.close(params.text_document.uri)
                raise JsonRpcException(
                    "citewatch takes a document's whole text, not part of it.", REQUEST_FAILED
                )
            checker.change(params.text_document.uri, params.text_document.version, change.text)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        document = checker.close(params.text_document.uri)
        if document and document.published:
            server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, []))

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_files(params: types.DidChangeWatchedFilesParams) -> None:
        checker.hurry()

    @server.feature(types.SHUTDOWN)
    def shutdown(params: None) -> None:
        checker.stop()


def _add_language_features(server: Server) -> None:
    checker = server.checker

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def on_hover(params: types.HoverParams) -> Any:
        wishes = server.client_capabilities.text_document and server.client_capabilities.text_document.hover
        markdown = bool(wishes and types.MarkupKind.Markdown in (wishes.content_format or ()))
        return await server.work_at(
            params.text_document.uri, params.position, lambda checked, at: hover.hover(checked, at, markdown)
        )

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def on_definition(params: types.DefinitionParams) -> Any:
        return await server.work_at(params.text_document.uri, params.position, hover.definition)

    @server.feature(
        types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=completion.TRIGGERS)
    )
    async def on_completion(params: types.CompletionParams) -> Any:
        document, at = checker.documents.get(params.text_document.uri), params.position
        checked = document and (document.checked or await checker.result(document.uri))
        if not document or not checked:
            return None
        return await server.work(completion.completions, checked.cards, document.text, at.line, at.character)

    @server.feature(
        types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([actions.QUICK_FIX, actions.FIX_ALL])
    )
    async def on_code_action(params: types.CodeActionParams) -> Any:
        uri, end = params.text_document.uri, params.range.end
        only = [getattr(kind, "value", kind) for kind in params.context.only or ()]

        def listed(checked: Checked, start: int) -> Any:
            return actions.code_actions(
                uri, checked, (start, checked.positions.offset(end.line, end.character)), only, server.offered
            )

        checked = await checker.result(uri)
        found = await server.work_at(uri, params.range.start, listed)
        # A source may have changed since the last look, and a fix would then write its old figure.
        if found and await server.reporting(checker.fresh_result(uri)) is not checked:
            return await server.work_at(uri, params.range.start, listed)
        return found


def _add_commands(server: Server) -> None:
    checker = server.checker

    async def run(command: Callable[..., Any], uri: str, *arguments: object) -> None:
        """Do a command on a page as it is now. The editor has the new result before it has the answer."""
        checked = await checker.fresh_result(uri)
        await server.work(command, checked, *arguments)
        if checked and checked.location:
            await server.work(checked.location.live.ws.vault.files.rescan)
        await checker.check_again(uri)

    @server.command(commands.DISMISS)
    async def dismiss(uri: str, finding_id: str) -> None:
        await run(commands.dismiss_finding, uri, finding_id)

    @server.command(commands.RESTORE)
    async def restore(uri: str, finding_id: str) -> None:
        await run(commands.restore_finding, uri, finding_id)

    async def run_aside(uri: str, job: dict[str, Any]) -> None:
        checked = await checker.result(uri)
        if checked is None or checked.location is None:
            raise JsonRpcException("That page is not open.", REQUEST_FAILED)
        page = {"path": checked.location.path, "text": checked.positions.text}
        await server.reporting(checker.do_aside(checked.location, job | page))

    @server.command(commands.REPAIR)
    async def repair(uri: str, name: str) -> None:
        """Make the server's part of an offer. Its name is also that of the run, by which it is taken back."""
        rest = server.offered.rests.pop(name, None)
        if rest is None:
            raise JsonRpcException("That repair is no longer offered.", REQUEST_FAILED)
        if rest.url:
            await run_aside(uri, {"do": "fetch", "url": rest.url, "run": name})
            await checker.fresh_result(uri)
        else:
            await run(commands.repair_others, uri, rest, name)

    @server.command(commands.TAKE_BACK)
    async def take_back(uri: str, name: str) -> None:
        await run(commands.take_back, uri, name)

    @server.command(commands.ASK)
    async def ask(uri: str, claim: types.Range) -> None:
        if checked := await checker.result(uri):
            start, end = (checked.positions.offset(at.line, at.character) for at in (claim.start, claim.end))
            await run_aside(uri, {"do": "ask", "start": start, "end": end})
        if document := checker.documents.get(uri):
            # The new answer is in the store, and may overturn one that is remembered here.
            document.answers = {}
            await checker.check_again(uri)

    @server.command(commands.RETRY)
    def retry(uri: str) -> None:
        if document := checker.documents.get(uri):
            checker.retry_judge(document, asked=True)
