"""Putting a second core to work on a large spec.

A forked process already has the model, which would take longer to send than to print.
"""

from __future__ import annotations

import os
import pickle
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")

FEWEST_OPS = 100  # below this a fork costs more than it saves


def both(here: Callable[[], A], aside: Callable[[], B], *, ops: int) -> tuple[A, B]:
    """Both results. `aside` may run in another process, so it must change nothing."""
    child = _start(aside) if ops >= FEWEST_OPS and _can_fork() else None
    if child is None:
        return here(), aside()
    process, pipe = child
    try:
        with open(pipe, "rb") as stream:
            first, reply = here(), stream.read()
    finally:
        _, status = os.waitpid(process, 0)
    # Whatever failed there fails again here, where it can be reported.
    return first, aside() if status or not reply else pickle.loads(reply)


def in_halves(
    work: Callable[[Sequence[A]], Mapping[str, B]], items: Sequence[A], *, ops: int
) -> dict[str, B]:
    """`work(items)`, done on every second item at a time, and sorted by key."""
    even, odd = both(lambda: work(items[::2]), lambda: work(items[1::2]), ops=ops)
    return dict(sorted({**even, **odd}.items()))


def _can_fork() -> bool:
    if sys.platform != "linux":
        return False
    return len(os.sched_getaffinity(0)) > 1 and threading.active_count() == 1


def _start(work: Callable[[], object]) -> tuple[int, int] | None:
    """The process that does the work and the pipe of its result, if one can start."""
    reading, writing = os.pipe()
    try:
        process = os.fork()
    except OSError:
        process = -1
    if process == 0:
        try:
            os.close(reading)
            with open(writing, "wb") as stream:
                pickle.dump(work(), stream)
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writing)
    if process < 0:
        os.close(reading)
        return None
    return process, reading
