"""Values and calls as Python source, in black's spelling."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import compress
from typing import Any

from generator.model.ops import (
    FLAGS,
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


@cache
def _string(text: str) -> str:
    # With no quote inside a string, every `"` in a module opens or closes one.
    return '"' + text.encode("unicode_escape").decode().replace('"', r"\x22") + '"'


def _float(value: float) -> str:
    return (
        repr(value).replace("e+", "e") if math.isfinite(value) else f'float("{value}")'
    )


def _list(items: Iterable[Any]) -> str:
    return f"[{', '.join([_PRINTERS[type(each)](each) for each in items])}]"


def _dict(items: Mapping[str, Any]) -> str:
    pairs = [f"{_string(key)}: {literal(value)}" for key, value in items.items()]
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


def operands(items: Iterable[Operand]) -> list[str]:
    return [
        _constant(each) if isinstance(each, Literal) else each.name for each in items
    ]


def _constant(given: Literal) -> Code:
    is_named = given.kind in ENUMERATORS
    value = enumerator(given.value, given.kind) if is_named else given.value
    return call("Constant", value)


def var_arguments(var: Var) -> str:
    """Those of `add_input` and `add_output`."""
    name, declared, *flags, carries = var
    text = _string(name)
    if declared.name != name and not carries:
        text += f", arg={_string(declared.name)}"
    if True in flags:
        text += "".join(f", {flag}=True" for flag in compress(FLAGS, flags))
    return f"{text}, carries={_string(carries)}" if carries else text


def attr_arguments(attr: Attr) -> str:
    """Those of `add_attr`."""
    text = f"{_string(attr.name)}, AttrType.{attr.stored}"
    if attr.declared.name != attr.name:
        text += f", arg={_string(attr.declared.name)}"
    if attr.kind != "PLAIN":
        text += f", kind=AttrKind.{attr.kind}"
    if attr.default:
        text += f", default={literal(attr.default.value)}"
    return text + ", support_tensor=True" * attr.support_tensor


def wired(wire: Wire) -> str:
    """The arguments of `set_input` and `set_output`."""
    slot, source, of, keep_empty = wire
    option = ", keep_empty=True" * keep_empty
    return f"{_string(slot.name)}, self.{source.value}({_string(of.name)}{option})"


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
            call("ctx.first_given", *operands(attr.carriers), otherwise=attr.name)
            if attr.carriers
            else attr.name
        )
        for attr in attrs
    ]
    return f"{_list(operands(inputs))}, {_list(chosen)}, {_list(operands(op.outputs))}"


def kinds(pairs: Iterable[tuple[Var, str]]) -> dict[str, str]:
    return {var.name: kind for var, kind in pairs}


def accepted_kinds(kernel: Kernel) -> list[str]:
    return [f"({', '.join(kinds(each.kinds).values())})" for each in kernel.variants]


def _kernel_choice(kernel: Kernel) -> Code:
    required = kinds(kernel.variants[0].kinds)
    return call(
        "KernelChoice",
        [variant.func for variant in kernel.variants],
        operands((*kernel.inputs, *kernel.attrs)),
        kinds=(
            Code("None")
            if len(kernel.variants) > 1
            else {name: kind for name, kind in required.items() if kind != "dense"}
        ),
        data_type=kernel.data_type and operands(kernel.data_type),
        to_complex=kernel.to_complex,
        promote=kernel.promote and operands(kernel.promote),
        backend=kernel.backend and operands(kernel.backend),
        layout=kernel.layout and operands(kernel.layout),
    )


def registration_arguments(op: Op, makers: tuple[str, str], signature: str) -> str:
    """Those of `registry.register`."""
    meta, kernel = op.infer_meta, op.kernel
    text = call(
        "",
        op.type,
        name=op.name != op.type and op.name,
        maker=Code(makers[0]),
        grad_maker=Code(makers[1]),
        infer_meta=meta and call("InferMeta", meta.func, operands(meta.params)),
        kernel=kernel and _kernel_choice(kernel),
        signature=Code(signature),
        no_need_buffer=operands(op.no_need_buffer),
        inplace={source.name: target.name for source, target in op.inplace},
        view={source.name: target.name for source, target in op.view},
        extra_attrs={a.name: a.default and a.default.value for a in op.extra_attrs},
        version=len(op.checkpoints),
    )
    return text[1:-1]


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
