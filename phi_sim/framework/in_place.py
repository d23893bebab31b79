"""Which results of an op may replace which of its inputs."""

from __future__ import annotations

from phi_sim.core.dtypes import category

from .proto import spans
from .use import OpUse


def in_place_pairs(use: OpUse) -> list[tuple[int, int]]:
    """(input, output) by position. A result that does not fit its input is refused."""
    info = use.info
    if not info.inplace:
        raise TypeError(f"{info.name}: the YAML declares no in-place use")
    inputs, outputs = spans(use.slots), spans(use.output_slots)
    pairs = [
        pair
        for source, result in info.inplace.items()
        if source in inputs and result in outputs
        for pair in zip(_places(inputs[source]), _places(outputs[result]), strict=True)
    ]
    for place, output in pairs:
        target, result = use.metas[place], use.output_metas[output]
        arg = info.proto.inputs[use.slots[place]].arg
        message = f"{info.name}_: the result, {result}, does not fit {arg}, {target}"
        if not (is_view(use, place) or target.admits(result.shape)):
            raise ValueError(message)
        if category(result.dtype) > category(target.dtype):
            raise TypeError(message)
    return pairs


def is_view(use: OpUse, place: int) -> bool:
    """Whether the in-place result only looks at the input's memory in another way."""
    slot = use.slots[place]
    return use.info.view.get(slot) == use.info.inplace[slot]


def _places(span: slice) -> range:
    return range(span.start, span.stop)
