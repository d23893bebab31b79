"""Where a grad op's slots and attributes come from, and what an invoke passes on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from generator.reading.phrases import Call, Term
from generator.reading.signatures import Prototype
from generator.reading.types import Misfit, fit

from .arguments import GRAD, as_stored
from .ops import (
    Attr,
    Composite,
    Delegation,
    DTypeOf,
    Literal,
    Op,
    Operand,
    Source,
    Var,
    Wire,
    Wiring,
)

Origin = tuple[Source, Var]


class _Forward:
    """The forward op's arguments, under the names that a `forward` line gives them."""

    def __init__(self, op: Op, line: Prototype) -> None:
        tensors = [arg.name for arg in line.args if arg.type.is_tensor]
        others = [arg.name for arg in line.args if not arg.type.is_tensor]
        results = [arg.name for arg in line.outputs]
        inputs = list(zip(tensors, op.inputs, strict=False))
        outputs = list(zip(results, op.outputs, strict=False))
        self.reads: dict[str, Origin] = {
            **{name + GRAD: (Source.OUTPUT_GRAD, var) for name, var in outputs},
            **{name: (Source.OUTPUT, var) for name, var in outputs},
            **{name: (Source.INPUT, var) for name, var in inputs},
        }
        self.writes = {name + GRAD: var for name, var in inputs}
        self.attrs: dict[str, Attr] = {attr.declared.name: attr for attr in op.attrs}
        if any(name not in self.attrs for name in others):
            self.attrs = dict(zip(others, op.attrs, strict=False))
        # Paddle compares names after renaming, so a grad op may use the legacy one.
        self.attrs = {attr.name: attr for attr in op.attrs} | self.attrs


def wired(forward_op: Op, grad: Op, invoked: Op | None) -> Op:
    """`grad` with its wiring. It has none without a kernel or an op to invoke."""
    forward = _Forward(forward_op, grad.entry.fields["forward"])
    wiring = None
    if grad.kernel:
        wiring = _wire_kernel(forward, grad)
    elif invoked:
        wiring = _wire_invoke(forward, grad, invoked)
    return replace(grad, wiring=wiring, composite=_composite(forward, grad))


def _composite(forward: _Forward, grad: Op) -> Composite | None:
    call: Call | None = grad.entry.fields.get("composite")
    if call is None:
        return None
    known: dict[str, Wire | Attr | Literal] = {
        **{attr.declared.name: attr.default for attr in grad.attrs if attr.default},
        **forward.attrs,
        **{w.slot.declared.name: w for w in _written(forward, grad, grad.outputs)},
        **{w.slot.declared.name: w for w in _read(forward, grad)},
    }
    # A name that is unknown goes to C++ as it is, after a warning.
    arguments = (known.get(t.name or "", Literal(t.text, None)) for t in call.terms)
    return Composite(call.name, tuple(arguments))


def _read(forward: _Forward, grad: Op) -> list[Wire]:
    return [
        Wire(var, *forward.reads[var.declared.name])
        for var in grad.inputs
        if var.declared.name in forward.reads
    ]


def _wire_kernel(forward: _Forward, grad: Op) -> Wiring:
    inputs = _read(forward, grad)
    attrs: list[tuple[Attr, Attr | Literal | DTypeOf]] = []
    for attr in grad.attrs:
        source = forward.attrs.get(attr.declared.name)
        if source:
            inputs += _carried(attr, source)
        value = source or attr.default
        if value and not (source and source.name == attr.name):
            attrs.append((attr, value))
    outputs = tuple(_written(forward, grad, grad.outputs))
    return Wiring(grad.type, tuple(inputs), outputs, True, tuple(attrs))


def _wire_invoke(forward: _Forward, grad: Op, target: Op) -> Wiring:
    call: Call = grad.entry.fields["invoke"]
    defaults = {attr.declared.name: attr.default for attr in grad.attrs}
    inputs: list[Wire] = []
    attrs: list[tuple[Attr, Attr | Literal | DTypeOf]] = []
    for slot, term in zip(target.parameters, call.terms, strict=False):
        origin = forward.reads.get(term.name or "")
        if isinstance(slot, Var):
            inputs += [Wire(slot, *origin)] if origin else []
        elif origin and term.is_dtype:
            attrs.append((slot, DTypeOf(*origin)))
        elif term.name in forward.attrs:
            attrs.append((slot, forward.attrs[term.name]))
            inputs += _carried(slot, forward.attrs[term.name])
        elif value := defaults.get(term.name) if term.name else _passed(term, slot):
            attrs.append((slot, value))
    outputs = _written(forward, grad, target.outputs)
    return Wiring(target.type, tuple(inputs), tuple(outputs), False, tuple(attrs))


def _written(forward: _Forward, grad: Op, slots: tuple[Var, ...]) -> Iterator[Wire]:
    for slot, output in zip(slots, grad.outputs, strict=False):
        name = output.declared.name
        if name in forward.writes:
            keep_empty = name in grad.compat.keep_empty
            yield Wire(slot, Source.INPUT_GRAD, forward.writes[name], keep_empty)
        elif name in forward.reads:  # an invoked op's XShape goes where the first went
            yield Wire(slot, *forward.reads[name])


def _carried(attr: Attr, source: Attr) -> list[Wire]:
    """Pass on the inputs that stand for an attribute, each to its like."""
    return [
        Wire(slot, Source.INPUT, given)
        for slot in attr.carriers
        for given in source.carriers
        if given.duplicable == slot.duplicable
    ]


def _passed(term: Term, slot: Attr) -> Literal | None:
    if term.value is None:
        return None
    try:
        return as_stored(term.text, fit(term.value, slot.declared.type), slot.element)
    except Misfit:
        return None


def delegate(op: Op, target: Op) -> Delegation:
    own: dict[str, Var | Attr] = {each.declared.name: each for each in op.parameters}
    arguments: list[tuple[Var | Attr, Operand | DTypeOf]] = []
    for slot, term in zip(
        target.parameters, op.entry.fields["invoke"].terms, strict=False
    ):
        value: Operand | DTypeOf | None = own.get(term.name)
        if isinstance(value, Var) and term.is_dtype:
            value = DTypeOf(Source.INPUT, value)
        elif isinstance(slot, Attr) and not term.name:
            value = _passed(term, slot)
        if value:
            arguments.append((slot, value))
    return Delegation(target, tuple(arguments))
