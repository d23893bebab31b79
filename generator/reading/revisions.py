"""Folders as a git commit holds them. Nothing is checked out."""

from __future__ import annotations

import os
import posixpath
import subprocess
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from generator.errors import UsageError

from .folder import SUBFOLDERS
from .source import MAX_FILE_BYTES

# Git sets these for its hooks. They hold only in the folder that the hook starts in.
_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_SHALLOW = (
    "this is a shallow clone: run `git fetch --unshallow`, or give actions/checkout"
    " `fetch-depth: 0`"
)


class GitError(UsageError):
    """Git's own words."""


class Repository:
    def __init__(self, beside: Path) -> None:
        """The repository that holds the folder `beside`."""
        self._folder = beside.resolve()
        self._environment = {k: v for k, v in os.environ.items() if k not in _PLACES}
        try:
            prefix = self.git("rev-parse", "--show-prefix")
        except GitError:
            if "GIT_DIR" not in os.environ:
                raise
            # No hook, then, but a repository that is kept away from its files.
            given = {
                k: os.path.abspath(os.environ[k]) for k in _PLACES if k in os.environ
            }
            self._environment |= {"GIT_WORK_TREE": os.getcwd(), **given}
            prefix = self.git("rev-parse", "--show-prefix")
        self.prefix = PurePosixPath(os.fsdecode(prefix).removesuffix("\n"))
        self.top = self._folder = [self._folder, *self._folder.parents][
            len(self.prefix.parts)
        ]

    def commit(self, revision: str) -> Commit:
        options = ("--verify", "--end-of-options")
        try:
            found = self.git("rev-parse", *options, f"{revision}^{{commit}}")
        except GitError as error:
            raise self._refusal(
                f"`{revision}` is neither a folder nor a revision of {self.top} ({error})"
            ) from None
        return Commit(self, revision, found.decode().strip())

    def merge_base(self, first: Commit, second: Commit) -> Commit:
        try:
            base = self.git("merge-base", first.id, second.id).decode().strip()
        except GitError as error:
            raise self._refusal(
                f"`{first.name}` and `{second.name}` have no merge base ({error})"
            ) from None
        return Commit(self, base[:12], base)

    def working_files(self) -> list[PurePosixPath]:
        """Those on disk that git does not ignore, tracked or not."""
        listed = self.paths(
            "ls-files", "-z", "--cached", "--others", "--exclude-standard"
        )
        gone = set(self.paths("ls-files", "-z", "--deleted"))
        return [each for each in listed if each not in gone]

    def renames(
        self, old: Commit, new: Commit | None, pattern: str
    ) -> Iterator[tuple[PurePosixPath, PurePosixPath]]:
        """The files like `pattern` that moved. No `new` means the working tree."""
        ids = [each.id for each in (old, new) if each]
        options = ("-z", "--name-status", "--find-renames", "--diff-filter=R")
        fields = self.paths("diff", *options, *ids, "--", pattern)
        return zip(fields[1::3], fields[2::3], strict=True)

    def paths(self, *arguments: str) -> list[PurePosixPath]:
        """The output of a command that ends each path with a zero."""
        listing = os.fsdecode(self.git(*arguments))
        return [PurePosixPath(each) for each in listing.split("\0")[:-1]]

    def git(self, *arguments: str, given: bytes = b"") -> bytes:
        try:
            run = subprocess.run(
                ["git", *arguments],
                cwd=self._folder,
                env=self._environment,
                input=given,
                capture_output=True,
            )
        except FileNotFoundError:
            raise UsageError("a revision needs git, which is not on PATH") from None
        if run.returncode:
            said = " ".join(run.stderr.decode(errors="replace").split())
            raise GitError(f"git: {said or f'exit status {run.returncode}'}")
        return run.stdout

    def _refusal(self, message: str) -> UsageError:
        is_shallow = self.git("rev-parse", "--is-shallow-repository").strip() == b"true"
        return UsageError(f"{message}; {_SHALLOW}" if is_shallow else message)


class _Submodule(Repository):
    """Seen from the repository around it, whose revisions stand for what they pin."""

    def __init__(self, beside: Path, outer: Repository) -> None:
        super().__init__(beside)
        self._outer = outer

    def commit(self, revision: str) -> Commit:
        try:
            outer = self._outer.commit(revision)
        except UsageError:
            return super().commit(revision)
        return self._pinned_by(outer)

    def merge_base(self, first: Commit, second: Commit) -> Commit:
        try:
            outer = [self._outer.commit(each.name) for each in (first, second)]
        except UsageError:
            return super().merge_base(first, second)
        return self._pinned_by(self._outer.merge_base(*outer))

    def _pinned_by(self, outer: Commit) -> Commit:
        path = self.top.relative_to(self._outer.top).as_posix()
        try:
            pinned = self._outer.git("rev-parse", f"{outer.id}:{path}").decode().strip()
            self.git("cat-file", "commit", pinned)
        except GitError as error:
            raise self._refusal(
                f"`{outer.name}` pins no commit that the submodule {path} has ({error})"
            ) from None
        return Commit(self, outer.name, pinned)


def repository_of(folder: Path) -> Repository:
    """As in git, a revision is one of the repository that the user stands in."""
    inner = Repository(folder)
    around = inner.git("rev-parse", "--show-superproject-working-tree")
    if around and not Path.cwd().is_relative_to(inner.top):
        outer = repository_of(Path(os.fsdecode(around).removesuffix("\n")))
        if Path.cwd().is_relative_to(outer.top):
            return _Submodule(folder, outer)
    return inner


class Commit:
    def __init__(self, repository: Repository, name: str, id: str) -> None:
        self.repository = repository
        self.name = name  # as the user wrote it
        self.id = id

    def folder(self, path: PurePosixPath) -> GitFolder:
        return GitFolder(self, PurePosixPath(posixpath.normpath(path)))

    def files(self) -> list[PurePosixPath]:
        return self.repository.paths("ls-tree", "-r", "-z", "--name-only", self.id)


class GitFolder:
    def __init__(self, commit: Commit, path: PurePosixPath) -> None:
        self._commit = commit
        self._path = path

    def names(self) -> list[str]:
        inside = [f"{self._path / each}/" for each in ("", *SUBFOLDERS)]
        command = ("--literal-pathspecs", "ls-tree", "-z", "--name-only")
        paths = self._commit.repository.paths(*command, self._commit.id, "--", *inside)
        return [str(each.relative_to(self._path)) for each in paths]

    def read(self, name: str) -> bytes:
        # Asked this way, git follows a link to the file that it stands for.
        request = os.fsencode(f"{self._commit.id}:{self._path / name}\n")
        reply = self._commit.repository.git(
            "cat-file", "--batch", "--follow-symlinks", given=request
        )
        heading, _, content = reply.partition(b"\n")
        if b" blob " not in heading:
            raise OSError(0, f"it is not a file in {self._commit.name}")
        return content[:-1][: MAX_FILE_BYTES + 1]

    def label(self, name: str = "") -> str:
        return f"{self._commit.name}:{self._path / name}"
