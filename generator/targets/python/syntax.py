"""Template helpers: the arguments of the calls that a generated module makes.

Names are quoted without escapes, because the dialect rejects any that would need one.
"""

from __future__ import annotations

from collections.abc import Iterable

from generator.lowerings.python_signature import python_value
from generator.model.ops import Attr, DTypeOf, Kernel, Literal, Op, Operand, Var, Wire
from generator.targets.python_source import Code, call, literal

from .imports import Imports


def _names(items: Iterable[Var | Attr]) -> str:
    return "[" + ", ".join([f'"{item.name}"' for item in items]) + "]"


def _operands(items: Iterable[Operand], uses: Imports) -> str:
    return f"[{', '.join([_operand(item, uses) for item in items])}]"


def _operand(item: Operand, uses: Imports) -> str:
    if isinstance(item, Literal):
        return call(uses("Constant"), python_value(item.value, item.kind))
    return f'"{item.name}"'


def var_arguments(var: Var) -> str:
    """The arguments of `add_input` and `add_output`."""
    flags = "".join([f", {flag}=True" for flag in var.flags])
    if var.carries:
        return f'"{var.name}"{flags}, carries="{var.carries}"'
    if var.declared.name == var.name:
        return f'"{var.name}"{flags}'
    return f'"{var.name}", arg="{var.declared.name}"{flags}'


def attr_arguments(attr: Attr, uses: Imports) -> str:
    """The arguments of `add_attr`."""
    text = f'"{attr.name}", {uses("AttrType")}.{attr.stored}'
    if attr.declared.name != attr.name:
        text += f', arg="{attr.declared.name}"'
    if attr.kind != "PLAIN":
        text += f", kind={uses('AttrKind')}.{attr.kind}"
    if attr.default:
        text += f", default={literal(attr.default.value)}"
    return text + ", support_tensor=True" * attr.support_tensor


def wired(wire: Wire) -> str:
    """The arguments of `set_input` and `set_output`."""
    slot, source, of, keep_empty = wire
    option = ", keep_empty=True" * keep_empty
    return f'"{slot.name}", self.{source.value}("{of.name}"{option})'


def attr_value(value: Attr | Literal | DTypeOf) -> Code:
    if isinstance(value, Literal):
        return Code(literal(value.value))
    if isinstance(value, Attr):
        return call("self.attr", value.name)
    return call("self.dtype_of", call(f"self.{value.source.value}", value.of.name))


def signature_lists(op: Op, kernel: Kernel) -> str:
    """The inputs, attributes and outputs of a `KernelSignature`."""
    attrs = literal([_attr_or_carrier(attr) for attr in kernel.attrs])
    return f"{_names(kernel.inputs)}, {attrs}, {_names(op.outputs)}"


def _attr_or_carrier(attr: Attr) -> str:
    if not attr.carriers:
        return attr.name
    return call(
        "ctx.first_given", *(v.name for v in attr.carriers), otherwise=attr.name
    )


def kinds(pairs: Iterable[tuple[Var, str]]) -> dict[str, str]:
    return {var.name: kind for var, kind in pairs}


def accepted_kinds(kernel: Kernel) -> list[str]:
    return [f"({', '.join(kinds(v.kinds).values())})" for v in kernel.variants]


def _kernel_choice(kernel: Kernel, uses: Imports) -> str:
    funcs = literal([variant.func for variant in kernel.variants])
    text = f"{funcs}, {_names(kernel.inputs + kernel.attrs)}"
    if len(kernel.variants) > 1:
        text += ", kinds=None"  # the signature function tests them
    elif kernel.tests_kinds:
        text += f", kinds={literal(kinds(kernel.variants[0].kinds))}"
    choices = {
        "data_type": kernel.data_type,
        "promote": kernel.promote,
        "backend": kernel.backend,
        "layout": kernel.layout,
    }
    for key, candidates in choices.items():
        if candidates:
            text += f", {key}={_operands(candidates, uses)}"
    return f"{uses('KernelChoice')}({text}{', to_complex=True' * kernel.to_complex})"


def registration_arguments(
    op: Op, makers: tuple[str, str], signature: str, uses: Imports
) -> str:
    """The arguments of `registry.register`."""
    parts = [f'"{op.type}"']
    if op.name != op.type:
        parts.append(f'name="{op.name}"')
    parts.append(f"maker={makers[0]}")
    if makers[1]:
        parts.append(f"grad_maker={makers[1]}")
    if meta := op.infer_meta:
        params = _operands(meta.params, uses)
        parts.append(f'infer_meta={uses("InferMeta")}("{meta.func}", {params})')
    if op.kernel:
        parts.append(f"kernel={_kernel_choice(op.kernel, uses)}")
    if signature:
        parts.append(f"signature={signature}")
    if op.no_need_buffer:
        parts.append(f"no_need_buffer={_names(op.no_need_buffer)}")
    for key, pairs in (("inplace", op.inplace), ("view", op.view)):
        if pairs:
            parts.append(f"{key}={literal({a.name: b.name for a, b in pairs})}")
    if op.extra_attrs:
        defaults = {a.name: a.default and a.default.value for a in op.extra_attrs}
        parts.append(f"extra_attrs={literal(defaults)}")
    if op.checkpoints:
        parts.append(f"version={len(op.checkpoints)}")
    return ",\n    ".join(parts)
