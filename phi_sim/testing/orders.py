"""An op and its gradients of each order, as one function of some arrays."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from phi_sim.values.dtypes import DIFFERENTIABLE
from phi_sim.values.meta import Buffer, TensorMeta, meta_of

from .case import Case
from .standalone.evaluation import Request, name_in
from .subject import Subject, Values
from .values import flat, from_flat, plain_like, random_like


class Orders:
    """A case with random weights for each order of gradient. See `Request`."""

    def __init__(self, subject: Subject, case: Case, seed: int, top: int) -> None:
        self.subject, self.case = subject, case
        self.outputs = case.run(subject)
        self.inputs = _floats(case.tensors, subject.op.grad_inputs)
        self.through = _floats(self.outputs, subject.op.grad_outputs)
        self.top = top if self.inputs and self.through else 0
        self.data = dict(case.tensors)  # and the weights
        self.weights: list[list[str]] = []  # their names in each order
        rng = np.random.default_rng(seed)
        below = {label: self.outputs[label] for label in self.through}
        for order in range(1, self.top + 1):
            self.weights.append([])
            for label, data in below.items():
                name = label + "_grad" * order
                while name in self.data:
                    name += "_"
                self.data[name] = _weights_for(data, None if case.is_shrunk else rng)
                self.weights[-1].append(name)
            below = {name: self.data[name] for name in self.request().targets(order)}

    def request(
        self,
        top: int | None = None,
        changed: Mapping[str, Buffer | TensorMeta] | None = None,
        **options: Any,
    ) -> Request:
        """The request up to order `top`, with `changed` data and other `options`."""
        case, data = self.case, {**self.data, **(changed or {})}
        weights = [{name: data[name] for name in names} for names in self.weights[:top]]
        tensors = {label: data[label] for label in case.tensors}
        request = Request(tensors, case.attrs, self.inputs, self.through, weights)
        return request._replace(device=case.device, seed=case.seed, **options)

    def compute(
        self,
        top: int | None = None,
        changed: Mapping[str, Buffer] | None = None,
        **options: Any,
    ) -> Values:
        return self.subject.evaluate(self.request(top, changed, **options))

    @cached_property
    def values(self) -> Values:
        return self.compute() if self.top else [self.outputs]

    def weighted(self, order: int, below: Mapping[str, Buffer]) -> list[Buffer]:
        """Of the values of the order below, those that this order's weights are for."""
        return [below[name] for name in (self.through if order == 1 else below)]


def label_of(order: int, name: str) -> str:
    return f"the gradient of order {order} for {name}" if order else name


def _floats(tensors: Mapping[str, Buffer], names: tuple[str, ...]) -> list[str]:
    return [
        label
        for label, data in tensors.items()
        if name_in(label) in names and data.dtype in DIFFERENTIABLE
    ]


def _weights_for(data: Buffer, rng: np.random.Generator | None) -> Buffer:
    """Zero for an infinity or a NaN, which is then no part of the sum."""
    weights = flat(
        random_like(meta_of(data), rng) if rng else plain_like(meta_of(data))
    )
    return from_flat(np.where(np.isfinite(flat(data)), weights, 0), data)
