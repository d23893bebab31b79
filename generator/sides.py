"""Finding the two specs to compare. Each is a folder or a git revision."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from generator.config import PYPROJECT, Config, load_config, settings_in
from generator.errors import UsageError
from generator.revisions import (
    Commit,
    GitError,
    Repository,
    Snapshot,
    repository_of,
    split_folder,
    split_range,
)

from .folders import IN_PADDLE, OP_FILES, SUBFOLDERS, DiskFolder, Folder, has_ops

_IN_PADDLE = tuple(map(PurePosixPath, IN_PADDLE))
# The settings that change what a spec means, and so are read from each revision.
_OF_A_REVISION = ("versions", "target", "extension_name")


class Side(NamedTuple):
    config: Config
    folder: Folder
    is_absent: bool = False  # from before the spec was added, or after it was deleted
    commit: Commit | None = None


def find_sides(old: str, new: str | None) -> tuple[Side, Side]:
    """`A..B` names both sides. `A...B` starts at their merge base, as in git."""
    if not old:  # as from a variable that is not set
        raise UsageError("OLD is empty; give a folder or a revision")
    folders = [side for side in (new, old) if side and os.path.isdir(side)]
    if len(folders) == 2 or (old in folders and new is None):
        return _on_disk(old), _on_disk(new)
    here = _on_disk(folders[0] if folders else None)
    repository, holds_here = _repository(here, new if old in folders else old)
    old, dots, second = (old, "", "") if old in folders else split_range(old)
    if dots:
        if second and new:
            raise UsageError(
                f"`{old}{dots}{second}` names both sides; leave out `{new}`"
            )
        old, new = old or "HEAD", new or second

    def tree(given: str | None) -> _Tree:
        if given in folders:
            return _Tree(repository, here, None, repository.prefix)
        name, path = split_folder(given or "")
        commit = repository.commit(name) if given else None
        return _Tree(repository, here, commit, _within(repository, path))

    before, after = tree(old), tree(new)
    if dots == "..." and before.commit:
        tip = after.commit or repository.commit("HEAD")
        before = replace(before, commit=repository.merge_base(before.commit, tip))
    if not holds_here:  # so the folder's path says nothing of the revision
        return (here, after.alone()) if old in folders else (before.alone(), here)
    return _paired(before, after)


def versions_to_compare(
    old: Side, new: Side, chosen: str | None
) -> Sequence[str | None]:
    """The framework versions to compare. None is each side's newest."""
    if chosen := chosen or new.config.framework_version:
        return [chosen]
    shared = [name for name in new.config.versions if name in old.config.versions]
    newest = old.config.versions[-1:] == new.config.versions[-1:]
    return [None, *(shared[:-1] if newest else shared)]


def _on_disk(given: str | None) -> Side:
    config = load_config(given)
    return Side(config, DiskFolder(config.spec))


def _repository(here: Side, revision: str | None) -> tuple[Repository, bool]:
    """The one that holds the spec, else the current one; and whether it holds it."""
    if here.config.spec.is_dir():
        try:
            return repository_of(here.config.spec), True
        except GitError:
            pass
    try:
        return Repository(Path()), not here.config.spec.is_dir()
    except GitError as error:
        raise UsageError(
            f"`{revision}` is neither a folder nor a revision ({error})"
        ) from None


def _within(repository: Repository, path: str) -> PurePosixPath | None:
    """As in git, the FOLDER after a revision starts at the top, unless at `./`."""
    if path.startswith(("./", "../")):
        return PurePosixPath(Path(os.path.relpath(path, repository.top)).as_posix())
    return PurePosixPath(posixpath.normpath(path)) if path else None


class _FolderAt(NamedTuple):
    """A spec folder as a commit has it."""

    commit: Commit
    snapshot: Snapshot
    path: PurePosixPath

    def names(self) -> list[str]:
        return [
            posixpath.join(inner, name)
            for inner in ("", *SUBFOLDERS)
            for name in self.snapshot.entries(self._real(inner))
        ]

    def read(self, name: str) -> bytes:
        entry = self.snapshot.entry(self._real(name))
        if entry is None or entry.is_folder or entry.is_link:
            raise OSError(0, f"it is not a file in {self.commit.name}")
        return entry.read()

    def label(self, name: str = "") -> str:
        return f"{self.commit.name}:{self.path / name}"

    def _real(self, name: str) -> Path:
        return self.snapshot.resolve(self.commit.repository.top / self.path / name)


@dataclass(frozen=True)
class _Tree:
    """A commit, or the working tree. Its paths start at the repository's top."""

    repository: Repository
    here: Side
    commit: Commit | None
    given: PurePosixPath | None  # the spec's folder, if the user named it

    @property
    def name(self) -> str:
        return f"`{self.commit.name}`" if self.commit else "the working tree"

    def folder(self, path: PurePosixPath) -> Folder:
        if self.commit is None:
            return DiskFolder(self._disk(path))
        return _FolderAt(self.commit, self._snapshot, self._as_spelled(path))

    def side(self, path: PurePosixPath, *, is_absent: bool = False) -> Side:
        if self.commit is None:
            is_here = path == self.repository.prefix
            side = self.here if is_here else _on_disk(str(self._disk(path)))
            return side._replace(is_absent=is_absent)
        config, (_, settings) = self.here.config, self._settings(path)
        if settings is not None:
            defaults = Config(config.spec, config.output)
            own = {k: settings.get(k, getattr(defaults, k)) for k in _OF_A_REVISION}
            config = replace(config, **own)
        return Side(config, self.folder(path), is_absent, self.commit)

    def alone(self) -> Side:
        if (path := self.given or self.find()) is None:
            raise _nothing_in(self)
        return self.side(path)

    def has_spec(self, path: PurePosixPath | None) -> bool:
        if path is None or ".." in path.parts:
            return False
        return has_ops(self.folder(path) if self.commit else self._disk(path))

    def find(self) -> PurePosixPath | None:
        """The spec that the user means: here, in the settings, or the only one below."""
        start = self.repository.prefix
        if self.has_spec(start):
            return start
        usual = (self.configured(start), *_IN_PADDLE)
        return next(filter(self.has_spec, usual), None) or self.only(
            path for path in self.specs() if path.is_relative_to(start)
        )

    def specs(self) -> set[PurePosixPath]:
        """Every folder with ops, except those that are part of another spec."""
        files = self.commit.files() if self.commit else self.repository.working_files()
        found = {file.parent for file in files if file.name.endswith(OP_FILES)}
        whole = {file.parent for file in files if file.name in OP_FILES}
        return {path for path in found if path in whole or path.parent not in found}

    def only(self, specs: Iterable[PurePosixPath]) -> PurePosixPath | None:
        found = sorted(specs)
        if found[1:]:
            raise UsageError(
                f"{self.name} has several specs ({', '.join(map(str, found))});"
                " name one, as REVISION:FOLDER"
            )
        return found[0] if found else None

    def configured(self, start: PurePosixPath) -> PurePosixPath | None:
        """Where this tree's own `[tool.opgen]` puts the spec."""
        root, settings = self._settings(start)
        if settings is None:
            return None
        return PurePosixPath(posixpath.normpath(root / settings.get("spec", ".")))

    def _settings(
        self, start: PurePosixPath
    ) -> tuple[PurePosixPath, dict[str, Any] | None]:
        for parent in (start, *start.parents):
            folder = self.folder(parent)
            try:
                settings = settings_in(folder.read(PYPROJECT), folder.label(PYPROJECT))
            except OSError:
                continue
            if settings is not None:
                return parent, settings
        return start, None

    @cached_property
    def _snapshot(self) -> Snapshot:
        assert self.commit is not None
        return Snapshot(self.commit)

    def _as_spelled(self, path: PurePosixPath) -> PurePosixPath:
        """A link in the spec's path may have had another target at the commit."""
        top, spelled = self.repository.top, Path(os.path.abspath(self.here.config.spec))
        is_linked = spelled != top / path == spelled.resolve()
        if is_linked and not self.given and spelled.is_relative_to(top):
            link = PurePosixPath(spelled.relative_to(top).as_posix())
            return (
                link
                if self._snapshot.entries(self._snapshot.resolve(spelled))
                else path
            )
        return path

    def _disk(self, path: PurePosixPath) -> Path:
        return Path(os.path.relpath(self.repository.top / path))


def _paired(old: _Tree, new: _Tree) -> tuple[Side, Side]:
    """Find the spec on one side, and follow it to the other."""
    if old.given and new.given:
        return old.side(old.given), new.side(new.given)
    at = None if old.given else new.given or new.find()
    known, other = (new, old) if at else (old, new)
    if (at := at or old.given or old.find()) is None:
        raise _nothing_in(old, new)
    if not known.has_spec(at):
        specs = ", ".join(map(str, sorted(known.specs())))
        hint = f"; {known.name} has one in {specs}" if specs else ""
        raise UsageError(f"{known.folder(at).label()} has no ops.yaml{hint}")
    there = _counterpart(known, at, other)
    sides = known.side(at), other.side(there or at, is_absent=there is None)
    return sides if known is old else (sides[1], sides[0])


def _counterpart(known: _Tree, at: PurePosixPath, other: _Tree) -> PurePosixPath | None:
    """Where `other` has the spec that `known` has at `at`."""
    if other.has_spec(at):
        return at
    likely: list[PurePosixPath | None] = [*_IN_PADDLE] if at in _IN_PADDLE else []
    if known.configured(at) == at:
        likely.append(other.configured(at))
    if found := next(filter(other.has_spec, likely), None):
        return found
    moves = _moves(known, other)
    # Git misses a move that rewrites most of each file, or that is not yet staged.
    unexplained = other.specs() - known.specs() - set(moves.values())
    return moves.get(at) or other.only(unexplained)


def _moves(source: _Tree, target: _Tree) -> dict[PurePosixPath, PurePosixPath]:
    if source.commit is None:
        return {to: start for start, to in _moves(target, source).items()}
    renames = source.repository.renames(source.commit, target.commit, "*ops.y*ml")
    return {old.parent: new.parent for old, new in renames if old.name == new.name}


def _nothing_in(*trees: _Tree) -> UsageError:
    names = " or ".join(dict.fromkeys(tree.name for tree in trees))
    repository = trees[0].repository
    return UsageError(
        f"nothing to compare: there is no ops.yaml in {names}, in or below"
        f" {repository.top / repository.prefix}; name the spec, as REVISION:FOLDER"
    )
