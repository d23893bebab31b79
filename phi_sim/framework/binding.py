"""The arguments of a generated function, checked and put in the op's slots."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

import phi_sim
from phi_sim.core.convert import as_array, is_literal, show
from phi_sim.core.dtypes import DType
from phi_sim.core.errors import blame
from phi_sim.core.operand import TYPED, Operand, require_constant
from phi_sim.core.tensor import Tensor, borrow, wrap

from .attributes import Held
from .front_end import FrontEnd, guarded_front_end
from .proto import REQUIRED, AttrProto, VarProto

if TYPE_CHECKING:
    from .info import OpInfo


def bind(
    info: OpInfo, inputs: Mapping[str, Any], attrs: Mapping[str, Any]
) -> tuple[FrontEnd, list[str], list[Any], dict[str, Any]]:
    """The front end that a call belongs to, and the arguments for its `apply`."""
    front = guarded_front_end.get()
    slots: list[str] = []
    operands: list[Any] = []
    values = info.defaults.copy()
    try:
        for slot, value in inputs.items():
            if type(value) is Tensor and slot in info.single_inputs:
                slots.append(slot)
                operands.append(value)
                continue
            for operand in _operands(info, slot, value, inputs):
                front = front or operand._front_end
                slots.append(slot)
                operands.append(operand)
        checks = info.checks
        for name, value in attrs.items():
            if name not in checks:
                raise TypeError(f"there is no attribute {name!r}")
            attr, check = checks[name]
            value = check(attr, value)
            if type(value) is Held:
                for operand in value.operands:
                    front = front or operand._front_end
                value = _place(info, attr, value, slots, operands)
            values[name] = value
    except (TypeError, ValueError, OverflowError) as error:
        blame(info.name, error)
        raise
    return front or phi_sim.eager.EAGER, slots, operands, values


def dtype_of(value: Any) -> DType:
    """The dtype that `value` has as an input of an op."""
    return (value if isinstance(value, Operand) else as_array(value, "x")).dtype


def _operands(
    info: OpInfo, slot: str, value: Any, inputs: Mapping[str, Any]
) -> list[Operand]:
    declared = info.proto.inputs.get(slot)
    if declared is None:
        raise TypeError(f"there is no input {slot!r}")
    if value is None and declared.dispensable:
        return []
    if value is REQUIRED:
        raise TypeError(f"argument {declared.arg} is required")
    if not declared.duplicable:
        return [_operand(declared, value, inputs)]
    if not isinstance(value, (list, tuple)):
        raise TypeError(f"{declared.arg} must be a list of tensors; got {show(value)}")
    return [_operand(declared, each, inputs) for each in value]


def _operand(declared: VarProto, value: Any, inputs: Mapping[str, Any]) -> Operand:
    if isinstance(value, Operand):
        return value
    require_constant(value, declared.arg)
    if not is_literal(value):
        return borrow(as_array(value, declared.arg))
    # Python numbers have no dtype of their own, so they follow the first that has.
    for given in inputs.values():
        for each in given if isinstance(given, (list, tuple)) else [given]:
            if isinstance(each, TYPED):
                return wrap(as_array(value, declared.arg, each.dtype))
    return wrap(as_array(value, declared.arg))


def _place(
    info: OpInfo, attr: AttrProto, held: Held, slots: list[str], operands: list[Any]
) -> Any:
    """Give `held` to the input that stands for `attr`, and return the attribute."""
    is_list = isinstance(held.value, tuple)
    for carrier in info.proto.carriers(attr.name):
        if carrier.duplicable == is_list:
            for entry in held.value if is_list else [held.value]:
                slots.append(carrier.name)
                is_operand = isinstance(entry, Operand)
                operands.append(
                    entry if is_operand else Tensor(as_array(entry, attr.arg))
                )
            return held.unknown(attr)
    if all(isinstance(operand, Tensor) for operand in held.operands):
        return held.read(attr, np.asarray)
    if not attr.support_tensor:
        form = "a list with variables" if is_list else "a variable"
        raise TypeError(
            f"{attr.arg} cannot be {form}: its compat entry has neither support_tensor"
            f" nor {'tensors_name' if is_list else 'tensor_name'}"
        )
    return held
