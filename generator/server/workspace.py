"""The open files, and the specs that they belong to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from os.path import isdir, realpath
from pathlib import Path

from generator.config import PYPROJECT, load_config
from generator.dialect.reading.files import find_files
from generator.errors import UsageError
from generator.findings import Finding

from .buffers import Buffers, EditedFolder
from .live_spec import LiveSpec


class Workspace:
    """A spec stays loaded after its last file is closed."""

    def __init__(self) -> None:
        self.buffers = Buffers({})
        self.specs: dict[Path, LiveSpec] = {}  # by root
        self._roots: dict[Path, Path | None] = {}  # by open file

    def edit(self, texts: Mapping[Path, str], is_typing: bool = True) -> None:
        """Take the texts of all open files, and check the specs that changed."""
        self.buffers = Buffers(texts)
        for spec in self.specs.values():
            spec.check(self.buffers, is_typing)

    def reload(self, texts: Mapping[Path, str], folders: Sequence[Path]) -> None:
        """As `edit`, and find the spec of each file again. `folders` are the editor's."""
        self.buffers = Buffers(texts)
        self._roots = {  # a file keeps a spec that has lost its ops, to show that
            path: self._root_of(path, folders) or self._roots.get(path)
            for path in texts
        }
        known = (self._root_at(root) for root in self.specs)
        roots = dict.fromkeys(filter(None, (*known, *self._roots.values())))
        self.specs = {root: self.specs.get(root) or LiveSpec(root) for root in roots}
        self.edit(texts, is_typing=False)

    def index(self) -> None:
        """The slow part, for a background thread."""
        for spec in self.specs.values():
            spec.index(self.buffers)

    def spec_of(self, path: Path) -> LiveSpec | None:
        root = self._roots.get(path)
        return self.specs[root] if root else None

    def findings(self) -> dict[str, list[Finding]]:
        """By real path. A finding about a folder is shown in its spec's open files."""
        by_path: dict[str, dict[Finding, None]] = defaultdict(dict)
        for root, spec in self.specs.items():
            opened = [realpath(path) for path, at in self._roots.items() if at == root]
            for label, group in groupby(spec.findings, lambda f: f.location.path):
                found = dict.fromkeys(group)
                for path in opened if isdir(label) else [realpath(label)]:
                    by_path[path] |= found
        return {path: list(findings) for path, findings in by_path.items()}

    def _root_of(self, path: Path, folders: Sequence[Path]) -> Path | None:
        """The spec that has this file, or else the nearest project around it."""
        for folder in reversed(path.parents[:2]):
            if path in self._spec_files(folder):
                # A project may name a spec outside it, as a plug-in names Paddle's.
                spec = Path(realpath(folder))
                naming = (root for root in folders if _named_spec(root) == spec)
                return self._root_at(next(naming, folder))
        return next(filter(None, map(self._root_at, path.parents)), None)

    def _root_at(self, folder: Path) -> Path | None:
        """The folder, or the spec inside it that its settings name."""
        root = Path(realpath(folder))
        if self._spec_files(root):
            return root
        try:
            settings = (root / PYPROJECT).read_bytes()
        except OSError:
            return None
        spec = _named_spec(root)
        if spec is None:  # a check then says what is wrong with the settings
            return root if b"tool.opgen" in settings else None
        if spec == root:  # the settings only serve the specs below
            return None
        return spec if spec.is_relative_to(root) else root

    def _spec_files(self, folder: Path) -> list[Path]:
        with suppress(UsageError, OSError):
            names = find_files(EditedFolder(folder, self.buffers), []).values()
            return [folder / name for name in names]
        return []


def _named_spec(root: Path) -> Path | None:
    with suppress(UsageError, OSError):
        return Path(realpath(load_config(root).spec))
    return None
