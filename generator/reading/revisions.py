"""Finding the spec that a folder or a git revision stands for."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path, PurePosixPath

from generator.errors import UsageError

from .layout import LEGACY, DiskFolder, Folder
from .source import MAX_FILE_BYTES

# Where a Paddle checkout keeps its spec, in 3.x and in 2.x.
_IN_PADDLE = ("paddle/phi/ops/yaml", "paddle/phi/api/yaml")


class GitFolder:
    """A folder as a commit holds it. The working tree and the index are not touched."""

    def __init__(self, repository: Path, commit: str, folder: str, shown: str) -> None:
        self._repository = repository
        self._commit = commit
        self._folder = PurePosixPath(folder)
        self._shown = shown

    def names(self) -> list[str]:
        inside = [f"{self._folder}/", f"{self._folder / LEGACY}/"]
        listing = _git(
            self._repository,
            "ls-tree",
            "-z",
            "--name-only",
            self._commit,
            "--",
            *inside,
        )
        paths = os.fsdecode(listing or b"").split("\0")[:-1]
        return [str(PurePosixPath(each).relative_to(self._folder)) for each in paths]

    def read(self, name: str) -> bytes:
        # Asked this way, git follows a link to the file that it stands for.
        request = os.fsencode(f"{self._commit}:{self._folder / name}\n")
        reply = _git(
            self._repository, "cat-file", "--batch", "--follow-symlinks", given=request
        )
        heading, _, content = (reply or b"").partition(b"\n")
        if b" blob " not in heading:
            raise OSError(0, f"it is not a file in {self._shown}")
        return content[:-1][: MAX_FILE_BYTES + 1]

    def label(self, name: str = "") -> str:
        return f"{self._shown}:{self._folder / name}"


def spec_folder(folder: Path) -> Path:
    """`folder`, or the spec inside it if it is a Paddle checkout."""
    candidates = [folder, *(folder / each for each in _IN_PADDLE)]
    return next(
        (c for c in candidates if c.is_dir() and _has_ops(DiskFolder(c))), folder
    )


def at_revision(revision: str, beside: Path) -> Folder:
    """The spec in `REV`, at the path that `beside` has now; or that in `REV:PATH`."""
    name, _, path = revision.partition(":")
    start = beside if beside.is_dir() else Path()
    found = _git(start, "rev-parse", "--show-toplevel", "--show-prefix")
    if found is None:  # `beside` lies outside the repository that we stand in
        found = _git(Path(), "rev-parse", "--show-toplevel", "--show-prefix")
    top, prefix = os.fsdecode(found or b"\n").split("\n")[:2]
    commit = found and _git(
        Path(top),
        "rev-parse",
        "--verify",
        "--quiet",
        "--end-of-options",
        f"{name}^{{commit}}",
    )
    if not commit:
        where = (
            f"a revision of {top}" if top else "a revision: this is no git repository"
        )
        raise UsageError(f"`{revision}` is neither a folder nor {where}")
    folders = [
        GitFolder(Path(top), commit.decode().strip(), each, name)
        for each in ([path] if path else [prefix, *_IN_PADDLE])
    ]
    return next(filter(_has_ops, folders), folders[0])


def _has_ops(folder: Folder) -> bool:
    return not {"ops.yaml", "ops.yml"}.isdisjoint(folder.names())


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes | None:
    """Its output, or None if it fails."""
    try:
        run = subprocess.run(
            ["git", *arguments], cwd=folder, input=given, capture_output=True
        )
    except FileNotFoundError:
        raise UsageError("reading a revision needs git, which is not on PATH") from None
    return None if run.returncode else run.stdout
