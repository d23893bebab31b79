"""What generated code imports."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from .eager import EAGER
from .eager.tensor import Tensor
from .registry.decorators import get_signature, register_signature
from .registry.library import Library
from .registry.ops import FORMAT_VERSION, RegisteredOp, Registry, load_registry
from .registry.projects import ProjectLibrary
from .running.binding import dtype_of
from .running.front_end import Outputs
from .schema.aliases import (
    DTypeLike,
    IntArrayLike,
    LayoutLike,
    PlaceLike,
    ScalarLike,
    TensorLike,
    TensorListLike,
)
from .schema.desc import GradOpMaker, OpDesc
from .schema.op import InferMeta, KernelChoice
from .schema.proto import REQUIRED, AttrKind, AttrType, Constant, OpMaker
from .schema.signature import ArgumentContext, KernelSignature

__all__ = [
    "REQUIRED",
    "ArgumentContext",
    "AttrKind",
    "AttrType",
    "Constant",
    "DTypeLike",
    "GradOpMaker",
    "InferMeta",
    "IntArrayLike",
    "KernelChoice",
    "KernelSignature",
    "LayoutLike",
    "OpDesc",
    "OpInfo",
    "OpMaker",
    "OpRegistry",
    "PlaceLike",
    "ScalarLike",
    "Tensor",
    "TensorLike",
    "TensorListLike",
    "dtype_of",
    "get_signature",
    "load_ops",
    "register_signature",
]


class OpInfo(RegisteredOp):
    """Everything that is registered for one op. `call` runs it."""

    registry: OpRegistry

    def call(
        self, inputs: Mapping[str, Any], attrs: Mapping[str, Any], inplace: bool = False
    ) -> Outputs[Tensor]:
        """Run the op, or append it to the current program. Names are as registered.

        In a program the results are variables, though they are typed as tensors.
        """
        return EAGER.call(self, inputs, attrs, inplace)


class OpRegistry(Registry[OpInfo]):
    """Maps a generated package's op types, grad ops included, to their `OpInfo`."""

    def __init__(self, *, format_version: int, modules: Sequence[str] = ()) -> None:
        if format_version > FORMAT_VERSION:
            raise ImportError(
                f"this package was generated in format {format_version}, and this"
                f" phi_sim reads formats up to {FORMAT_VERSION}: upgrade opgen, or run"
                " `opgen generate` again"
            )
        super().__init__(OpInfo, modules)


def load_ops(
    folder: str | os.PathLike[str], *, library: Library | None = None
) -> OpRegistry:
    """Load a generated package afresh, and return its registry. It needs no kernels.

    With `library`, the ops use it instead of the modules that `[tool.opgen]` lists.
    """
    path = Path(folder).resolve()
    if not all((path / name).is_file() for name in ("__init__.py", "_registry.py")):
        raise FileNotFoundError(
            f"{os.fspath(folder)} is not a generated package: it lacks __init__.py or"
            " _registry.py. `opgen generate` writes one"
        )
    registry = cast(OpRegistry, load_registry(path))
    if library is not None:
        registry.library = project = ProjectLibrary()
        project.libraries.append(library)
    return registry
