"""The op under test, as the checks see it: arrays go in, and arrays come out.

Every name is as the YAML has it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from phi_sim.samples import Sample
from phi_sim.schema.proto import REQUIRED
from phi_sim.values.dtypes import DType
from phi_sim.values.errors import hint
from phi_sim.values.kernel_key import CPU
from phi_sim.values.meta import Buffer, NestedArray, TensorMeta

from .errors import Evidence
from .report import Failure
from .standalone.evaluation import Request, labelled

# The outputs by label, then each order's gradients by the name of their input.
Values: TypeAlias = list[dict[str, Buffer]]


class Parameter(NamedTuple):
    name: str
    type: str  # as in the YAML, such as "Tensor[]" or "IntArray"
    default: Any = REQUIRED  # None for an optional tensor

    @property
    def is_tensor(self) -> bool:
        return self.type in ("Tensor", "Tensor[]")


@dataclass(frozen=True)
class Declaration:
    name: str
    parameters: tuple[Parameter, ...]
    outputs: tuple[str, ...]  # without the intermediate ones
    grad_ops: tuple[str, ...] = ()  # one for each order to check
    grad_inputs: tuple[str, ...] = ()  # the inputs that get a gradient
    grad_outputs: tuple[str, ...] = ()  # the outputs whose gradient the grad op reads
    # The output that replaces each input in the in-place form, if there is one.
    in_place: Mapping[str, str] = field(default_factory=dict)
    writes: tuple[str, ...] = ()  # the inputs that an ordinary call may change

    def op_of_order(self, order: int) -> str:
        return (self.name, *self.grad_ops)[order]


class Subject(ABC):
    """A method that runs the op may raise `Refused` or `Crashed`."""

    op: Declaration
    devices: Sequence[str] = (CPU,)  # the others are compared with the first
    only_compares = False  # the first device is trusted, and is not checked
    is_own = True  # the kernel is the project's, and not Paddle's
    can_infer = True  # a program can hold the op
    reads_strides = False  # its results depend on the memory layout by design
    # A second implementation of the op, with the interface of a reference.
    numpy_kernel: Callable[..., Any] | None = None

    @abstractmethod
    def dtypes(self, device: str = CPU) -> Sequence[DType]:
        """The dtypes for which the op has a kernel."""

    def order(self, dtype: DType, device: str) -> int:
        """The highest order of gradient that can be taken with such a kernel."""
        return len(self.op.grad_ops)

    def takes_strides(self, dtype: DType, device: str) -> bool:
        """Whether inputs may have another memory layout, with the same results."""
        return not self.reads_strides

    def arguments(self, sample: Sample) -> dict[str, Any]:
        """Every argument in order, with defaults. Inputs are arrays, lists or None."""
        defaults = {name: default for name, _, default in self.op.parameters}
        for name in sample.keys() - defaults.keys():
            raise TypeError(f"there is no argument {name!r}{hint(name, defaults)}")
        given = {**defaults, **sample}
        for name in (name for name, value in given.items() if value is REQUIRED):
            raise TypeError(f"{name} has no default, and the sample lacks it")
        return self._read(given)

    @abstractmethod
    def _read(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A value for each parameter, in the form that a reference gets."""

    @abstractmethod
    def dtype(self, arguments: Mapping[str, Any]) -> DType:
        """The dtype of the kernel key."""

    @abstractmethod
    def evaluate(self, request: Request) -> Values: ...

    @abstractmethod
    def infer(self, request: Request) -> list[dict[str, TensorMeta]]:
        """As `evaluate`, but with metas for data, in a program that is not run."""

    def run(
        self, arguments: Mapping[str, Any], seed: int | None = None
    ) -> dict[str, Buffer]:
        """The outputs of one call, by label."""
        request = Request(*split(arguments), device=self.devices[0], seed=seed)
        return self.evaluate(request)[0]

    def own_checks(self) -> Mapping[str, Callable[[Request], None]]:
        """The checks that look inside the runtime, by their names in the list."""
        return {}

    def findings(self) -> Iterable[Failure]:
        """What is wrong before any sample runs, such as a missing kernel."""
        return ()

    def restart(self) -> bool:
        """Make the next call in a new process. False if there is no such process."""
        return False

    def reproducer(self, evidence: Evidence | None) -> str | None:
        """A standalone script for the evidence, or else for the latest call."""
        return None

    def kernels_run(self) -> Mapping[str, tuple[str, ...]]:
        """For each device, the kernels that have run on it."""
        return {}

    def notes(self) -> Iterable[str]:
        """What the checks could not reach."""
        return ()


def split(arguments: Mapping[str, Any]) -> tuple[dict[str, Buffer], dict[str, Any]]:
    """The data of the inputs by label, and all other arguments by name."""
    inputs = {name: value for name, value in arguments.items() if _is_data(value)}
    return labelled(inputs), {k: v for k, v in arguments.items() if k not in inputs}


def _is_data(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, (np.ndarray, NestedArray))
