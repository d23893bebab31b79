"""The pieces of ops.cc: each custom op's slots, and the way from those to its kernel."""

from __future__ import annotations

from collections.abc import Iterable

from generator.lowerings.custom_op import (
    Attribute,
    CustomOp,
    Slot,
    kernel_operands,
    slot,
)
from generator.model.ops import Attr, Literal, Op, Operand, Var

from .cpp_declarations import attr_type, default, name, typed_literal, value_type


def namespace(op: Op) -> str:
    return f"{op.api_name}_op"


def compute_parameters(op: Op) -> str:
    return ", ".join(
        [
            "opgen::Call& call",
            *(f"Input {name(var)}" for var in op.inputs),
            *(f"{attr_type(attr.declared.type)} {name(attr)}" for attr in op.attrs),
            *(f"const Output& {name(var)}" for var in op.outputs),
        ]
    )


def arguments(op: Op, operands: Iterable[Operand]) -> str:
    """Inside `Compute`. An attribute that the op lacks is one of compat's extras."""
    return ", ".join(_argument(op, operand) for operand in operands)


def _argument(op: Op, operand: Operand) -> str:
    if isinstance(operand, Literal):
        return typed_literal(operand)
    if isinstance(operand, Attr) and operand not in op.attrs:
        return default(operand)
    return name(operand)


def key_place(custom: CustomOp) -> str:
    op, named = custom.op, custom.kernel.backend
    place = f"opgen::DeviceOf({{{arguments(op, op.inputs)}}})"
    return f"opgen::PlaceOf({arguments(op, named)}, {place})" if named else place


def key_dtype(custom: CustomOp) -> str:
    op, kernel = custom.op, custom.kernel
    dtype = f"opgen::DtypeOf({arguments(op, custom.data_type or kernel.promote)})"
    promoted = kernel.promote or (op.inputs if kernel.is_data_type_implied else ())
    if len(promoted) > 1:
        return f"opgen::Promoted({dtype}, {{{arguments(op, promoted)}}})"
    return f"phi::dtype::ToComplex({dtype})" if kernel.to_complex else dtype


def transformed(custom: CustomOp) -> str:
    """The kernel's inputs, each with its `data_transform`."""
    kernel = custom.kernel
    wrappers = {
        **dict.fromkeys(kernel.support_trans_dtype, "opgen::SupportTransDtype"),
        **dict.fromkeys(kernel.skip_transform, "opgen::SkipTransform"),
    }
    return ", ".join(
        f"{wrappers[var]}{{{name(var)}}}" if var in wrappers else name(var)
        for var in kernel_operands(kernel)[0]
    )


def sharing(custom: CustomOp) -> list[str]:
    """The calls that start each output from its input."""
    in_place = "AlwaysInPlace" if custom.is_always_in_place else "InPlace"
    steps = dict.fromkeys(custom.inplace, in_place) | dict.fromkeys(
        custom.views, "View"
    )
    return [f"{step}({arguments(custom.op, pair)})" for pair, step in steps.items()]


def read_input(var: Var, slot_name: str = "") -> str:
    slot_name = slot_name or var.declared.name
    return f'call.{"optional_" * var.dispensable}input("{slot_name}")'


def read_attr(attr: Attr) -> str:
    return f'call.attr<{value_type(attr.declared.type)}>("{attr.declared.name}")'


def forward_arguments(custom: CustomOp) -> str:
    """From a call of the custom op to the parameters of its `Compute`."""
    op = custom.op
    outputs = (_read_output(custom, var) for var in op.outputs)
    given = (*map(read_input, op.inputs), *map(read_attr, op.attrs), *outputs)
    return ", ".join(["call", *given])


def _read_output(custom: CustomOp, var: Var) -> str:
    may_be_unset = not custom.op.is_grad and (var.dispensable or var.intermediate)
    wanted = ""
    if source := custom.absent_with.get(var):
        wanted = f', call.has_input("{source.declared.name}")'
    return f'call.{"optional_" * may_be_unset}output("{var.declared.name}"{wanted})'


def slot_name(slot: Slot) -> str:
    text = f'Vec("{slot.name}")' if slot.is_list else f'"{slot.name}"'
    return f"Optional({text})" if slot.is_optional else text


def slot_names(slots: Iterable[Slot]) -> str:
    return ", ".join(map(slot_name, slots))


def grad_slot_names(inputs: Iterable[Var]) -> str:
    return ", ".join(f"Grad({slot_name(slot(var))})" for var in inputs)


def inplace_map(pairs: Iterable[tuple[Slot, Slot]]) -> str:
    return ", ".join(f"{{{slot_names(pair)}}}" for pair in pairs)


def attr_declarations(attrs: Iterable[Attribute]) -> str:
    return ", ".join(f'"{attr.name}: {attr.type}"' for attr in attrs)
