"""A git repository and its commits."""

from __future__ import annotations

import io
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from generator.errors import UsageError

# Git sets these for its hooks. They are valid only in the folder that the hook starts in.
_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_SHALLOW = (
    "this is a shallow clone: run `git fetch --unshallow`, or give actions/checkout"
    " `fetch-depth: 0`"
)


class GitError(UsageError):
    """An error that git printed."""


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
            # This is not a hook: the repository is stored apart from its files.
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
        parse = ("rev-parse", "--verify", "--end-of-options")
        try:
            # In two steps, because a suffix would become part of the text in `:/text`.
            named = self.git(*parse, revision).decode().strip()
            found = self.git(*parse, f"{named}^{{commit}}")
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
        return [path for path in listed if path not in gone]

    def submodules(self) -> list[str]:
        staged = os.fsdecode(self.git("ls-files", "-z", "--stage")).split("\0")
        return [line.partition("\t")[2] for line in staged if line.startswith("160000")]

    def tracks(self, folder: Path) -> bool:
        """Whether it has a file in the folder, or a submodule around it."""
        real = folder.resolve()
        if not real.is_relative_to(self.top):
            return False
        is_pinned = any(real.is_relative_to(self.top / p) for p in self.submodules())
        return is_pinned or bool(self.git("--literal-pathspecs", "ls-files", str(real)))

    def blobs(self, ids: Sequence[str]) -> list[bytes]:
        request = "".join(f"{id}\n" for id in ids).encode()
        reply = io.BytesIO(self.git("cat-file", "--batch", given=request))
        contents = []
        for id in ids:
            size = reply.readline().split()[-1]
            if not size.isdigit():
                raise GitError(f"git: the object {id} is {size.decode()}")
            contents.append(reply.read(int(size) + 1)[:-1])
        return contents

    def renames(
        self, old: Commit, new: Commit | None, pattern: str
    ) -> Iterator[tuple[PurePosixPath, PurePosixPath]]:
        """The files like `pattern` that moved. No `new` means the working tree."""
        ids = [commit.id for commit in (old, new) if commit]
        options = ("-z", "--name-status", "--find-renames", "--diff-filter=R")
        fields = self.paths("diff", *options, *ids, "--", pattern)
        return zip(fields[1::3], fields[2::3], strict=True)

    def paths(self, *arguments: str) -> list[PurePosixPath]:
        """The output of a command that ends each path with a zero."""
        listing = os.fsdecode(self.git(*arguments))
        return [PurePosixPath(path) for path in listing.split("\0")[:-1]]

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
    """A revision of the repository around it means the commit that it pins."""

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
            outer = [self._outer.commit(commit.name) for commit in (first, second)]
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
        return Commit(self, outer.name, pinned, outer)


def repository_of(folder: Path) -> Repository:
    """As in git, a revision is one of the repository of the working directory."""
    inner = Repository(folder)
    around = inner.git("rev-parse", "--show-superproject-working-tree")
    if around and not Path.cwd().is_relative_to(inner.top):
        outer = repository_of(Path(os.fsdecode(around).removesuffix("\n")))
        if Path.cwd().is_relative_to(outer.top):
            return _Submodule(folder, outer)
    return inner


class Commit(NamedTuple):
    repository: Repository
    name: str  # as the user wrote it
    id: str
    pinned_by: Commit | None = None  # the commit of the repository around a submodule

    @property
    def outermost(self) -> Commit:
        return self.pinned_by.outermost if self.pinned_by else self

    def files(self) -> list[PurePosixPath]:
        return self.repository.paths("ls-tree", "-r", "-z", "--name-only", self.id)
