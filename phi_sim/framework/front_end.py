"""What a front end provides, and the settings that steer both."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Protocol

from phi_sim.core.tensor import Tensor

if TYPE_CHECKING:
    from .info import OpInfo


class Outputs:
    """An op's results: `slots[i]` is the output that `values[i]` belongs to.

    They are typed as tensors; in a program they are variables.
    """

    __slots__ = ("slots", "values")

    def __init__(self, slots: Sequence[str], values: list[Any]) -> None:
        self.slots = slots
        self.values = values

    def tensor(self, slot: str) -> Tensor:
        found: Tensor = self.values[self.slots.index(slot)]
        return found

    def tensors(self, slot: str) -> list[Tensor]:
        return [v for s, v in zip(self.slots, self.values, strict=True) if s == slot]

    def optional(self, slot: str) -> Tensor | None:
        return self.tensor(slot) if slot in self.slots else None

    def optional_tensors(self, slot: str) -> list[Tensor] | None:
        return self.tensors(slot) or None


class FrontEnd(Protocol):
    """Takes checked arguments: `slots[i]` is the input that `operands[i]` belongs to.

    The operands of one slot stand together, and `attrs` holds every attribute.
    """

    def apply(
        self,
        info: OpInfo,
        slots: Sequence[str],
        operands: list[Any],
        attrs: dict[str, Any],
        wanted: Collection[str] | None = None,
    ) -> Outputs:
        """Run or append the op. Outputs that are not `wanted` may lack their data."""

    def apply_in_place(
        self,
        info: OpInfo,
        slots: Sequence[str],
        operands: list[Any],
        attrs: dict[str, Any],
    ) -> Outputs:
        """As `apply`, but the results that `info.inplace` names replace its inputs."""


# The block of the innermost `program_guard`; None when ops run eagerly.
guarded_front_end: ContextVar[FrontEnd | None] = ContextVar("front_end", default=None)

grad_enabled: ContextVar[bool] = ContextVar("grad_enabled", default=True)
