"""What the parameters of the Python API accept."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TypeAlias, TypeVar, cast

PathName: TypeAlias = str | os.PathLike[str]

T = TypeVar("T", bound=PathName)


def listed(given: Iterable[T] | T | None) -> list[T]:
    """The values as a list. A single name or path is a list of one."""
    if isinstance(given, str | os.PathLike):
        return [cast(T, given)]
    return list(given or ())
