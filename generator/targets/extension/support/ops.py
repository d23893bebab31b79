"""An op as the generated functions call it: with its gradient, in either mode."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import product
from typing import Any

import paddle
from paddle import Tensor, in_dynamic_mode, is_grad_enabled
from paddle.base.core import _get_registered_phi_kernels

from . import conversion, eager, programs, views, writing
from .custom_op import CustomOp, Slot, flatten, regroup, run_custom_op
from .rules import Rule

_COMPLEX = (paddle.complex64, paddle.complex128)
_Replace = Callable[[Any, Any], Any]  # from a target and its new value to the result


@dataclass(eq=False)
class Op(CustomOp):
    """An op of the package. `kernel_params` and `dtype_from` are for `opgen test`."""

    _: KW_ONLY
    kernel: str
    kernel_params: Sequence[str | tuple[Any]]
    dtype_from: Sequence[str]
    views: Mapping[str, str] = field(default_factory=dict)  # from inputs to outputs
    has_grad_op: bool = False  # ops.cc gives Paddle the op's whole eager gradient
    is_always_in_place: bool = False  # as an optimizer is

    def __post_init__(self) -> None:
        super().__post_init__()
        self.function: Callable[..., Any] | None = None
        self.in_place_function: Callable[..., Any] | None = None
        self.grad_op: Op | None = None
        self.grad_outputs: Sequence[str] = ()
        self._saved: Sequence[str] = ()
        self.rule: Rule = lambda use: {}
        self._encoders = list(enumerate(attr.encode for attr in self.attrs.values()))
        inputs, outputs = self.inputs.values(), self.outputs.values()
        returned = [slot for slot in outputs if not slot.is_intermediate]
        # Whether Paddle takes its inputs, and gives its outputs, as they are.
        self._is_plain = returned == [Slot()] and not any(s.is_list for s in inputs)
        has_constants = any(slot.is_constant for slot in inputs)
        self._is_recorded_by_paddle = self.has_grad_op and not has_constants

    def has_own_kernel(self) -> bool:
        """Whether the kernel is the project's, and not Paddle's."""
        return self.kernel_name() != self.kernel

    def kernel_name(self) -> str:
        """The name under which its kernel is registered."""
        own = f"opgen_{self.library.name}_{self.kernel}"  # as OPGEN_KERNEL_NAME
        return own if own in _get_registered_phi_kernels() else self.kernel

    def set_functions(
        self,
        function: Callable[..., Any],
        in_place_function: Callable[..., Any] | None = None,
    ) -> None:
        self.function, self.in_place_function = function, in_place_function

    def gradient(
        self, grad_op: Op, through: Sequence[str], saves: Sequence[str]
    ) -> Callable[[Rule], Rule]:
        """Set the rule, which calls `grad_op` with the gradients of the outputs
        `through` and the values of the inputs and outputs `saves`."""
        self.grad_op, self.grad_outputs, self._saved = grad_op, through, saves

        def set_rule(rule: Rule) -> Rule:
            self.rule = rule
            return rule

        return set_rule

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
        is_direct = (
            self._is_recorded_by_paddle and not (inputs[1:] and _is_promoted(inputs))
        ) or all(getattr(tensor, "stop_gradient", True) for tensor in inputs)
        if like or not (self._is_plain and is_direct):
            return self._run_eagerly(self.checked(inputs), attrs, like or {})
        # The usual call, whose arguments are looked at only if it fails.
        try:
            arguments = [self.type, *inputs, *self.no_carriers]
            for index, encode in self._encoders:
                arguments.append(encode(attrs[index]))
            outputs: list[Any] = run_custom_op(*arguments)
        except Exception as error:
            self.checked(inputs)
            self.encode(attrs)
            self.add_name(error)
            raise
        return outputs

    def _run_eagerly(
        self, inputs: list[Any], attrs: Sequence[Any], like: Mapping[str, Any]
    ) -> list[Any]:
        encoded = self.encode(attrs)
        if not eager.needs_gradient(list(self.varying(inputs).values())):
            return self.run(eager.detached(inputs), encoded, like)
        if self.has_grad_op and not _is_promoted(flatten(inputs)):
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
        # A kernel may write through `view`, as batch_norm does to its running mean.
        written = [name for name, v in self.views.items() if v not in self.grad_outputs]
        with writing.ordered_for(self._tensors(written, self.checked(inputs))):
            traced, encoded, carriers = self._traced(inputs, attrs)
            inputs = self._map(written, writing.fence, traced)
            outputs = self.run(inputs, encoded, like, carriers)
            self._map(written, writing.fence, inputs)
        results = dict(zip(self.outputs, outputs, strict=True))
        for name, output in self.views.items():
            for source, view in product(
                self._tensors([name], traced), flatten([results[output]])
            ):
                views.record(source, view)
                views.record(conversion.in_program(source), view)  # fenced
        return outputs

    def _traced(
        self, inputs: Sequence[Any], attrs: Sequence[Any]
    ) -> tuple[list[Any], list[Any], list[Any]]:
        """The inputs, the encoded attributes and their carriers, in a program."""
        if not paddle.framework.in_pir_mode():
            raise NotImplementedError(f"{self.name} needs PIR, not the legacy graph")
        attrs = [
            conversion.in_program(value) if type.split else value
            for type, value in zip(self.attrs.values(), attrs, strict=True)
        ]
        carriers: list[Any] = []
        encoded = self.encode(attrs, carriers)
        return self.checked(conversion.in_program(inputs)), encoded, carriers

    def in_place(self, inputs: Sequence[Any], attrs: Sequence[Any]) -> list[Any]:
        inputs = self.checked(inputs)
        if in_dynamic_mode():
            return self._replaced(inputs, *self._write_eagerly(inputs, attrs))
        with writing.ordered_for(self._tensors(self.writes, inputs)):
            inputs, encoded, carriers = self._traced(inputs, attrs)
            outputs, replace = self._append_write(inputs, encoded, carriers)
            return self._replaced(inputs, outputs, replace)

    def _replaced(
        self, inputs: list[Any], outputs: list[Any], replace: _Replace
    ) -> list[Any]:
        results = dict(zip(self.outputs, outputs, strict=True))
        for name, target in zip(self.inputs, inputs, strict=True):
            if target is not None and (output := self.writes.get(name)):
                replaced = map(replace, flatten([target]), flatten([results[output]]))
                (results[output],) = regroup(replaced, [target])
        return list(results.values())

    def _write_eagerly(
        self, inputs: list[Any], attrs: Sequence[Any]
    ) -> tuple[list[Any], _Replace]:
        self._refuse_targets(inputs, views.was_shared, views.REFUSAL)
        if self.grad_op or not self.is_always_in_place:
            self._refuse_targets(
                inputs,
                lambda target: target.is_leaf and eager.needs_gradient([target]),
                "it is a leaf tensor that needs a gradient. Use paddle.no_grad()",
            )
        if not self.grad_op:
            inputs = self._map(
                self.writes, lambda t: t.detach() if t.is_leaf else t, inputs
            )
        # Paddle would pass a copy of a strided tensor, and drops an empty one.
        targets = self._tensors(self.writes, inputs)
        is_plain = all(target.is_contiguous() and target.size for target in targets)
        if is_plain and not eager.needs_gradient(inputs):
            encoded = self.encode(attrs)
            outputs = self.run(eager.detached(inputs), encoded, {}, in_place=True)
            return outputs, lambda target, value: target
        # The gradient may need what is about to be overwritten.
        clones = self._map(self.writes, Tensor.clone, inputs)
        if eager.needs_gradient(inputs):
            return self.call(clones, attrs), eager.overwrite
        return self.call(clones, attrs), eager.copy_into

    def _append_write(
        self, inputs: list[Any], encoded: Sequence[Any], carriers: Sequence[Any]
    ) -> tuple[list[Any], _Replace]:
        self._refuse_targets(inputs, views.is_shared, views.REFUSAL)
        targets = self._tensors(self.writes, inputs)
        needs_gradient = bool(self.grad_op) and eager.needs_gradient(inputs)
        written = [t for t in targets if writing.is_written(t, needs_gradient)]
        if written and not self.keeps_metas(inputs, encoded, carriers):
            written = []  # since the caller's tensor would keep its shape and dtype
        for target in written:
            writing.warn_of_earlier_readers(self.name, target)
        overwritten = {*self.writes, *self.writes.values()}
        is_saved = needs_gradient and not overwritten.isdisjoint(self._saved)
        # Paddle drops an in-place output that is 0-d.
        if (
            len(written) == len(targets)
            and not is_saved
            and all(target.ndim for target in targets)
        ):
            outputs = self.run(inputs, encoded, {}, carriers, in_place=True)
            return outputs, lambda old, new: writing.replace(self.name, old, new, True)

        def is_written(tensor: Any) -> bool:
            return any(map(tensor.is_same, written))

        def replace(target: Any, value: Any) -> Any:
            if was_written := is_written(target):
                value = writing.assign(value, target)
            return writing.replace(self.name, target, value, was_written)

        if is_saved:
            inputs = self._map(
                self.writes, lambda t: writing.copy(t) if is_written(t) else t, inputs
            )
        return self.run(inputs, encoded, {}, carriers), replace

    def _refuse_targets(
        self, inputs: Sequence[Any], is_refused: Callable[[Any], bool], reason: str
    ) -> None:
        for name, value in zip(self.inputs, inputs, strict=True):
            if name in self.writes and any(map(is_refused, flatten([value]))):
                raise ValueError(f"{self.name}: cannot write {name} in place: {reason}")

    def _tensors(self, names: Collection[str], inputs: Sequence[Any]) -> list[Any]:
        pairs = zip(self.inputs, inputs, strict=True)
        return flatten([value for name, value in pairs if name in names])

    def _map(
        self,
        names: Collection[str],
        function: Callable[[Any], Any],
        inputs: Sequence[Any],
    ) -> list[Any]:
        return [
            (
                regroup(map(function, flatten([value])), [value])[0]
                if name in names
                else value
            )
            for name, value in zip(self.inputs, inputs, strict=True)
        ]


def _is_promoted(tensors: Sequence[Any]) -> bool:
    """Whether a real tensor may be cast to complex, which its gradient must undo."""
    dtypes = {tensor.dtype for tensor in tensors if isinstance(tensor, Tensor)}
    return len(dtypes) > 1 and not dtypes.isdisjoint(_COMPLEX)


def support_programs(ops: Sequence[Op], refusing_op: str) -> None:
    programs.install({op: op.rule for op in ops}, refusing_op)
    if any(op.writes or op.views for op in ops):
        writing.allow_returning_written_values()
    if any(op.writes for op in ops):
        views.track_copies_of_sot()
