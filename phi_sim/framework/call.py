"""The entry of every generated function.

A small eager call would spend most of its time on checks. Their outcome depends only
on the inputs' shapes and dtypes and on the attributes, so it is remembered under those.
"""

from __future__ import annotations

from collections.abc import Mapping
from logging import DEBUG
from typing import TYPE_CHECKING, Any

from numpy import ndarray

import phi_sim
from phi_sim.core.device import current_device
from phi_sim.core.tables import derived
from phi_sim.core.tensor import Tensor, borrow
from phi_sim.core.trace import trace

from .binding import bind
from .front_end import Outputs, guarded_front_end
from .step import Step, prepare, remember

if TYPE_CHECKING:
    from .info import OpInfo

_EXACT = frozenset({int, bool, str, type(None)})
_new = object.__new__


def call(
    info: OpInfo,
    inputs: Mapping[str, Any],
    attrs: Mapping[str, Any],
    inplace: bool = False,
) -> Outputs:
    """Run the op, or append it to the current program. Names are as registered."""
    if inplace or guarded_front_end.get() is not None:
        return _call_afresh(info, inputs, attrs, inplace)
    key: tuple[Any, ...] = (current_device(), info)
    data = []
    may_record = False
    for slot in inputs:
        value = inputs[slot]
        if type(value) is Tensor:
            if not value._stop_gradient or value._views is not None:
                may_record = True
            value = value._data
        elif value is None:
            key += (slot,)
            continue
        if type(value) is not ndarray:
            return _call_afresh(info, inputs, attrs)
        data.append(value)
        key += slot, value.shape, value.dtype
    for name in attrs:
        value = attrs[name]
        kind = type(value)
        if kind is list or kind is tuple:
            for entry in value:
                if type(entry) is not int:
                    return _call_afresh(info, inputs, attrs)
            value = tuple(value)
        elif kind is float:
            value = value.hex()  # which tells 0.0 from -0.0
        elif kind not in _EXACT:
            return _call_afresh(info, inputs, attrs)
        key += name, kind, value

    step: Step | None = derived.get(key)
    if step is None or trace.isEnabledFor(DEBUG):
        return _call_and_remember(info, inputs, attrs, key, data)
    if may_record or info.view:
        operands = [
            value if type(value) is Tensor else borrow(value)
            for value in inputs.values()
            if value is not None
        ]
        return phi_sim.eager.run_step(step, operands, data, may_record)
    # As `run_step`, with the constructors written out: each costs a twentieth.
    outputs = _new(Outputs)
    outputs.slots = step.use.output_slots
    outputs.values = tensors = []
    for result in step.run(data):
        tensor = _new(Tensor)
        tensor._data = result
        tensors.append(tensor)
    return outputs


def _call_afresh(
    info: OpInfo,
    inputs: Mapping[str, Any],
    attrs: Mapping[str, Any],
    inplace: bool = False,
) -> Outputs:
    front, slots, operands, values = bind(info, inputs, attrs)
    if inplace:
        return front.apply_in_place(info, slots, operands, values)
    return front.apply(info, slots, operands, values)


def _call_and_remember(
    info: OpInfo,
    inputs: Mapping[str, Any],
    attrs: Mapping[str, Any],
    key: tuple[Any, ...],
    given: list[Any],
) -> Outputs:
    _, slots, operands, values = bind(info, inputs, attrs)
    data = [operand._data for operand in operands]
    step = prepare(info, slots, data, values)
    unconverted = all(ours is theirs for ours, theirs in zip(data, given, strict=True))
    if unconverted and info.carriers.isdisjoint(slots):
        remember(key, step)
    return phi_sim.eager.run_step(step, operands, data, True)
