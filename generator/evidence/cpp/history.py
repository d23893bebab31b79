"""The C++ sources as a git commit held them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from generator.reading.revisions import Commit

from .files import is_source


def files_at(
    commit: Commit, folders: Iterable[Path], files: Mapping[str, bytes]
) -> dict[str, bytes]:
    """Today's `files`, with each change since undone. What git does not track stays."""
    earlier = dict(files)
    top = commit.folder(PurePosixPath())
    for folder in folders:
        for path, in_repository in _changed(commit, folder):
            try:
                earlier[str(path)] = top.read(str(in_repository))
            except OSError:  # it was added since
                earlier.pop(str(path), None)
    return earlier


def _changed(commit: Commit, folder: Path) -> Iterator[tuple[Path, PurePosixPath]]:
    repository = commit.repository
    if not folder.resolve().is_relative_to(repository.top):
        return
    inside = Path(os.path.relpath(folder.resolve(), repository.top)).as_posix()
    for command in (
        ("diff", "-z", "--name-only", "--no-renames", commit.id),
        ("ls-files", "-z", "--others", "--exclude-standard"),
    ):
        for each in repository.paths("--literal-pathspecs", *command, "--", inside):
            below = each.relative_to(inside)
            if is_source(below) or not below.parts:
                yield folder / below, each
