"""Keeping the index of some C++ folders up to date."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from generator.evidence.cpp import Index, index_of
from generator.evidence.cpp.files import source_paths

from .buffers import Buffers


@dataclass(frozen=True)
class Indexed:
    index: Index | None = None
    versions: Mapping[Path, object] = field(default_factory=dict)  # as last read
    problem: str = ""  # why there is no index

    def refreshed(self, folders: Sequence[Path], buffers: Buffers) -> Indexed:
        """Only the files that changed are read."""
        try:
            paths = source_paths(folders, [])
            versions = {path: buffers.version(path) for path in paths}
            changes: dict[str, bytes | None] = {
                str(path): None for path in self.versions.keys() - versions.keys()
            }
            for path in paths:
                if versions[path] != self.versions.get(path):
                    unsaved = buffers.unsaved(path)
                    changes[str(path)] = (
                        path.read_bytes() if unsaved is None else unsaved
                    )
            if not (changes and versions):
                return self if versions else Indexed()
            return Indexed((self.index or index_of(())).updated(changes), versions)
        except Exception as error:  # the user sees it, and the thread goes on
            return Indexed(problem=f"cannot read the sources: {error}")
