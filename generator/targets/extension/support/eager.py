"""Eager gradients of any order, and the gradient of writing in place.

Paddle differentiates a custom op at most twice, and then silently drops the rest. So
an op whose gradient has a gradient is recorded by a PyLayer, whose backward calls ops
that are recorded in turn.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

import paddle
from paddle.autograd import PyLayer

from .attributes import is_differentiable
from .custom_op import CustomOp, flatten, regroup
from .rules import Rule, Use


def needs_gradient(inputs: Sequence[Any]) -> bool:
    tensors = flatten(inputs)
    return not all(t.stop_gradient for t in tensors) and paddle.is_grad_enabled()


def detached(values: Sequence[Any]) -> list[Any]:
    return regroup((tensor.detach() for tensor in flatten(values)), values)


class Record:
    """One call of an op, kept for its gradient."""

    def __init__(
        self,
        op: CustomOp,
        rule: Rule,
        inputs: Sequence[Any],
        attrs: Sequence[Any],
        outputs: Sequence[Any],
    ) -> None:
        self._op, self._rule, self._inputs, self._attrs = op, rule, inputs, attrs
        # Without a history. That would hold this record, in a cycle through C++.
        self._outputs = outputs
        self._varying = op.varying(inputs)
        self._versions = self._current_versions()

    def outputs(self) -> list[Any]:
        """The outputs, with a history that leads to the inputs."""
        results = flatten(detached(self._outputs))
        tensors = _link(flatten(list(self._varying.values())), results, self._backward)
        return regroup(iter(tensors), self._outputs)

    def _current_versions(self) -> set[tuple[str, int, int]]:
        """A PyLayer does not notice that a tensor it keeps has been written to."""
        names = (*self._op.inputs, *self._op.outputs)
        return {
            (name, index, tensor.inplace_version)
            for name, value in zip(names, (*self._inputs, *self._outputs), strict=True)
            for index, tensor in enumerate(flatten([value]))
        }

    def _backward(self, grads: Sequence[Any]) -> list[Any]:
        changed = {name for name, *_ in self._versions - self._current_versions()}
        outputs = self._outputs
        if paddle.is_grad_enabled():  # so the gradient may be differentiated in turn
            outputs = self.outputs()
            if changed & self._varying.keys():  # their history is not what it was
                changed |= self._op.outputs.keys()
        output_grads = regroup(iter(grads), outputs)
        use = Use(self._op, self._inputs, self._attrs, outputs, output_grads, changed)
        gradients = use.differentiate(self._rule)
        if unread := use.unread_grads():
            raise NotImplementedError(unread[0][1])
        return [
            gradient
            for name, value in self._varying.items()
            if value is not None
            for gradient in flatten([gradients.get(name)])
            or map(paddle.zeros_like, flatten([value]))
        ]


def copy_into(target: Any, value: Any) -> Any:
    is_same_meta = (target.shape, target.dtype) == (value.shape, value.dtype)
    if not (is_same_meta or target.is_contiguous()):
        target.get_tensor()._share_data_with(value.get_tensor())
    with paddle.no_grad():
        stop_gradient = target.stop_gradient
        paddle.assign(value.detach(), target)
        target.stop_gradient = stop_gradient
    return target


def overwrite(target: Any, value: Any) -> Any:
    """Copy `value` into `target`, which takes on its history."""
    copy_into(target, value)
    if needs_gradient([value]):
        _link([value], [target], lambda grads: grads)
    elif needs_gradient([target]):
        target.detach_()
    return target


def _link(
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    backward: Callable[[Sequence[Any]], Sequence[Any]],
) -> Sequence[Any]:
    """Give `outputs` a history, in which `backward` takes gradients to `inputs`."""
    is_needed = [not tensor.stop_gradient for tensor in inputs]
    contexts: list[weakref.ref[Any]] = []

    def start(context: Any) -> tuple[Any, ...]:
        contexts.append(weakref.ref(context))
        context.to_inputs = lambda grads: list(compress(backward(grads), is_needed))
        context.set_materialize_grads(False)
        context.mark_non_differentiable(
            *(t for t in outputs if not is_differentiable(t))
        )
        return tuple(outputs)

    # backward() frees a PyLayer's context even with retain_graph, and a second one
    # then crashes. Hooks run before that.
    def refuse_if_freed(_: Any) -> None:
        if contexts[0]() is None:
            raise RuntimeError(
                "Paddle can run backward() only once through this op, even with"
                " retain_graph. Add the losses up, or use paddle.grad"
            )

    # As one list: of several arguments, paddle.grad prunes some and does not say which.
    linked: Sequence[Any] = _Node.apply(start, list(compress(inputs, is_needed)))
    for tensor in linked:
        if not tensor.stop_gradient:
            tensor.register_hook(refuse_if_freed)
    return linked


class _Node(PyLayer):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, start: Callable[[Any], Any], inputs: list[Any]) -> Any:
        return start(context)

    @staticmethod
    def backward(context: Any, *grads: Any) -> Any:
        return context.to_inputs(grads)
