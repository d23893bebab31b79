"""An op and its gradients of each order, as one function of some arrays.

Order 0 is the op's outputs. Order k is the gradient of a randomly weighted sum of
order k - 1, for the op's inputs and for the weights of the orders below.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from phi_sim.values.meta import Buffer, filled, meta_of

from .case import Case, differentiable, labelled
from .subject import Driver, Subject
from .values import flat, from_flat, random_like


class Orders:
    """`points` are the differentiable inputs, then the weights of each order.

    Order k has a gradient for each of the first `counts[k]` points.
    """

    def __init__(self, subject: Subject, case: Case, seed: int, top: int) -> None:
        self.subject, self.case = subject, case
        outputs = case.run(subject)
        self.inputs = differentiable(case.tensors, subject.grad_inputs)
        self._outputs = list(outputs)
        self._summed = differentiable(outputs, subject.grad_outputs)
        self.top = top if self.inputs and self._summed else 0
        self.points = [case.tensors[label] for label in self.inputs]
        self.names = list(self.inputs)
        self.counts = [0, len(self.points)]
        below = [(label, outputs[label]) for label in self._summed]
        rng = np.random.default_rng(seed)
        for _ in range(self.top):
            gradients = zip(self.names, self.points, strict=True)
            this_order = [(f"{name}_grad", like) for name, like in gradients]
            self.names += [f"{name}_grad" for name, _ in below]
            self.points += [_weights_for(data, rng) for _, data in below]
            self.counts.append(len(self.points))
            below = this_order

    def weights(self, order: int) -> slice:
        """Where the weights of this order stand among the points."""
        return slice(self.counts[order], self.counts[order + 1])

    def summed(self, order: int, below: list[Any]) -> list[Any]:
        """Of the values of the order below, those that this order's weights are for."""
        if order > 1:
            return below
        return [below[self._outputs.index(label)] for label in self._summed]

    def label(self, order: int, index: int) -> str:
        if order == 0:
            return self._outputs[index]
        return f"the gradient of order {order} for {self.names[index]}"

    def compute(
        self,
        top: int | None = None,
        points: Sequence[Buffer] | None = None,
        *,
        driver: Driver | None = None,
        only: int | None = None,
    ) -> list[list[Buffer]]:
        """The values of each order up to `top`. A gradient that is absent is zeros.

        With `only`, the last order is asked for that point alone.
        """
        driver = driver or self.subject
        top = self.top if top is None else top
        points = (self.points if points is None else points)[: self.counts[top + 1]]
        leaves = [
            driver.tensor(point, varies=top > 1 or only in (None, index))
            for index, point in enumerate(points)
        ]
        tensors = dict(zip(self.inputs, leaves, strict=False))
        for label in self.case.tensors.keys() - tensors.keys():
            tensors[label] = driver.tensor(self.case.tensors[label], varies=False)
        outputs = labelled(driver.call(self.case.arguments_with(tensors)))
        orders = [list(outputs.values())]
        for order in range(1, top + 1):
            places = range(self.counts[order])
            asked = [i for i in places if order < top or only in (None, i)]
            summed, weights = (
                self.summed(order, orders[-1]),
                leaves[self.weights(order)],
            )
            present = [i for i, value in enumerate(summed) if value is not None]
            gradients = {}
            if present:
                ends, seeds = ([each[i] for i in present] for each in (summed, weights))
                given = driver.grad(ends, [leaves[i] for i in asked], seeds)
                gradients = dict(zip(asked, given, strict=True))
            orders.append([gradients.get(place) for place in places])
        data = iter(driver.read([v for each in orders for v in each if v is not None]))
        return [
            [
                filled(meta_of(points[index]), 0) if value is None else next(data)
                for index, value in enumerate(values)
            ]
            for values in orders
        ]


def _weights_for(data: Buffer, rng: np.random.Generator) -> Buffer:
    """Zero for an infinity or a NaN, which is then no part of the sum."""
    weights = flat(random_like(meta_of(data), rng))
    return from_flat(np.where(np.isfinite(flat(data)), weights, 0), data)
