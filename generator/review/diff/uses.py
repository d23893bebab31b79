"""Which uses of an op, in a saved model, a change affects."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from generator.evidence.saved_models import SavedOp

Uses: TypeAlias = "Not | AnyOf | Filling | Counting | Storing"


class Not(NamedTuple):
    others: Uses

    def include(self, op: SavedOp) -> bool:
        return not self.others.include(op)


class AnyOf(NamedTuple):
    kinds: tuple[Uses, ...]

    def include(self, op: SavedOp) -> bool:
        return any(kind.include(op) for kind in self.kinds)


class Filling(NamedTuple):
    """Those that give this input or output a variable."""

    role: str
    slot: str | int

    def include(self, op: SavedOp) -> bool:
        return bool((op.inputs if self.role == "input" else op.outputs).get(self.slot))


class Counting(NamedTuple):
    """Those that have this many inputs, or outputs."""

    role: str
    number: int

    def include(self, op: SavedOp) -> bool:
        return len(op.inputs if self.role == "input" else op.outputs) == self.number


class Storing(NamedTuple):
    """Those that store this attribute; if types are given, as one of them."""

    attribute: str
    types: tuple[str, ...] = ()

    def include(self, op: SavedOp) -> bool:
        stored = op.attrs.get(self.attribute)
        return stored in self.types if self.types else stored is not None


NO_USE = AnyOf(())
EVERY_USE = Not(NO_USE)
VARIABLES = ("VAR", "VARS")  # the stored types that `support_tensor` allows
