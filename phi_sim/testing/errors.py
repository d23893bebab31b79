"""The exceptions of the checks, and how an error is shown."""

from __future__ import annotations

import sys
import sysconfig
import traceback
from pathlib import Path
from typing import Any, NamedTuple

from .standalone.evaluation import Refused as Refused
from .standalone.evaluation import Request

# What hand-written code may raise. An exit is a fault too, and must not end the run.
FAULTS = (Exception, SystemExit)

_PHI_SIM = Path(__file__).resolve().parents[1]
_LIBRARIES = ("numpy", "paddle", "torch")


class Crashed(BaseException):
    """A worker process died or timed out.

    It is not an Exception, so that code which tolerates an op's errors cannot hide it.
    """


class TimedOut(Crashed):
    pass


class RemoteError(Exception):
    """An exception that was raised in a worker process."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind  # the name of its class


class Untestable(Exception):
    """Why an op cannot be tested. `skipped` means that it must never be called."""

    def __init__(self, reason: str, skipped: bool = False) -> None:
        super().__init__(reason)
        self.skipped = skipped


class Evidence(NamedTuple):
    """The result of a request that is wrong: an output, a gradient, or else an input.

    `expected` is another request, an array, a meta, or the place of an element to
    check by finite differences. None means only that the result is not NaN.
    """

    request: Request
    order: int = 0
    name: str = ""  # empty if the request itself fails
    expected: Any = None


class Mismatch(Exception):
    """A check failed. `op` and `check` default to those that were being run."""

    def __init__(
        self,
        difference: str,
        evidence: Evidence | None = None,
        *,
        op: str = "",
        check: str = "",
    ) -> None:
        super().__init__(difference)
        self.evidence, self.op, self.check = evidence, op, check


def error_text(error: BaseException) -> str:
    """The error, and on a further line where in the author's code it was raised."""
    if isinstance(error, Refused):
        error = error.__cause__ or error
    if isinstance(error, (Crashed, Mismatch, Refused)):
        return str(error)
    if isinstance(error, RemoteError):
        return f"{error.kind}: {error}"
    text = f"{type(error).__name__}: {error}"
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if _is_authors(Path(frame.filename)):
            place = f"at {frame.filename}:{frame.lineno}, in {frame.name}"
            return f"{text}\n{place}: {frame.line}".removesuffix(": ")
    return text


def _is_authors(file: Path) -> bool:
    """Whether the file is neither a library's, Python's, nor one that runs the ops."""
    if not file.is_file():  # such as NumPy's compiled sources
        return False
    folders = file.resolve().parents
    if _PHI_SIM in folders:
        return _PHI_SIM / "ops" in folders
    standard = Path(sysconfig.get_path("stdlib")).resolve()
    is_standard = standard in folders and "site-packages" not in file.parts
    loaded = [sys.modules[name] for name in _LIBRARIES if sys.modules.get(name)]
    libraries = {Path(module.__path__[0]).resolve() for module in loaded}
    return not is_standard and libraries.isdisjoint(folders)
