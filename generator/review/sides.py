"""The two specs that `opgen diff` compares, each a folder or a git revision."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from generator.config import PYPROJECT, Config, load_config, settings_in
from generator.findings import RULES
from generator.reading.layout import DiskFolder, Folder
from generator.reading.revisions import Commit

# Where a Paddle checkout keeps its spec, in 3.x and in 2.x.
_IN_PADDLE = ("paddle/phi/ops/yaml", "paddle/phi/api/yaml")
# Only a mistake that hides an op's meaning stops a diff.
_LESSER_RULES = tuple(name for name, rule in RULES.items() if not rule.is_essential)


class Side(NamedTuple):
    config: Config
    folder: Folder
    is_absent: bool = False  # a revision from before the spec was added


def find_sides(old: str, new: str | None) -> tuple[Side, Side]:
    """`A..B` stands for both. `A...B` starts at their merge base, as in git."""
    folders = [each for each in (new, old) if each and Path(each).is_dir()]
    here = _on_disk(folders[0] if new and folders else None)
    if ".." in old and old not in folders and not old.startswith("."):
        first, dots, second = old.partition("..." if "..." in old else "..")
        old, new = first, new or second
        if dots == "...":
            old = Commit(first, here.config.spec).merge_base(second or "HEAD")
    before, after = (
        (
            here
            if not given
            else _on_disk(given) if given in folders else _in_git(given, here)
        )
        for given in (old, new)
    )
    return before, after


def versions_to_compare(
    old: Side, new: Side, chosen: str | None
) -> Sequence[str | None]:
    """The framework versions to compare. None is each side's newest."""
    if chosen := chosen or new.config.framework_version:
        return [chosen]
    shared = [each for each in new.config.versions if each in old.config.versions]
    newest = old.config.versions[-1:] == new.config.versions[-1:]
    return [None, *(shared[:-1] if newest else shared)]


def _on_disk(given: str | None) -> Side:
    config = load_config(given)
    inside = [config.spec / each for each in ("", *_IN_PADDLE)]
    spec = next(
        (e for e in inside if e.is_dir() and _has_ops(DiskFolder(e))), config.spec
    )
    return Side(replace(config, spec=spec, ignore=_LESSER_RULES), DiskFolder(spec))


def _in_git(given: str, here: Side) -> Side:
    """At the path that the spec has now, or that the revision's own settings give."""
    name, _, path = given.partition(":")
    commit = Commit(name, here.config.spec)
    start = PurePosixPath(path or commit.prefix)
    candidates, config = [start], here.config
    for parent in (start, *start.parents):
        folder = commit.folder(parent)
        if PYPROJECT in folder.names():
            settings = settings_in(folder.read(PYPROJECT), folder.label(PYPROJECT))
            if settings is not None:
                candidates.append(parent / settings.get("spec", "."))
                config = replace(config, versions=settings.get("versions", ()))
                break
    if path:
        return Side(config, commit.folder(start))
    candidates += map(PurePosixPath, _IN_PADDLE)
    found = next(filter(_has_ops, map(commit.folder, candidates)), None)
    return Side(config, found or commit.folder(start), is_absent=found is None)


def _has_ops(folder: Folder) -> bool:
    return any(name.endswith(("ops.yaml", "ops.yml")) for name in folder.names())
