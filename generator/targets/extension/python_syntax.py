"""The Python of an extension: its functions, its ops and their gradient rules."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from generator.model.ops import Attr, DTypeOf, Literal, Op, Operand, Source, Var
from generator.model.types import ENUMERATORS, Value
from generator.targets.naming import class_name
from generator.targets.python_source import (
    call,
    enumerator,
    free_name,
    literal,
    summary_lines,
)

from .custom_ops import CustomOp

_ANNOTATIONS = {
    "SCALAR": "attributes.ScalarLike",
    "INT_ARRAY": "attributes.IntArrayLike",
    "DATA_TYPE": "attributes.DTypeLike",
    "PLACE": "attributes.PlaceLike",
    "DATA_LAYOUT": "str | None",
}
_ELEMENTS = {"int64_t": "int", "double": "float", "Scalar": "complex"}
# What the module reads, and so no function or parameter may shadow.
_TAKEN = {
    *("attributes", "bool", "complex", "float", "int", "list", "str", "tuple"),
    *("Gradients", "LIBRARY", "OPS", "Op", "REQUIRED", "Sequence", "Slot", "Tensor"),
    *("Use", "FORMAT_VERSION", "traced_whole", "writes_in_place", "_outputs"),
    "differentiate_in_programs",
}


class Function(NamedTuple):
    name: str
    decorator: str
    parameters: str
    returns: str
    doc: str
    call: str
    result: str


def _name(each: Var | Attr) -> str:
    return free_name(each.declared.name, _TAKEN)


def constant(op: Op) -> str:
    """The name of its `Op`."""
    name = op.api_name
    return f"_{name.upper()}" if name.islower() else f"_{class_name(name)}"


def functions(op: Op) -> list[Function]:
    """A forward op has a function, and an in-place one if it declares `inplace`."""
    if op.is_grad or not (op.kernel or op.delegation):
        return []
    returned = [(i, v) for i, v in enumerate(op.outputs) if not v.intermediate]
    types = ["Tensor" + " | None" * var.dispensable for _, var in returned]
    results = [f"_outputs[{index}]" for index, _ in returned]
    target, passed = _call(op)
    plain = Function(
        name=free_name(op.api_name, _TAKEN),
        decorator="traced_whole",
        parameters=", ".join(_parameters(op)),
        returns=f"tuple[{', '.join(types)}]" if types[1:] else "".join(types) or "None",
        doc=_doc(op.doc or f"Run the op `{op.name}`."),
        call=f"{target}.call({passed})",
        result=f"({', '.join(results)})" if results[1:] else "".join(results),
    )
    if not (op.inplace and op.kernel):
        return [plain]
    writes = {a.declared.name: b.declared.name for a, b in op.inplace}
    written = ", ".join(_name(source) for source, _ in op.inplace)
    in_place = plain._replace(
        name=plain.name + "_",
        decorator="writes_in_place",
        doc=_doc(f"As `{plain.name}`, but written in place into {written}."),
        call=f"{target}.in_place({passed}, {literal(writes)})",
    )
    return [plain, in_place]


def _doc(text: str) -> str:
    """As black has it: the closing quotes share the line of a one-line text."""
    lines = summary_lines(text)
    return "\n    ".join(lines) + ("\n    " if lines[1:] else " " * text.endswith('"'))


def _parameters(op: Op) -> Iterator[str]:
    follows_default = False
    for each in op.parameters:
        if isinstance(each, Attr):
            annotation = _annotation(each)
            default = _default(each) if each.declared.default else ""
        else:
            annotation = "Sequence[Tensor]" if each.duplicable else "Tensor"
            annotation += " | None" * each.dispensable
            default = "None" * each.dispensable
        default = default or "REQUIRED" * follows_default
        follows_default = bool(default)
        yield f"{_name(each)}: {annotation}" + f" = {default}" * follows_default


def _annotation(attr: Attr) -> str:
    type = attr.declared.type
    element = _ELEMENTS.get(type.element, type.element)
    return _ANNOTATIONS.get(
        type.kind, f"Sequence[{element}]" if type.is_list else element
    )


def _default(attr: Attr) -> str:
    default = attr.declared.default
    return _value(default.value if default else None, attr)


def _value(value: Value, attr: Attr) -> str:
    if attr.kind in ENUMERATORS:
        return literal(enumerator(value, attr.kind))
    if isinstance(value, tuple):  # not a list, which callers could change
        return f"({literal(value)[1:-1]}{',' * (len(value) == 1)})"
    is_stored_as_text = attr.kind == "SCALAR" and isinstance(value, str)
    return literal(float(str(value).rstrip("f")) if is_stored_as_text else value)


def _call(op: Op) -> tuple[str, str]:
    """The `Op` that runs a forward op, after any `invoke`, and its arguments."""
    given: dict[Var | Attr, str] = {each: _name(each) for each in op.parameters}
    while op.delegation and not op.kernel:
        given = {
            slot: _passed(value, slot, given) for slot, value in op.delegation.arguments
        }
        op = op.delegation.target
    return constant(op), _arguments(op, given)


def _passed(
    value: Operand | DTypeOf, slot: Var | Attr, given: Mapping[Var | Attr, str]
) -> str:
    if isinstance(value, DTypeOf):
        return f"{given[value.of]}{'[0]' * value.of.duplicable}.dtype"
    if isinstance(value, Literal):
        return _value(value.value, slot) if isinstance(slot, Attr) else "None"
    return given.get(value) or (_default(value) if isinstance(value, Attr) else "None")


def _arguments(op: Op, given: Mapping[Var | Attr, str]) -> str:
    inputs = ", ".join(given.get(var, "None") for var in op.inputs)
    attrs = ", ".join(given.get(attr) or _default(attr) for attr in op.attrs)
    return f"[{inputs}], [{attrs}]"


def _slot(var: Var, **flags: bool) -> str:
    return f'"{var.declared.name}": {call("Slot", is_list=var.duplicable, **flags)}'


def _attr_type(attr: Attr) -> str:
    type = attr.declared.type
    element = type.element.removesuffix("_t").upper() + "S" * type.is_list
    name = element if type.kind == "PLAIN" else type.kind
    return f'"{attr.declared.name}": attributes.{name}'


def op_arguments(custom: CustomOp) -> list[str]:
    """Those of `Op`."""
    op = custom.op
    inputs = (
        _slot(var, is_optional=var.dispensable, is_constant=var in custom.constants)
        for var in op.inputs
    )
    # Whether a gradient is absent follows from the forward op's input.
    outputs = (
        _slot(
            var,
            is_optional=var.dispensable and not op.is_grad,
            is_intermediate=var.intermediate,
        )
        for var in op.outputs
    )
    return [
        "LIBRARY",
        f'"{op.name}"',
        f'"{custom.type}"',
        f'kernel="{custom.kernel_name}"',
        f"inputs={{{', '.join(inputs)}}}",
        f"attrs={{{', '.join(map(_attr_type, op.attrs))}}}",
        f"outputs={{{', '.join(outputs)}}}",
        *["has_grad_op=True"] * custom.has_grad_op,
    ]


def _read(source: Source, var: Var) -> str:
    return f'use.{source.value}("{var.declared.name}")'


def rule_call(custom: CustomOp, target: CustomOp) -> str:
    """The call of the grad op, or of the op that it invokes."""
    given: dict[Var | Attr, str] = {
        wire.slot: _read(wire.source, wire.of) for wire in custom.grad_inputs
    }
    for attr, value in custom.grad_attrs(target.op).items():
        if isinstance(value, Attr):
            given[attr] = f'use.attr("{value.declared.name}")'
        elif isinstance(value, DTypeOf):
            tensor = _read(value.source, value.of).replace("use.input(", "use.like(")
            given[attr] = f"{tensor}{'[0]' * value.of.duplicable}.dtype"
        else:
            given[attr] = _value(value.value, attr)
    inputs = {wire.slot: wire.of for wire in custom.grad_outputs}
    like = ", ".join(
        f'"{var.declared.name}": '
        + (f'use.like("{inputs[var].declared.name}")' if var in inputs else "None")
        for var in target.flagged
    )
    arguments = _arguments(target.op, given) + f", {{{like}}}" * bool(like)
    return f"{constant(target.op)}.call({arguments})"


def rule_result(custom: CustomOp, target: CustomOp) -> str:
    pairs = (
        f'"{wire.of.declared.name}": grads[{target.op.outputs.index(wire.slot)}]'
        for wire in custom.grad_outputs
    )
    return f"{{{', '.join(pairs)}}}"


HELPERS = {
    each.__name__: each
    for each in (constant, functions, literal, op_arguments, rule_call, rule_result)
}
