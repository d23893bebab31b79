"""The check that an output fits in memory, before a kernel allocates it."""

from __future__ import annotations

import math
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from .errors import OutputTooLargeError
from .meta import TensorMeta

_CGROUP_LIMITS = ("memory.max", "memory/memory.limit_in_bytes")


@cache
def memory_limit() -> int:
    """The bytes of physical memory, or the container's share of them."""
    limits = [sys.maxsize]
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for name in _CGROUP_LIMITS:
        with suppress(ValueError, OSError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_bytes()))
    return min(limit for limit in limits if limit > 0)


def require_memory(meta: TensorMeta, name: str) -> None:
    needed = meta.dtype.itemsize * meta.size
    # NumPy cannot describe an empty array whose other axes overflow.
    spanned = meta.dtype.itemsize * math.prod(n for n in meta.shape if n > 0)
    if needed > memory_limit() or spanned > sys.maxsize:
        raise OutputTooLargeError(
            f"{name} would be {meta}, which is too large to allocate in"
            f" {memory_limit() / 2**30:.1f} GiB of memory"
        )
