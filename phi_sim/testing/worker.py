"""A child process that calls functions, so that a crash or a hang cannot stop the run."""

from __future__ import annotations

import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from .errors import Crashed, RemoteError, TimedOut
from .standalone.serving import send, without_time_limit

DEFAULT_TIMEOUT = 60.0  # seconds


def same_interpreter() -> list[str]:
    """The command of a worker that imports what this process imports."""
    code = "import sys; sys.path[:] = sys.argv[1:]; "
    code += "from phi_sim.testing.standalone.serving import serve; serve()"
    return [sys.executable, "-c", code, *sys.path]


def other_interpreter(python: str) -> list[str]:
    """The command of a worker that needs only NumPy. It ignores the current folder."""
    code = "import sys; sys.path[:] = [*filter(None, sys.path), sys.argv[1]]; "
    code += "from standalone.serving import serve; serve()"
    return [python, "-W", "ignore", "-c", code, str(Path(__file__).parent)]


class Worker:
    """`options` are those of `subprocess.Popen`."""

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
        )
        self.notice: Any = None  # the latest of the current call

    def call(self, target: str, *arguments: Any, timeout: float | None) -> Any:
        """Call `module:function`. Raises RemoteError, or Crashed if the process ends."""
        process, start = self._process, time.monotonic()
        assert process.stdin and process.stdout
        self.notice = None
        try:
            with without_time_limit():  # the child has its own
                send(process.stdin, (target, arguments, timeout))
                kind, value = pickle.load(process.stdout)
                while kind == "notice":
                    self.notice, start = value, time.monotonic()
                    kind, value = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            is_late = timeout is not None and time.monotonic() - start >= timeout
            self.finish()
            self.close()
            if is_late and process.returncode == 1:
                raise TimedOut(
                    f"timed out: a call did not return within {timeout:g} s"
                ) from None
            raise Crashed(f"the process crashed ({self._cause()})") from None
        if kind == "error":
            raise RemoteError(*value)
        return value

    def _cause(self) -> str:
        code = self._process.returncode
        return (code < 0 and signal.strsignal(-code)) or f"exit code {code}"

    def finish(self) -> None:
        """Give the process a moment to exit by itself."""
        assert self._process.stdin
        with suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._process.wait(5)

    def kill(self) -> None:
        """End the process. Another thread may be waiting in `call`."""
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        for stream in self._process.stdin, self._process.stdout:
            assert stream
            with suppress(OSError):  # a request may be left in the buffer
                stream.close()
