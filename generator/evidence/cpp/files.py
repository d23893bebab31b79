"""Finding the C++ files under a folder."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from generator.errors import UsageError
from generator.evidence.walking import files_below, is_broken_link

HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inl", ".ipp", ".tpp", ".inc")
_UNITS = (".cc", ".cpp", ".cxx", ".c++", ".cu", ".kps", ".mm", ".hip")
# A build tree holds stale copies of the sources, and tests register mock kernels.
_SKIPPED = ("build", "third_party", "test", "tests")


class Sources(NamedTuple):
    files: dict[str, bytes]  # by path
    broken_links: list[str]  # which may have led to more files


def is_source(name: str) -> bool:
    return name.endswith(HEADERS + _UNITS) and not name.startswith(".")


def is_skipped(folder: str) -> bool:
    return folder in _SKIPPED or folder.startswith((".", "build_", "build-"))


def read_sources(folders: Iterable[Path]) -> Sources:
    broken_links: list[str] = []
    try:
        paths = source_paths(folders, broken_links)
        return Sources({str(path): path.read_bytes() for path in paths}, broken_links)
    except OSError as error:
        problem = f"cannot read the sources at {error.filename}: {error.strerror}"
        raise UsageError(problem) from None


def source_paths(folders: Iterable[Path], broken_links: list[str]) -> list[Path]:
    """Each folder must have a C++ file, or be one. It may raise OSError."""
    paths = []
    for folder in folders:
        found = [folder] if folder.is_file() else _paths(folder, broken_links)
        if not found:
            raise UsageError(f"{folder} has no C++ file")
        paths += found
    return paths


def _paths(folder: Path, broken_links: list[str]) -> list[Path]:
    paths = []
    for entry in files_below(folder, is_skipped):
        name = entry.name
        if is_broken_link(entry):
            may_be_folder = "." not in name and not is_skipped(name)
            if may_be_folder or is_source(name):
                broken_links.append(entry.path)
        elif is_source(name) and entry.is_file():
            paths.append(Path(entry))
    return paths
