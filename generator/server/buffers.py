"""Files as the editor has them: unsaved text replaces what is on disk."""

from __future__ import annotations

from collections.abc import Mapping
from os.path import realpath
from pathlib import Path

from generator.folders import SUBFOLDERS, DiskFolder


class Buffers:
    """The open files. It never changes, so a background thread can read it."""

    def __init__(self, texts: Mapping[Path, str]) -> None:
        self.paths = list(texts)
        self._texts = {Path(realpath(path)): text for path, text in texts.items()}
        self._names = {path.name for path in self._texts}

    def text(self, path: Path) -> str | None:
        # Resolving the path of every C++ file on each poll would be slow.
        may_be_open = path.name in self._names or path.is_symlink()
        return self._texts.get(Path(realpath(path))) if may_be_open else None

    def unsaved(self, path: Path) -> bytes | None:
        text = self.text(path)
        return None if text is None else text.encode("utf-8", "surrogatepass")

    def version(self, path: Path) -> object:
        """A value that changes when the file does."""
        if (text := self.text(path)) is not None:
            return text
        try:
            status = path.stat()
        except OSError as error:
            return error.errno
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size


class EditedFolder(DiskFolder):
    """It also has the open files that were never saved."""

    def __init__(self, path: Path, buffers: Buffers) -> None:
        super().__init__(path)
        self._buffers = buffers

    def names(self) -> list[str]:
        inner = {realpath(self.label(name)): f"{name}/" for name in SUBFOLDERS}
        prefixes = inner | {realpath(self.label()): ""}
        opened = (
            prefix + path.name
            for path in self._buffers.paths
            if (prefix := prefixes.get(realpath(path.parent))) is not None
        )
        return sorted({*super().names(), *opened})

    def read(self, name: str) -> bytes:
        unsaved = self._buffers.unsaved(Path(self.label(name)))
        return super().read(name) if unsaved is None else unsaved
