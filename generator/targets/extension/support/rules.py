"""What a generated gradient rule reads: one use of the op that it differentiates."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeAlias

import paddle

from .attributes import is_differentiable
from .custom_op import CustomOp, flatten

Gradients: TypeAlias = dict[str, Any]  # by the name of the forward input
Rule: TypeAlias = Callable[["Use"], Gradients]


class Use:
    """`changed` names the inputs and outputs that were written to since."""

    def __init__(
        self,
        op: CustomOp,
        inputs: Sequence[Any],
        attrs: Sequence[Any],
        outputs: Sequence[Any],
        output_grads: Sequence[Any],
        changed: Collection[str] = (),
    ) -> None:
        self._op = op
        self._inputs = dict(zip(op.inputs, inputs, strict=True))
        self._attrs = dict(zip(op.attrs, attrs, strict=True))
        self._outputs = dict(zip(op.outputs, outputs, strict=True))
        self._grads = dict(zip(op.outputs, output_grads, strict=True))
        self._unread = dict(self._grads)
        self._changed = changed

    def differentiate(self, rule: Rule) -> Gradients:
        """The rule's gradients, each in the dtype that its input had before any cast."""
        return {
            name: _cast_like(gradient, self._inputs[name])
            for name, gradient in rule(self).items()
        }

    def input(self, name: str) -> Any:
        return self._inputs[self._intact(name)]

    def output(self, name: str) -> Any:
        return self._outputs[self._intact(name)]

    def _intact(self, name: str) -> str:
        if name in self._changed:
            raise RuntimeError(
                f"The gradient of `{self._op.name}` needs `{name}`, which has since"
                " been changed in place, or comes from a tensor that has"
            )
        return name

    def like(self, name: str) -> Any:
        """An input whose values do not matter."""
        return self._inputs[name]

    def attr(self, name: str) -> Any:
        return self._attrs[name]

    def output_grad(self, name: str) -> Any:
        """Zeros for an output that no loss uses, and None for an absent one."""
        self._unread.pop(name, None)
        output, given = self._outputs[name], self._grads[name]
        if isinstance(output, list):
            return list(map(_or_zeros, given or [None] * len(output), output))
        return None if output is None else _or_zeros(given, output)

    def unread_grads(self) -> list[tuple[Any, str]]:
        """Each gradient that arrived and would be dropped, with what to say of it."""
        return [
            (
                grad,
                f"The YAML gives `{self._op.name}` no gradient through `{name}`."
                " Declare a grad op that takes it, or detach() it",
            )
            for name, grads in self._unread.items()
            for grad in flatten([grads])
            if grad is not None and is_differentiable(grad)
        ]


def _cast_like(gradient: Any, input: Any) -> Any:
    if isinstance(gradient, list):
        return list(map(_cast_like, gradient, input))
    if gradient is None or input is None or not is_differentiable(input):
        return gradient
    if gradient.is_complex() and not input.is_complex():
        gradient = paddle.real(gradient)
    return gradient if gradient.dtype == input.dtype else gradient.astype(input.dtype)


def _or_zeros(gradient: Any, output: Any) -> Any:
    return paddle.full_like(output, 0) if gradient is None else gradient
