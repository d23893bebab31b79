"""Changes to how an op runs. No saved model names these, but its results may differ.

An argument that only one side has is a change of its own, and is left out here.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile
from operator import eq

from generator.model.ops import Attr, Literal, Op, Operand, Wire
from generator.reading.source import Text

from . import phrasing
from .change import Change

# The key whose line each change points at.
_KEYS = {
    "kernel-changed": "kernel",
    "signature-changed": "kernel",
    "kernel-key-changed": "kernel",
    "infer-meta-changed": "infer_meta",
    "inplace-changed": "inplace",
    "view-changed": "view",
    "no-need-buffer-changed": "no_need_buffer",
    "var-type-changed": "infer_var_type",
    "invoke-changed": "invoke",
    "grad-wiring-changed": "backward",
    "python-parameters-changed": "args",
}
_GRAD_OP = "the grad op"
_SHORT = 100
Link = tuple[Op, Op | None]  # an op and its grad op


def behaviour_changes(old: Link, new: Link, odd: Collection[str]) -> Iterator[Change]:
    """`odd` has the names that only one of the two forward ops has."""
    op = new[0]
    before, after = (dict(_facts(*link, odd)) for link in (old, new))
    for code, subject in {**before, **after}:
        was, now = (facts.get((code, subject)) for facts in (before, after))
        if was != now and (was or now):
            was, now = _differing(was or "", now or "")
            message = f"{subject}: was {was}, and is {now}"
            yield Change(op.type, code, message, _place(code, subject, *new).location)


def _differing(was: str, now: str) -> list[str]:
    """Both in backticks. Long lists lose the start and the end that they share."""
    old, new = was.split(", "), now.split(", ")
    if len(was) + len(now) > _SHORT:
        head = _shared(old, new)
        tail = _shared(old[head:][::-1], new[head:][::-1])
        head, tail = max(head - 1, 0), max(tail - 1, 0)  # one of each is context
        old, new = (
            ["..."] * bool(head) + each[head : len(each) - tail] + ["..."] * bool(tail)
            for each in (old, new)
        )
    return [f"`{', '.join(each)}`" if any(each) else "none" for each in (old, new)]


def _shared(old: list[str], new: list[str]) -> int:
    return len(list(takewhile(bool, map(eq, old, new))))


def _place(code: str, subject: str, op: Op, grad: Op | None) -> Text:
    if grad and subject == _GRAD_OP:
        return grad.entry.keys_at.get("invoke", grad.entry.name)
    extras = (attr.name for attr in op.extra_attrs if subject == _extra(attr))
    return next(extras, op.entry.keys_at.get(_KEYS.get(code, ""), op.entry.name))


def _extra(attr: Attr) -> str:
    return f"the extra attribute `{attr.name}`"


def names_of(op: Op) -> set[Text]:
    slots = {var.name for var in (*op.proto_inputs, *op.outputs)}
    return slots | {attr.name for attr in op.attrs}


def _facts(
    op: Op, grad: Op | None, odd: Collection[str]
) -> Iterator[tuple[tuple[str, str], str]]:
    def kept(items: Iterable[Operand]) -> str:
        return phrasing.listed(
            each
            for each in items
            if isinstance(each, Literal) or each.name.removesuffix("@GRAD") not in odd
        )

    if kernel := op.kernel:
        funcs = "; ".join(_variants(op, odd))
        signature = (
            f"({kept(kernel.inputs)}; {kept(kernel.attrs)}) -> ({kept(op.outputs)})"
        )
        if kernel.manual_signature:
            signature = f"hand-written {signature}"
        yield ("kernel-changed", "the kernel"), funcs
        yield ("signature-changed", "the signature"), signature
        yield ("kernel-key-changed", "the kernel key"), phrasing.kernel_key(kernel)
    if meta := op.infer_meta:
        yield ("infer-meta-changed", "infer-meta"), f"{meta.func}({kept(meta.params)})"
    if call := op.delegation:
        passed = ", ".join(
            phrasing.passed(value, _kind(slot)) for slot, value in call.arguments
        )
        yield ("invoke-changed", "the invoke"), f"{call.target.type}({passed})"
    unread = kept(sorted(op.no_need_buffer, key=lambda var: var.name))
    yield ("no-need-buffer-changed", "no_need_buffer"), unread
    yield ("inplace-changed", "inplace"), phrasing.pairs(op.inplace)
    yield ("view-changed", "view"), phrasing.pairs(op.view)
    for rule in op.var_types:
        condition = f", selected rows if {rule.selected_rows_if}" * bool(
            rule.selected_rows_if
        )
        subject = f"the variable type of `{rule.output.name}`"
        yield ("var-type-changed", subject), f"like {rule.like.name}{condition}"
    if op.entry.is_grad:
        optional = kept(
            sorted((v for v in op.inputs if v.dispensable), key=lambda v: v.name)
        )
        yield ("grad-wiring-changed", "the optional inputs"), optional
    else:
        yield ("python-parameters-changed", "the Python parameters"), _parameters(
            op, odd
        )
        for attr in op.extra_attrs:
            if attr.name not in odd:
                yield ("extra-changed", _extra(attr)), phrasing.declaration(attr)
    yield ("grad-wiring-changed", _GRAD_OP), _wiring(grad, odd)


def _kind(slot: Operand) -> str:
    return slot.kind if isinstance(slot, Attr) else "PLAIN"


def _variants(op: Op, odd: Collection[str]) -> Iterator[str]:
    variants = op.kernel.variants if op.kernel else ()
    for each in variants:
        kinds = [kind for var, kind in each.kinds if var.name not in odd]
        is_implied = len(variants) == 1 and set(kinds) <= {"dense"}
        yield each.func if is_implied else f"{each.func} {{{', '.join(kinds)}}}"


def _parameters(op: Op, odd: Collection[str]) -> str:
    """A new or lost parameter shows only where it moves those that follow it."""
    shown = [
        "..." if each.name in odd else f"{each.declared.name}" + _form(each)
        for each in op.parameters
    ]
    while shown[-1:] == ["..."]:
        shown.pop()
    return f"({', '.join(shown)})"


def _form(each: Operand) -> str:
    """Changes of the stored type are reported as such; those of the form are not."""
    if isinstance(each, Attr) and each.kind != "PLAIN":
        return f": {each.declared.type.name.partition('(')[0]}"
    return ""


def _wiring(grad: Op | None, odd: Collection[str]) -> str:
    if grad is None:
        return ""
    rule = f", composite {grad.composite.func}" if grad.composite else ""
    if (wiring := grad.wiring) is None:
        return rule.removeprefix(", ")

    def wires(found: Iterable[Wire]) -> list[str]:
        return sorted(
            f"{wire.slot.name} = {phrasing.origin(wire)}"
            for wire in found
            if wire.of.name.removesuffix("@GRAD") not in odd
        )

    attrs = sorted(
        f"{attr.name} = {phrasing.passed(value, attr.kind)}"
        for attr, value in wiring.attrs
        if attr.name not in odd
    )
    reads, writes = ", ".join(wires(wiring.inputs) + attrs), ", ".join(
        wires(wiring.outputs)
    )
    return f"{wiring.type}({reads}) -> ({writes}){rule}"
