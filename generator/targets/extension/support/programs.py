"""Gradients in a program: under to_static, after jit.load, and in paddle.static.

Paddle's own differentiation of a custom op in a program marks the gradient as a
constant, so a second gradient is silently wrong. It also fails for an absent input and
for a list beside other inputs. It has no hook, so `call_vjp`, which differentiates one
op, is wrapped here: for this package's ops it runs the generated rule, and it leaves
every other op to Paddle.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import paddle
from paddle import _C_ops
from paddle.base import core

from .custom_op import CustomOp, Slot, flatten, regroup
from .rules import Rule, Use

_Values = Sequence[Sequence[Any]]  # a list of values for each slot


def install(rules: Mapping[CustomOp, Rule], refusing_op: str) -> None:
    by_type = {f"custom_op.{op.type}": op for op in rules}
    paddles = core.call_vjp

    def call_vjp(operation: Any, *arguments: _Values) -> Any:
        # An op with a list output works in place, for which Paddle adds a `_`.
        op = by_type.get(operation.name().removesuffix("_"))
        if op is None:
            return paddles(operation, *arguments)
        return _gradients(op, rules[op], refusing_op, operation, *arguments)

    core.call_vjp = call_vjp


def _gradients(
    op: CustomOp,
    rule: Rule,
    refusing_op: str,
    operation: Any,
    operands: _Values,
    results: _Values,
    result_grads: _Values,
    stop_gradients: _Values,
) -> list[list[Any]]:
    inputs = _by_slot(op.inputs, operands)
    outputs = _by_slot(op.outputs, results)
    grads = _by_slot(op.outputs, result_grads)
    for index, name in enumerate(op.outputs):
        if op.is_absent(name, outputs[index]):
            outputs[index] = None
        given = (None if _is_zeros(each) else each for each in flatten([grads[index]]))
        grads[index] = regroup(
            given, [outputs[index] if grads[index] is not None else None]
        )[0]
    use = Use(op, inputs, _attrs(op, operation, operands), outputs, grads)
    gradients = rule(use)
    # Whether such a gradient is more than zeros shows only when the program runs.
    zeros = [
        _C_ops._run_custom_op(refusing_op, *each)[0] for each in use.unread_grads()
    ]
    for zero in zeros:
        zero.stop_gradient = True
    semantics = operation.get_input_grad_semantics()
    wanted = [
        (gradients.get(name), values)
        for name, values, has_grad in zip(op.inputs, operands, semantics, strict=False)
        if has_grad
    ]
    return [
        [
            None if stops else _plus(gradient, zeros, value)
            for gradient, value, stops in zip(
                flatten([given]) or [None] * len(values), values, flags, strict=True
            )
        ]
        for (given, values), flags in zip(wanted, stop_gradients, strict=True)
    ]


def _is_value(value: Any) -> bool:
    return value is not None and value.initialized()


def _by_slot(slots: Mapping[str, Slot], lists: _Values) -> list[Any]:
    return [
        (
            (list(values) if Slot.LIST in slot else values[0])
            if values and _is_value(values[0])
            else None
        )
        for slot, values in zip(slots.values(), lists, strict=False)
    ]


def _attrs(op: CustomOp, operation: Any, operands: _Values) -> list[Any]:
    carriers = iter(operands[len(op.inputs) :])
    stored = operation.attrs()
    values = []
    for name, type in op.attrs.items():
        carrier = next(carriers)[0] if type.split else None
        is_carried = _is_value(carrier)
        values.append(carrier if is_carried else type.decode(stored[f"attr_{name}"]))
    return values


def _is_zeros(gradient: Any) -> bool:
    """Whether it is what Paddle makes up for an output that nothing uses."""
    source = gradient.get_defining_op()
    if source is None or source.name() != "pd_op.full_like":
        return False
    return bool(source.operand_source(1).get_defining_op().attrs().get("value") == 0)


def _plus(gradient: Any, zeros: Sequence[Any], value: Any) -> Any:
    """The gradient, made to depend on `zeros`, so that they are not pruned."""
    if gradient is None and zeros and _is_value(value):
        gradient = paddle.zeros_like(value)
    for zero in zeros if gradient is not None else ():
        gradient = gradient + zero.astype(gradient.dtype)
    return gradient
