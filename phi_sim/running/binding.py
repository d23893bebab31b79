"""The arguments of a generated function, checked and put in the op's slots."""

from __future__ import annotations

import inspect
import sys
import warnings
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

import numpy as np

from phi_sim.registry.ops import RegisteredOp
from phi_sim.schema.attributes import TensorAttr
from phi_sim.schema.proto import REQUIRED, AttrProto, VarProto
from phi_sim.values.convert import NUMBERS, as_array, is_literal, show
from phi_sim.values.dtypes import Array, DType
from phi_sim.values.errors import OP_ERRORS, name_the_op
from phi_sim.values.operand import TYPED, Operand

from .front_end import FrontEnd, grad_enabled, guarded_front_end

# True inside `for_paddle`, whose caller expects every gradient to arrive.
in_paddle_call = ContextVar("in_paddle_call", default=False)


def bind(
    info: RegisteredOp,
    inputs: Mapping[str, Any],
    attrs: Mapping[str, Any],
    borrow: Callable[[Array], Operand],
) -> tuple[FrontEnd | None, list[str], list[Any], dict[str, Any]]:
    """The program that a call belongs to, if any, and the arguments for `apply`.

    `borrow` makes an operand of an array.
    """
    program = guarded_front_end.get()
    slots: list[str] = []
    operands: list[Any] = []
    values = info.defaults.copy()
    try:
        for slot, value in inputs.items():
            if isinstance(value, Operand) and slot in info.single_inputs:
                program = program or value._front_end
                slots.append(slot)
                operands.append(value)
                continue
            for entry in _tensors(info, slot, value, inputs):
                operand = entry if isinstance(entry, Operand) else borrow(entry)
                program = program or operand._front_end
                slots.append(slot)
                operands.append(operand)
        checks = info.checks
        for name, value in attrs.items():
            if name not in checks:
                raise TypeError(f"there is no attribute {name!r}")
            attr, check = checks[name]
            value = check(attr, value)
            if type(value) is TensorAttr:
                for operand in value.operands:
                    program = program or operand._front_end
                value, carried = _into_carrier(info, attr, value)
                for slot, entry in carried:
                    slots.append(slot)
                    operands.append(
                        entry if isinstance(entry, Operand) else borrow(entry)
                    )
            values[name] = value
    except OP_ERRORS as error:
        name_the_op(info.name, error)
        raise
    return program, slots, operands, values


def dtype_of(value: Any) -> DType:
    """The dtype that `value` has as an input of an op."""
    return (value if isinstance(value, Operand) else as_array(value, "x")).dtype


def require_constant(data: Any, what: str) -> None:
    """Refuse lists whose tensors would lose their gradient in becoming one array."""
    if type(data).__module__.startswith("paddle"):
        _report_lost_gradient(data, what)
    if not isinstance(data, (list, tuple)) or set(map(type, data)).issubset(NUMBERS):
        return
    for entry in data:
        if not isinstance(entry, Operand):
            require_constant(entry, what)
        elif entry._front_end or (grad_enabled.get() and not entry.stop_gradient):
            lost = "variable" if entry._front_end else "tensor that needs a gradient"
            raise TypeError(
                f"{what} must be one tensor; got a list that holds a {lost}. Join the"
                " entries with concat, after a reshape if they need a new axis"
            )


def _report_lost_gradient(tensor: Any, what: str) -> None:
    paddle = sys.modules["paddle"]  # it made the tensor, so it is imported
    if getattr(tensor, "stop_gradient", True) or not paddle.is_grad_enabled():
        return
    lost = f"{what} is a Paddle tensor that needs a gradient, and none will reach it"
    if in_paddle_call.get():
        raise TypeError(
            f"{lost}. for_paddle converts only its arguments, and those in lists, tuples,"
            " dicts and dataclasses. Pass the tensor that way, or use tensor.detach()"
        )
    frame, level = inspect.currentframe(), 1  # the warning names the user's line
    while frame and _is_runtime_or_generated(frame.f_globals):
        frame, level = frame.f_back, level + 1
    warnings.warn(
        f"{lost}. Call the op through phi_sim.for_paddle(op), or pass tensor.detach()",
        stacklevel=level,
    )


def _is_runtime_or_generated(module: Mapping[str, Any]) -> bool:
    return module.get("__name__", "").startswith("phi_sim") or "OpMaker" in module


def _tensors(
    info: RegisteredOp, slot: str, value: Any, inputs: Mapping[str, Any]
) -> list[Operand | Array]:
    declared = info.proto.inputs.get(slot)
    if declared is None:
        raise TypeError(f"there is no input {slot!r}")
    if value is None and declared.dispensable:
        return []
    if value is REQUIRED:
        raise TypeError(f"argument {declared.arg} is required")
    if not declared.duplicable:
        return [_tensor(declared, value, inputs)]
    if not isinstance(value, (list, tuple)):
        raise TypeError(f"{declared.arg} must be a list of tensors; got {show(value)}")
    return [_tensor(declared, entry, inputs) for entry in value]


def _tensor(
    declared: VarProto, value: Any, inputs: Mapping[str, Any]
) -> Operand | Array:
    if isinstance(value, Operand):
        return value
    require_constant(value, declared.arg)
    if is_literal(value):
        # Python numbers have no dtype of their own, so they follow the first typed input.
        for given in inputs.values():
            for entry in given if isinstance(given, (list, tuple)) else [given]:
                if isinstance(entry, TYPED):
                    return as_array(value, declared.arg, entry.dtype)
    return as_array(value, declared.arg)


def _into_carrier(
    info: RegisteredOp, attr: AttrProto, given: TensorAttr
) -> tuple[Any, list[tuple[str, Operand | Array]]]:
    """What the attribute keeps of `given`, and what the input for it receives."""
    is_list = isinstance(given.value, tuple)
    for carrier in info.proto.carriers(attr.name):
        if carrier.duplicable == is_list:
            return given.unknown(attr), [
                (carrier.name, v if isinstance(v, Operand) else as_array(v, attr.arg))
                for v in (given.value if is_list else [given.value])
            ]
    if given.has_data:
        return given.read(attr, np.asarray), []
    if not attr.support_tensor:
        form = "a list with variables" if is_list else "a variable"
        raise TypeError(
            f"{attr.arg} cannot be {form}: its compat entry has neither support_tensor"
            f" nor {'tensors_name' if is_list else 'tensor_name'}"
        )
    return given, []
