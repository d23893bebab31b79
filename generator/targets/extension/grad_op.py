"""The C++ grad op, through which Paddle takes an eager first gradient by itself."""

from __future__ import annotations

from generator.lowerings.custom_op import CustomOp, attribute, slot
from generator.model.ops import Attr, Op, Source, Var

from .cpp_declarations import default
from .cpp_wrappers import (
    attr_declarations,
    grad_slot_names,
    read_attr,
    read_input,
    slot_name,
)


class GradOp:
    """The PD_BUILD_GRAD_OP of a forward op: its slots, and its call of `Compute`."""

    def __init__(self, custom: CustomOp, grad: Op) -> None:
        self._grad = grad
        self._wires = {wire.slot: wire for wire in custom.grad_inputs}
        self._written = {wire.slot: wire.of for wire in custom.grad_outputs}
        values = custom.grad_attrs(grad).items()
        self._sources = {attr: v for attr, v in values if isinstance(v, Attr)}
        read = custom.differentiated
        self._makes_zeros = len(read) > 1
        unread = [v for v in custom.op.outputs if v not in read and not v.intermediate]
        wanted = [(wire.source, wire.of) for wire in custom.grad_inputs]
        wanted += [(Source.OUTPUT, var) for var in read if self._makes_zeros]
        wanted += [(Source.INPUT, v) for v in self._written.values() if v.dispensable]
        wanted += [(Source.OUTPUT_GRAD, var) for var in unread]
        self._inputs = dict.fromkeys(wanted)
        self.read = [var.declared.name for var in read]
        self.unread = [var.declared.name for var in unread]

    @property
    def inputs(self) -> str:
        return ", ".join(
            (
                grad_slot_names([var])
                if source is Source.OUTPUT_GRAD
                else slot_name(slot(var))
            )
            for source, var in self._inputs
        )

    @property
    def outputs(self) -> str:
        return grad_slot_names(self._written.values())

    @property
    def attrs(self) -> str:
        return attr_declarations(map(attribute, dict.fromkeys(self._sources.values())))

    @property
    def arguments(self) -> str:
        grad = self._grad
        attrs = (
            read_attr(self._sources[attr]) if attr in self._sources else default(attr)
            for attr in grad.attrs
        )
        inputs, outputs = map(self._input, grad.inputs), map(self._output, grad.outputs)
        return ", ".join(["call", *inputs, *attrs, *outputs])

    def _input(self, var: Var) -> str:
        if not (wire := self._wires.get(var)):
            return "{}"
        name = wire.of.declared.name
        if wire.source is not Source.OUTPUT_GRAD:
            return read_input(var, name)
        if self._makes_zeros:
            return f'call.{"optional_" * var.dispensable}output_grad("{name}")'
        return read_input(var, f"{name}@GRAD")

    def _output(self, var: Var) -> str:
        if not (input := self._written.get(var)):
            return "{}"
        name = input.declared.name
        wanted = f', call.has_input("{name}")' * input.dispensable
        return f'call.output("{name}@GRAD"{wanted})'
