"""Values and calls as Python source, in black's spelling."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from generator.model.ops import Attr, DTypeOf, Kernel, Literal, Operand, Var, Wire
from generator.reading.types import ENUMERATORS


class Code(str):
    """Source text, as against a string to quote."""


def literal(value: Any) -> str:
    if isinstance(value, Code):
        return value
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            return f'float("{value}")'
        return repr(value).replace("e+", "e")
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        items = (f"{literal(key)}: {literal(item)}" for key, item in value.items())
        return f"{{{', '.join(items)}}}"
    return repr(value)


def _string(text: str) -> str:
    if text.isidentifier() and text.isascii():
        return f'"{text}"'
    quote = "'" if text.count('"') > text.count("'") else '"'
    escaped = text.encode("unicode_escape").decode().replace(quote, "\\" + quote)
    return quote + escaped + quote


def call(function: str, *arguments: Any, **options: Any) -> Code:
    """A call, less the options that are false or empty. `Code` always stays."""
    parts = [literal(each) for each in arguments]
    parts += [f"{name}={literal(value)}" for name, value in options.items() if value]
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


def var_declaration(method: str, var: Var) -> Code:
    return call(
        f"self.{method}",
        var.name,
        arg=not var.carries and var.declared.name != var.name and var.declared.name,
        duplicable=var.duplicable,
        dispensable=var.dispensable,
        intermediate=var.intermediate,
        extra=var.extra,
        carries=var.carries,
    )


def attr_declaration(attr: Attr) -> Code:
    return call(
        "self.add_attr",
        attr.name,
        Code(f"AttrType.{attr.stored}"),
        arg=attr.declared.name != attr.name and attr.declared.name,
        kind=attr.kind != "PLAIN" and Code(f"AttrKind.{attr.kind}"),
        default=attr.default and Code(literal(attr.default.value)),
        support_tensor=attr.support_tensor,
    )


def wired(wire: Wire) -> Code:
    return call(f"self.{wire.source.value}", wire.of.name, keep_empty=wire.keep_empty)


def attr_value(value: Attr | Literal | DTypeOf) -> Code:
    if isinstance(value, Literal):
        return Code(literal(value.value))
    if isinstance(value, Attr):
        return call("self.attr", value.name)
    return call("self.dtype_of", call(f"self.{value.source.value}", value.of.name))


def signature_attr(attr: Attr) -> str:
    if not attr.carriers:
        return attr.name
    return call("ctx.first_given", *operands(attr.carriers), otherwise=attr.name)


def kinds(pairs: Iterable[tuple[Var, str]]) -> dict[str, str]:
    return {var.name: kind for var, kind in pairs}


def accepted_kinds(kernel: Kernel) -> list[str]:
    return [f"({', '.join(kinds(each.kinds).values())})" for each in kernel.variants]


def kernel_choice(kernel: Kernel) -> Code:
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
        data_type=operands(kernel.data_type),
        to_complex=kernel.to_complex,
        promote=operands(kernel.promote),
        backend=operands(kernel.backend),
        layout=operands(kernel.layout),
    )


def slot_pairs(pairs: Iterable[tuple[Var, Var]]) -> dict[str, str]:
    return {source.name: target.name for source, target in pairs}


def defaults(attrs: Iterable[Attr]) -> dict[str, Any]:
    return {attr.name: attr.default and attr.default.value for attr in attrs}


HELPERS = {
    each.__name__: each
    for each in (
        Code,
        accepted_kinds,
        attr_declaration,
        attr_value,
        call,
        defaults,
        kernel_choice,
        kinds,
        literal,
        operands,
        signature_attr,
        slot_pairs,
        var_declaration,
        wired,
    )
}
