"""The threads that large kernels share their work with.

A kernel may last 100 µs, and a round trip through `ThreadPoolExecutor` takes half of
that. This pool is a queue and a lock for each helper.
"""

from __future__ import annotations

import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar, copy_context
from numbers import Integral
from queue import SimpleQueue
from typing import Generic, TypeVar

T = TypeVar("T")

_VARIABLE = "PHI_SIM_NUM_THREADS"
_DEFAULT_LIMIT = 8  # the kernels are bound by memory, which a few cores saturate
_SHARE = 1 << 20  # bytes, which take about as long to copy as a helper takes to wake

_in_job = ContextVar("in_job", default=False)


class _Job(Generic[T]):
    def __init__(self, work: Callable[[T], object], items: Sequence[T]) -> None:
        self.work: Callable[[T], object] | None = work
        self.items = deque(items)
        self.error: BaseException | None = None

    def drain(self, take: Callable[[], T]) -> None:
        _in_job.set(True)
        try:
            while self.items and (work := self.work):
                try:
                    item = take()
                except IndexError:  # another thread took the last
                    return
                work(item)
        except BaseException as error:
            self.items.clear()
            self.error = error


class _Offer:
    """A helper's turn at a job. It holds the lock while it works."""

    def __init__(self, job: _Job[T]) -> None:
        self.job = job
        self.lock = threading.Lock()
        self.context = copy_context()  # for NumPy's error state

    def accept(self) -> None:
        if self.lock.acquire(blocking=False):
            # The far end keeps a helper off the caller's pages and cache lines.
            self.context.run(self.job.drain, self.job.items.pop)
            self.lock.release()


class _Pool:
    def __init__(self) -> None:
        self.offers: SimpleQueue[_Offer] = SimpleQueue()
        self.size = 0
        self.growing = threading.Lock()

    def grow(self, size: int) -> int:
        """Start helpers up to `size`, and return how many of them there are."""
        if self.size < size:
            with self.growing, suppress(RuntimeError):  # the system may refuse a thread
                while self.size < size:
                    name = f"phi_sim_{self.size}"
                    threading.Thread(target=self.serve, name=name, daemon=True).start()
                    self.size += 1
        return min(self.size, size)

    def serve(self) -> None:
        while True:
            self.offers.get().accept()


def for_each(work: Callable[[T], object], items: Sequence[T]) -> None:
    """Call `work` on each item, on as many threads as help.

    The caller works too, and waits only for helpers that have begun, so a busy machine
    costs little.
    """
    helpers = _pool.grow(min(_threads_at_hand(), len(items)) - 1)
    if helpers < 1:
        for item in items:
            work(item)
        return
    job = _Job(work, items)
    offers = [_Offer(job) for _ in range(helpers)]
    for offer in offers:
        _pool.offers.put(offer)
    copy_context().run(job.drain, job.items.popleft)
    for offer in offers:
        offer.lock.acquire()
    job.work = None  # an offer that is still queued must not keep the arrays alive
    if job.error is not None:
        raise job.error


def share_count(cost: int) -> int:
    """How many threads should share work that takes as long as copying `cost` bytes."""
    return 1 if cost < 2 * _SHARE else min(cost // _SHARE, _threads_at_hand())


def head_start(cost: int) -> float:
    """The fraction of such work that the caller can do while its helpers wake."""
    return min(_SHARE / cost, 0.5)


def _threads_at_hand() -> int:
    """Inside one `for_each`, another stays on its thread."""
    return 1 if _in_job.get() else _count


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


def _forget_helpers() -> None:
    """A forked child inherits the pool, but not its threads."""
    global _pool
    _pool = _Pool()


_count = _initial_count()
_pool = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_helpers)
