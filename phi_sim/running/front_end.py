"""What a front end provides, and the settings that both front ends read."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextvars import ContextVar
from typing import Any, Generic, Protocol, TypeVar

from phi_sim.registry.ops import RegisteredOp

T = TypeVar("T")


class Outputs(Generic[T]):
    """An op's results: `slots[i]` is the output that `values[i]` belongs to."""

    __slots__ = ("slots", "values")

    def __init__(self, slots: Sequence[str], values: list[T]) -> None:
        self.slots = slots
        self.values = values

    def tensor(self, slot: str) -> T:
        return self.values[self.slots.index(slot)]

    def tensors(self, slot: str) -> list[T]:
        return [v for s, v in zip(self.slots, self.values, strict=True) if s == slot]

    def optional(self, slot: str) -> T | None:
        return self.tensor(slot) if slot in self.slots else None

    def optional_tensors(self, slot: str) -> list[T] | None:
        return self.tensors(slot) or None


class FrontEnd(Protocol):
    """Takes checked arguments: `slots[i]` is the input that `operands[i]` belongs to.

    The operands of one slot are adjacent, and `attrs` holds every attribute.
    """

    def apply(
        self,
        info: RegisteredOp,
        slots: Sequence[str],
        operands: list[Any],
        attrs: dict[str, Any],
        wanted: Collection[str] | None = None,
    ) -> Outputs[Any]:
        """Run or append the op. Outputs that are not `wanted` may lack their data."""

    def apply_in_place(
        self,
        info: RegisteredOp,
        slots: Sequence[str],
        operands: list[Any],
        attrs: dict[str, Any],
    ) -> Outputs[Any]:
        """Like `apply`, but the results that `info.inplace` names replace its inputs."""


# The block of the innermost `program_guard`; None when ops run eagerly.
guarded_front_end: ContextVar[FrontEnd | None] = ContextVar("front_end", default=None)

grad_enabled: ContextVar[bool] = ContextVar("grad_enabled", default=True)
