"""The Python functions of a forward op: their parameters, results and docstrings."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from generator.lowerings.python_signature import (
    Parameter,
    PythonFunction,
    Signature,
    free_name,
)
from generator.model.ops import Attr, DTypeOf, Literal, Op, Operand, Var
from generator.targets.python_source import (
    in_place_summary,
    literal,
    parameter_source,
    returned,
    summary_lines,
    wrapped,
)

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
    local: str  # the variable for the outputs
    result: str  # empty if nothing is returned

    @property
    def heading(self) -> str:
        return f"{self.name}({', '.join(self.parameters)}) -> {self.returns}"


def printed(op: Op, function: PythonFunction, uses: Imports) -> Function:
    signature = function.signature
    local = free_name("outputs", [parameter.name for parameter in signature.parameters])
    slots = op.delegation.target.outputs if op.delegation else op.outputs
    types, values = [], []
    for output, slot in zip(op.outputs, slots, strict=False):
        if output in signature.results:
            getter, type = _RESULTS[output.duplicable, output.dispensable]
            types.append(type.format(uses("Tensor")))
            values.append(f'{local}.{getter}("{slot.name}")')
    returns, result = returned(types, values)
    return Function(
        name=function.identifier,
        parameters=[_parameter(p, function, uses) for p in signature.parameters],
        returns=returns,
        doc=_doc(op, function),
        call=_call(op, function, uses),
        local=local,
        result=result,
    )


def _parameter(parameter: Parameter, function: PythonFunction, uses: Imports) -> str:
    if parameter.is_required and parameter.follows_default:
        uses("REQUIRED")
    if isinstance(parameter.of, Attr):
        annotation = _attr_annotation(parameter.of, uses)
    else:
        annotation = _input_annotation(parameter.of, function.written, uses)
    return parameter_source(parameter, annotation)


def _input_annotation(var: Var, written: Collection[Var], uses: Imports) -> str:
    if var not in written:
        annotation = uses("TensorListLike" if var.duplicable else "TensorLike")
    elif var.duplicable:
        annotation = f"{uses('Sequence')}[{uses('Tensor')}]"
    else:
        annotation = uses("Tensor")
    return annotation + " | None" * var.dispensable


def _attr_annotation(attr: Attr, uses: Imports) -> str:
    type, default = attr.declared.type, attr.declared.default
    alias = _ALIASES.get("SCALAR" if type.element == "Scalar" else type.kind)
    annotation = uses(alias) if alias else _ELEMENTS.get(type.element, type.element)
    if type.is_list and type.kind == "PLAIN":
        annotation = f"{uses('Sequence')}[{annotation}]"
    return annotation + " | None" * bool(default and default.value is None)


def _call(op: Op, function: PythonFunction, uses: Imports) -> str:
    signature = function.signature
    if op.delegation is None:
        info = names.registration(op)
        passed = [(parameter.of, parameter.name) for parameter in signature.parameters]
    else:
        info = f'registry["{op.delegation.target.type}"]'
        passed = [
            (slot, _passed(value, signature, uses))
            for slot, value in op.delegation.arguments
        ]
    inputs = ", ".join([f'"{s.name}": {v}' for s, v in passed if type(s) is Var])
    attrs = ", ".join([f'"{s.name}": {v}' for s, v in passed if type(s) is Attr])
    option = ", inplace=True" if function.written else ""
    return f"{info}.call({{{inputs}}}, {{{attrs}}}{option})"


def _passed(value: Operand | DTypeOf, signature: Signature, uses: Imports) -> str:
    if isinstance(value, Literal):
        return literal(value.value)
    if isinstance(value, DTypeOf):
        return f"{uses('dtype_of')}({signature.name_of(value.of)})"
    return signature.name_of(value)


def _doc(op: Op, function: PythonFunction) -> str:
    runs = op.delegation.target.type if op.delegation else op.type
    summary = in_place_summary(function) or op.doc or f"Run the op `{runs}`."
    text = "\n    ".join(summary_lines(summary))
    parameters, results = function.signature
    if args := [_entry(parameter.name, parameter.of) for parameter in parameters]:
        text += "\n\n    Args:" + "".join(args)
    entries = [_entry(var.declared.name, var) for var in results]
    return text + "\n\n    Returns:" + ("".join(entries) or "\n        Nothing.")


def _entry(name: str, argument: Var | Attr) -> str:
    text = f"{name}: {argument.declared.type.name}"
    if isinstance(argument, Var):
        text += ", optional." if argument.dispensable else "."
    elif not (argument.carriers or argument.support_tensor):
        text += "."
    elif argument.is_list:
        text += ": ints, a 1-D int tensor, or a list that mixes the two."
    else:
        text += ": a number, or a tensor of one element."
    return "\n    " + "\n    ".join(wrapped(text, indent="    "))
