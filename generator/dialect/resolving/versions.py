"""The entries of a spec that belong to one framework version."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from typing import TypeVar

from generator.dialect.reading.entries import CompatEntry, Entry, OpEntry
from generator.dialect.reading.spec import Spec

from .compat import merge

E = TypeVar("E", bound=Entry)

OLDEST, NEWEST = "oldest", "newest"


class Edition:
    """With no version, every entry counts. With `names`, only those ops are resolved."""

    def __init__(
        self,
        spec: Spec,
        version: str | None = None,
        versions: Sequence[str] = (),
        names: Container[str] | None = None,
    ) -> None:
        self.spec = spec
        self.version = version
        self.versions = versions
        self.ops = [op for op in spec.ops if names is None or op.key in names]
        self.compat_entries = _by_op(filter(self.has, spec.compat))
        self.history = _by_op(spec.history)
        self.compat = {
            name: merge(entries)
            for name, entries in self.compat_entries.items()
            if names is None or name in names
        }

    def has(self, entry: OpEntry | CompatEntry) -> bool:
        """A bad range covers every version, so that it causes no other finding."""
        if self.version is None or not 0 < len(bounds := entry.versions) <= 2:
            return True
        first = position(bounds[0], self.versions)
        last = position(bounds[-1], self.versions)
        if first is None or last is None or first > last:
            return True
        return first <= self.versions.index(self.version) <= last


def position(bound: str, versions: Sequence[str]) -> int | None:
    if bound in versions:
        return versions.index(bound)
    return {OLDEST: 0, NEWEST: len(versions) - 1}.get(bound) if versions else None


def _by_op(entries: Iterable[E]) -> dict[str, list[E]]:
    groups: dict[str, list[E]] = {}
    for entry in entries:
        groups.setdefault(entry.key, []).append(entry)
    return groups
