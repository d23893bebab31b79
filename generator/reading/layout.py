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

# The forward and the backward file of each set.
SETS = {
    "main": ("ops", "backward"),
    "static": ("static_ops", "static_backward"),
    "fused": ("fused_ops", "fused_backward"),
    "sparse": ("sparse_ops", "sparse_backward"),
}
COMPAT = "op_compat"
VERSIONS = "op_version"
EXCLUDES = ("ops_exclude", "backward_exclude")
LEGACY = "legacy"  # the folder that only the 3.x layout has

_OP_FILES = [role for pair in SETS.values() for role in pair]
_ROLES = (*_OP_FILES, COMPAT, VERSIONS, *EXCLUDES)
_IN_LEGACY = (*SETS["static"], *EXCLUDES)


class Folder(Protocol):
    """Files by their names relative to the spec, with `/` between parts."""

    def names(self) -> Iterable[str]:
        """Those in the folder and in its `legacy` folder."""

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
        legacy = self._path / LEGACY
        inner = os.listdir(legacy) if legacy.is_dir() else []
        return os.listdir(self._path) + [f"{LEGACY}/{name}" for name in inner]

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
        path = PurePosixPath(name)
        role = path.stem
        is_yaml = path.suffix.lower() in (".yaml", ".yml")
        if not (is_yaml and role in (_IN_LEGACY if "/" in name else _ROLES)):
            strangers.append(path)
        elif files.setdefault(role, name) != name:
            at, first = (Location(folder.label(each)) for each in (name, files[role]))
            message = f"`{name}` and `{files[role]}` cannot both be read; keep one"
            findings.append(finding("ambiguous-file", at, message, first, "the other"))
    misspelt = [
        (path, f"`{path.name}` is not read; did you mean `{role}.yaml`?")
        for path in strangers
        for role in _ROLES
        if role not in files and _is_meant_as(path, role)
    ]
    if not any(role in files for role in _OP_FILES):
        hint = misspelt[0][1] if misspelt else "`opgen init DIR` starts a project"
        raise UsageError(f"{folder.label()} has no ops.yaml; {hint}")
    for path, message in misspelt:
        at = Location(folder.label(str(path)))
        findings.append(finding("misspelt-file", at, message))
    return files


def _is_meant_as(path: PurePosixPath, role: str) -> bool:
    stem, _, ending = path.name.lower().partition(".")
    is_near = is_one_slip(stem, role) or f"op_{stem}" == role
    return len(path.parts) == 1 and is_near and ending in ("yaml", "yml", "yaml.txt")
