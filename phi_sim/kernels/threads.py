"""The threads that large kernels share their work with."""

from __future__ import annotations

import contextvars
import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from numbers import Integral
from typing import TypeVar

T = TypeVar("T")

_VARIABLE = "PHI_SIM_NUM_THREADS"
_DEFAULT_LIMIT = 8  # the kernels are bound by memory, which a few cores saturate


def get_num_threads() -> int:
    """The most threads that one kernel uses, the caller's included."""
    return _count


def set_num_threads(count: int) -> None:
    """Cap the threads of each kernel. With 1, kernels run in the caller's alone."""
    global _count
    if isinstance(count, bool) or not isinstance(count, Integral):
        raise TypeError(f"set_num_threads: count must be an int; got {count!r}")
    if count < 1:
        raise ValueError(f"set_num_threads: count must be at least 1; got {count}")
    _count = int(count)
    _replace_pool()


def for_each(work: Callable[[T], object], items: Iterable[T]) -> None:
    """Call `work` on each item, on as many threads as help.

    The caller works too and waits only for helpers that have started. So a busy
    machine costs little, and `work` may call `for_each` itself.
    """
    queue = deque(items)

    def drain(take: Callable[[], T]) -> None:
        while True:
            try:
                item = take()
            except IndexError:
                return
            work(item)

    helpers: list[Future[None]] = []
    try:
        with suppress(RuntimeError):  # no thread can start, as when Python is exiting
            for _ in range(min(_count, len(queue)) - 1):
                # The context holds NumPy's error state. Helpers take from the far end,
                # which keeps them off the caller's pages and cache lines.
                run = contextvars.copy_context().run
                helpers.append(_pool.submit(run, drain, queue.pop))
        drain(queue.popleft)
    finally:
        queue.clear()
        for helper in helpers:
            if not helper.cancel():
                helper.result()


def _replace_pool() -> None:
    """Threads start on first use, and end once their pool is dropped."""
    global _pool
    _pool = ThreadPoolExecutor(max(_count - 1, 1), thread_name_prefix="phi_sim")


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
_pool: ThreadPoolExecutor
_replace_pool()
if hasattr(os, "register_at_fork"):  # a child inherits the pool but not its threads
    os.register_at_fork(after_in_child=_replace_pool)
