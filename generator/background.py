"""Putting a second core to work.

A forked process already has the model, which would take longer to send than to check.
"""

from __future__ import annotations

import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")


def start(work: Callable[[], T]) -> Callable[[], T] | None:
    """Start `work` in another process. Call the result, once, to wait for it.

    None where there is no second core, or where a fork is not safe.
    """
    if sys.platform != "linux":
        return None
    if len(os.sched_getaffinity(0)) < 2 or threading.active_count() > 1:
        return None
    reading, writing = os.pipe()
    try:
        process = os.fork()
    except OSError:
        process = -1
    if process == 0:
        try:
            os.close(reading)
            with open(writing, "wb") as stream:
                stream.write(pickle.dumps(work()))
        finally:
            os._exit(0)
    os.close(writing)
    if process < 0:
        os.close(reading)
        return None

    def result() -> T:
        with open(reading, "rb") as stream:
            reply = stream.read()
        with suppress(ChildProcessError):  # our own parent may have us ignore children
            os.waitpid(process, 0)
        try:
            value: T = pickle.loads(reply)
        except (EOFError, pickle.UnpicklingError):
            return work()  # whatever failed there fails here, where it can be reported
        return value

    return result
