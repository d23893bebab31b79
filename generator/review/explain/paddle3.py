"""The eager and PIR views of an op, which use the YAML's own names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from generator.lowerings.eager import EagerFunction
from generator.lowerings.pir import PirOp, PirValue
from generator.model.ops import Attr, Chain, Var

from .rows import Row, Section


def eager_section(chain: Chain, functions: Iterable[EagerFunction]) -> Section:
    rows = [
        Row(
            each.name,
            f"({', '.join(map(_parameter, each.parameters))})"
            f" -> {', '.join(map(_parameter, each.results)) or 'None'}",
            (each.op.declared_name,),
        )
        for each in functions
    ]
    if grads := [op.declared_name for op in chain.ops if op.is_grad]:
        rows.append(Row("backward", ", then ".join(grads), tuple(grads[:1])))
    return Section("Eager view", rows)


def _parameter(each: Var | Attr) -> str:
    text = f"{each.declared.type} {each.declared.name}"
    if isinstance(each, Var):
        return text + " (optional)" * each.dispensable
    default = each.declared.default
    return f"{text} = {' '.join(default.text.split())}" if default else text


def pir_section(ops: Iterable[PirOp]) -> Section:
    """The ops of one entry differ only in name and kernel, so they share their rows."""
    by_entry: dict[object, list[PirOp]] = {}
    for each in ops:
        by_entry.setdefault(each.op, []).append(each)
    return Section(
        "PIR view", [r for same in by_entry.values() for r in _pir_rows(same)]
    )


def _pir_rows(ops: list[PirOp]) -> Iterator[Row]:
    for each in ops:
        kernel = f"kernel {each.kernel}" if each.kernel else "no kernel"
        yield Row(each.name, kernel, (each.op.declared_name,))
    first = ops[0]
    parts = {
        "inputs": list(map(_value, first.inputs)),
        "attributes": [f"{attr.name}: {attr.type}" for attr in first.attrs],
        "outputs": list(map(_value, first.outputs)),
    }
    yield from (
        Row("", f"{k} {', '.join(items)}") for k, items in parts.items() if items
    )


def _value(each: PirValue) -> str:
    notes = ["list"] * each.is_list + ["optional"] * each.is_optional
    notes += [str(each.of.declared.type)] * isinstance(each.of, Attr)
    return f"{each.name} ({', '.join(notes)})" if notes else each.name
