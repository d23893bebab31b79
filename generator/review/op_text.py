"""The parts of an op in words, as both `explain` and `diff` show them."""

from __future__ import annotations

import json
from collections.abc import Iterable

from generator.model.ops import (
    Attr,
    DTypeOf,
    Kernel,
    Literal,
    Operand,
    Source,
    Var,
    Variant,
    Wire,
)
from generator.model.types import ENUMERATORS

_SOURCES = {
    Source.INPUT: "input {}",
    Source.OUTPUT: "output {}",
    Source.OUTPUT_GRAD: "gradient of output {}",
    Source.INPUT_GRAD: "gradient of input {}",
}


def constant(given: Literal, kind: str = "PLAIN") -> str:
    """By its value, so that `1.0f` and `1.` read alike."""
    if given.value is None:
        return "".join(given.text.split())
    codes = ENUMERATORS.get(kind) or ENUMERATORS.get(given.kind, {})
    name = next((name for name, code in codes.items() if code == given.value), None)
    return name or json.dumps(given.value, ensure_ascii=False)


def default(attr: Attr) -> str:
    return constant(attr.default, attr.kind) if attr.default else ""


def declaration(attr: Attr) -> str:
    return f"{attr.stored} {attr.name}" + (
        f" = {default(attr)}" if attr.default else ""
    )


def listed(items: Iterable[Operand]) -> str:
    return ", ".join(constant(i) if isinstance(i, Literal) else i.name for i in items)


def pairs(items: Iterable[tuple[Var, Var]]) -> str:
    return ", ".join(
        sorted(f"{source.name} -> {target.name}" for source, target in items)
    )


def forms(attr: Attr) -> list[str]:
    """How a value can reach the attribute, by falling priority."""
    found = [
        f"input {var.name} ({'a list of tensors' if var.duplicable else 'one tensor'})"
        for var in attr.carriers
    ]
    found += ["the attribute, holding a variable"] * attr.support_tensor
    return [*found, "the attribute, holding a value"]


def variant(each: Variant) -> str:
    kinds = ", ".join(f"{var.name} is {kind}" for var, kind in each.kinds)
    return f"{each.func} if {kinds}" if kinds else each.func


def kernel_key(kernel: Kernel) -> str:
    """All that the YAML says of how the kernel key is found."""
    data_type = "" if kernel.is_data_type_implied else listed(kernel.data_type)
    parts = {
        "dtype from": f"complex({data_type})" if kernel.to_complex else data_type,
        "dtype promoted from": listed(kernel.promote),
        "backend from": listed(kernel.backend),
        "layout from": listed(kernel.layout),
        "CPU if": kernel.force_backend.name if kernel.force_backend else "",
        "key from": kernel.key_function,
        "no transform of": ", ".join(sorted(v.name for v in kernel.skip_transform)),
        "cast of": ", ".join(sorted(v.name for v in kernel.support_trans_dtype)),
    }
    return "; ".join(f"{label} {text}" for label, text in parts.items() if text)


def origin(wire: Wire) -> str:
    kept = " (empty places kept)" * wire.keep_empty
    return _SOURCES[wire.source].format(wire.of.name) + kept


def passed(value: Operand | DTypeOf, kind: str = "PLAIN") -> str:
    if isinstance(value, DTypeOf):
        return "dtype of " + _SOURCES[value.source].format(value.of.name)
    if isinstance(value, Literal):
        return constant(value, kind)
    return f"{'attribute' if isinstance(value, Attr) else 'input'} {value.name}"
