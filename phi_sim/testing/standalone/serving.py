"""The child's side of a worker process: it calls functions for its parent."""

from __future__ import annotations

import ctypes
import faulthandler
import importlib
import io
import os
import pickle
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np

_PR_SET_PDEATHSIG = 1
_SLACK = 0.05  # seconds; the time limit restarts at most this often


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # NumPy's own pickles name private modules, which differ between its versions.
        if type(value) is np.ndarray and value.dtype.isbuiltin == 1:
            data = bytearray(value.tobytes())
            return np.ndarray, (value.shape, value.dtype.str, data)
        return NotImplemented


def send(stream: IO[bytes], message: object) -> None:
    whole = io.BytesIO()  # so that a value that cannot be pickled sends nothing
    _Pickler(whole, protocol=5).dump(message)
    stream.write(whole.getbuffer())
    stream.flush()


class _Parent:
    """The channel to the parent, and the time limit of its current request.

    faulthandler's watchdog is a C thread. It ends the process even if a kernel holds
    the GIL or has corrupted the heap.
    """

    def __init__(self) -> None:
        self.replies = os.fdopen(os.dup(1), "wb")
        self.requests = os.fdopen(os.dup(0), "rb")
        self._nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(self._nowhere, 0)
        os.dup2(2, 1)  # a kernel may print
        self.timeout: float | None = None
        self.started = 0.0

    def set_time_limit(self, timeout: float | None) -> None:
        self.timeout, self.started = timeout, time.monotonic()
        if timeout is None:
            faulthandler.cancel_dump_traceback_later()
        else:
            faulthandler.dump_traceback_later(
                timeout + _SLACK, file=self._nowhere, exit=True
            )


_parent: _Parent | None = None  # None outside a worker process


def restart_time_limit() -> None:
    if _parent and time.monotonic() - _parent.started > _SLACK:
        _parent.set_time_limit(_parent.timeout)


@contextmanager
def without_time_limit() -> Iterator[None]:
    timeout = _parent.timeout if _parent else None
    if _parent:
        _parent.set_time_limit(None)
    try:
        yield
    finally:
        if _parent:
            _parent.set_time_limit(timeout)


def is_worker() -> bool:
    return _parent is not None


def notify(message: object) -> None:
    """Tell the parent what this process is about to do, in case it crashes."""
    if _parent:
        send(_parent.replies, ("notice", message))


def serve() -> None:
    global _parent
    _parent = _Parent()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform == "linux":  # die with the parent, even if that is killed
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    while True:
        try:
            target, arguments, timeout = pickle.load(_parent.requests)
        except EOFError:
            return
        _parent.set_time_limit(timeout)
        try:
            module, _, function = target.partition(":")
            loaded = importlib.import_module(module, __package__)
            reply = "result", getattr(loaded, function)(*arguments)
        except Exception as error:
            reply = "error", (type(error).__name__, str(error))
        _parent.set_time_limit(None)
        sys.stdout.flush()
        send(_parent.replies, reply)
