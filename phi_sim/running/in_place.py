"""Which results of an op may replace which of its inputs."""

from __future__ import annotations

from phi_sim.schema.proto import spans
from phi_sim.values.dtypes import category

from .inference import InferredOp


def in_place_pairs(op: InferredOp) -> list[tuple[int, int]]:
    """(input, output) by position. A result that does not fit its input is refused."""
    info = op.info
    if not info.inplace:
        raise TypeError(f"{info.name}: the YAML declares no in-place use")
    inputs, outputs = spans(op.slots), spans(op.output_slots)
    pairs = [
        pair
        for source, result in info.inplace.items()
        if source in inputs and result in outputs
        for pair in zip(_places(inputs[source]), _places(outputs[result]), strict=True)
    ]
    for place, output in pairs:
        target, result = op.metas[place], op.output_metas[output]
        arg = info.proto.inputs[op.slots[place]].arg
        message = f"{info.name}_: the result, {result}, does not fit {arg}, {target}"
        if not (is_view(op, place) or target.admits(result.shape)):
            raise ValueError(message)
        if category(result.dtype) > category(target.dtype):
            raise TypeError(message)
    return pairs


def is_view(op: InferredOp, place: int) -> bool:
    """Whether the in-place result is only another view of the input's memory."""
    slot = op.slots[place]
    return op.info.view.get(slot) == op.info.inplace[slot]


def _places(span: slice) -> range:
    return range(span.start, span.stop)
