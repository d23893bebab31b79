"""An op as the generated functions call it: with its gradient, in either mode."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import paddle
from paddle import _C_ops, in_dynamic_mode, is_grad_enabled

from . import conversion, eager, programs
from .attributes import AttrType
from .custom_op import CustomOp, Slot
from .library import Library
from .rules import Rule


class Op(CustomOp):
    """`has_grad_op` says that ops.cc gives Paddle the op's whole eager gradient."""

    def __init__(
        self,
        library: Library,
        name: str,
        type: str,
        *,
        inputs: Mapping[str, Slot],
        attrs: Mapping[str, AttrType],
        outputs: Mapping[str, Slot],
        has_grad_op: bool = False,
    ) -> None:
        super().__init__(library, name, type, inputs, attrs, outputs)
        self.rule: Rule = lambda use: {}
        self._has_grad_op = has_grad_op
        self._is_direct = (
            has_grad_op
            and list(outputs.values()) == [Slot.TENSOR]
            and not any(slot & (Slot.LIST | Slot.CONSTANT) for slot in inputs.values())
        )

    def gradient(self, rule: Rule) -> Rule:
        self.rule = rule
        return rule

    def __call__(
        self,
        inputs: Sequence[Any],
        attrs: Sequence[Any],
        like: Mapping[str, Any] | None = None,
    ) -> list[Any]:
        if not in_dynamic_mode():
            return self._append(inputs, attrs, like or {})
        encoded = self.encode(attrs)
        if self._is_direct:
            # The usual call, which leaves it to Paddle to look at the inputs.
            try:
                outputs: list[Any] = _C_ops._run_custom_op(
                    self.type, *inputs, *self.no_carriers, *encoded, ()
                )
            except (TypeError, ValueError):
                self.checked(inputs)
                raise
            # Paddle records a custom op even under no_grad.
            return outputs if is_grad_enabled() else [outputs[0].detach()]
        inputs = self.checked(inputs)
        varying = self.varying(inputs)
        is_recorded = self._has_grad_op and is_grad_enabled()
        # Paddle would wait for a gradient of each input, and so lose those before it.
        given = [
            (value if is_recorded and name in varying else eager.detached([value])[0])
            for name, value in zip(self.inputs, inputs, strict=True)
        ]
        outputs = self.run(given, encoded, like or {})
        if self._has_grad_op or not eager.needs_gradient(list(varying.values())):
            return outputs
        kept = [
            t.decode(each) for t, each in zip(self.attrs.values(), encoded, strict=True)
        ]
        return eager.Record(self, self.rule, inputs, kept, outputs).outputs()

    def _append(
        self, inputs: Sequence[Any], attrs: Sequence[Any], like: Mapping[str, Any]
    ) -> list[Any]:
        if not paddle.framework.in_pir_mode():
            raise NotImplementedError(f"{self.name} needs PIR, not the legacy graph")
        inputs = [conversion.in_program(each) for each in inputs]
        attrs = [
            conversion.in_program(value) if type.split else value
            for type, value in zip(self.attrs.values(), attrs, strict=True)
        ]
        carriers: list[Any] = []
        encoded = self.encode(attrs, carriers)
        return self.run(self.checked(inputs), encoded, like, carriers)

    def in_place(
        self, inputs: Sequence[Any], attrs: Sequence[Any], writes: Mapping[str, str]
    ) -> list[Any]:
        """`writes` names the output that takes the place of each input."""
        given = dict(zip(self.inputs, self.checked(inputs), strict=True))
        written = [name for name in writes if given[name] is not None]
        targets = {writes[name]: given[name] for name in written}
        values = list(given.values())
        if not in_dynamic_mode():
            outputs, overwrite = self(values, attrs), conversion.overwrite
        elif _may_share(values, list(targets.values())):
            encoded = self.encode(attrs)
            outputs = self.run(eager.detached(values), encoded, {}, suffix="_InPlace")
            overwrite = _already_written
        else:
            # The gradient may need what is about to be overwritten.
            given |= {name: given[name].clone() for name in written}
            outputs, overwrite = self(list(given.values()), attrs), eager.overwrite
        return [
            overwrite(targets[name], value) if name in targets else value
            for name, value in zip(self.outputs, outputs, strict=True)
        ]


def _may_share(inputs: Sequence[Any], targets: Sequence[Any]) -> bool:
    """Whether the kernel may write straight into the targets' memory.

    Paddle would hand it a copy of a strided tensor, and takes an empty one for absent.
    """
    is_plain = all(each.is_contiguous() and each.size for each in targets)
    return is_plain and not eager.needs_gradient(inputs)


def _already_written(target: Any, value: Any) -> Any:
    return target


def differentiate_in_programs(ops: Sequence[Op], refusing_op: str) -> None:
    programs.install({op: op.rule for op in ops}, refusing_op)
