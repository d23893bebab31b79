"""A way to run an op and its gradients: all that the checks of its numbers need.

Every name is as the YAML has it. A tensor is whatever the runtime calls one.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Protocol

from phi_sim.samples import Sample
from phi_sim.values.dtypes import DType
from phi_sim.values.meta import Buffer


class Refused(Exception):
    """The op turns its arguments down on purpose. Raise it from the op's own error."""


class Driver(Protocol):
    def tensor(self, data: Buffer, *, varies: bool) -> Any:
        """A tensor with a copy of `data`, which takes a gradient if it `varies`."""

    def call(self, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
        """The outputs that are not intermediate: each a tensor, a list, or None.

        `arguments` are those of `Subject.arguments`, with tensors for the arrays.
        """

    def grad(
        self, outputs: list[Any], inputs: list[Any], weights: list[Any]
    ) -> Sequence[Any]:
        """The gradients, which can be differentiated again. None stands for zeros."""

    def read(self, tensors: list[Any]) -> Sequence[Buffer]:
        """The data of each."""


class Subject(Driver, Protocol):
    @property
    def name(self) -> str: ...

    @property
    def order(self) -> int:
        """The highest order of gradient to check; 0 if the op has none."""

    @property
    def dtypes(self) -> Sequence[DType]:
        """Those for which the op has a kernel."""

    @property
    def grad_inputs(self) -> Collection[str]:
        """The inputs that get a gradient."""

    @property
    def grad_outputs(self) -> Collection[str]:
        """The outputs whose gradient the grad op reads."""

    def arguments(self, sample: Sample) -> dict[str, Any]:
        """Every argument in order, with defaults. Inputs are arrays, lists or None."""

    def dtype(self, arguments: Mapping[str, Any]) -> DType:
        """That of the kernel key. It may raise `Refused`."""

    def inferred_shapes(self, arguments: Mapping[str, Any]) -> list[tuple[int, ...]]:
        """Those of the outputs, by infer-meta alone, whose errors it passes on."""
