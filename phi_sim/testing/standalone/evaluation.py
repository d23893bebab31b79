"""Computing an op's outputs and its gradients of each order, in any runtime.

A label names one tensor: `x`, or `x[0]` in a list.
"""

# ruff: noqa: B905
from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

LAYOUTS = ("in Fortran order", "with gaps in memory")


class Refused(Exception):
    """The op rejects its arguments on purpose."""


class Request(NamedTuple):
    """One call of an op, and the gradients to take.

    Order 1 is the gradient of the outputs in `through`, weighted by `weights[0]`. Each
    further order is the gradient of the previous one, weighted by the next weights. An
    order has a gradient for each of `inputs` and for each weight of the lower orders.
    """

    tensors: Mapping[str, Any]  # the data of the op's inputs
    attrs: Mapping[str, Any]  # every other argument
    inputs: Sequence[str] = ()
    through: Sequence[str] = ()
    weights: Sequence[Mapping[str, Any]] = ()
    device: str = "cpu"
    seed: int | None = None  # for the runtime's random numbers
    only: str | None = None  # the one gradient to take in the last order
    layout: str | None = None  # one of LAYOUTS; None is contiguous
    in_place: bool = False
    reads_inputs: bool = False
    in_program: bool = False  # Paddle builds a program and runs it

    @property
    def data(self) -> dict[str, Any]:
        """The tensors and the weights."""
        groups = self.tensors, *self.weights
        return {name: data for group in groups for name, data in group.items()}

    def targets(self, order: int) -> list[str]:
        """The names of the tensors for which this order has a gradient."""
        if self.only and order == len(self.weights):
            return [self.only]
        lower = self.weights[: order - 1]
        return [*self.inputs, *(name for weights in lower for name in weights)]

    def varying(self) -> set[str]:
        orders = range(1, len(self.weights) + 1)
        return {name for order in orders for name in self.targets(order)}


class Runtime(Protocol):
    def tensor(self, data: Any, varies: bool) -> Any:
        """A tensor with a copy of `data`. It takes a gradient if it `varies`."""

    def call(self, tensors: Mapping[str, Any]) -> dict[str, Any]:
        """The outputs that exist and are not intermediate, by label."""

    def grad(
        self, outputs: list[Any], inputs: list[Any], weights: list[Any], again: bool
    ) -> Sequence[Any]:
        """None stands for zeros. `again` means that they will be differentiated."""

    def read(self, tensors: list[Any]) -> Sequence[Any]: ...

    def zeros_like(self, data: Any) -> Any: ...


def evaluate(runtime: Runtime, request: Request) -> list[dict[str, Any]]:
    """The outputs, then each order's gradients, then the inputs if `reads_inputs`."""
    data, varying = request.data, request.varying()
    leaves = {name: runtime.tensor(data[name], name in varying) for name in data}
    outputs = runtime.call({label: leaves[label] for label in request.tensors})
    groups, below = [outputs], [outputs.get(label) for label in request.through]
    for order, weights in enumerate(request.weights, 1):
        gradients = dict.fromkeys(request.targets(order))
        pairs = [(end, leaves[w]) for end, w in zip(below, weights) if end is not None]
        if pairs:
            ends, seeds = map(list, zip(*pairs))
            inputs = [leaves[name] for name in gradients]
            found = runtime.grad(ends, inputs, seeds, order < len(request.weights))
            gradients = dict(zip(gradients, found))
        groups.append(gradients)
        below = list(gradients.values())
    if request.reads_inputs:
        groups.append(leaves)
    present = [t for group in groups for t in group.values() if t is not None]
    arrays = iter(runtime.read(present))
    return [
        {
            name: runtime.zeros_like(data[name]) if tensor is None else next(arrays)
            for name, tensor in group.items()
        }
        for group in groups
    ]


def labelled(values: Mapping[str, Any]) -> dict[str, Any]:
    """One entry for each tensor: a list `x` gives `x[0]` and `x[1]`, and None nothing."""
    found = {}
    for name, value in values.items():
        if isinstance(value, (list, tuple)):
            found.update({f"{name}[{i}]": item for i, item in enumerate(value)})
        else:
            found[name] = value
    return {label: value for label, value in found.items() if value is not None}


def grouped(tensors: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `labelled`."""
    found: dict[str, Any] = {}
    for label, tensor in tensors.items():
        name = name_in(label)
        found[name] = tensor if name == label else [*found.get(name, ()), tensor]
    return found


def name_in(label: str) -> str:
    return label.partition("[")[0]
