"""What a spec is compared with: as it is today, or as it was at a commit."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from generator.config import Config
from generator.evidence.cpp import Index, index_of, read_sources
from generator.evidence.cpp.history import changes_since
from generator.evidence.saved_models import Found, SavedModel
from generator.evidence.wheel import Wheel, installed_for
from generator.findings.formats import count
from generator.lowerings.pir import PREFIX
from generator.revisions import Commit


@dataclass(frozen=True)
class Evidence:
    sources: Index | None = None
    plugin: Index | None = None
    wheel: Wheel | None = None
    models: Sequence[SavedModel] = ()
    notes: Sequence[str] = ()  # on what could not be read

    def at(self, commit: Commit | None, config: Config) -> Evidence:
        """With the C++ of the commit. A baseline that is a folder has no commit."""
        sources, unknown = _at(commit, self.sources, config.sources)
        plugin, more = _at(commit, self.plugin, config.plugin)
        note = f"assumed unchanged: {count(unknown + more, 'C++ file')}"
        notes = [f"{note} with no history in git"] if unknown or more else []
        return replace(self, sources=sources, plugin=plugin, notes=notes)


def gather(config: Config, paddle: str | None, found: Found) -> Evidence:
    saved, notes = found.models, [*found.notes]
    indexes = []
    for folders in (config.sources, config.plugin):
        files, broken_links = read_sources(folders)
        indexes.append(index_of(files.items()) if files else None)
        notes += (f"skipped: {path} is a broken link" for path in broken_links)
    in_pir = {
        op.name for model in saved for op in model.ops if op.name.startswith(PREFIX)
    }
    wheel = None if paddle is None else installed_for(paddle, in_pir)
    return Evidence(indexes[0], indexes[1], wheel, saved, notes)


def _at(
    commit: Commit | None, index: Index | None, folders: Iterable[Path]
) -> tuple[Index | None, int]:
    """The earlier index, and the number of files whose earlier content is unknown."""
    if index is None or commit is None:
        return index, len(index.files) if index else 0
    today = {path: file.data for path, file in index.files.items()}
    changes, unknown = changes_since(commit, folders, today)
    return index.updated(changes) if changes else index, unknown
