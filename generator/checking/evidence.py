"""What a spec is compared with: as it is today, or as it was at a commit."""

from __future__ import annotations

from dataclasses import dataclass, replace

from generator.config import Config
from generator.evidence.cpp import Index, index_of, read_sources
from generator.evidence.cpp.history import changes_since
from generator.evidence.wheel import Wheel, installed_for
from generator.findings.formats import count
from generator.revisions import Commit


@dataclass(frozen=True)
class Evidence:
    sources: Index | None = None
    wheel: Wheel | None = None
    notes: tuple[str, ...] = ()  # on what could not be read

    def at(self, commit: Commit | None, config: Config) -> Evidence:
        """With the C++ of the commit. A baseline that is a folder has no commit."""
        if (index := self.sources) is None:
            return replace(self, notes=())
        unknown = len(index.files)
        if commit:
            today = {path: file.data for path, file in index.files.items()}
            changes, unknown = changes_since(commit, config.sources, today)
            index = index.updated(changes) if changes else index
        note = f"assumed unchanged: {count(unknown, 'C++ file')} with no history in git"
        return replace(self, sources=index, notes=(note,) if unknown else ())


def gather(config: Config, paddle: str | None) -> Evidence:
    files, broken_links = read_sources(config.sources)
    return Evidence(
        index_of(files.items()) if files else None,
        None if paddle is None else installed_for(paddle),
        tuple(f"skipped: {path} is a broken link" for path in broken_links),
    )
