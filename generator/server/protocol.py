"""The Language Server Protocol's messages, each passed on to the code that answers it."""

from __future__ import annotations

import asyncio
import threading
import time
from contextlib import suppress
from os.path import realpath
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from generator import __version__
from generator.findings import Finding

from . import completion, fixes, hover, navigation
from .positions import Positions, path_of
from .workspace import Workspace

POLL_SECONDS = 2  # not every client watches files, and none does outside its folders
PAUSE_SECONDS = 0.3  # in the typing, before the slow work starts

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}
_KINDS = {
    "key": types.CompletionItemKind.Property,
    "argument": types.CompletionItemKind.Variable,
    "function": types.CompletionItemKind.Function,
    "value": types.CompletionItemKind.Value,
}


class _Protocol(LanguageServerProtocol):
    # pygls' own handler keeps a Future for each change, for as long as the server runs.
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(
        self, params: types.DidChangeTextDocumentParams
    ) -> None:
        for change in params.content_changes:
            self.workspace.update_text_document(params.text_document, change)
        server.refresh(params.text_document.uri, is_edit=True)
        server.wake_after_pause()


class Server(LanguageServer):
    def __init__(self) -> None:
        # pygls applies a partial change by Python's line ends, which are not the client's.
        whole = types.TextDocumentSyncKind.Full
        super().__init__("opgen", __version__, whole, protocol_cls=_Protocol)
        self.specs = Workspace()
        self.is_shut_down = False
        self.wake = threading.Event()
        self._pause: asyncio.TimerHandle | None = None
        self._published: dict[str, list[types.Diagnostic]] = {}

    def refresh(self, uri: str | None = None, is_edit: bool = False) -> None:
        """Publish the diagnostics that changed, and then those of `uri` in any case."""
        if self.is_shut_down:
            return
        positions = Positions(self.workspace)
        texts = {
            path: document.source for path, document in positions.documents.items()
        }
        if is_edit:
            self.specs.edit(texts)
        else:
            self.specs.reload(texts, positions.folders)
        earlier, self._published = self._published, {
            positions.uri(path): [_diagnostic(found, positions) for found in findings]
            for path, findings in self.specs.findings().items()
        }
        # Clear first: the client may take two spellings of a URI as one file.
        every = [*sorted(earlier.keys() - self._published), *self._published]
        changed = [u for u in every if earlier.get(u) != self._published.get(u)]
        for target in filter(None, (*(u for u in changed if u != uri), uri)):
            version = self.workspace.get_text_document(target).version
            diagnostics = self._published.get(target, [])
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(target, diagnostics, version)
            )

    def wake_after_pause(self) -> None:
        if self._pause:
            self._pause.cancel()
        self._pause = asyncio.get_running_loop().call_later(
            PAUSE_SECONDS, self.wake.set
        )

    def watch(self, loop: asyncio.AbstractEventLoop) -> None:
        """The background thread: it reads the C++, and notices changes on disk."""
        seconds = 0.0
        while not self.is_shut_down:
            # A large tree is polled less often.
            self.wake.wait(min(POLL_SECONDS + 20 * seconds, 10))
            self.wake.clear()
            start = time.thread_time()
            self.specs.index()
            seconds = time.thread_time() - start
            with suppress(RuntimeError):  # the loop closes when the client goes
                loop.call_soon_threadsafe(self.refresh)

    def cursor(
        self, uri: str, position: types.Position | None = None
    ) -> tuple[navigation.Cursor | None, Positions]:
        path, positions = path_of(uri), Positions(self.workspace)
        spec = self.specs.spec_of(path) if path else None
        if not (spec and spec.config and spec.analysis):
            return None, positions
        at = positions.place(str(path), position or types.Position(0, 0))
        indexes = [indexed.index for indexed in spec.indexes if indexed.index]
        known = spec.config, spec.analysis, indexes, self.specs.buffers
        return navigation.Cursor(at, positions.lines(at.path), *known), positions


def _diagnostic(found: Finding, positions: Positions) -> types.Diagnostic:
    related = found.other and [
        types.DiagnosticRelatedInformation(
            positions.location(found.other), found.other_label
        )
    ]
    return types.Diagnostic(
        positions.range(found.location),
        found.message,
        _SEVERITIES[found.severity],
        found.code,
        source="opgen",
        related_information=related,
    )


server = Server()


@server.feature(types.INITIALIZED)
def _start_watching(_: types.InitializedParams) -> None:
    loop = asyncio.get_running_loop()
    threading.Thread(target=server.watch, args=[loop], daemon=True).start()
    able = server.client_capabilities.workspace
    if able and getattr(able.did_change_watched_files, "dynamic_registration", False):
        watcher = types.FileSystemWatcher(
            "**/*.{yaml,yml,toml,h,hpp,cuh,cc,cpp,cu,kps}"
        )
        options = types.DidChangeWatchedFilesRegistrationOptions([watcher])
        method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
        server.client_register_capability(
            types.RegistrationParams([types.Registration("files", method, options)])
        )


@server.feature(types.SHUTDOWN)
def _stop_watching(_: None) -> None:
    server.is_shut_down = True


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _open(params: types.DidOpenTextDocumentParams) -> None:
    server.refresh(params.text_document.uri)
    server.wake.set()


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
@server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _reload(_: Any) -> None:
    server.refresh()
    server.wake.set()


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(params: types.DefinitionParams) -> list[types.Location]:
    cursor, positions = server.cursor(params.text_document.uri, params.position)
    return list(map(positions.location, cursor.definitions())) if cursor else []


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def _references(params: types.ReferenceParams) -> list[types.Location]:
    cursor, positions = server.cursor(params.text_document.uri, params.position)
    found = cursor.references(params.context.include_declaration) if cursor else []
    return list(map(positions.location, found))


@server.feature(types.TEXT_DOCUMENT_HOVER)
def _hover(params: types.HoverParams) -> types.Hover | None:
    cursor, _ = server.cursor(params.text_document.uri, params.position)
    if not (cursor and (text := hover.hover(cursor))):
        return None
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text))


@server.feature(types.TEXT_DOCUMENT_COMPLETION)
def _completion(params: types.CompletionParams) -> list[types.CompletionItem]:
    cursor, _ = server.cursor(params.text_document.uri, params.position)
    return [
        types.CompletionItem(str(text), kind=_KINDS[kind], detail=detail or None)
        for text, kind, detail in (completion.choices(cursor) if cursor else ())
    ]


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _symbols(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    cursor, positions = server.cursor(params.text_document.uri)
    symbols = navigation.symbols(cursor.spec, cursor.at.path) if cursor else ()
    kind, span = types.SymbolKind.Function, positions.range
    return [
        types.DocumentSymbol(str(name), kind, span(first, last), span(name.location))
        for name, first, last in symbols
    ]


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions([types.CodeActionKind.QuickFix]),
)
def _quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, positions = params.text_document.uri, Positions(server.workspace)
    path = path_of(uri)
    if path not in positions.documents:
        return []
    lines = positions.lines(str(path))
    return [
        types.CodeAction(
            f"Change to `{fix.text}`",
            types.CodeActionKind.QuickFix,
            [_diagnostic(found, positions)],
            is_preferred=True,
            edit=types.WorkspaceEdit(
                {uri: [types.TextEdit(positions.range(fix.at), fix.text)]}
            ),
        )
        for found in server.specs.findings().get(realpath(str(path)), ())
        if params.range.start.line < found.location.line <= params.range.end.line + 1
        if (fix := fixes.fix_for(found, lines))
    ]
