"""Running an op on tensors, and recording it for their gradients."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from phi_sim.core.errors import GradientError
from phi_sim.core.meta import meta_of
from phi_sim.core.tensor import Tensor, wrap
from phi_sim.framework.front_end import Outputs, grad_enabled
from phi_sim.framework.in_place import in_place_pairs, is_view
from phi_sim.framework.info import OpInfo
from phi_sim.framework.step import Step, prepare
from phi_sim.framework.use import OpUse

from .tape import Recorded, attach, edge_of


class Eager:
    def apply(
        self,
        info: OpInfo,
        slots: Sequence[str],
        operands: list[Tensor],
        attrs: dict[str, Any],
        wanted: Collection[str] | None = None,
    ) -> Outputs:
        data = []
        may_record = False
        for tensor in operands:
            data.append(tensor._data)
            if not tensor._stop_gradient or tensor._views is not None:
                may_record = True
        step = prepare(info, slots, data, attrs)
        return run_step(step, operands, data, may_record, wanted)

    def apply_in_place(
        self,
        info: OpInfo,
        slots: Sequence[str],
        operands: list[Tensor],
        attrs: dict[str, Any],
    ) -> Outputs:
        data = [tensor._data for tensor in operands]
        step = prepare(info, slots, data, attrs)
        use, recording = step.use, grad_enabled.get()
        pairs = in_place_pairs(use)
        for place, _ in pairs if recording else ():
            _check_target(use, place, operands[place])
        targets = [operands[place] for place, _ in pairs]
        node = _record(use, operands, targets) if recording else None
        results = [wrap(result) for result in step.run(data)]
        for place, output in pairs:
            target, result = operands[place], results[output]._data
            if is_view(use, place):
                target._data = result
            else:
                target._write(result, f"{info.name}_")
            results[output] = target
            if recording and (node is not None or not target._stop_gradient):
                attach(target, (node, output) if node else None)
                if target._views is not None and not is_view(use, place):
                    target._rewrite = target._views.rewrite = [target._edge]
            elif target.is_leaf and is_view(use, place):
                target._edge = None  # it may have another shape now
        if node is not None:
            _attach_results(node, results)
        return Outputs(use.output_slots, results)


EAGER = Eager()


def run_step(
    step: Step,
    operands: list[Tensor],
    data: list[Any],
    may_record: bool,
    wanted: Collection[str] | None = None,
) -> Outputs:
    use = step.use
    node = _record(use, operands) if may_record and grad_enabled.get() else None
    if node is not None and wanted is not None:
        wanted = [*wanted, *(use.output_slots[i] for i in use.saved_outputs)]
    results = list(map(wrap, step.run(data, wanted)))
    if use.info.view:
        _link_views(use, operands, results)
    if node is not None:
        _attach_results(node, results)
    return Outputs(use.output_slots, results)


def _record(
    use: OpUse, operands: list[Tensor], overwritten: Collection[Tensor] = ()
) -> Recorded | None:
    """A node that has saved the inputs it needs, or None if no gradient passes."""
    edges = list(map(edge_of, operands))
    if not any(edges):
        return None
    reached = use.differentiable_inputs
    if len(reached) < len(edges):
        edges = [edge if place in reached else None for place, edge in enumerate(edges)]
        if not any(edges):
            return None
    node = Recorded(use, edges)
    for place in use.grad_rule.saved if use.grad_rule else ():
        if place < len(operands):
            tensor = operands[place]
            copy = use.slots[place] in use.info.carriers
            for target in overwritten:
                copy = copy or target._version is tensor._version
            node.save(place, tensor, copy=copy)
    return node


def _attach_results(node: Recorded, results: list[Tensor]) -> None:
    use = node.use
    if use.depends_on_data:
        node.metas = [meta_of(result._data) for result in results]
    for output, result in enumerate(results):
        attach(result, (node, output))
    for output in use.saved_outputs:
        node.save(len(use.slots) + output, results[output])


def _link_views(use: OpUse, operands: list[Tensor], results: list[Tensor]) -> None:
    for slot, base in zip(use.slots, operands, strict=True):
        viewing = use.info.view.get(slot)
        for output, result in zip(use.output_slots, results, strict=True):
            if output == viewing and _overlap(base._data, result._data):
                result._become_view_of(base)


def _overlap(first: Any, second: Any) -> bool:
    both_dense = type(first) is np.ndarray and type(second) is np.ndarray
    return both_dense and np.may_share_memory(first, second)


def _check_target(use: OpUse, place: int, target: Tensor) -> None:
    base = target._views.base() if target._views is not None else None
    for tensor, what in ((target, "a leaf"), (base, "a view of a leaf")):
        if tensor is not None and tensor.is_leaf and not tensor._stop_gradient:
            arg = use.info.proto.inputs[use.slots[place]].arg
            raise GradientError(
                f"{use.info.name}_: {arg} is {what} that needs a gradient, so it can"
                " be changed in place only under no_grad()"
            )
