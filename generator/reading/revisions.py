"""Folders as a git commit holds them. Nothing is checked out."""

from __future__ import annotations

import os
import posixpath
import subprocess
from pathlib import Path, PurePosixPath

from generator.errors import UsageError

from .layout import LEGACY
from .source import MAX_FILE_BYTES


class Commit:
    def __init__(self, revision: str, beside: Path) -> None:
        """A revision of the repository that holds `beside`, else of the current one."""
        asked = ("rev-parse", "--show-toplevel", "--show-prefix")
        found = beside.is_dir() and _git(beside, *asked)
        top, prefix = os.fsdecode(found or _git(Path(), *asked) or b"\n").split("\n")[
            :2
        ]
        self.revision = revision
        self.prefix = prefix  # where in the repository `beside` lies
        self._top = Path(top)
        if not top:
            raise UsageError(
                f"`{revision}` is no folder, and this is no git repository"
            )
        self.id = self._resolve(revision)

    def folder(self, path: PurePosixPath) -> GitFolder:
        return GitFolder(self, PurePosixPath(posixpath.normpath(path)))

    def merge_base(self, other: str) -> str:
        base = self.git("merge-base", self.id, self._resolve(other))
        if not base:
            raise UsageError(f"`{self.revision}` and `{other}` have no merge base")
        return base.decode()[:12]

    def git(self, *arguments: str, given: bytes = b"") -> bytes:
        return _git(self._top, *arguments, given=given)

    def _resolve(self, revision: str) -> str:
        options = ("--verify", "--quiet", "--end-of-options")
        found = self.git("rev-parse", *options, f"{revision}^{{commit}}")
        if not found:
            raise UsageError(
                f"`{revision}` is neither a folder nor a revision of {self._top}"
            )
        return found.decode().strip()


class GitFolder:
    def __init__(self, commit: Commit, path: PurePosixPath) -> None:
        self._commit = commit
        self._path = path

    def names(self) -> list[str]:
        inside = [f"{self._path}/", f"{self._path / LEGACY}/"]
        listing = self._commit.git(
            "ls-tree", "-z", "--name-only", self._commit.id, "--", *inside
        )
        paths = os.fsdecode(listing).split("\0")[:-1]
        return [str(PurePosixPath(each).relative_to(self._path)) for each in paths]

    def read(self, name: str) -> bytes:
        # Asked this way, git follows a link to the file that it stands for.
        request = os.fsencode(f"{self._commit.id}:{self._path / name}\n")
        reply = self._commit.git(
            "cat-file", "--batch", "--follow-symlinks", given=request
        )
        heading, _, content = reply.partition(b"\n")
        if b" blob " not in heading:
            raise OSError(0, f"it is not a file in {self._commit.revision}")
        return content[:-1][: MAX_FILE_BYTES + 1]

    def label(self, name: str = "") -> str:
        return f"{self._commit.revision}:{self._path / name}"


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Its output, which is empty if it fails."""
    try:
        run = subprocess.run(
            ["git", *arguments], cwd=folder, input=given, capture_output=True
        )
    except FileNotFoundError:
        raise UsageError("reading a revision needs git, which is not on PATH") from None
    return b"" if run.returncode else run.stdout
