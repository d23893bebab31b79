"""Which files of a folder are the spec, in either of Paddle's layouts."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Protocol

from generator.errors import UsageError
from generator.findings import Finding, Location, finding
from generator.findings.spelling import is_one_slip

from .source import MAX_FILE_BYTES

# The files of each set: that of its forward ops, then that of its grad ops.
SETS = {
    "main": ("ops", "backward"),
    "static": ("static_ops", "static_backward"),
    "fused": ("fused_ops", "fused_backward"),
    "sparse": ("sparse_ops", "sparse_backward"),
    "legacy": ("legacy_ops", "legacy_backward"),
    "dygraph": ("inconsistent/dygraph_ops", "inconsistent/dygraph_backward"),
    "inconsistent": ("inconsistent/static_ops", "inconsistent/static_backward"),
    "update": ("inconsistent/update_ops",),
}
COMPAT = "op_compat"
VERSIONS = "op_version"
EXCLUDES = ("ops_exclude", "backward_exclude")
SUBFOLDERS = ("legacy", "inconsistent")  # only the 3.x layout has them

_OP_FILES = [role for roles in SETS.values() for role in roles]
# A file's role by its path, less the suffix. Paddle 3 moved some to `legacy/`.
_ROLES = {
    **{role: role for role in (*_OP_FILES, COMPAT, VERSIONS, *EXCLUDES)},
    **{f"legacy/{role}": role for role in (*SETS["static"], *EXCLUDES)},
}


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


def find_files(folder: Folder, findings: list[Finding]) -> dict[str, str]:
    """The name of the file that has each role, such as `ops` or `op_compat`."""
    files: dict[str, str] = {}
    strangers = []
    for name in sorted(folder.names()):
        stem, _, suffix = name.rpartition(".")
        role = _ROLES.get(stem) if suffix.lower() in ("yaml", "yml") else None
        if role is None:
            strangers.append(name)
        elif files.setdefault(role, name) != name:
            at, first = (Location(folder.label(each)) for each in (name, files[role]))
            message = f"`{name}` and `{files[role]}` cannot both be read; keep one"
            findings.append(finding("ambiguous-file", at, message, first, "the other"))
    absent = [stem for stem, role in _ROLES.items() if role not in files]
    unread = [each for name in strangers if (each := _unread(folder, name, absent))]
    if not any(role in files for role in _OP_FILES):
        hints = (each.message for each in unread if each.code == "misspelt-file")
        hint = next(hints, "`opgen init DIR` starts a project")
        raise UsageError(f"{folder.label()} has no ops.yaml; {hint}")
    findings += unread
    return files


def _unread(folder: Folder, name: str, absent: list[str]) -> Finding | None:
    """A finding for a YAML file that has no role. Hidden ones are other tools'."""
    is_hidden = PurePosixPath(name).name.startswith(".")
    if is_hidden or not name.lower().endswith((".yaml", ".yml", ".yaml.txt")):
        return None
    at, stem = Location(folder.label(name)), name.lower().partition(".")[0]
    for meant in absent:
        if is_one_slip(stem, meant) or f"op_{stem}" == meant:
            message = f"`{name}` is not read; did you mean `{meant}.yaml`?"
            return finding("misspelt-file", at, message)
    return finding("unread-file", at, f"`{name}` belongs to no view, and is not read")
