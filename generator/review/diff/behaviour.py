"""Changes to how an op runs. No saved model names these, but its results may differ.

They are told in the YAML's names, and so are the same in every view. An argument that
is renamed, or that only one side has, is a change of its own, and does not show here.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import NamedTuple

from generator.model.ops import (
    Attr,
    Chain,
    DTypeOf,
    Kernel,
    Literal,
    Op,
    Operand,
    Source,
    Var,
    Wire,
)
from generator.review import op_text

from .change import Difference
from .facts import Fact, fact_differences
from .pairing import Arguments
from .uses import NO_USE

_GRADIENTS = (Source.INPUT_GRAD, Source.OUTPUT_GRAD)


class _Names(NamedTuple):
    """Spells one side's arguments, and their gradients, as the new side does."""

    renamed: Mapping[str, str]
    one_sided: Collection[str]

    def spell(self, name: str) -> str:
        base = name.removesuffix("_grad")
        return (
            self.renamed.get(name) or self.renamed.get(base, base) + name[len(base) :]
        )

    def is_shared(self, name: str) -> bool:
        return not (
            name in self.one_sided or name.removesuffix("_grad") in self.one_sided
        )

    def of(self, each: Operand | DTypeOf, kind: str = "PLAIN") -> str:
        if isinstance(each, DTypeOf):
            return f"{self.of(each.of)}.dtype()"
        if isinstance(each, Literal):
            return op_text.constant(each, kind)
        return self.spell(each.declared.name)

    def shared(self, items: Iterable[Operand]) -> list[str]:
        return [
            self.of(each)
            for each in items
            if isinstance(each, Literal) or self.is_shared(each.declared.name)
        ]


def chain_differences(
    old: Chain, new: Chain, arguments: Arguments
) -> Iterator[tuple[Op, Op, list[Difference]]]:
    """For the forward op, and each grad op that both sides have."""
    one_sided = arguments.one_sided
    old_names, new_names = _Names(arguments.renamed, one_sided), _Names({}, one_sided)
    links = (zip_longest(chain.ops, chain.ops[1:]) for chain in (old, new))
    for (before, old_grad), (after, new_grad) in zip(*links, strict=False):
        if before is old.head or before.name == after.name or before.type == after.type:
            was = _facts(before, old_grad, old_names)
            now = _facts(after, new_grad, new_names)
            yield before, after, list(fact_differences(was, now))


def _facts(op: Op, grad: Op | None, names: _Names) -> Iterator[Fact]:
    def fact(code: str, subject: str, phrase: str, key: str) -> Fact:
        return Fact(code, subject, phrase, op.where(key))

    def listed(items: Iterable[Operand]) -> str:
        return ", ".join(names.shared(items))

    def pairs(found: Iterable[tuple[Var, Var]]) -> str:
        shared = (names.shared(pair) for pair in found)
        return ", ".join(sorted(" -> ".join(pair) for pair in shared if pair[1:]))

    if kernel := op.kernel:
        own = [attr for attr in kernel.attrs if attr in op.attrs]
        signature = f"({listed([*kernel.inputs, *own])}) -> ({listed(op.outputs)})"
        variants = "; ".join(_variants(op, kernel, names))
        yield fact("kernel-changed", "the kernel", variants, "kernel")
        yield fact("signature-changed", "the kernel's signature", signature, "kernel")
        yield fact(
            "kernel-key-changed", "the kernel key", _key(kernel, names), "kernel"
        )
    if meta := op.infer_meta:
        phrase = f"{meta.func}({listed(meta.params)})"
        yield fact("infer-meta-changed", "infer-meta", phrase, "infer_meta")
    if call := op.delegation:
        passed = (
            names.of(value, slot.kind if isinstance(slot, Attr) else "PLAIN")
            for slot, value in call.arguments
        )
        phrase = f"{call.target.name}({', '.join(passed)})"
        yield fact("invoke-changed", "the invoke", phrase, "invoke")
    for var in op.outputs:
        if (size := var.declared.size) and names.is_shared(var.declared.name):
            subject = f"the size of `{names.of(var)}`"
            yield Fact("output-size-changed", subject, "".join(size.split()), size)
    unread = ", ".join(sorted(names.shared(op.no_need_buffer)))
    yield fact("no-need-buffer-changed", "no_need_buffer", unread, "no_need_buffer")
    in_place = fact("inplace-changed", "inplace", pairs(op.inplace), "inplace")
    yield in_place._replace(cause=("form", f"{op.api_name}_"))  # which it gives the op
    yield fact("view-changed", "view", pairs(op.view), "view")
    if op.is_grad:
        optional = ", ".join(
            sorted(names.shared(v for v in (*op.inputs, *op.outputs) if v.dispensable))
        )
        yield fact("grad-wiring-changed", "the optional tensors", optional, "optional")
    yield from _grad_facts(op, grad, names)


def _variants(op: Op, kernel: Kernel, names: _Names) -> Iterator[str]:
    for each in kernel.variants:
        inputs, outputs = (
            [kind for var, kind in kinds if names.is_shared(var.declared.name)]
            for kinds in (each.kinds, zip(op.outputs, each.output_kinds, strict=False))
        )
        if len(kernel.variants) == 1 and {*inputs, *outputs} <= {"dense"}:
            yield each.func
        else:
            yield f"{each.func} {{{', '.join(inputs)} -> {', '.join(outputs)}}}"


def _key(kernel: Kernel, names: _Names) -> str:
    """What the entry itself says of how the kernel key is found."""

    def listed(items: Iterable[Operand | None]) -> list[str]:
        return [names.of(each) for each in items if each]

    data_type = [] if kernel.is_data_type_implied else listed(kernel.data_type)
    parts = {
        "complex dtype from" if kernel.to_complex else "dtype from": data_type,
        "backend from": listed(kernel.backend),
        "layout from": listed(kernel.layout),
        "CPU if": listed([kernel.force_backend]),
        "no transform of": sorted(names.shared(kernel.skip_transform)),
        "cast of": sorted(names.shared(kernel.support_trans_dtype)),
    }
    return "; ".join(
        f"{label} {', '.join(part)}" for label, part in parts.items() if part
    )


def _grad_facts(op: Op, grad: Op | None, names: _Names) -> Iterator[Fact]:
    """A saved model holds the grad ops that it was given, so these touch none."""
    if grad is None:
        at = op.declared_name
        yield Fact("grad-wiring-changed", "the grad op", "", at, NO_USE)
        return
    keys = grad.keys_at
    at = keys.get("invoke") or keys.get("args", grad.declared_name)
    yield Fact("grad-wiring-changed", "the grad op", _wiring(grad, names), at, NO_USE)
    if call := grad.composite:
        passed = (
            names.spell(term.name) if term.name else "".join(term.text.split())
            for term in call.terms
            if names.is_shared(term.name or "")
        )
        phrase = f"{call.func}({', '.join(passed)})"
        yield Fact(
            "grad-wiring-changed", "the composite rule", phrase, call.func, NO_USE
        )


def _wiring(grad: Op, names: _Names) -> str:
    name = grad.invoke.name if grad.invoke and not grad.kernel else grad.name
    if (wiring := grad.wiring) is None:
        return name

    def given(slot: Var | Attr, value: str) -> str:
        """As in a call: by position where the names agree, else by keyword."""
        return value if names.of(slot) == value else f"{names.of(slot)}={value}"

    def wires(found: Iterable[Wire]) -> list[str]:
        return sorted(
            given(wire.slot, names.of(wire.of) + "_grad" * (wire.source in _GRADIENTS))
            for wire in found
            if not wire.slot.carries and names.is_shared(wire.of.declared.name)
        )

    attrs = sorted(
        given(attr, names.of(value, attr.kind))
        for attr, value in wiring.attrs
        if names.is_shared(attr.declared.name)
        # Where all are copied, one that only takes a legacy name is no news.
        and not (wiring.copies_attrs and names.of(value) == names.of(attr))
    )
    reads, writes = wires(wiring.inputs) + attrs, wires(wiring.outputs)
    return f"{name}({', '.join(reads)}) -> ({', '.join(writes)})"
