"""The program view of an op: its proto, its kernel and its grad op makers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from generator.model.ops import Attr, Chain, Op, Var
from generator.review import op_text

from .rows import Row, Section


def program_sections(chain: Chain) -> list[Section]:
    op = chain.head
    sections = [
        Section("Inputs", [_var_row(each) for each in op.proto_inputs]),
        Section("Outputs", [_var_row(each) for each in op.outputs]),
        Section("Attributes", [row for each in op.attrs for row in _attr_rows(each)]),
        Section(
            "Extra attributes", [next(_attr_rows(each)) for each in op.extra_attrs]
        ),
        Section("Running", list(_running_rows(op))),
    ]
    sections += [
        Section(f"Gradient of {forward.type}", list(_grad_rows(grad)))
        for forward, grad in pairwise(chain.ops)
    ]
    return sections


def _var_row(var: Var) -> Row:
    what = (
        f"carries {var.carries}"
        if var.carries
        else f"{var.declared.type} {var.declared.name}"
    )
    text = ", ".join([what, *var.flags])
    return Row(
        var.name, text, (var.name,) if var.carries else (var.declared.name, var.name)
    )


def _attr_rows(attr: Attr) -> Iterator[Row]:
    default = f"default {op_text.default(attr)}" if attr.default else "required"
    text = (
        f"{attr.declared.type} {attr.declared.name}, stored as {attr.stored}, {default}"
    )
    yield Row(attr.name, text, (attr.declared.name, attr.name))
    forms = op_text.forms(attr)
    if len(forms) > 1:
        yield from (Row("", f"{rank}. {form}") for rank, form in enumerate(forms, 1))


def _running_rows(op: Op) -> Iterator[Row]:
    keys = op.keys_at

    def row(name: str, text: str, key: str = "") -> Iterator[Row]:
        if text:
            at = keys.get(key or name)
            yield Row(name, text, (at,) if at else ())

    if call := op.delegation:
        passed = ", ".join(f"{s.name} = {op_text.passed(v)}" for s, v in call.arguments)
        yield from row("invoke", f"{call.target.type}({passed})")
    if kernel := op.kernel:
        attrs = (
            " | ".join([*(v.name for v in a.carriers), a.name]) for a in kernel.attrs
        )
        arguments = ", ".join([*(var.name for var in kernel.inputs), *attrs])
        for each in kernel.variants:
            func, _, condition = op_text.variant(each).partition(" ")
            text = f"{func}({arguments}) -> {op_text.listed(op.outputs)} {condition}"
            yield Row("kernel", text.rstrip(), (each.func,))
        if kernel.manual_signature:
            at = [op.compat.keys_at.get("manual_signature")]
            yield Row("signature", "hand-written", tuple(filter(None, at)))
        yield from row("kernel key", op_text.kernel_key(kernel), "kernel")
    if meta := op.infer_meta:
        yield Row(
            "infer_meta", f"{meta.func}({op_text.listed(meta.params)})", (meta.func,)
        )
    yield from row("inplace", op_text.pairs(op.inplace))
    yield from row("view", op_text.pairs(op.view))
    yield from row("no_need_buffer", op_text.listed(op.no_need_buffer))
    yield from row("version", str(len(op.checkpoints) or ""))


def _grad_rows(grad: Op) -> Iterator[Row]:
    if wiring := grad.wiring:
        how = "" if grad.kernel else f", invoked by {grad.name}"
        yield Row("op", wiring.type + how, (grad.declared_name, grad.type))
        for wire in (*wiring.inputs, *wiring.outputs):
            arrow = "<-" if wire in wiring.inputs else "->"
            yield Row(wire.slot.name, f"{arrow} {op_text.origin(wire)}")
        for attr, value in wiring.attrs:
            yield Row(attr.name, f"<- {op_text.passed(value, attr.kind)}")
        if wiring.copies_attrs and grad.attrs:
            yield Row("attributes", "all copied")
        yield from _running_rows(grad)
    if grad.composite:
        text = f"{grad.composite.func}, in C++ only"
        yield Row("composite", text, (grad.keys_at["composite"],))
