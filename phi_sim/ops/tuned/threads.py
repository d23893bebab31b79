"""The threads that large kernels share their work with."""

from __future__ import annotations

import os
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import lru_cache
from numbers import Integral
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

T = TypeVar("T")

_VARIABLE = "PHI_SIM_NUM_THREADS"
_DEFAULT_LIMIT = 8  # the kernels are bound by memory, which a few cores saturate
_SHARE = 1 << 21  # the fewest bytes for which another thread saves time
_WAKING = 1 << 19  # bytes that take as long to copy as a helper takes to wake

_is_sharing = ContextVar("is_sharing", default=False)


def for_each(work: Callable[[T], object], items: Sequence[T], most: int = 0) -> None:
    """Call `work` on each item, on several threads, but on no more than `most`.

    The caller works too, and waits only for helpers that have begun, so a busy machine
    costs little.
    """
    count = min(_available_threads(), len(items), most or len(items))
    if count < 2:
        for item in items:
            work(item)
        return
    left = deque((work, item) for item in items)
    helpers: list[Future[None]] = []
    with suppress(RuntimeError):  # no thread starts once the interpreter is exiting
        for _ in range(count - 1):
            # The context holds NumPy's error state. Starting from the far end keeps a
            # helper off the caller's pages and cache lines.
            helpers.append(_pool(_count).submit(copy_context().run, _drain, left.pop))
    try:
        copy_context().run(_drain, left.popleft)
    finally:
        left.clear()  # a helper that has not woken yet must not keep arrays alive
        errors = [helper.exception() for helper in helpers if not helper.cancel()]
    for error in filter(None, errors):
        raise error


def _drain(take: Callable[[], tuple[Callable[[T], object], T]]) -> None:
    _is_sharing.set(True)
    while True:
        try:
            work, item = take()
        except IndexError:
            return
        work(item)


@lru_cache(maxsize=1)
def _pool(threads: int) -> ThreadPoolExecutor:
    from concurrent.futures import ThreadPoolExecutor  # only large kernels need it

    return ThreadPoolExecutor(threads - 1, "phi_sim")


def share_count(cost: int) -> int:
    """How many threads should share work that takes as long as copying `cost` bytes."""
    return 1 if cost < 2 * _SHARE else min(cost // _SHARE, _available_threads())


def head_start(cost: int) -> float:
    """The fraction of such work that the caller can do while its helpers wake."""
    return min(_WAKING / cost, 0.5)


def _available_threads() -> int:
    """Inside one `for_each`, another stays on its thread."""
    return 1 if _is_sharing.get() else _count


def get_num_threads() -> int:
    """The most threads that one kernel uses, the caller's included."""
    return _count


def set_num_threads(count: int) -> None:
    """Cap the threads of each kernel. With 1, only the calling thread works."""
    global _count
    if isinstance(count, bool) or not isinstance(count, Integral):
        raise TypeError(f"set_num_threads: count must be an int; got {count!r}")
    if count < 1:
        raise ValueError(f"set_num_threads: count must be at least 1; got {count}")
    _count = int(count)


def _initial_count() -> int:
    setting = os.environ.get(_VARIABLE, "").strip()
    if setting.isdecimal() and int(setting) > 0:
        return int(setting)
    if setting:
        warnings.warn(
            f"{_VARIABLE}={setting} is ignored: it must be a positive integer",
            stacklevel=2,
        )
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), _DEFAULT_LIMIT)
    return min(os.cpu_count() or 1, _DEFAULT_LIMIT)


_count = _initial_count()
if hasattr(os, "register_at_fork"):  # a child inherits the pool, but not its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)
