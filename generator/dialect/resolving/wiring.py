"""Where a grad op's slots and attributes come from, and what an invoke passes on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from generator.dialect.reading.fitting import Misfit, fit
from generator.model.ops import (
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
from generator.model.signatures import Call, Term

from .arguments import as_stored
from .forward_names import ForwardNames


def wired(forward_op: Op, grad: Op, rule: Call | None, invoked: Op | None) -> Op:
    """`grad` with its wiring. It has none without a kernel or an op to invoke."""
    assert grad.forward  # an entry without it is not resolved
    forward = ForwardNames(forward_op, grad.forward)
    wiring = None
    if grad.kernel:
        wiring = _wire_kernel(forward, grad)
    elif invoked and grad.invoke:
        wiring = _wire_invoke(forward, grad, grad.invoke, invoked)
    composite = rule and _composite(forward, grad, rule)
    return replace(grad, wiring=wiring, composite=composite)


def _composite(forward: ForwardNames, grad: Op, call: Call) -> Composite:
    known: dict[str, Wire | Attr | Literal] = {
        **{attr.declared.name: attr.default for attr in grad.attrs if attr.default},
        **forward.attrs,
        **{w.slot.declared.name: w for w in _written(forward, grad, grad.outputs)},
        **{w.slot.declared.name: w for w in _read(forward, grad)},
    }
    # An unknown name is passed to C++ unchanged. A rule warns about it.
    arguments = (known.get(t.name or "", Literal(t.text, None)) for t in call.terms)
    return Composite(call.name, tuple(arguments), call.terms)


def _read(forward: ForwardNames, grad: Op) -> list[Wire]:
    return [
        Wire(var, origin.source, origin.var)
        for var in grad.inputs
        if (origin := forward.reads.get(var.declared.name)) and origin.var
    ]


def _wire_kernel(forward: ForwardNames, grad: Op) -> Wiring:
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


def _wire_invoke(forward: ForwardNames, grad: Op, call: Call, target: Op) -> Wiring:
    defaults = {attr.declared.name: attr.default for attr in grad.attrs}
    inputs: list[Wire] = []
    attrs: list[tuple[Attr, Attr | Literal | DTypeOf]] = []
    for slot, term in zip(target.parameters, call.terms, strict=False):
        origin = forward.reads.get(term.name or "")
        if isinstance(slot, Var):
            if origin and origin.var:
                inputs.append(Wire(slot, origin.source, origin.var))
        elif origin and origin.var and term.is_dtype:
            attrs.append((slot, DTypeOf(origin.source, origin.var)))
        elif term.name in forward.attrs:
            attrs.append((slot, forward.attrs[term.name]))
            inputs += _carried(slot, forward.attrs[term.name])
        elif value := defaults.get(term.name) if term.name else _passed(term, slot):
            attrs.append((slot, value))
    outputs = _written(forward, grad, target.outputs)
    return Wiring(target.type, tuple(inputs), tuple(outputs), False, tuple(attrs))


def _written(forward: ForwardNames, grad: Op, slots: tuple[Var, ...]) -> Iterator[Wire]:
    for slot, output in zip(slots, grad.outputs, strict=False):
        name = output.declared.name
        # An invoked op's XShape goes where the forward op's went.
        origin = forward.writes.get(name) or forward.reads.get(name)
        if origin and origin.var:
            keep_empty = name in forward.writes and name in grad.compat.keep_empty
            yield Wire(slot, origin.source, origin.var, keep_empty)


def _carried(attr: Attr, source: Attr) -> list[Wire]:
    """Pass on the inputs that give an attribute, each to one of the same form."""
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
    own: dict[str, Var | Attr] = {p.declared.name: p for p in op.parameters}
    arguments: list[tuple[Var | Attr, Operand | DTypeOf]] = []
    terms = op.invoke.terms if op.invoke else ()
    for slot, term in zip(target.parameters, terms, strict=False):
        value: Operand | DTypeOf | None = own.get(term.name or "")
        if isinstance(value, Var) and term.is_dtype:
            value = DTypeOf(Source.INPUT, value)
        elif isinstance(slot, Attr) and not term.name:
            value = _passed(term, slot)
        if value:
            arguments.append((slot, value))
    return Delegation(target, tuple(arguments))
