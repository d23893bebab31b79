"""Where the files of a spec come from."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from .errors import UsageError

MAX_FILE_BYTES = 8 * 2**20
SUBFOLDERS = ("legacy", "inconsistent")  # only the 3.x layout has them
OP_FILES = ("ops.yaml", "ops.yml")  # how the names of the files of ops end
# Where a Paddle checkout keeps its spec, in 3.x and in 2.x.
IN_PADDLE = ("paddle/phi/ops/yaml", "paddle/phi/api/yaml")


class Folder(Protocol):
    """Files by their names relative to the spec, with `/` between parts."""

    def names(self) -> Iterable[str]:
        """Those in the folder and in its SUBFOLDERS."""

    def read(self, name: str) -> bytes:
        """The content, cut off just past the size limit. May raise OSError."""

    def label(self, name: str = "") -> str:
        """What messages call the file, or the folder itself."""


class DiskFolder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def names(self) -> list[str]:
        if not self._path.is_dir():
            what = "is a file" if self._path.exists() else "does not exist"
            raise UsageError(f"{self._path} {what}; SPEC is the folder with ops.yaml")
        return os.listdir(self._path) + [
            f"{inner}/{name}"
            for inner in SUBFOLDERS
            if (self._path / inner).is_dir()
            for name in os.listdir(self._path / inner)
        ]

    def read(self, name: str) -> bytes:
        path = self._path / name
        if path.exists() and not path.is_file():  # opening a pipe would hang
            raise OSError(0, "it is not a regular file")
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)

    def label(self, name: str = "") -> str:
        return str(self._path / name)


def has_ops(folder: Folder | Path) -> bool:
    if isinstance(folder, Path):
        return folder.is_dir() and has_ops(DiskFolder(folder))
    return any(name.endswith(OP_FILES) for name in folder.names())


def spec_in(path: Path) -> Path:
    """The folder itself, unless it is a Paddle checkout."""
    return next(filter(has_ops, (path, *(path / inner for inner in IN_PADDLE))), path)
