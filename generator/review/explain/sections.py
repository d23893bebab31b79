"""An explanation is sections of rows, which each format prints in its own way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from generator.evidence.cpp import Place
from generator.findings import Location
from generator.lowerings.eager import EagerFunction
from generator.lowerings.pir import PirOp, PirValue
from generator.model.names import EXTENSION, PIR, PROGRAM
from generator.model.ops import Attr, DTypeOf, Literal, Op, Source, Var, Wire
from generator.review import op_text
from generator.review.fields import facts_of
from generator.source import Text

from .subjects import Subject

_TITLES = {PIR: "PIR view", EXTENSION: "Extension view"}
_SOURCES = {
    Source.INPUT: "input",
    Source.OUTPUT: "output",
    Source.OUTPUT_GRAD: "gradient of output",
    Source.INPUT_GRAD: "gradient of input",
}


class Row(NamedTuple):
    name: str
    text: str
    origins: tuple[Text, ...] = ()  # the words of the spec that it came from
    cpp: Location | None = None


def sections_of(subject: Subject) -> dict[str, list[Row]]:
    """By title. None is empty."""
    op, views = subject.chain.head, subject.views
    sections: dict[str, Iterable[Row]] = {}
    if PROGRAM in views:
        sections["Inputs"] = map(_var_row, op.proto_inputs)
        sections["Outputs"] = map(_var_row, op.outputs)
        sections["Attributes"] = (row for attr in op.attrs for row in _attr_rows(attr))
        sections["Extra attributes"] = (next(_attr_rows(a)) for a in op.extra_attrs)
    sections["Running"] = _fact_rows(op, views)
    for forward, grad in pairwise(subject.chain.ops):
        name = forward.type if PROGRAM in views else forward.api_name
        sections[f"Gradient of {name}"] = _fact_rows(grad, views)
    sections["Eager view"] = map(_function_row, subject.functions)
    for view, ops in subject.pir_ops.items():
        sections[_TITLES[view]] = _pir_rows(ops)
    for owner in subject.chain.ops:
        sections[f"C++ of {owner.api_name}"] = _cpp_rows(subject, owner)
    filled = {title: list(rows) for title, rows in sections.items()}
    return {title: rows for title, rows in filled.items() if rows}


def _cpp_rows(subject: Subject, op: Op) -> Iterator[Row]:
    shown = set()  # back ends share a prototype, and often a definition
    for mention, places in subject.cpp(op):
        rows = [Row("", cpp_text(place), cpp=place.location) for place in places]
        rows = [row for row in dict.fromkeys(rows) if row not in shown]
        shown.update(rows)
        if not places:
            rows = [Row("", f"{mention.name}, not in the sources")]
        yield from (
            r if n else r._replace(name=mention.kind) for n, r in enumerate(rows)
        )


def cpp_text(place: Place) -> str:
    if place.role != "registration":
        return f"{place.name}, {place.role}"
    dtypes = ", ".join(sorted(place.dtypes or ["dtypes not listed"]))
    return f"{place.name} on {place.backend or 'an unknown back end'}: {dtypes}"


def _var_row(var: Var) -> Row:
    if var.carries:
        return Row(
            var.name, ", ".join([f"carries {var.carries}", *var.flags]), (var.name,)
        )
    text = ", ".join([str(var.declared), *var.flags])
    return Row(var.name, text, (var.declared.name, var.name))


def _attr_rows(attr: Attr) -> Iterator[Row]:
    """Then the ways in which a value can reach it, by falling priority."""
    declared = attr.declared
    default = f"default {op_text.default(attr)}" if attr.default else "required"
    text = f"{declared.type} {declared.name}, stored as {attr.stored}, {default}"
    yield Row(attr.name, text, (declared.name, attr.name))
    forms = [
        f"input {var.name} ({'a list of tensors' if var.duplicable else 'one tensor'})"
        for var in attr.carriers
    ]
    if forms := forms + ["the attribute, holding a variable"] * attr.support_tensor:
        forms.append("the attribute, holding a value")
        yield from (Row("", f"{rank}. {form}") for rank, form in enumerate(forms, 1))


def _fact_rows(op: Op, views: list[str]) -> Iterator[Row]:
    seen = set()  # views may have their own forms of one fact
    if PROGRAM in views and op.wiring:
        yield from _wiring_rows(op)
        seen.add(("backward", ""))
    for fact in facts_of(op, op_text.Names(is_legacy=PROGRAM in views), *views):
        if fact.text and not fact.is_detail and (fact.label, fact.owner) not in seen:
            seen.add((fact.label, fact.owner))
            owner = f"{fact.owner}: " * bool(fact.owner)
            yield Row(fact.label, owner + fact.text, (fact.at,))
    if PROGRAM in views and op.checkpoints:
        yield Row("version", str(len(op.checkpoints)))


def _wiring_rows(grad: Op) -> Iterator[Row]:
    assert grad.wiring
    type, inputs, outputs, copies_attrs, attrs = grad.wiring
    how = "" if grad.kernel else f", invoked by {grad.name}"
    yield Row("op", type + how, (grad.declared_name, grad.type))
    yield from (Row(wire.slot.name, f"<- {_origin(wire)}") for wire in inputs)
    for wire in outputs:
        kept = " (empty places kept)" * wire.keep_empty
        yield Row(wire.slot.name, f"-> {_origin(wire)}{kept}")
    for attr, value in attrs:
        if isinstance(value, DTypeOf):
            yield Row(attr.name, f"<- dtype of {_origin(value)}")
        elif isinstance(value, Literal):
            yield Row(attr.name, f"<- {op_text.constant(value, attr.kind)}")
        else:
            yield Row(attr.name, f"<- attribute {value.name}")
    if copies_attrs and grad.attrs:
        yield Row("attributes", "all copied")


def _origin(wire: Wire | DTypeOf) -> str:
    return f"{_SOURCES[wire.source]} {wire.of.name}"


def _function_row(function: EagerFunction) -> Row:
    parameters, results = function.signature
    given = ", ".join(_parameter(parameter.of) for parameter in parameters)
    returned = ", ".join(map(_parameter, results)) or "None"
    return Row(function.name, f"({given}) -> {returned}", (function.op.declared_name,))


def _parameter(argument: Var | Attr) -> str:
    is_optional = isinstance(argument, Var) and argument.dispensable
    return " ".join(str(argument.declared).split()) + " (optional)" * is_optional


def _pir_rows(ops: Iterable[PirOp]) -> Iterator[Row]:
    """Ops that differ only in name and kernel share their other rows."""
    for (_, inputs, attrs, outputs), alike in groupby(
        ops, lambda op: (op.op, op.inputs, op.attrs, op.outputs)
    ):
        for op in alike:
            kernel = f"kernel {op.kernel}" if op.kernel else "no kernel"
            yield Row(op.name, kernel, (op.op.declared_name,))
        for title, items in (
            ("inputs", list(map(_value, inputs))),
            ("attributes", [f"{attr.name}: {attr.type}" for attr in attrs]),
            ("outputs", list(map(_value, outputs))),
        ):
            if items:
                yield Row("", f"{title} {', '.join(items)}")


def _value(value: PirValue) -> str:
    notes = ["list"] * value.is_list + ["optional"] * value.is_optional
    notes += [str(value.of.declared.type)] * isinstance(value.of, Attr)
    return f"{value.name} ({', '.join(notes)})" if notes else value.name
