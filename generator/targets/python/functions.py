"""The Python functions of a forward op: their parameters, results and docstrings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from generator.model.ops import Attr, DTypeOf, Literal, Op, Operand, Var
from generator.model.types import ENUMERATORS
from generator.targets.python_source import enumerator, literal, summary_lines, wrapped

from . import names
from .imports import Imports

_ALIASES = {
    "SCALAR": "ScalarLike",
    "INT_ARRAY": "IntArrayLike",
    "DATA_TYPE": "DTypeLike",
    "PLACE": "PlaceLike",
    "DATA_LAYOUT": "LayoutLike",
}
_ELEMENTS = {"int64_t": "int", "double": "float"}
# By whether an output is a list, and whether it is optional.
_RESULTS = {
    (False, False): ("tensor", "{}"),
    (False, True): ("optional", "{} | None"),
    (True, False): ("tensors", "list[{}]"),
    (True, True): ("optional_tensors", "list[{}] | None"),
}


class Function(NamedTuple):
    name: str
    parameters: list[str]
    returns: str
    doc: str
    call: str
    local: str  # holds the outputs
    result: str  # empty if nothing is returned

    @property
    def heading(self) -> str:
        return f"{self.name}({', '.join(self.parameters)}) -> {self.returns}"


def of(op: Op, uses: Imports) -> list[Function]:
    return [_function(op, in_place, uses) for in_place in _twins(op)]


def names_of(op: Op) -> list[str]:
    return [names.function(op, in_place=in_place) for in_place in _twins(op)]


def _twins(op: Op) -> list[bool]:
    """A forward op has a function, and an in-place one if it declares `inplace`."""
    if op.is_grad or not (op.kernel or op.delegation):
        return []
    return [False, True] if op.inplace else [False]


def _function(op: Op, in_place: bool, uses: Imports) -> Function:
    chosen = names.parameters(op)
    local = "outputs"
    while local in chosen.values():
        local += "_"
    slots = op.delegation.target.outputs if op.delegation else op.outputs
    returned = [
        (slot, *_RESULTS[own.duplicable, own.dispensable])
        for own, slot in zip(op.outputs, slots, strict=False)
        if not own.intermediate
    ]
    results = [f'{local}.{getter}("{slot.name}")' for slot, getter, _ in returned]
    types = [type.format(uses("Tensor")) for _, _, type in returned]
    several = len(returned) > 1
    return Function(
        name=names.function(op, in_place=in_place),
        parameters=list(_parameters(op, chosen, in_place, uses)),
        returns=f"tuple[{', '.join(types)}]" if several else "".join(types) or "None",
        doc=_doc(op, chosen, in_place),
        call=_call(op, chosen, in_place, uses),
        local=local,
        result=f"({', '.join(results)})" if several else "".join(results),
    )


def _parameters(
    op: Op, chosen: Mapping[str, str], in_place: bool, uses: Imports
) -> Iterator[str]:
    written = [source for source, _ in op.inplace] if in_place else []
    follows_default = False
    for each in op.parameters:
        if isinstance(each, Attr):
            annotation, default = _attr_parameter(each, uses)
        else:
            if each not in written:
                annotation = uses("TensorListLike" if each.duplicable else "TensorLike")
            elif each.duplicable:
                annotation = f"{uses('Sequence')}[{uses('Tensor')}]"
            else:
                annotation = uses("Tensor")
            annotation += " | None" * each.dispensable
            default = "None" if each.dispensable else ""
        if follows_default and not default:
            default = uses("REQUIRED")
        follows_default = bool(default)
        suffix = f" = {default}" if default else ""
        yield f"{chosen[each.declared.name]}: {annotation}{suffix}"


def _attr_parameter(attr: Attr, uses: Imports) -> tuple[str, str]:
    type, default = attr.declared.type, attr.declared.default
    alias = _ALIASES.get("SCALAR" if type.element == "Scalar" else type.kind)
    annotation = uses(alias) if alias else _ELEMENTS.get(type.element, type.element)
    if type.is_list and type.kind == "PLAIN":
        annotation = f"{uses('Sequence')}[{annotation}]"
    if default is None:
        return annotation, ""
    if type.kind in ENUMERATORS:
        return annotation, literal(enumerator(default.value, type.kind))
    if isinstance(default.value, tuple):  # not a list, which callers could change
        comma = "," if len(default.value) == 1 else ""
        return annotation, f"({literal(default.value)[1:-1]}{comma})"
    return annotation + " | None" * (default.value is None), literal(default.value)


def _call(op: Op, chosen: Mapping[str, str], in_place: bool, uses: Imports) -> str:
    if op.delegation is None:
        info = names.registration(op)
        passed = [(each, chosen[each.declared.name]) for each in op.parameters]
    else:
        info = f'registry["{op.delegation.target.type}"]'
        passed = [
            (s, _passed(value, chosen, uses)) for s, value in op.delegation.arguments
        ]
    inputs = ", ".join([f'"{s.name}": {v}' for s, v in passed if type(s) is Var])
    attrs = ", ".join([f'"{s.name}": {v}' for s, v in passed if type(s) is Attr])
    return f"{info}.call({{{inputs}}}, {{{attrs}}}{', inplace=True' * in_place})"


def _passed(value: Operand | DTypeOf, chosen: Mapping[str, str], uses: Imports) -> str:
    if isinstance(value, Literal):
        return literal(value.value)
    if isinstance(value, DTypeOf):
        return f"{uses('dtype_of')}({chosen[value.of.declared.name]})"
    return chosen[value.declared.name]


def _doc(op: Op, chosen: Mapping[str, str], in_place: bool) -> str:
    runs = op.delegation.target.type if op.delegation else op.type
    summary = op.doc or f"Run the op `{runs}`."
    if in_place:
        written = ", ".join(chosen[source.declared.name] for source, _ in op.inplace)
        summary = f"As `{names.function(op)}`, but written in place into {written}."
    text = "\n    ".join(summary_lines(summary))
    if args := [_entry(chosen[each.declared.name], each) for each in op.parameters]:
        text += "\n\n    Args:" + "".join(args)
    returned = [_entry(v.declared.name, v) for v in op.outputs if not v.intermediate]
    return text + "\n\n    Returns:" + ("".join(returned) or "\n        Nothing.")


def _entry(name: str, each: Var | Attr) -> str:
    text = f"{name}: {each.declared.type.name}"
    if isinstance(each, Var):
        text += ", optional." if each.dispensable else "."
    elif not (each.carriers or each.support_tensor):
        text += "."
    elif each.is_list:
        text += ": ints, a 1-D int tensor, or a list that mixes the two."
    else:
        text += ": a number, or a tensor of one element."
    return "\n    " + "\n    ".join(wrapped(text, indent="    "))
