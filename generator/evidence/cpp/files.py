"""Finding the C++ files under a folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path, PurePath

from generator.errors import UsageError

HEADERS = (".h", ".hpp", ".cuh")
SUFFIXES = (*HEADERS, ".cc", ".cpp", ".cxx", ".cu", ".kps")
# A build tree holds stale copies of the sources, and tests register mock kernels.
_SKIPPED = ("build", "third_party", "test", "tests")


def is_source(path: PurePath) -> bool:
    """Whether a file counts, by its path below the folder that was asked for."""
    return path.name.endswith(SUFFIXES) and not any(map(_is_skipped, path.parts[:-1]))


def files_under(folder: Path) -> Iterator[tuple[str, bytes]]:
    """The path and content of each source, in a fixed order."""
    try:
        if folder.is_file():
            yield str(folder), folder.read_bytes()
            return
        for parent, folders, names in os.walk(folder, onerror=_raise):
            folders[:] = sorted(each for each in folders if not _is_skipped(each))
            for name in sorted(names):
                if name.endswith(SUFFIXES) and (path := Path(parent, name)).is_file():
                    yield str(path), path.read_bytes()
    except OSError as error:
        problem = f"cannot read the sources at {error.filename}: {error.strerror}"
        raise UsageError(problem) from None


def _is_skipped(folder: str) -> bool:
    return folder in _SKIPPED or folder.startswith((".", "build_", "build-"))


def _raise(error: OSError) -> None:
    raise error
