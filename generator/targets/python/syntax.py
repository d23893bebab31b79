"""Values and calls as Python source, in black's spelling.

A name is only put in quotes: the reader refuses any that would need an escape.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from generator.model.ops import (
    Attr,
    DTypeOf,
    Kernel,
    Literal,
    Op,
    Operand,
    Var,
    Wire,
)
from generator.reading.source import Text
from generator.reading.types import ENUMERATORS


class Code(str):
    """Source text, as against a string to quote."""


def literal(value: Any) -> str:
    return _PRINTERS[type(value)](value)


def _string(text: str) -> str:
    if text.isidentifier() and text.isascii():
        return f'"{text}"'
    # With no quote inside a string, every `"` in a module opens or closes one.
    return '"' + text.encode("unicode_escape").decode().replace('"', r"\x22") + '"'


def _float(value: float) -> str:
    return (
        repr(value).replace("e+", "e") if math.isfinite(value) else f'float("{value}")'
    )


def _list(items: Iterable[Any]) -> str:
    return f"[{', '.join([_PRINTERS[type(each)](each) for each in items])}]"


def _dict(items: Mapping[Any, Any]) -> str:
    pairs = [f'"{key}": {literal(value)}' for key, value in items.items()]
    return f"{{{', '.join(pairs)}}}"


_PRINTERS: dict[type, Callable[[Any], str]] = {
    **dict.fromkeys((Code, bool, int, type(None)), str),
    **dict.fromkeys((str, Text), _string),
    **{float: _float, list: _list, tuple: _list, dict: _dict},
}


def call(function: str, *arguments: Any, **options: Any) -> Code:
    """A call, less the options that are false or empty."""
    parts = list(map(literal, arguments))
    for name, value in options.items():
        if value:
            parts.append(f"{name}={_PRINTERS[type(value)](value)}")
    return Code(f"{function}({', '.join(parts)})")


def enumerator(code: Any, kind: str) -> str | None:
    """What phi_sim calls a DataType, a Place or a DataLayout."""
    name = next((n for n, c in ENUMERATORS[kind].items() if c == code), "UNDEFINED")
    name = name.rpartition(":")[2].removesuffix("Place")
    if name in ("", "UNDEFINED"):
        return None
    return name if kind == "DATA_LAYOUT" else name.lower()


def _operands(items: Iterable[Operand]) -> str:
    parts = [_constant(i) if isinstance(i, Literal) else f'"{i.name}"' for i in items]
    return f"[{', '.join(parts)}]"


def _constant(given: Literal) -> Code:
    is_named = given.kind in ENUMERATORS
    value = enumerator(given.value, given.kind) if is_named else given.value
    return call("Constant", value)


def var_arguments(var: Var) -> str:
    """Those of `add_input` and `add_output`."""
    flags = "".join([f", {flag}=True" for flag in var.flags]) if True in var else ""
    if var.carries:
        return f'"{var.name}"{flags}, carries="{var.carries}"'
    if var.declared.name == var.name:
        return f'"{var.name}"{flags}'
    return f'"{var.name}", arg="{var.declared.name}"{flags}'


def attr_arguments(attr: Attr) -> str:
    """Those of `add_attr`."""
    text = f'"{attr.name}", AttrType.{attr.stored}'
    if attr.declared.name != attr.name:
        text += f', arg="{attr.declared.name}"'
    if attr.kind != "PLAIN":
        text += f", kind=AttrKind.{attr.kind}"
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


def signature_lists(op: Op) -> str:
    """The inputs, attributes and outputs of a `KernelSignature`."""
    inputs, attrs = (op.kernel.inputs, op.kernel.attrs) if op.kernel else ((), ())
    chosen = [
        (
            call(
                "ctx.first_given", *(v.name for v in attr.carriers), otherwise=attr.name
            )
            if attr.carriers
            else attr.name
        )
        for attr in attrs
    ]
    return f"{_operands(inputs)}, {_list(chosen)}, {_operands(op.outputs)}"


def kinds(pairs: Iterable[tuple[Var, str]]) -> dict[str, str]:
    return {var.name: kind for var, kind in pairs}


def accepted_kinds(kernel: Kernel) -> list[str]:
    return [f"({', '.join(kinds(each.kinds).values())})" for each in kernel.variants]


def _kernel_arguments(kernel: Kernel) -> str:
    """Those of `KernelChoice`."""
    funcs = _list([variant.func for variant in kernel.variants])
    text = f"{funcs}, {_operands(kernel.inputs + kernel.attrs)}"
    if len(kernel.variants) > 1:
        text += ", kinds=None"  # the signature function tests them
    elif required := [each for each in kernel.variants[0].kinds if each[1] != "dense"]:
        text += f", kinds={_dict(kinds(required))}"
    for key in ("data_type", "promote", "backend", "layout"):
        if candidates := getattr(kernel, key):
            text += f", {key}={_operands(candidates)}"
    return text + ", to_complex=True" * kernel.to_complex


def registration_arguments(op: Op, makers: tuple[str, str], signature: str) -> str:
    """Those of `registry.register`."""
    parts = [f'"{op.type}"']
    if op.name != op.type:
        parts.append(f'name="{op.name}"')
    parts.append(f"maker={makers[0]}")
    if makers[1]:
        parts.append(f"grad_maker={makers[1]}")
    if meta := op.infer_meta:
        parts.append(f'infer_meta=InferMeta("{meta.func}", {_operands(meta.params)})')
    if op.kernel:
        parts.append(f"kernel=KernelChoice({_kernel_arguments(op.kernel)})")
    if signature:
        parts.append(f"signature={signature}")
    if op.no_need_buffer:
        parts.append(f"no_need_buffer={_operands(op.no_need_buffer)}")
    for key, pairs in (("inplace", op.inplace), ("view", op.view)):
        if pairs:
            parts.append(f"{key}={_dict({a.name: b.name for a, b in pairs})}")
    if op.extra_attrs:
        defaults = {a.name: a.default and a.default.value for a in op.extra_attrs}
        parts.append(f"extra_attrs={_dict(defaults)}")
    if op.checkpoints:
        parts.append(f"version={len(op.checkpoints)}")
    return ",\n    ".join(parts)


HELPERS = {
    each.__name__: each
    for each in (
        accepted_kinds,
        attr_arguments,
        attr_value,
        call,
        kinds,
        literal,
        registration_arguments,
        signature_lists,
        var_arguments,
        wired,
    )
}
