"""Listing the files under a folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path


def files_below(
    start: Path, is_skipped: Callable[[str], bool] = lambda name: False
) -> Iterator[os.DirEntry[str]]:
    """Everything but folders, in a fixed order. It may raise OSError.

    Links to folders are followed last, so a folder is listed once, under its own name.
    """
    folders, seen = [start], set()
    while folders:
        folder = folders.pop()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if is_broken_link(entry) or not entry.is_dir():
                yield entry
            elif not is_skipped(entry.name):
                place = 0 if entry.is_symlink() else len(folders)
                folders.insert(place, folder / entry.name)


def is_broken_link(entry: os.DirEntry[str]) -> bool:
    return entry.is_symlink() and not os.path.exists(entry)
