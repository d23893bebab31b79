"""What the parameters of the Python API accept."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TypeAlias, TypeVar, cast

PathName: TypeAlias = str | os.PathLike[str]

T = TypeVar("T", bound=PathName)


def listed(given: Sequence[T] | T) -> Sequence[T]:
    """One name or path stands for a list of it, not for its letters."""
    return [cast(T, given)] if isinstance(given, str | os.PathLike) else given
