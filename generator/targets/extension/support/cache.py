"""Built libraries, each named after the contents of every file that it was built from.

Only the compiler knows those files, so each build also stores their list. A lookup
hashes the files of each stored list and looks for a library of that name.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path


class Cache:
    """`key` covers everything but the files' contents, such as the flags.

    `search_path` has the project's folders, relative to `base` or absolute. Files in
    them are listed in the same way, so a project that is moved finds its build.
    """

    def __init__(
        self, folder: Path, key: object, base: Path, search_path: Sequence[str]
    ) -> None:
        self.folder = folder
        self.key = _digest(key)
        self._base = base
        self._search_path = search_path

    def find(self) -> Path | None:
        for listing in self.folder.glob(f"{self.key}-*.json"):
            library = self._library(self._with_rivals(json.loads(listing.read_bytes())))
            if library.exists():
                return library
        return None

    def add(self, built: Path, inputs: Iterable[Path], started: int) -> Path | None:
        """Move a new library in, unless an input has changed since `started`.

        `started` is a file's `st_ctime_ns`. Unlike the contents or the modification
        time, that shows an edit which was undone.
        """
        names = sorted({self._name(path) for path in inputs})
        files = self._with_rivals(names)
        library = self._library(files)
        listing = built.with_suffix(".json")
        listing.write_text(json.dumps(names))
        ended = listing.stat().st_ctime_ns
        for path in map(self._base.joinpath, files):
            if not path.exists() or started < path.stat().st_ctime_ns <= ended:
                return None
        listing.replace(self.folder / f"{self.key}-{_digest(names)}.json")
        return built.replace(library)

    def _name(self, path: Path) -> str:
        for folder in self._search_path:
            resolved = (self._base / folder).resolve()
            if path.is_relative_to(resolved):
                return str(folder / path.relative_to(resolved))
        return str(path)

    def _library(self, names: Sequence[str]) -> Path:
        contents = [(name, _file_digest(self._base / name)) for name in names]
        return self.folder / f"{_digest([self.key, contents])}.so"

    def _with_rivals(self, names: Sequence[str]) -> list[str]:
        """Add the project's files that an `#include` could find in place of one."""
        rivals = set()
        beside = (os.path.dirname(name) for name in names if not os.path.isabs(name))
        paths = [name.split("/") for name in names]
        for folder in sorted({*self._search_path, *beside}):
            entries = {entry.name for entry in (self._base / folder).glob("*")}
            for parts in paths:
                tails = (parts[i:] for i, part in enumerate(parts) if part in entries)
                rivals |= {os.path.join(folder, *tail) for tail in tails}
        return sorted({*names, *(n for n in rivals if os.path.isfile(self._base / n))})


def dependencies(file: Path) -> list[str]:
    """The prerequisites of the make rule that a compiler's `-MD` wrote."""
    rule = os.fsdecode(file.read_bytes()).replace("\\\n", " ").splitlines()[0]
    words = re.findall(r"(?:\\ |\S)+", rule.partition(": ")[2])
    return [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words]


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def _file_digest(path: Path) -> str | None:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return None
