"""The C++ grad op, through which Paddle takes an eager first gradient by itself."""

from __future__ import annotations

from generator.model.ops import Attr, Op, Source, Var

from .cpp_declarations import default
from .cpp_wrappers import attr_declaration, grad_slots, read_attr, read_input, slot
from .custom_ops import CustomOp


class GradOp:
    """The PD_BUILD_GRAD_OP of a forward op: what it takes, and how it calls on."""

    def __init__(self, custom: CustomOp, grad: Op) -> None:
        self._grad = grad
        self._wires = {wire.slot: wire for wire in custom.grad_inputs}
        self._written = custom.grad_outputs
        values = custom.grad_attrs(grad).items()
        self._sources = {attr: v for attr, v in values if isinstance(v, Attr)}
        wanted = [(wire.source, wire.of) for wire in custom.grad_inputs]
        read = [var for source, var in wanted if source is Source.OUTPUT_GRAD]
        self._makes_zeros = len(read) > 1
        unread = [v for v in custom.op.outputs if v not in read and not v.intermediate]
        wanted += [(Source.OUTPUT, var) for var in read if self._makes_zeros]
        wanted += [(Source.INPUT, w.of) for w in self._written if w.of.dispensable]
        wanted += [(Source.OUTPUT_GRAD, var) for var in unread]
        self._inputs = list(dict.fromkeys(wanted))
        self._attrs = list(dict.fromkeys(self._sources.values()))
        self.read = [self._index(Source.OUTPUT_GRAD, var) for var in read]
        self.unread = [(self._index(Source.OUTPUT_GRAD, var), var) for var in unread]

    def _index(self, source: Source, var: Var) -> int:
        return self._inputs.index((source, var))

    @property
    def inputs(self) -> str:
        return ", ".join(
            f"Grad({slot(var)})" if source is Source.OUTPUT_GRAD else slot(var)
            for source, var in self._inputs
        )

    @property
    def outputs(self) -> str:
        return grad_slots(wire.of for wire in self._written)

    @property
    def attrs(self) -> str:
        return ", ".join(map(attr_declaration, self._attrs))

    @property
    def arguments(self) -> str:
        grad = self._grad
        attrs = (
            (
                read_attr(source, self._attrs.index(source))
                if (source := self._sources.get(attr))
                else default(attr)
            )
            for attr in grad.attrs
        )
        inputs, outputs = map(self._input, grad.inputs), map(self._output, grad.outputs)
        return ", ".join(["call", *inputs, *attrs, *outputs])

    def _input(self, var: Var) -> str:
        if not (wire := self._wires.get(var)):
            return "{}"
        index = self._index(wire.source, wire.of)
        if wire.source is Source.OUTPUT_GRAD and self._makes_zeros:
            like = self._index(Source.OUTPUT, wire.of)
            return f"call.{'optional_' * var.dispensable}output_grad({index}, {like})"
        return read_input(var, index)

    def _output(self, var: Var) -> str:
        for index, wire in enumerate(self._written):
            if wire.slot == var and wire.of.dispensable:
                given = f"call.has_input({self._index(Source.INPUT, wire.of)})"
                return f"call.output({index}, {given})"
            if wire.slot == var:
                return f"call.output({index})"
        return "{}"
