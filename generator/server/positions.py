"""Between opgen's locations and the client's URIs and positions."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from os.path import realpath
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import Workspace

from generator.findings import Location

_BOM = "\ufeff"  # it has a position in the editor, but no column in a finding


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri)
    return Path(path) if path else None


class Positions:
    """For the client's documents as they are now."""

    def __init__(self, client: Workspace) -> None:
        self._codec = client.position_codec
        documents = client.text_documents.values()
        self.documents = {path: d for d in documents if (path := path_of(d.uri))}
        self._opened = {realpath(path): d for path, d in self.documents.items()}
        uris = [folder.uri for folder in client.folders.values()] or [client.root_uri]
        self.folders = [path for uri in uris if (path := path_of(uri or ""))]
        known = (*self.folders, *(path.parent for path in self.documents))
        self._spellings = {Path(realpath(folder)): folder for folder in known}
        self._real: Callable[[str], str] = cache(realpath)
        self.uri = cache(self._uri)

    def _uri(self, path: str) -> str:
        """Through the same symbolic links as the client's own URIs."""
        if document := self._opened.get(self._real(path)):
            return str(document.uri)
        real = Path(self._real(path))
        base = next((f for f in real.parents if f in self._spellings), None)
        return (
            self._spellings[base] / real.relative_to(base) if base else real
        ).as_uri()

    def lines(self, path: str) -> list[str]:
        """Of an open file."""
        return [line.lstrip(_BOM) for line in self._raw_lines(path)]

    def range(self, first: Location, last: Location | None = None) -> types.Range:
        last = last or first
        end = self._position(last, last.column - 1 + last.width)
        return types.Range(self._position(first, first.column - 1), end)

    def location(self, at: Location) -> types.Location:
        return types.Location(self.uri(at.path), self.range(at))

    def place(self, path: str, position: types.Position) -> Location:
        lines = self._raw_lines(path)
        ended = [f"{line}\n" for line in lines]
        at = self._codec.position_from_client_units(ended, position)
        text = lines[at.line].lstrip(_BOM)
        column = max(at.character - len(lines[at.line]) + len(text), 0)
        return Location(path, at.line + 1, column + 1, source=text)

    def _raw_lines(self, path: str) -> list[str]:
        return re.split(r"\r\n|\r|\n", self._opened[self._real(path)].source)

    def _position(self, at: Location, column: int) -> types.Position:
        before = at.source[:column]
        document = self._opened.get(self._real(at.path))
        if document and _BOM in document.source:
            line = "".join(self._raw_lines(at.path)[at.line - 1 : at.line])
            before = line[: len(line) - len(line.lstrip(_BOM)) + column]
        # pygls counts slowly, one character at a time.
        units = (
            len(before) if before.isascii() else self._codec.client_num_units(before)
        )
        return types.Position(at.line - 1, units)
