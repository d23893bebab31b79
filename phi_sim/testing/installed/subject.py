"""One op of an installed Paddle."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from phi_sim.values.dtypes import DIFFERENTIABLE, DType
from phi_sim.values.kernel_key import CPU
from phi_sim.values.meta import TensorMeta

from ..guessing import call_of, has_trait
from ..in_paddle import PaddleProcess, PaddleSubject
from ..report import Failure
from ..standalone.evaluation import Request, name_in
from ..subject import Declaration, Values

_T = TypeVar("_T")


class Entry(NamedTuple):
    """A forward op of the YAML. `PaddleSubject` describes the last two fields."""

    op: Declaration
    prefix: str  # such as `sparse_`
    kernels: Sequence[str]
    dtype_from: Sequence[str]


class InstalledSubject(PaddleSubject):
    def __init__(self, process: PaddleProcess, entry: Entry, can_infer: bool) -> None:
        op = entry.op
        inputs = tuple(
            name
            for name in op.grad_inputs
            if not has_trait(f"{op.name}.{name}", "surrogate_gradient")
        )
        op = replace(op, grad_inputs=inputs, grad_ops=op.grad_ops if inputs else ())
        function = call_of(op.name, f"paddle._C_ops.{op.name}")
        kernels = entry.kernels[: len(op.grad_ops) + 1]
        super().__init__(process, op, function, kernels, entry.dtype_from)
        self.can_infer = can_infer
        self.reads_strides = has_trait(op.name, "reads_strides")
        self.warnings: list[Failure] = []  # from the search for samples

    def dtypes(self, device: str = CPU) -> Sequence[DType]:
        needs_floats = has_trait(self.op.name, "needs_floats")
        registered = super().dtypes(device)
        return [d for d in registered if d in DIFFERENTIABLE or not needs_floats]

    def findings(self) -> Iterator[Failure]:
        yield from super().findings()
        yield from self.warnings

    def notes(self) -> Iterator[str]:
        if not self.can_infer:
            yield "this Paddle has it in no PIR program, so infer-meta is not checked"

    def evaluate(self, request: Request) -> Values:
        return self._defined(super().evaluate(request))

    def infer(self, request: Request) -> list[dict[str, TensorMeta]]:
        return self._defined(super().infer(request))

    def _defined(self, groups: Sequence[Mapping[str, _T]]) -> list[dict[str, _T]]:
        outputs = {
            label: value
            for label, value in groups[0].items()
            if not has_trait(f"{self.op.name}.{name_in(label)}", "undefined")
        }
        return [outputs, *map(dict, groups[1:])]
