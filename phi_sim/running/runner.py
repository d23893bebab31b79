"""The path of a generated function's call, down to the front end that takes it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from phi_sim.registry.ops import RegisteredOp
from phi_sim.values.dtypes import Array
from phi_sim.values.operand import Operand

from .binding import bind
from .front_end import FrontEnd, Outputs
from .kernel_call import KernelCall, prepare


class Runner(ABC):
    """A front end whose operands have data. It is handed kernels that are ready."""

    def call(
        self,
        info: RegisteredOp,
        inputs: Mapping[str, Any],
        attrs: Mapping[str, Any],
        in_place: bool = False,
    ) -> Outputs[Any]:
        """Run the op, or append it to the program that the call belongs to."""
        program, slots, operands, checked = bind(info, inputs, attrs, self.borrow)
        front: FrontEnd = program or self
        if in_place:
            return front.apply_in_place(info, slots, operands, checked)
        return front.apply(info, slots, operands, checked)

    def apply(
        self,
        info: RegisteredOp,
        slots: Sequence[str],
        operands: list[Any],
        attrs: dict[str, Any],
        wanted: Collection[str] | None = None,
    ) -> Outputs[Any]:
        data = []
        for operand in operands:  # before Python 3.12, quicker than a comprehension
            data.append(operand._data)
        return self.run(prepare(info, slots, data, attrs), operands, data, wanted)

    def apply_in_place(
        self,
        info: RegisteredOp,
        slots: Sequence[str],
        operands: list[Any],
        attrs: dict[str, Any],
    ) -> Outputs[Any]:
        data = [operand._data for operand in operands]
        return self.run_in_place(prepare(info, slots, data, attrs), operands, data)

    @abstractmethod
    def borrow(self, array: Array) -> Operand:
        """An operand over a user's array."""

    @abstractmethod
    def run(
        self,
        call: KernelCall,
        operands: list[Any],
        data: list[Any],
        wanted: Collection[str] | None,
    ) -> Outputs[Any]: ...

    @abstractmethod
    def run_in_place(
        self, call: KernelCall, operands: list[Any], data: list[Any]
    ) -> Outputs[Any]: ...
