"""The working tree as it was at a commit, with that commit's links and submodules."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from generator.errors import UsageError

from .repository import Commit, GitError, Repository

_FOLDER, _LINK, _SUBMODULE = "040000", "120000", "160000"  # git's file modes
_MOST_LINKS = 40  # in one path; more is a loop


class Entry(NamedTuple):
    repository: Repository
    mode: str
    id: str

    @property
    def is_folder(self) -> bool:
        return self.mode in (_FOLDER, _SUBMODULE)

    @property
    def is_link(self) -> bool:
        return self.mode == _LINK

    def read(self) -> bytes:
        return self.repository.blobs([self.id])[0]


class Snapshot:
    """Paths are absolute. The commit has nothing outside its repository's folder."""

    def __init__(self, commit: Commit) -> None:
        self._name = commit.name
        self._top = commit.repository.top
        self._folders: dict[str, dict[str, Entry]] = {}
        self._mount(commit.repository, commit.id)

    def resolve(self, path: Path) -> Path:
        """Like `Path.resolve`, but links in the repository are those of the commit."""
        real, rest, links = Path(), [*reversed(path.parts)], 0
        while rest and links < _MOST_LINKS:
            part = rest.pop()
            real = real.parent if part == ".." else real / part
            if not real.is_relative_to(self._top):
                real = Path(os.path.realpath(real))
            elif (entry := self.entry(real)) and entry.is_link:
                rest += reversed(Path(os.fsdecode(entry.read())).parts)
                real, links = real.parent, links + 1
        return real

    def entry(self, real: Path) -> Entry | None:
        return self.entries(real.parent).get(real.name)

    def entries(self, real: Path) -> dict[str, Entry]:
        """The content of a folder, by name. A submodule is opened on first use."""
        if str(real) not in self._folders and real.is_relative_to(self._top):
            entry = self.entry(real)
            if entry and entry.mode == _SUBMODULE:
                self._open_submodule(real, entry.id)
        return self._folders.get(str(real), {})

    def files(self) -> Iterator[tuple[Path, Entry]]:
        """The regular files, apart from those of submodules that were not opened."""
        for folder, entries in self._folders.items():
            for name, entry in entries.items():
                if not (entry.is_folder or entry.is_link):
                    yield Path(folder, name), entry

    def _mount(self, repository: Repository, commit_id: str) -> None:
        listing = os.fsdecode(repository.git("ls-tree", "-r", "-t", "-z", commit_id))
        folders: dict[str, dict[str, Entry]] = {"": {}}
        for line in listing.split("\0")[:-1]:
            mode, _, id, path = line.replace("\t", " ", 1).split(" ", 3)
            folder, _, name = path.rpartition("/")
            folders.setdefault(folder, {})[name] = Entry(repository, mode, id)
        self._folders |= {str(repository.top / f): e for f, e in folders.items()}

    def _open_submodule(self, folder: Path, commit_id: str) -> None:
        if folder.is_dir() and not any(folder.iterdir()):
            return  # it is not checked out, so neither side has its files
        try:
            if not (folder / ".git").exists():
                raise GitError("it is no longer a submodule")
            self._mount(Repository(folder), commit_id)
        except GitError as error:
            raise UsageError(
                f"cannot read the submodule {folder} as `{self._name}` pins it, at"
                f" {commit_id[:12]} ({error})"
            ) from None
