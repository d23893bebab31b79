"""Running an op on tensors, and recording it for their gradients."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from phi_sim.registry.ops import RegisteredOp
from phi_sim.running.binding import bind
from phi_sim.running.front_end import FrontEnd, Outputs, grad_enabled
from phi_sim.running.in_place import in_place_pairs, is_view
from phi_sim.running.inference import InferredOp
from phi_sim.running.kernel_call import KernelCall, prepare
from phi_sim.values.errors import GradientError
from phi_sim.values.meta import meta_of

from .grad_mode import GradMode
from .tape import Recorded, attach, edge_of
from .tensor import Tensor, borrow, wrap


class Eager:
    def call(
        self,
        info: RegisteredOp,
        inputs: Mapping[str, Any],
        attrs: Mapping[str, Any],
        in_place: bool = False,
    ) -> Outputs[Any]:
        """Run the op, or append it to the program that the call belongs to."""
        program, slots, operands, checked = bind(info, inputs, attrs, borrow)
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
        for operand in operands:  # before Python 3.12, faster than a comprehension
            data.append(operand._data)
        return self.run(prepare(info, slots, data, attrs), operands, data, wanted)

    def run(
        self,
        call: KernelCall,
        operands: list[Tensor],
        data: list[Any],
        wanted: Collection[str] | None,
    ) -> Outputs[Tensor]:
        op, node = call.op, None
        for tensor in operands:
            if not tensor._stop_gradient or tensor._views is not None:
                node = _record(op, operands) if grad_enabled.get() else None
                break
        if node is not None and wanted is not None:
            saved = node.gradient.saved_outputs
            wanted = [*wanted, *(op.output_slots[output] for output in saved)]
        results = call.run(data, wanted)
        for index, result in enumerate(results):
            results[index] = wrap(result)
        if op.info.view:
            _link_views(op, operands, results)
        if node is not None:
            _attach_results(node, results)
        return Outputs(op.output_slots, results)

    def apply_in_place(
        self,
        info: RegisteredOp,
        slots: Sequence[str],
        operands: list[Any],
        attrs: dict[str, Any],
    ) -> Outputs[Any]:
        data = [operand._data for operand in operands]
        call = prepare(info, slots, data, attrs)
        op, recording = call.op, grad_enabled.get()
        pairs = in_place_pairs(op)
        for place, _ in pairs if recording else ():
            _check_target(op, place, operands[place])
        targets = [operands[place] for place, _ in pairs]
        node = _record(op, operands, targets) if recording else None
        results = [wrap(result) for result in call.run(data)]
        for place, output in pairs:
            target, result = operands[place], results[output]._data
            if is_view(op, place):
                target._data = result
            else:
                target._write(result, f"{op.info.name}_")
            results[output] = target
            if recording and (node is not None or not target._stop_gradient):
                attach(target, (node, output) if node else None)
                if target._views is not None and not is_view(op, place):
                    target._seen_write = target._views.last_write = [target._edge]
            elif target.is_leaf and is_view(op, place):
                target._edge = None  # it may have another shape now
        if node is not None:
            _attach_results(node, results)
        return Outputs(op.output_slots, results)


EAGER = Eager()


def run_step(
    step: KernelCall,
    operands: list[Tensor],
    data: list[Any],
    may_record: bool,
    wanted: Collection[str] | None = None,
) -> Outputs[Tensor]:
    """Like `EAGER.run`, but it records gradients only if `may_record`."""
    with GradMode(may_record and grad_enabled.get()):
        return EAGER.run(step, operands, data, wanted)


def _record(
    op: InferredOp, operands: list[Tensor], overwritten: Collection[Tensor] = ()
) -> Recorded | None:
    """A node that has saved the inputs it needs, or None if no gradient passes."""
    node = Recorded(op, list(map(edge_of, operands)))
    if not any(node.edges):
        return None
    for place in node.gradient.saved_inputs:
        tensor = operands[place]
        copy = op.slots[place] in op.info.carriers
        for target in overwritten:
            copy = copy or target._version is tensor._version
        node.save(place, tensor, copy=copy)
    return node


def _attach_results(node: Recorded, results: list[Tensor]) -> None:
    op = node.op
    if op.depends_on_data:
        node.metas = [meta_of(result._data) for result in results]
    for output, result in enumerate(results):
        attach(result, (node, output))
    for output in node.gradient.saved_outputs:
        node.save(len(op.slots) + output, results[output])


def _link_views(op: InferredOp, operands: list[Tensor], results: list[Tensor]) -> None:
    for slot, base in zip(op.slots, operands, strict=True):
        viewing = op.info.view.get(slot)
        for output, result in zip(op.output_slots, results, strict=True):
            if output == viewing and _overlap(base._data, result._data):
                result._become_view_of(base)


def _overlap(first: Any, second: Any) -> bool:
    both_dense = type(first) is np.ndarray and type(second) is np.ndarray
    return both_dense and np.may_share_memory(first, second)


def _check_target(op: InferredOp, place: int, target: Tensor) -> None:
    base = target._views.base() if target._views is not None else None
    for tensor, what in ((target, "a leaf"), (base, "a view of a leaf")):
        if tensor is not None and tensor.is_leaf and not tensor._stop_gradient:
            arg = op.info.proto.inputs[op.slots[place]].arg
            raise GradientError(
                f"{op.info.name}_: {arg} is {what} that needs a gradient, so it can"
                " be changed in place only under no_grad()"
            )
