"""Git revisions, and the files that they have. Nothing is checked out."""

from .names import split_folder, split_range
from .repository import Commit, GitError, Repository, repository_of
from .snapshot import Snapshot

__all__ = [
    "Commit",
    "GitError",
    "Repository",
    "Snapshot",
    "repository_of",
    "split_folder",
    "split_range",
]
