"""Loading a project's generated package together with all that it names."""

from __future__ import annotations

import os
import traceback
from collections.abc import Sequence
from pathlib import Path

from phi_sim.framework import OpRegistry, load_ops
from phi_sim.registry.importing import import_from_project

from .report import FAULTS


def load_project(
    folder: str | os.PathLike[str], samples: Sequence[str] = ()
) -> OpRegistry:
    """As `load_ops`, and import the hand-written modules and those of `samples`.

    Whatever they raise becomes an ImportError that gives the file and the line.
    """
    registry = load_ops(folder)
    try:
        registry.import_modules()
        for module in samples:
            import_from_project(module, Path(folder).resolve())
    except FAULTS as error:
        raise ImportError(f"{_place(error)}{type(error).__name__}: {error}") from error
    return registry


def _place(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: "
    ours = str(Path(__file__).parents[1]) + os.sep
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.name == "<module>" and not frame.filename.startswith(ours):
            return f"{frame.filename}:{frame.lineno}: "
    return ""
