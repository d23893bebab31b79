"""The arguments of `Block.append_op`, checked against the op's proto.

`own` gives the block's variable that a value is or names.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np

from phi_sim.eager.tensor import Tensor
from phi_sim.registry.ops import RegisteredOp
from phi_sim.running.inference import InferredOp
from phi_sim.schema.attributes import TensorAttr, from_stored
from phi_sim.schema.desc import EMPTY
from phi_sim.schema.proto import spans
from phi_sim.values.errors import hint
from phi_sim.values.operand import Operand

from .variable import Variable


def read_inputs(
    own: Callable[[Any], Variable], info: RegisteredOp, inputs: Mapping[str, Any]
) -> tuple[list[str], list[Any]]:
    slots, operands = [], []
    for slot, value in inputs.items():
        _require_known("input", slot, info.proto.inputs)
        for entry in listed(value):
            slots.append(slot)
            operands.append(entry if isinstance(entry, Tensor) else own(entry))
    return slots, operands


def read_attrs(info: RegisteredOp, attrs: Mapping[str, Any]) -> dict[str, Any]:
    values = info.defaults.copy()
    for name, given in attrs.items():
        _require_known("attribute", name, [*info.proto.attrs, *info.extra_attrs])
        if name not in info.attrs:
            continue  # an extra attribute, which no kernel takes
        attr = info.attrs[name]
        value = from_stored(attr, given)
        if isinstance(value, TensorAttr):
            if value.has_data:
                value = value.read(attr, np.asarray)
            elif not attr.support_tensor:
                inputs = [carrier.name for carrier in info.proto.carriers(name)]
                raise TypeError(
                    f"attribute {name} cannot hold a variable, as it is not marked"
                    f" support_tensor; the inputs that can give it are {inputs}"
                )
        values[name] = value
    return values


def read_outputs(
    own: Callable[[Any], Variable], op: InferredOp, outputs: Mapping[str, Any]
) -> dict[int, str]:
    """The names of the results that the caller asks for, by position."""
    info, places = op.info, spans(op.output_slots)
    named = {}
    given = {slot: listed(value) for slot, value in outputs.items()}
    for slot, value in given.items():
        _require_known("output", slot, info.proto.outputs)
        names = [v if isinstance(v, str) else own(v).name for v in value]
        span = places.get(slot, slice(0, 0))
        if names and len(names) != span.stop - span.start:
            raise ValueError(
                f"output {slot} has {span.stop - span.start} results;"
                f" got {len(names)} variables"
            )
        named.update({i: n for i, n in enumerate(names, span.start) if n != EMPTY})
    if len(set(named.values())) < len(named):
        raise ValueError(f"the outputs must differ; got {list(named.values())}")
    for slot, declared in info.proto.outputs.items():
        optional = declared.dispensable or declared.intermediate or info.is_grad_op
        if not optional and not given.get(slot):
            raise ValueError(f"output {slot} needs a variable; got none")
    return named


def listed(value: Any) -> list[Any]:
    """The entries of a list or another iterable; a name or a tensor counts as one."""
    if isinstance(value, Iterable) and not isinstance(
        value, (str, Operand, np.ndarray)
    ):
        return list(value)
    return [] if value is None else [value]


def _require_known(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise ValueError(
            f"there is no {what} {name!r}, only {list(known)}{hint(name, known)}"
        )
