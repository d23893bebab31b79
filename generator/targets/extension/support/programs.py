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
from paddle.base import core

from .custom_op import CustomOp, Slot, flatten, may_be_alike, run_custom_op
from .rules import Rule, Use

_Values = Sequence[Sequence[Any]]  # a list of values for each slot


def install(rules: Mapping[CustomOp, Rule], refusing_op: str) -> None:
    by_type = {f"custom_op.{op.type}": op for op in rules}
    paddles = core.call_vjp

    def call_vjp(operation: Any, *arguments: _Values) -> Any:
        # Paddle adds a `_` to an op that works in place, as one with a list output does.
        op = by_type.get(operation.name().removesuffix("_").removesuffix("_InPlace"))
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
    outputs = [
        None if op.is_absent(name, output) else output
        for name, output in zip(op.outputs, _by_slot(op.outputs, results), strict=True)
    ]
    real_grads = [list(map(_unless_made_up, grads)) for grads in result_grads]
    attrs = _attrs(op, operation, operands)
    use = Use(op, inputs, attrs, outputs, _by_slot(op.outputs, real_grads))
    gradients = use.differentiate(rule)
    if operation.get_parent_block().parent_op.name() == "pd_op.while":
        # Paddle aborts if the gradient of a loop reads no value of that loop.
        paddle.shape(flatten(outputs)[0])
    # Whether such a gradient is more than zeros shows only when the program runs.
    zeros = [run_custom_op(refusing_op, *unread)[0] for unread in use.unread_grads()]
    for zero in zeros:
        zero.stop_gradient = True
    found = []
    varying = op.varying(inputs).items()
    for (name, value), stops in zip(varying, stop_gradients, strict=True):
        given = flatten([gradients.get(name)]) or [None] * len(stops)
        triples = zip(given, flatten([value]) or [None], stops, strict=True)
        found.append(
            [None if stop else _plus(grad, zeros, like) for grad, like, stop in triples]
        )
    return found


def _is_value(value: Any) -> bool:
    return value is not None and value.initialized()


def _by_slot(slots: Mapping[str, Slot], lists: _Values) -> list[Any]:
    """Paddle has an absent slot as one null value, and the carriers after the rest."""
    return [
        (
            (list(values) if slot.is_list else values[0])
            if any(map(_is_value, values))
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


def _unless_made_up(gradient: Any) -> Any:
    """None for the zeros that Paddle makes up for an output which nothing uses."""
    source = gradient.get_defining_op() if _is_value(gradient) else None
    if source is None or source.name() != "pd_op.full_like":
        return gradient
    filling = source.operand_source(1).get_defining_op().attrs().get("value")
    return None if filling == 0 else gradient


def _plus(gradient: Any, zeros: Sequence[Any], value: Any) -> Any:
    """The gradient, made to depend on `zeros`, so that they are not pruned."""
    if not (gradient is None or value is None or may_be_alike(gradient, value)):
        # Infer-meta gives crop_grad a wrong shape, which its kernel corrects.
        gradient.set_type(value.type())
    if gradient is None and zeros and value is not None:
        gradient = paddle.zeros_like(value)
    for zero in zeros if gradient is not None else ():
        gradient = gradient + zero.astype(gradient.dtype)
    return gradient
