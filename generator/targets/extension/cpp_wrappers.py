"""The pieces of ops.cc: each custom op's slots, and the way from those to its kernel."""

from __future__ import annotations

from collections.abc import Iterable

from generator.model.ops import Attr, Literal, Op, Operand, Var

from .cpp_declarations import attr_type, default, name, typed_literal, value_type
from .custom_ops import CustomOp

# What a custom op carries as it is. The rest is as support/attributes.py encodes it.
_CARRIED_AS = {"bool": "bool", "int": "int", "int64_t": "int64_t", "float": "float"}


def namespace(op: Op) -> str:
    return f"{op.api_name}_op"


def compute_parameters(op: Op) -> str:
    return ", ".join(
        [
            "opgen::Call& call",
            *(f"const Input& {name(var)}" for var in op.inputs),
            *(f"{attr_type(attr.declared.type)} {name(attr)}" for attr in op.attrs),
            *(f"const Output& {name(var)}" for var in op.outputs),
        ]
    )


def arguments(op: Op, operands: Iterable[Operand]) -> str:
    """Inside `Compute`. An attribute that the op lacks is one of compat's extras."""
    return ", ".join(_argument(op, each) for each in operands)


def _argument(op: Op, each: Operand) -> str:
    if isinstance(each, Literal):
        return typed_literal(each)
    if isinstance(each, Attr) and each not in op.attrs:
        return default(each)
    return name(each)


def key_dtype(custom: CustomOp) -> str:
    op, kernel = custom.op, custom.kernel
    if kernel.promote:
        return f"opgen::Promoted({arguments(op, kernel.promote)})"
    dtype = f"opgen::DtypeOf({arguments(op, kernel.data_type)})"
    return f"phi::dtype::ToComplex({dtype})" if kernel.to_complex else dtype


def kernel_arguments(custom: CustomOp) -> str:
    op, kernel = custom.op, custom.kernel
    candidates = dict.fromkeys((*kernel.backend, *kernel.inputs))
    inputs = []
    for var in kernel.inputs:
        is_cast = var in (*kernel.support_trans_dtype, *kernel.promote)
        inputs.append(f"call.Cast({name(var)}, key_dtype)" if is_cast else name(var))
    rest = [_argument(op, attr) for attr in kernel.attrs] + list(map(name, op.outputs))
    place = f"opgen::PlaceOf({arguments(op, candidates)})"
    return ", ".join(["call", place, "key_dtype", *inputs, *rest])


def read_input(var: Var, index: int) -> str:
    return f"call.{'optional_' * var.dispensable}input({index})"


def read_attr(attr: Attr, *indices: int) -> str:
    return (
        f"call.attr<{value_type(attr.declared.type)}>({', '.join(map(str, indices))})"
    )


def forward_arguments(custom: CustomOp, in_place: bool) -> str:
    """From a call of the custom op to the parameters of its `Compute`."""
    op = custom.op
    slots: list[Var | Attr] = [*op.inputs, *custom.carried, *custom.lists]
    sources = {output: source for source, output in custom.inplace if in_place}
    parts = ["call", *(read_input(var, index) for index, var in enumerate(op.inputs))]
    for index, attr in enumerate(op.attrs):
        carrier = [slots.index(attr)] if attr in custom.carried else []
        parts.append(read_attr(attr, index, *carrier))
    for index, var in enumerate(op.outputs):
        flag = ""
        if var in custom.flagged:
            flag = f", call.attr<bool>({len(op.attrs) + custom.flagged.index(var)})"
        if var in sources or var.duplicable:
            source = slots.index(sources.get(var, var))
            parts.append(f"call.output_in({index}, {source}{flag})")
        elif _may_be_left_unset(op, var):
            parts.append(f"call.optional_output({index})")
        else:
            parts.append(f"call.output({index}{flag})")
    return ", ".join(parts)


def _may_be_left_unset(op: Op, output: Var) -> bool:
    return not op.is_grad and (output.dispensable or output.intermediate)


def slot(each: Var | Attr) -> str:
    text = f'"{each.declared.name}"'
    is_list = isinstance(each, Var) and each.duplicable
    return f"Optional(Vec({text}))" if is_list else f"Optional({text})"


def output_slot(var: Var) -> str:
    return f'Vec("{var.declared.name}")' if var.duplicable else slot(var)


def _buffer_slot(var: Var) -> str:
    return f'Vec("{var.declared.name}@BUFFER")'


def input_slots(custom: CustomOp) -> str:
    given = [*map(slot, custom.op.inputs), *map(slot, custom.carried)]
    return ", ".join([*given, *map(_buffer_slot, custom.lists)])


def inplace_map(custom: CustomOp, in_place: bool) -> list[str]:
    """Each input, with the output that is written into it."""
    pairs = [(_buffer_slot(var), output_slot(var)) for var in custom.lists]
    pairs += [(slot(a), slot(b)) for a, b in custom.inplace if in_place]
    return [f"{{{source}, {output}}}" for source, output in pairs]


def grad_slots(inputs: Iterable[Var]) -> str:
    return ", ".join(f"Grad({slot(var)})" for var in inputs)


def attr_declaration(attr: Attr) -> str:
    """The prefix keeps it apart from the attributes that PIR gives every op."""
    type = attr.declared.type
    element = "std::string"
    if type.kind in ("PLAIN", "INT_ARRAY"):
        element = _CARRIED_AS.get(type.element, element)
    if type.is_list:
        element = f"std::vector<{element.replace('bool', 'int')}>"
    return f'"attr_{attr.declared.name}: {element}"'


def attr_declarations(custom: CustomOp) -> str:
    flags = (f'"wants_{var.declared.name}: bool"' for var in custom.flagged)
    own = map(attr_declaration, custom.op.attrs)
    return ", ".join([*own, *flags])


HELPERS = {
    each.__name__: each
    for each in (
        arguments,
        attr_declarations,
        compute_parameters,
        forward_arguments,
        grad_slots,
        inplace_map,
        input_slots,
        kernel_arguments,
        key_dtype,
        namespace,
        output_slot,
    )
}
