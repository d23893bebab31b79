"""The names that a generated module imports, recorded as they are printed."""

from __future__ import annotations

# What a module may take from phi_sim.framework, in the order that isort gives.
FROM_FRAMEWORK = (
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
    "OpMaker",
    "PlaceLike",
    "ScalarLike",
    "Tensor",
    "TensorLike",
    "TensorListLike",
    "dtype_of",
)
IMPORTABLE = (*FROM_FRAMEWORK, "Sequence")


class Imports:
    def __init__(self) -> None:
        self._used: set[str] = set()

    def __call__(self, name: str) -> str:
        """Record a name, and return it for printing."""
        self._used.add(name)
        return name

    def lines(self) -> str:
        framework = sorted(self._used - {"Sequence"}, key=FROM_FRAMEWORK.index)
        groups = ["from collections.abc import Sequence"] * ("Sequence" in self._used)
        if framework:
            groups.append(f"from phi_sim.framework import {', '.join(framework)}")
        return "\n\n".join([*groups, "from ._registry import registry\n"])
