"""Loading a project's generated package together with all that it names."""

from __future__ import annotations

import os
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path

from phi_sim.built_in import built_in_registry
from phi_sim.framework import OpRegistry, load_ops
from phi_sim.registry.importing import folder_holding, import_from
from phi_sim.samples import registered_names
from phi_sim.values.errors import hint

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
            import_from(folder_holding(module, Path(folder).resolve().parents), module)
    except FAULTS as error:
        raise ImportError(f"{_place(error)}{type(error).__name__}: {error}") from error
    return registry


def unused_registrations(registry: OpRegistry) -> Iterator[str]:
    """A sentence for each sample set, reference or tolerance that names no forward op."""
    ops = [*registry.values(), *built_in_registry().values()]
    known = {name for op in ops if not op.is_grad_op for name in (op.name, op.type)}
    for function, name in registered_names(registry.library):
        if name not in known:
            yield f"{function}({name!r}) names no forward op{hint(name, known)}"


def _place(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: "
    ours = str(Path(__file__).parents[1]) + os.sep
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.name == "<module>" and not frame.filename.startswith(ours):
            return f"{frame.filename}:{frame.lineno}: "
    return ""
