"""The Python of an extension: its functions, its ops and their gradient rules."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from generator.lowerings.custom_op import CustomOp
from generator.lowerings.python_signature import (
    Parameter,
    PythonFunction,
    aliases,
    default_of,
    python_functions,
    python_value,
)
from generator.model.ops import Attr, DTypeOf, Literal, Op, Operand, Source, Var
from generator.model.types import Value
from generator.targets.naming import class_name
from generator.targets.python_source import (
    argument,
    call,
    in_place_summary,
    literal,
    parameter_source,
    returned,
    summary_lines,
)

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
    "support_programs",
}


class Function(NamedTuple):
    name: str
    decorator: str
    parameters: str
    returns: str
    doc: str
    call: str
    outputs_type: str
    result: str


def constant(op: Op) -> str:
    """The name of its `Op`."""
    name = op.api_name
    return f"_{name.upper()}" if name.islower() else f"_{class_name(name)}"


def functions(op: Op) -> list[Function]:
    return [
        _function(op, function) for function in python_functions(op, _TAKEN, _TAKEN)
    ]


def exported(ops: Iterable[Op]) -> dict[str, str]:
    """The function that each name of the package stands for."""
    every = [function for op in ops for function in python_functions(op, _TAKEN)]
    return {f.identifier: f.identifier for f in every} | aliases(every)


def _function(op: Op, function: PythonFunction) -> Function:
    parameters, results = function.signature
    returns, result = returned(
        [_tensor_type(var, "list") for var in results],
        [f"_outputs[{op.outputs.index(var)}]" for var in results],
    )
    target, passed = _call(op, parameters)
    method = "in_place" if function.written else "call"
    return Function(
        name=function.identifier,
        decorator="writes_in_place" if function.written else "traced_whole",
        parameters=", ".join(
            parameter_source(p, _annotation(p.of)) for p in parameters
        ),
        returns=returns,
        doc=_doc(in_place_summary(function) or op.doc or f"Run the op `{op.name}`."),
        call=f"{target}.{method}({passed})",
        # Of one result, which a type checker would otherwise see returned as Any.
        outputs_type=f": list[{returns}]" * (len(results) == 1),
        result=result,
    )


def _doc(text: str) -> str:
    """As black has it: the closing quotes share the line of a one-line text."""
    lines = summary_lines(text)
    return "\n    ".join(lines) + ("\n    " if lines[1:] else " " * text.endswith('"'))


def _tensor_type(var: Var, container: str) -> str:
    annotation = f"{container}[Tensor]" if var.duplicable else "Tensor"
    return annotation + " | None" * var.dispensable


def _annotation(parameter: Var | Attr) -> str:
    if isinstance(parameter, Var):
        return _tensor_type(parameter, "Sequence")
    type = parameter.declared.type
    element = _ELEMENTS.get(type.element, type.element)
    return _ANNOTATIONS.get(
        type.kind, f"Sequence[{element}]" if type.is_list else element
    )


def _default(attr: Attr) -> str:
    return argument(default_of(attr))


def _value(value: Value, attr: Attr) -> str:
    is_stored_as_text = attr.kind == "SCALAR" and isinstance(value, str)
    if is_stored_as_text:
        value = float(str(value).rstrip("f"))
    return argument(python_value(value, attr.kind))


def _call(op: Op, parameters: Iterable[Parameter]) -> tuple[str, str]:
    """The `Op` that runs a forward op, after any `invoke`, and its arguments."""
    given: dict[Var | Attr, str] = {p.of: p.name for p in parameters}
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
            is_optional=(not op.is_grad and var.dispensable)
            or var in custom.absent_with,
            is_intermediate=var.intermediate,
        )
        for var in op.outputs
    )
    dtype_from = map(_dtype_source, custom.data_type)
    params = [_kernel_parameter(op, operand) for operand in custom.kernel.params]
    shared = {"writes": custom.inplace, "views": custom.views}
    return [
        "LIBRARY",
        f'"{op.name}"',
        f'"{custom.type}"',
        f'kernel="{custom.kernel_name}"',
        f"inputs={{{', '.join(inputs)}}}",
        f"attrs={{{', '.join(map(_attr_type, op.attrs))}}}",
        f"outputs={{{', '.join(outputs)}}}",
        f"kernel_params=[{', '.join(params)}]",
        f"dtype_from=[{', '.join(dtype_from)}]",
        *(
            f"{key}={literal({a.declared.name: b.declared.name for a, b in pairs})}"
            for key, pairs in shared.items()
            if pairs
        ),
        *["has_grad_op=True"] * custom.has_grad_op,
        *["is_always_in_place=True"] * custom.is_always_in_place,
    ]


def _dtype_source(operand: Operand) -> str:
    if isinstance(operand, Literal):
        return literal(python_value(operand.value, "DATA_TYPE"))
    return f'"{operand.declared.name}"'


def _kernel_parameter(op: Op, operand: Operand) -> str:
    """A constant is a tuple of one, which tells it from a name."""
    if isinstance(operand, Literal):
        return f"({literal(operand.value)},)"
    if isinstance(operand, Attr) and operand not in op.attrs:
        return f"({_default(operand)},)"
    return f'"{operand.declared.name}"'


def rule_arguments(custom: CustomOp, target: CustomOp) -> str:
    """Those of `Op.gradient`."""
    through, saved = (
        literal([var.declared.name for var in slots])
        for slots in (custom.differentiated, custom.saved)
    )
    return f"{constant(target.op)}, through={through}, saves={saved}"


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
