"""An op as the generated functions call it: with its gradient, in either mode."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import paddle
from paddle import Tensor, in_dynamic_mode, is_grad_enabled
from paddle.base.core import _get_registered_phi_kernels

from . import conversion, eager, programs
from .attributes import AttrType
from .custom_op import CustomOp, Slot, run_custom_op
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
        kernel: str,
        inputs: Mapping[str, Slot],
        attrs: Mapping[str, AttrType],
        outputs: Mapping[str, Slot],
        has_grad_op: bool = False,
    ) -> None:
        super().__init__(library, name, type, inputs, attrs, outputs)
        self._kernel = kernel
        self._own_kernel = f"opgen_{library.name}_{kernel}"  # as OPGEN_KERNEL_NAME
        self.rule: Rule = lambda use: {}
        self._has_grad_op = has_grad_op
        self._encoders = list(enumerate(each.encode for each in attrs.values()))
        returned = [slot for slot in outputs.values() if not slot.is_intermediate]
        # Whether Paddle takes its inputs, and gives its outputs, as they are.
        self._is_plain = returned == [Slot()] and not any(
            slot.is_list for slot in inputs.values()
        )
        self._is_recorded_by_paddle = has_grad_op and not any(
            slot.is_constant for slot in inputs.values()
        )

    def has_own_kernel(self) -> bool:
        """Whether the kernel is the project's, and not Paddle's."""
        return self._own_kernel in _get_registered_phi_kernels()

    def cpu_dtypes(self) -> list[str]:
        """Those for which the op has a kernel."""
        kernels = _get_registered_phi_kernels()
        texts = kernels.get(self._own_kernel) or kernels[self._kernel]
        keys = (text.strip("()").split(", ") for text in texts)
        return sorted({dtype for backend, _, dtype in keys if backend == "CPU"})

    def gradient(self, rule: Rule) -> Rule:
        self.rule = rule
        return rule

    def call(
        self,
        inputs: Sequence[Any],
        attrs: Sequence[Any],
        like: Mapping[str, Any] | None = None,
    ) -> list[Any]:
        if not in_dynamic_mode():
            return self._append(inputs, attrs, like or {})
        if not is_grad_enabled():  # Paddle records a custom op even so
            inputs = [t.detach() if isinstance(t, Tensor) else t for t in inputs]
        is_short = self._is_recorded_by_paddle or all(
            getattr(each, "stop_gradient", True) for each in inputs
        )
        if like or not (self._is_plain and is_short):
            return self._run_eagerly(self.checked(inputs), attrs, like or {})
        # The usual call, whose arguments are looked at only if it fails.
        try:
            arguments = [self.type, *inputs, *self.no_carriers]
            for index, encode in self._encoders:
                arguments.append(encode(attrs[index]))
            outputs: list[Any] = run_custom_op(*arguments)
        except (TypeError, ValueError):
            self.checked(inputs)
            self.encode(attrs)
            raise
        return outputs

    def _run_eagerly(
        self, inputs: list[Any], attrs: Sequence[Any], like: Mapping[str, Any]
    ) -> list[Any]:
        encoded = self.encode(attrs)
        if not eager.needs_gradient(list(self.varying(inputs).values())):
            return self.run(eager.detached(inputs), encoded, like)
        if self._has_grad_op:
            # Paddle waits for a gradient of each input, and loses the others of one
            # that gets none.
            given = [
                eager.detached([value])[0] if slot.is_constant else value
                for slot, value in zip(self.inputs.values(), inputs, strict=True)
            ]
            return self.run(given, encoded, like)
        outputs = self.run(eager.detached(inputs), encoded, like)
        # As they are now: the caller may change a list or a tensor among `attrs`.
        kept = self.decode(encoded)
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
            outputs, overwrite = self.call(values, attrs), conversion.overwrite
        elif _may_share(values, list(targets.values())):
            encoded = self.encode(attrs)
            outputs = self.run(eager.detached(values), encoded, {}, suffix="_InPlace")
            overwrite = _already_written
        else:
            # The gradient may need what is about to be overwritten.
            given |= {name: given[name].clone() for name in written}
            outputs, overwrite = self.call(list(given.values()), attrs), eager.overwrite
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
