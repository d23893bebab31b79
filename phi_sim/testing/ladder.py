"""An op and its gradients of each order, as one function that either front end runs.

Level 0 is the op's outputs. Level k is the gradient of level k - 1, weighted by random
values, for the inputs and for the weights of the levels below.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from phi_sim import static
from phi_sim.differentiating.grad_rule import gradient_of
from phi_sim.eager import EAGER, grad
from phi_sim.eager.tensor import wrap
from phi_sim.running.front_end import FrontEnd, Outputs
from phi_sim.values.dtypes import DIFFERENTIABLE
from phi_sim.values.meta import Buffer, TensorMeta, filled, meta_of

from .case import Case
from .report import Mismatch
from .values import random_like


class EagerDriver:
    name = "eager"
    front_end: FrontEnd = EAGER

    def leaf(self, data: Buffer, *, varies: bool = False) -> Any:
        tensor = wrap(data.copy())
        tensor.stop_gradient = not varies
        return tensor

    def grad(self, outputs: list[Any], inputs: list[Any], weights: list[Any]) -> Any:
        return grad(outputs, inputs, weights, create_graph=True, allow_unused=True)

    def evaluate(self, values: list[Any]) -> list[Buffer]:
        return [tensor._data for tensor in values]


class StaticDriver:
    def __init__(self, *, known_sizes: bool = True) -> None:
        self.name = "static" if known_sizes else "static with sizes of -1"
        self.front_end = static.Program().global_block()
        self._known_sizes = known_sizes
        self._feed: dict[str, Any] = {}

    def leaf(self, data: Buffer, *, varies: bool = False) -> Any:
        meta = meta_of(data)
        nested = meta.kind == "nested"
        shape = list(meta.shape)
        if varies and not self._known_sizes:
            shape[nested:] = [-1] * (meta.ndim - nested)
        variable = self.front_end.create_var(None, shape, meta.dtype, nested=nested)
        self._feed[variable.name] = wrap(data.copy())
        return variable

    def grad(self, outputs: list[Any], inputs: list[Any], weights: list[Any]) -> Any:
        return static.gradients(outputs, inputs, weights)

    def evaluate(self, values: list[Any]) -> list[Buffer]:
        program = self.front_end.program
        results = static.Executor().run(program, self._feed, values, return_numpy=False)
        for variable, result in zip(values, results, strict=True):
            if not variable.meta.describes(result.meta):
                raise Mismatch(
                    f"{variable.name} is inferred as {variable.meta}, but the program"
                    f" gives {result.meta}"
                )
        return [tensor._data for tensor in results]


Driver: TypeAlias = EagerDriver | StaticDriver
Apply: TypeAlias = Callable[[Case, Driver, list[Any]], Outputs[Any]]


def apply_plainly(case: Case, driver: Driver, operands: list[Any]) -> Outputs[Any]:
    return driver.front_end.apply(case.info, case.slots, operands, dict(case.attrs))


class Ladder:
    """`points` are the differentiable inputs, then the weights of each level.

    Level k differentiates for `points[:counts[k]]`, with `weights(k)` as weights.
    """

    def __init__(self, case: Case, order: int) -> None:
        use, results = case.use, case.run()
        self.case = case
        self.output_names = [case.info.proto.outputs[s].arg for s in use.output_slots]
        gradient = gradient_of(use)
        reads = gradient.rule.reads if gradient.rule else ()
        weighted = sorted({r.place - len(case.data) for r in reads if r.is_grad})
        self.outputs = [i for i in weighted if results[i].dtype in DIFFERENTIABLE]
        self.inputs = [
            place
            for place in sorted(gradient.inputs)
            if case.data[place].dtype in DIFFERENTIABLE
        ]
        self.order = order if self.inputs and self.outputs else 0
        self.points = [case.data[place] for place in self.inputs]
        self.names = [case.input_name(place) for place in self.inputs]
        self.counts = [0, len(self.points)]
        below: list[tuple[str, TensorMeta]] = [
            (self.output_names[i], meta_of(results[i])) for i in self.outputs
        ]
        rng = np.random.default_rng(0)
        for _ in range(self.order):
            level = [f"{name}_grad" for name in self.names]
            metas = list(map(meta_of, self.points))
            self.names += [f"{name}_grad" for name, _ in below]
            self.points += [random_like(meta, rng) for _, meta in below]
            self.counts.append(len(self.points))
            below = list(zip(level, metas, strict=True))

    def weights(self, order: int, points: Sequence[Any]) -> list[Any]:
        return list(points[self.counts[order] : self.counts[order + 1]])

    def label(self, order: int, index: int) -> str:
        if order == 0:
            return self.output_names[index]
        return f"the gradient of order {order} for {self.names[index]}"

    def climb(
        self,
        driver: Driver,
        order: int | None = None,
        points: Sequence[Buffer] | None = None,
        apply: Apply = apply_plainly,
        only: int | None = None,
    ) -> list[list[Buffer]]:
        """The levels up to `order`. A gradient that does not exist is zeros.

        With `only`, the last level is asked for that point alone.
        """
        order = self.order if order is None else order
        points = (self.points if points is None else points)[: self.counts[order + 1]]
        leaves = [
            driver.leaf(point, varies=order > 1 or only in (None, index))
            for index, point in enumerate(points)
        ]
        varied = dict(zip(self.inputs, leaves, strict=False))
        operands = [
            varied[place] if place in varied else driver.leaf(data)
            for place, data in enumerate(self.case.data)
        ]
        levels = [apply(self.case, driver, operands).values]
        top = [levels[0][index] for index in self.outputs]
        for k in range(1, order + 1):
            weights, places = self.weights(k, leaves), range(self.counts[k])
            asked = [i for i in places if k < order or only in (None, i)]
            live = [index for index, value in enumerate(top) if value is not None]
            grads = {}
            if live:
                ends, seeds = [top[i] for i in live], [weights[i] for i in live]
                given = driver.grad(ends, [leaves[i] for i in asked], seeds)
                grads = dict(zip(asked, given, strict=True))
            top = [grads.get(place) for place in places]
            levels.append(top)
        existing = [value for level in levels for value in level if value is not None]
        found = iter(driver.evaluate(existing))
        return [
            [
                filled(meta_of(points[index]), 0) if value is None else next(found)
                for index, value in enumerate(level)
            ]
            for level in levels
        ]
