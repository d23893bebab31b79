"""The C++ sources as they were at a git commit."""

from __future__ import annotations

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from generator.revisions import Commit, Repository, Snapshot
from generator.revisions.snapshot import Entry

from .files import is_skipped, is_source


class Earlier(NamedTuple):
    changes: dict[str, bytes | None]  # the content then, or None for a newer file
    outside_git: int  # the number of files whose earlier content is unknown


def changes_since(
    commit: Commit, folders: Iterable[Path], files: Mapping[str, bytes]
) -> Earlier:
    """What turns today's `files`, which were read from `folders`, into the commit's."""
    commit = commit.outermost
    snapshot = Snapshot(commit)
    entries: dict[str, Entry] = {}
    for folder in folders:
        entries |= _sources_at(snapshot, folder, commit.repository.top)
    changed = {p: e for p, e in entries.items() if not _is_blob(files.get(p), e.id)}
    changes: dict[str, bytes | None] = dict(_contents(changed))
    others = [path for path in files if path not in entries]
    added = _under_git(commit.repository, others) if others else []
    return Earlier(changes | dict.fromkeys(added), len(others) - len(added))


def _sources_at(snapshot: Snapshot, folder: Path, top: Path) -> dict[str, Entry]:
    for real in (snapshot.resolve(folder.absolute()), folder.resolve()):
        if (entry := snapshot.entry(real)) and not entry.is_folder:
            return {str(folder): entry}
        if found := dict(_below(snapshot, folder, real)):
            return found
    if not folder.resolve().is_relative_to(top):
        return {}
    # The folder is new, so it may be the new name of one that no longer exists.
    return {
        str(path): entry
        for path, entry in snapshot.files()
        if is_source(path.name) and not path.exists()
        if not any(map(is_skipped, path.relative_to(top).parts[:-1]))
    }


def _below(snapshot: Snapshot, start: Path, real: Path) -> Iterator[tuple[str, Entry]]:
    """The same walk as `files_below`, so that a file has the same path on both sides."""
    folders, seen = [(start, real)], set()
    while folders:
        shown, real = folders.pop()
        if real in seen:
            continue
        seen.add(real)
        for name, entry in sorted(snapshot.entries(real).items()):
            target = snapshot.resolve(real / name) if entry.is_link else None
            found = snapshot.entry(target) if target else entry
            if found is None or found.is_link:  # a link that is broken or leaves git
                continue
            if not found.is_folder and is_source(name):
                yield os.path.join(*shown.parts, name), found
            elif found.is_folder and not is_skipped(name):
                place = 0 if target else len(folders)
                folders.insert(place, (shown / name, target or real / name))


def _is_blob(data: bytes | None, id: str) -> bool:
    digest = hashlib.sha1 if len(id) == 40 else hashlib.sha256
    return (
        data is not None and digest(b"blob %d\0" % len(data) + data).hexdigest() == id
    )


def _contents(entries: Mapping[str, Entry]) -> Iterator[tuple[str, bytes]]:
    by_repository: dict[Repository, dict[str, str]] = defaultdict(dict)
    for path, entry in entries.items():
        by_repository[entry.repository][path] = entry.id
    for repository, ids in by_repository.items():
        yield from zip(ids, repository.blobs([*ids.values()]), strict=True)


def _under_git(repository: Repository, paths: Iterable[str]) -> list[str]:
    """Without those that are ignored, in another repository, or in none."""
    top = repository.top
    submodules = [top / path for path in repository.submodules()]
    known = {top / path for path in repository.working_files()}
    return [
        path
        for path in paths
        if (real := Path(path).resolve()) in known
        or any(map(real.is_relative_to, submodules))
    ]
