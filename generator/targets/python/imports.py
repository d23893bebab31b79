"""The names that a generated module imports, recorded as they are printed."""

from __future__ import annotations

# What a module may import from phi_sim.framework.
FROM_FRAMEWORK = (
    *("OpMaker", "GradOpMaker", "OpDesc", "AttrKind", "AttrType"),
    *("ArgumentContext", "KernelSignature", "KernelChoice", "InferMeta", "Constant"),
    *("Tensor", "TensorLike", "TensorListLike", "ScalarLike", "IntArrayLike"),
    *("DTypeLike", "LayoutLike", "PlaceLike", "REQUIRED", "dtype_of"),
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
        # As isort does, put constants first.
        framework = sorted(
            self._used - {"Sequence"}, key=lambda n: (not n.isupper(), n)
        )
        groups = ["from collections.abc import Sequence"] * ("Sequence" in self._used)
        if framework:
            groups.append(f"from phi_sim.framework import {', '.join(framework)}")
        return "\n\n".join([*groups, "from ._registry import registry\n"])
