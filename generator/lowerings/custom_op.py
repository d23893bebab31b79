"""An op as the custom ops that an extension registers with Paddle.

Every op with a kernel becomes one, including grad ops. Python's gradient rules call
those, because Paddle gives a custom op's own grad op no gradient past the second.
Saved models hold these names, the order of the slots and the attributes' names.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile, zip_longest
from typing import NamedTuple

from generator.model.ops import (
    Attr,
    Chain,
    DTypeOf,
    Kernel,
    Literal,
    Model,
    Op,
    Operand,
    Source,
    Var,
    Wire,
)

# A custom op carries these as they are. The extension encodes other types as text.
_CARRIED_AS_THEY_ARE = ("bool", "int", "int64_t", "float")


class Slot(NamedTuple):
    """An input or an output. An input may carry an attribute or buffer an output."""

    name: str
    of: Var | Attr
    is_list: bool
    is_optional: bool = True  # to Paddle, which otherwise refuses an unset output


class Attribute(NamedTuple):
    name: str
    type: str  # in C++
    of: Attr | Var  # or the output for which it says whether it is wanted


class Registration(NamedTuple):
    """One PD_BUILD_OP."""

    type: str
    op: Op
    inputs: tuple[Slot, ...]
    attrs: tuple[Attribute, ...]
    outputs: tuple[Slot, ...]
    inplace: tuple[tuple[Slot, Slot], ...]  # an input, and the output that replaces it

    @property
    def name(self) -> str:
        """As a program has it, after `custom_op.`."""
        return self.type + "_" * bool(self.inplace)


@dataclass(frozen=True, slots=True)
class CustomOp:
    op: Op
    kernel: Kernel
    type: str
    grad: Op | None  # the next of its chain, if that is wired
    is_own_grad_last: bool

    @property
    def kernel_name(self) -> str:
        return self.kernel.usual_variant.func

    @property
    def operands(self) -> list[Operand]:
        """The kernel's arguments, without its outputs."""
        inputs, attrs = kernel_operands(self.kernel)
        return [*inputs, *attrs]

    @property
    def data_type(self) -> tuple[Operand, ...]:
        """A grad op implies it as in eager mode, but never from an index or a mask."""
        kernel, wiring = self.kernel, self.op.wiring
        if not (wiring and kernel.is_data_type_implied):
            return kernel.data_type
        varying = [w.of for w in wiring.inputs if w.source is Source.OUTPUT_GRAD]
        varying += [wire.of for wire in wiring.outputs]
        floats = [wire.slot for wire in wiring.inputs if wire.of in varying]
        inputs = tuple(var for var in reversed(self.op.inputs) if var in floats)
        optional = len([*takewhile(lambda var: var.dispensable, inputs)])
        return inputs[: optional + 1] or kernel.data_type

    @property
    def has_grad_op(self) -> bool:
        """Whether PD_BUILD_GRAD_OP can give all of its eager gradient.

        It can neither take a list's gradient nor cast the gradient of an input that was cast.
        """
        is_simple = not (self.lists or self.kernel.support_trans_dtype)
        return not self.op.is_grad and self.is_own_grad_last and is_simple

    @property
    def carried(self) -> list[Attr]:
        """The attributes that a tensor may give."""
        return [a for a in self.op.attrs if a.kind in ("SCALAR", "INT_ARRAY")]

    @property
    def lists(self) -> list[Var]:
        """The outputs that are written into buffers."""
        return [var for var in self.op.outputs if var.duplicable]

    @property
    def flagged(self) -> list[Var]:
        """The gradients whose number depends on the forward op's input."""
        wires = self.op.wiring.outputs if self.op.wiring else ()
        return [w.slot for w in wires if w.of.dispensable or w.slot.duplicable]

    @property
    def inplace(self) -> tuple[tuple[Var, Var], ...]:
        """A grad op's `inplace` only saves memory, which a custom op cannot."""
        return () if self.op.is_grad else self.op.inplace

    @property
    def views(self) -> tuple[tuple[Var, Var], ...]:
        """A grad op's `view` only saves memory too."""
        return () if self.op.is_grad else self.op.view

    @property
    def is_always_in_place(self) -> bool:
        """Whether Paddle has only the in-place form of such an entry."""
        return self.op.declared_name.endswith("_")

    @property
    def absent_with(self) -> dict[Var, Var]:
        """The outputs that exist only if an optional input is given, with that input."""
        return {
            output: source
            for source, output in self.inplace
            if source.dispensable and (self.is_always_in_place or output.duplicable)
        }

    @property
    def registrations(self) -> list[Registration]:
        """The functional form, and the in-place form if there is one."""
        op = self.op
        inputs = (*map(slot, op.inputs), *map(slot, self.carried))
        flags = (
            Attribute(f"wants_{var.declared.name}", "bool", var) for var in self.flagged
        )
        attrs = (*map(attribute, op.attrs), *flags)
        outputs = {
            var: slot(var)._replace(
                is_optional=not var.duplicable or var in self.absent_with
            )
            for var in op.outputs
        }
        # A list can leave a custom op only in the place of an input.
        buffers = {
            outputs[var]._replace(name=f"{var.declared.name}@BUFFER"): outputs[var]
            for var in self.lists
        }
        results = tuple(outputs.values())
        functional = Registration(
            self.type, op, (*inputs, *buffers), attrs, results, tuple(buffers.items())
        )
        if not self.inplace:
            return [functional]
        written = tuple((slot(source), outputs[out]) for source, out in self.inplace)
        type = f"{self.type}_InPlace"
        return [functional, Registration(type, op, inputs, attrs, results, written)]

    @property
    def saved(self) -> list[Var]:
        """The inputs and outputs whose values the gradient reads."""
        unread = self.grad.no_need_buffer if self.grad else ()
        wires = (w for w in self.grad_inputs if w.source is not Source.OUTPUT_GRAD)
        return [wire.of for wire in wires if wire.slot not in unread]

    @property
    def differentiated(self) -> list[Var]:
        """The outputs whose gradients the grad op takes."""
        return [w.of for w in self.grad_inputs if w.source is Source.OUTPUT_GRAD]

    @property
    def grad_inputs(self) -> list[Wire]:
        wiring = self.grad and self.grad.wiring
        return [w for w in wiring.inputs if not w.slot.carries] if wiring else []

    @property
    def grad_outputs(self) -> list[Wire]:
        wiring = self.grad and self.grad.wiring
        wires = wiring.outputs if wiring else ()
        return [wire for wire in wires if wire.source is Source.INPUT_GRAD]

    @property
    def constants(self) -> list[Var]:
        """The inputs to which its grad op gives no gradient, as that is zero.

        A grad op's input is not one if an output without a gradient may depend on it.
        """
        is_covered = all(var in self.differentiated for var in self.op.outputs)
        if not self.grad or (self.op.is_grad and not is_covered):
            return []
        written = [wire.of for wire in self.grad_outputs]
        return [var for var in self.op.inputs if var not in written]

    def grad_attrs(self, target: Op) -> dict[Attr, Attr | Literal | DTypeOf]:
        """The values for the attributes of the grad op, or of the op that it invokes."""
        wiring = self.grad and self.grad.wiring
        if not wiring:
            return {}
        copied = {attr.name: attr for attr in self.op.attrs if wiring.copies_attrs}
        same = {attr: copied[attr.name] for attr in target.attrs if attr.name in copied}
        return {**same, **dict(wiring.attrs)}


def slot(argument: Var | Attr) -> Slot:
    is_list = isinstance(argument, Var) and argument.duplicable
    return Slot(argument.declared.name, argument, is_list)


def attribute(attr: Attr) -> Attribute:
    """The prefix keeps it apart from the attributes that PIR gives every op."""
    type = attr.declared.type
    is_plain = type.kind in ("PLAIN", "INT_ARRAY")
    is_native = is_plain and type.element in _CARRIED_AS_THEY_ARE
    element = type.element if is_native else "std::string"
    if type.is_list:
        element = f"std::vector<{element.replace('bool', 'int')}>"
    return Attribute(f"attr_{attr.declared.name}", element, attr)


def registrations(model: Model, extension_name: str) -> dict[str, Registration]:
    """Every custom op of an extension, by its name in a program."""
    return {
        registration.name: registration
        for chain in model.chains
        for custom in custom_ops(chain, extension_name)
        for registration in custom.registrations
    }


def custom_ops(chain: Chain, prefix: str) -> Iterator[CustomOp]:
    """Up to the first `invoke`, past which the invoked op's own chain takes over."""
    if chain.head.is_grad:
        return
    for op, grad, next_grad in zip_longest(chain.ops, chain.ops[1:], chain.ops[2:]):
        if not op.kernel:
            return
        grad = grad if grad and grad.wiring else None
        is_last = bool(grad and grad.kernel and not (next_grad and next_grad.wiring))
        yield CustomOp(op, op.kernel, type_name(prefix, op.api_name), grad, is_last)


def type_name(prefix: str, name: str) -> str:
    """Paddle takes a custom op with `_grad` anywhere in its name for a grad op."""
    return f"{prefix}_{name}".replace("_grad", "_Grad")


def kernel_operands(kernel: Kernel) -> tuple[list[Var], list[Attr | Literal]]:
    """Its inputs and its attributes, each in the order of `param`, as in eager mode."""
    inputs = [param for param in kernel.params if isinstance(param, Var)]
    return inputs, [param for param in kernel.params if not isinstance(param, Var)]
