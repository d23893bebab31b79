"""The framework versions that an entry's `versions` range covers."""

from __future__ import annotations

from collections.abc import Sequence

from generator.reading.spec import Entry

OLDEST, NEWEST = "oldest", "newest"


def position(bound: str, versions: Sequence[str]) -> int | None:
    if bound in versions:
        return versions.index(bound)
    return {OLDEST: 0, NEWEST: len(versions) - 1}.get(bound) if versions else None


def covers(entry: Entry, version: str | None, versions: Sequence[str]) -> bool:
    """A bad range covers everything, so that it causes no other finding."""
    bounds = entry.fields.get("versions")
    if not bounds or version is None or len(bounds) > 2:
        return True
    first, last = position(bounds[0], versions), position(bounds[-1], versions)
    if first is None or last is None or first > last:
        return True
    return first <= versions.index(version) <= last
