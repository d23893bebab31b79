"""The checks that both front ends, and all forms of an attribute, agree."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from phi_sim.framework import OpInfo
from phi_sim.running.front_end import Outputs
from phi_sim.schema.attributes import TensorAttr
from phi_sim.schema.proto import AttrKind, AttrProto, VarProto

from ..comparing import rerun_difference
from ..errors import FAULTS, Mismatch, error_text
from ..orders import label_of
from ..standalone.evaluation import Request
from ..subject import Values
from .front_ends import Apply, Program, ProgramWithUnknownSizes, Simulator
from .op_call import OpCall

_Evaluate: TypeAlias = Callable[[Callable[..., Simulator], Request], Values]


def check_front_ends(evaluate: _Evaluate, request: Request) -> None:
    for runtime in Program, ProgramWithUnknownSizes:
        _compare(evaluate, request, runtime, runtime.mode)


def check_forms(info: OpInfo, evaluate: _Evaluate, request: Request) -> None:
    for form, apply, in_eager in _forms(info, request):
        for runtime in (Program, Simulator) if in_eager else (Program,):
            how = f"{runtime.mode}, with {form}"
            _compare(evaluate, request, partial(runtime, apply=apply), how)


def _compare(
    evaluate: _Evaluate, request: Request, runtime: Callable[..., Simulator], how: str
) -> None:
    try:
        actual = evaluate(runtime, request)
    except FAULTS as error:
        raise Mismatch(f"{how}: {error_text(error)}") from error
    for order, values in enumerate(evaluate(Simulator, request)):
        for name, expected in values.items():
            if found := rerun_difference(actual[order][name], expected):
                raise Mismatch(
                    f"{how}: {label_of(order, name)} has {found}\n"
                    "(expected: eager, with plain attributes)"
                )


def _forms(info: OpInfo, request: Request) -> Iterator[tuple[str, Apply, bool]]:
    """A description of each form, how to apply the op in it, and whether eager can."""
    for attr in info.proto.attrs.values():
        value = request.attrs[attr.arg]
        has_forms = attr.kind in (AttrKind.SCALAR, AttrKind.INT_ARRAY)
        if not has_forms or value is None or isinstance(value, str):
            continue
        carriers = info.proto.carriers(attr.name)
        for rank, carrier in enumerate(carriers):
            if carrier.duplicable and not value:
                continue
            form = f"{attr.arg} in {carrier.name}"
            yield form, partial(_by_argument, attr, carrier.duplicable), True
            decoyed = partial(_by_input, attr, carriers[rank:])
            yield f"{form} and other values in the forms below it", decoyed, True
        if attr.support_tensor:
            form = f"a variable in attribute {attr.name}"
            yield form, partial(_by_attribute, attr, False), False
            if isinstance(value, tuple) and value:
                form = f"a list with variables in attribute {attr.name}"
                yield form, partial(_by_attribute, attr, True), False


def _holder(runtime: Simulator, value: Any) -> Any:
    return runtime.tensor(
        np.asarray(value, np.int64 if value == () else None), varies=False
    )


def _held(runtime: Simulator, value: Any, as_list: bool) -> Any:
    """One tensor, or a list that ends in a tensor and alternates with ints."""
    if not as_list:
        return _holder(runtime, value)
    return tuple(
        _holder(runtime, (entry,)) if (len(value) - index) % 2 else entry
        for index, entry in enumerate(value)
    )


def _by_argument(
    attr: AttrProto, as_list: bool, runtime: Simulator, call: OpCall
) -> Outputs[Any]:
    """As a user passes a tensor to the op's function."""
    inputs: dict[str, Any] = {}
    for slot, operand in zip(call.slots, call.data, strict=True):
        is_list = call.info.proto.inputs[slot].duplicable
        inputs[slot] = [*inputs.get(slot, ()), operand] if is_list else operand
    held = _held(runtime, call.attrs[attr.name], as_list)
    return call.info.call(inputs, {**call.attrs, attr.name: held})


def _by_input(
    attr: AttrProto,
    carriers: list[VarProto],
    runtime: Simulator,
    call: OpCall,
) -> Outputs[Any]:
    """The value in the first of `carriers`, and a decoy wherever priority is lower."""
    value = call.attrs[attr.name]
    decoy = (*(n + 2 for n in value), 2) if isinstance(value, tuple) else value + 1
    if isinstance(value, bool):
        decoy = not value
    slots, operands = list(call.slots), list(call.data)
    for carrier in carriers:
        given = value if carrier is carriers[0] else decoy
        for entry in given if carrier.duplicable else [given]:
            slots.append(carrier.name)
            operands.append(_holder(runtime, entry))
    attrs = {**call.attrs, attr.name: decoy}
    return runtime.front_end.apply(call.info, slots, operands, attrs)


def _by_attribute(
    attr: AttrProto, as_list: bool, runtime: Simulator, call: OpCall
) -> Outputs[Any]:
    attrs = {
        **call.attrs,
        attr.name: TensorAttr(_held(runtime, call.attrs[attr.name], as_list)),
    }
    return runtime.front_end.apply(call.info, call.slots, list(call.data), attrs)
