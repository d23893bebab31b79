"""The checks of the memory that the kernels of an op and its grad ops use."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from phi_sim.values.meta import Buffer, arrays_of

from ..errors import FAULTS, Mismatch, error_text
from .op_call import OpCall


def calls_of(first: OpCall, order: int) -> Iterator[OpCall]:
    """The call of the op, then those of its own grad ops up to this order."""
    call: OpCall | None = first
    for _ in range(order + 1):
        if not call or not (call is first or call.info.is_grad_op):
            return  # an invoked op has samples of its own
        yield call
        call = call.grad_call(call.run())


def freed_data_read(first: OpCall, order: int) -> Mismatch | None:
    """Whether a kernel fails only because `no_need_buffer` gives it metas."""
    with suppress(*FAULTS):
        for call in calls_of(first, order):
            info = call.info
            try:
                call.run()
            except FAULTS as error:
                replace(call, info=replace(info, no_need_buffer=())).run()
                names = (info.proto.inputs[slot].arg for slot in info.no_need_buffer)
                message = (
                    f"the kernel reads the data of {' or '.join(names)}, which"
                    f" no_need_buffer frees: {error_text(error)}"
                )
                return Mismatch(message, op=info.name, check="no-need-buffer")
    return None


def aliasing_faults(call: OpCall) -> Iterator[str]:
    info, data = call.info, [array.copy() for array in call.data]
    earlier, results = call.run(), call.run(data)
    slots = call.inferred.output_slots
    outputs = [
        (info.proto.outputs[slot].arg, slot, result)
        for slot, result in zip(slots, results, strict=True)
    ]
    for (name, slot, result), before in zip(outputs, earlier, strict=True):
        for place, given in enumerate(data):
            if info.view.get(call.slots[place]) != slot and _shared(result, given):
                yield (
                    f"{name} shares memory with {call.input_name(place)}, and the YAML"
                    " declares no such view"
                )
        if _shared(result, before):
            yield f"{name} shares memory with that of an earlier call"
    views = set(info.view.values())
    for first, second in itertools.combinations(outputs, 2):
        if _shared(first[2], second[2]) and not {first[1], second[1]} <= views:
            yield f"outputs {first[0]} and {second[0]} share memory"


def _shared(first: Buffer, second: Buffer) -> bool:
    pairs = itertools.product(arrays_of(first), arrays_of(second))
    return any(np.shares_memory(a, b) for a, b in pairs)
